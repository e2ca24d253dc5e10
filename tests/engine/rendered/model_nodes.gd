extends "res://tests/model_studio.gd"
## What a model keeps of the nodes and the surfaces that it is joined from.

const Foliage = preload("../doubles/foliage.gd")

const ON_EVERY_RENDERER = ["*vertex_shader*"]
const BENT = """
instance uniform vec4 paint = vec4(1.0);
void vertex() {
	VERTEX.x += VERTEX.y * VERTEX.y + 0.2 * MODEL_MATRIX[3].x;
	COLOR.rgb = VERTEX + 0.5;
}
void fragment() { ALBEDO = COLOR.rgb * paint.rgb; }
"""


## One is turned and scaled, one is stretched and mirrored, and a plain box stands between them.
func nodes_with(material):
	var ball = with(SphereMesh.new(), {material = material})
	var turn = Basis.from_euler(Vector3(0.5, 1.0, 0.2))
	var places = [
		Transform3D(turn * 1.3, Vector3(-1, 0.2, 0)),
		Transform3D(turn * Basis.from_scale(Vector3(-1.5, 0.6, 1.0)), Vector3(1, 0, 0)),
	]
	var box = plain(with(BoxMesh.new(), {size = Vector3.ONE / 2}), Color.OLIVE)
	var balls = places.map(func(own): return with(MeshInstance3D.new(), {transform = own}))
	balls.map(func(own): own.mesh = ball)
	return balls + [with(MeshInstance3D.new(), {mesh = box})]


func test_a_vertex_shader_sees_its_own_nodes_space_and_instance_uniforms():
	var nodes = nodes_with(shaded(BENT))
	nodes[0].set_instance_shader_parameter("paint", Vector4(0, 1, 1, 1))
	nodes[1].set_instance_shader_parameter("paint", Vector4(1, 1, 0, 1))
	await check_as_godot_draws("a vertex shader", nodes)


func test_a_later_pass_has_its_nodes_instance_uniforms():
	var material = StandardMaterial3D.new()
	material.next_pass = shaded(
		"instance uniform vec4 paint; void fragment() { ALBEDO = paint.rgb; ALPHA = 0.9; }"
	)
	var nodes = nodes_with(material)
	nodes[0].set_instance_shader_parameter("paint", Vector4(0, 1, 1, 1))
	nodes[1].set_instance_shader_parameter("paint", Vector4(1, 1, 0, 1))
	await check_as_godot_draws("a later pass", nodes)


func test_leaves_on_many_nodes_get_the_lods_that_they_would_as_one_mesh():
	var counts = []
	for material in [Foliage.leaf_material(), Foliage.leaf_shader()]:
		var sprig = Foliage.tree(material, 6)
		sprig.surface_remove(0)
		var node_of = func(turn):
			return with(MeshInstance3D.new(), {mesh = sprig, rotation = Vector3.UP * turn})
		var piece = with(StrewnModel.new(), {source = scene_of(range(40).map(node_of))}).build()
		counts.append(piece.meshes.map(func(mesh): return mesh.get_faces().size() / 3))
	check(counts[0].size() > 2, "the standard leaves have LODs of %s triangles" % [counts[0]])
	equal(counts[1].slice(0, 3), counts[0].slice(0, 3), "the triangles of the shader's")


func test_a_standard_material_that_is_not_copied_does_too():
	var properties = {
		billboard_mode = 2, billboard_keep_scale = true, grow = true, grow_amount = 0.1
	}
	var material = plain(BoxMesh.new(), Color.TEAL, properties).material
	await check_as_godot_draws("a billboard that grows", nodes_with(material))


func test_a_built_piece_is_drawn_the_same_and_an_override_replaces_every_node():
	var scene = scene_of(nodes_with(shaded(BENT)))
	camera.look_at_from_position(Vector3(1.5, 2, 2.5), Vector3.ZERO)
	var model = with(StrewnModel.new(), {source = scene})
	var pictures = []
	for node in [scene.instantiate(), model.build().instantiate()]:
		add_child(node)
		pictures.append(await picture())
		node.free()
	check(difference(pictures[0], pictures[1]) < 40, "the piece's nodes look like the scene")
	var scatter = scattered(model)
	scatter.global_position -= near(scatter, 1.0)[0].transform.origin
	var before = await settled_picture(scatter)
	scatter.material_override = plain(BoxMesh.new(), Color.BLUE, {shading_mode = 0}).material
	var image = await settled_picture(scatter)
	equal(count(image, func(color): return color == Color.BLUE), covered(image), "what is blue")
	scatter.material_override = null
	equal(difference(await settled_picture(scatter), before), 0, "the pixels that stay changed")
	scatter.visible = false
	equal(covered(await picture()), 0, "what shows of a hidden scatter")


func test_points_lines_and_strips_are_drawn():
	var arrays = []
	arrays.resize(Mesh.ARRAY_MAX)
	var mesh = ArrayMesh.new()
	var paint = {shading_mode = 0, use_point_size = true, point_size = 4.0}
	var material = plain(BoxMesh.new(), Color.BLUE, paint).material
	for kind in [0, 1, 2, 4]:
		var zigzag = func(step):
			return Vector3(step * 0.05 - 1, step % 2 * 0.4 + kind * 0.45 - 1, 0)
		arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array(range(40).map(zigzag))
		mesh.add_surface_from_arrays(kind, arrays)
		mesh.surface_set_material(mesh.get_surface_count() - 1, material)
	var meshes = [mesh, with(PointMesh.new(), {material = material})]
	var nodes = meshes.map(func(own): return with(MeshInstance3D.new(), {mesh = own}))
	await check_as_godot_draws("them", nodes)


func test_a_mesh_with_no_normals_is_lit_as_godot_lights_it():
	var arrays = BoxMesh.new().get_mesh_arrays()
	arrays[Mesh.ARRAY_NORMAL] = null
	arrays[Mesh.ARRAY_TANGENT] = null
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var box = with(MeshInstance3D.new(), {mesh = mesh, rotation = Vector3(0, 4, 0)})
	await check_as_godot_draws("no normals", [box])
