extends "res://tests/model_studio.gd"
## Users' own models, as they are drawn.

const ON_EVERY_RENDERER = ["*nested_meshes*", "*flex*", "*standard_feature*"]
const Foliage = preload("../doubles/foliage.gd")
const OWN_SHADER = """
shader_type spatial;
#include "res://addons/strewn/shaders/scatter_swap.gdshaderinc"
void vertex() { STREWN_SWAP; }
void fragment() { ALBEDO = vec3(0.0, 0.0, 1.0); }
"""


func test_nested_meshes_match_the_plain_scene_and_swap_levels():
	var scene = nested_tree()
	camera.look_at_from_position(Vector3(3, 4, 6), Vector3(0, 2.5, 0))
	var node = scene.instantiate()
	add_child(node)
	var expected = await picture()
	node.free()
	var recipe = with(StrewnModel.new(), {source = scene})
	var scatter = scattered(recipe)
	var image = await settled_picture(scatter)
	var gap = difference(image, expected)
	check(covered(image) > 3000 and gap < 40, "%d pixels differ" % gap)
	var piece = recipe.build()
	equal(piece.materials.size(), 2, "the number of materials")
	check(piece.triangles[-1] < piece.triangles[0] * 0.3, "levels are made: %s" % piece.triangles)
	with(scatter, {debug_view = StrewnScatter3D.DEBUG_VIEW_LEVELS, impostors = false})
	for step in [[9.0, 0], [300.0, piece.meshes.size() - 1]]:
		look_down_by_distance(Vector3(0, step[0], 0), 6.0)
		image = await settled_picture(scatter)
		equal(debug_index(image, near(scatter, 5.0)[0]), step[1], "the level")


func test_given_levels_show_one_at_a_time_with_any_material():
	var own = with(ShaderMaterial.new(), {shader = with(Shader.new(), {code = OWN_SHADER})})
	var lacking = with(Shader.new(), {code = OWN_SHADER.replace("STREWN_SWAP;", "")})
	var commented = with(
		Shader.new(), {code = OWN_SHADER.replace("STREWN_SWAP;", "/* STREWN_SWAP; */")}
	)
	for material in [
		plain(BoxMesh.new(), Color.BLUE).material,
		own,
		with(ShaderMaterial.new(), {shader = lacking}),
		with(ShaderMaterial.new(), {shader = commented}),
		plain(BoxMesh.new(), Color.BLUE, {rim_enabled = true}).material,
	]:
		var far = plain(with(BoxMesh.new(), {size = Vector3(3, 0.5, 0.4)}), Color.GREEN)
		var source = with(BoxMesh.new(), {material = material})
		var scatter = scattered(with(StrewnModel.new(), {source = source, levels = [far]}))
		for height in [8.0, 60.0]:
			look_down_by_distance(Vector3(0, height, 0), 6.0)
			var image = await settled_picture(scatter)
			var blue = count(image, func(color): return color.b > color.r + color.g + 0.1)
			var green = count(image, func(color): return color.g > color.r + color.b + 0.1)
			equal([blue > 0, green > 0], [height < 9.0, height > 9.0], "what shows")
		scatter.free()


func test_one_sided_leaves_get_as_many_lods_as_two_sided_ones():
	var counts = [BaseMaterial3D.CULL_BACK, BaseMaterial3D.CULL_DISABLED].map(
		func(mode):
			var tree = Foliage.tree(with(Foliage.leaf_material(), {cull_mode = mode}))
			return with(StrewnModel.new(), {source = tree}).build().triangles
	)
	check(counts[0] == counts[1] and counts[0].size() >= 4, "the LODs have %s" % [counts])


func test_an_edit_to_a_material_shows():
	look_down(Vector3(0, 8, 0), 6.0)
	var source = plain(BoxMesh.new(), Color.BLUE)
	var scatter = scattered(with(StrewnModel.new(), {source = source}))
	var is_green = func(color): return color.g > color.r + color.b + 0.1
	equal(count(await settled_picture(scatter), is_green), 0, "the green pixels of a blue box")
	var cells = scatter.get_stats().cells_built
	source.material.albedo_color = Color.GREEN
	check(count(await picture(), is_green) > 100, "it turns green")
	equal(scatter.get_stats().cells_built, cells, "the cells that a new colour rebuilds")
	with(source.material, {emission_enabled = true, emission = Color.RED})
	for _time in 10:
		await settled_picture(scatter)
	check(
		count(await picture(), func(color): return color.r > 0.8 and color.b < 0.5) > 100,
		"it glows"
	)


func test_flex_moves_a_model_in_the_wind():
	var wind = with(StrewnWind.new(), {strength = 0.0, process_mode = PROCESS_MODE_DISABLED})
	add_child(wind)
	camera.position = Vector3(0, 2.5, 7)
	var recipe = with(StrewnModel.new(), {source = nested_tree()})
	var scatter = scattered(recipe)
	for flex in [0.0, 0.2]:
		recipe.flex = flex
		wind.strength = 0.0
		var still = await settled_picture(scatter)
		wind.strength = 1.0
		equal(difference(await picture(), still) > 100, flex > 0.0, "whether it moves")


func test_each_standard_feature_is_drawn_as_godot_draws_it():
	var holes = texture(8, Color.WHITE).get_image()
	holes.fill_rect(Rect2i(0, 0, 2, 8), Color.TRANSPARENT)
	var dark = holes.duplicate()
	dark.fill_rect(Rect2i(0, 0, 2, 8), Color.BLACK)
	var stripe = ImageTexture.create_from_image(dark)
	camera.look_at_from_position(Vector3(1, 2, 1.5), Vector3.ZERO)
	var bare = null
	environment.ambient_light_energy = 0.6
	for properties in [
		{},
		{normal_enabled = true, normal_texture = texture(4, Color(0.1, 0.3, 0.7))},
		{emission_enabled = true, emission = Color(0, 0, 0.6)},
		{ao_enabled = true, ao_texture = texture(4, Color(0.1, 0, 0)), ao_light_affect = 1.0},
		{transparency = 2, albedo_texture = ImageTexture.create_from_image(holes)},
		{transparency = 1, albedo_color = Color(0, 1, 0, 0.5)},
		{
			emission_enabled = true,
			emission = Color.BLUE,
			emission_operator = 1,
			emission_texture = texture(4, Color.GRAY)
		},
		{shading_mode = 0, albedo_color = Color.CYAN},
		{transparency = 4, albedo_color = Color(0, 1, 0, 0.4)},
		{metallic = 1.0, metallic_texture = texture(4, Color.BLUE), metallic_texture_channel = 2},
		{metallic = 1.0, roughness_texture = texture(4, Color.PERU), roughness_texture_channel = 1},
		{backlight_enabled = true, backlight = Color.WHITE},
		{albedo_texture = stripe, uv1_scale = Vector3(5, 1, 1), uv1_offset = Vector3(0.3, 0, 0)},
		{albedo_texture = stripe, uv1_scale = Vector3(-5, 1, 1), texture_repeat = false},
		{albedo_texture = stripe, texture_filter = 0},
		{
			next_pass =
			(
				plain(BoxMesh.new(), Color.BLUE, {blend_mode = 1, grow = true, grow_amount = 0.02})
				. material
			)
		},
	]:
		var node = with(
			MeshInstance3D.new(), {mesh = plain(BoxMesh.new(), Color.OLIVE, properties)}
		)
		add_child(node)
		var expected = await picture()
		var scatter = scattered(with(StrewnModel.new(), {source = node.mesh}))
		node.free()
		scatter.global_position -= near(scatter, 1.0)[0].transform.origin
		var gap = difference(await settled_picture(scatter), expected)
		check(gap < 40, "%d pixels differ with %s" % [gap, properties.keys()])
		check(bare == null or difference(bare, expected) > 200, "%s shows" % [properties.keys()])
		bare = bare if bare else expected
		scatter.free()


func test_each_piece_dithers_by_its_own_distance_and_alpha_hash_covers_as_much():
	look_down(Vector3(0, 10, 0), 24.0)
	var fade = {distance_fade_min_distance = 14.0, distance_fade_max_distance = 10.0}
	for properties in [
		fade.merged({distance_fade_mode = BaseMaterial3D.DISTANCE_FADE_OBJECT_DITHER}),
		{transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_HASH, albedo_color = Color(0, 1, 0, 0.4)},
	]:
		var mesh = plain(with(BoxMesh.new(), {size = Vector3(2, 0.2, 2)}), Color.OLIVE, properties)
		var recipe = with(StrewnModel.new(), {source = mesh})
		var scatter = scatter_of(ground(24.0), rules_of(0, 4.0, {variants = [recipe]}))
		var image = await settled_picture(scatter)
		var nodes = Node3D.new()
		for piece in near(scatter, 50.0):
			nodes.add_child(with(MeshInstance3D.new(), {mesh = mesh, transform = piece.transform}))
		scatter.free()
		add_child(nodes)
		var expected = await picture()
		nodes.free()
		var share = covered(image) / float(covered(expected))
		check(absf(share - 1.0) < 0.05, "it covers %f as much with %s" % [share, properties])
		if properties.has("distance_fade_mode"):
			check(difference(image, expected) < 40, "the dither leaves the same pixels")


func test_a_nodes_overlay_and_uniforms_and_a_meshs_custom_channel_are_drawn():
	var overlay = plain(BoxMesh.new(), Color(0, 0, 1, 0.6), {transparency = 1}).material
	var box = with(MeshInstance3D.new(), {mesh = plain(BoxMesh.new(), Color.OLIVE)})
	await check_as_godot_draws("an overlay", [with(box, {material_overlay = overlay})])

	var code = "instance uniform vec4 paint = vec4(1.0); void fragment() { ALBEDO = paint.rgb; }"
	box = with(MeshInstance3D.new(), {mesh = BoxMesh.new(), material_override = shaded(code)})
	box.set_instance_shader_parameter("paint", Vector4(0, 1, 0, 1))
	await check_as_godot_draws("an instance uniform", [box])

	var arrays = BoxMesh.new().get_mesh_arrays()
	arrays[Mesh.ARRAY_CUSTOM1] = PackedFloat32Array()
	arrays[Mesh.ARRAY_CUSTOM1].resize(arrays[Mesh.ARRAY_VERTEX].size())
	arrays[Mesh.ARRAY_CUSTOM1].fill(0.6)
	var mesh = ArrayMesh.new()
	var format = Mesh.ARRAY_CUSTOM_R_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM1_SHIFT
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, format)
	mesh.surface_set_material(0, shaded("void vertex() { VERTEX.y *= 1.0 - CUSTOM1.x; }"))
	await check_as_godot_draws("a custom channel", [with(MeshInstance3D.new(), {mesh = mesh})])


func test_rarer_features_are_drawn_as_godot_draws_them_on_nodes_that_are_moved_turned_and_scaled():
	var noise = with(FastNoiseLite.new(), {frequency = 0.1}).get_seamless_image(64, 64)
	var spots = ImageTexture.create_from_image(noise)
	noise.bump_map_to_normal_map(8.0)
	var bumps = {normal_enabled = true, normal_texture = ImageTexture.create_from_image(noise)}
	# Each shader takes seconds to compile, so the features that are not copied share a few.
	var layers = {
		detail_enabled = true, detail_albedo = texture(4, Color.BLUE), detail_mask = spots
	}
	layers.merge({heightmap_enabled = true, heightmap_texture = spots, clearcoat_enabled = true})
	layers.merge({rim_enabled = true, anisotropy_enabled = true, anisotropy = 0.8})
	var glass = {refraction_enabled = true, albedo_color = Color(0, 1, 0, 0.6), specular_mode = 1}
	for properties in [
		{billboard_mode = 1, diffuse_mode = BaseMaterial3D.DIFFUSE_TOON},
		{billboard_mode = 2, billboard_keep_scale = true, diffuse_mode = 2, cull_mode = 1},
		bumps.merged(
			{uv1_triplanar = true, uv1_triplanar_sharpness = 4.0, uv1_offset = Vector3.ONE / 3}
		),
		layers.merged({subsurf_scatter_enabled = true, subsurf_scatter_strength = 0.5}),
		glass,
		{proximity_fade_enabled = true, uv1_triplanar = true, uv1_world_triplanar = true},
	]:
		var mesh = plain(BoxMesh.new(), Color.WHITE, properties.merged({albedo_texture = spots}))
		var nodes = []
		for side in [-1.0, 1.0]:
			var basis = Basis.from_euler(Vector3(0.5, side, 0.2)) * (1.0 + side * 0.3)
			var place = Transform3D(basis, Vector3(side, 0.2, 0))
			nodes.append(with(MeshInstance3D.new(), {mesh = mesh, transform = place}))
		await check_as_godot_draws(str(properties), nodes)


func test_a_skinned_mesh_with_no_material_is_drawn_in_its_rest_pose():
	var arrays = with(BoxMesh.new(), {size = Vector3.ONE * 100.0}).get_mesh_arrays()
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array()
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array()
	for _vertex in arrays[Mesh.ARRAY_VERTEX]:
		arrays[Mesh.ARRAY_BONES].append_array([0, 0, 0, 0])
		arrays[Mesh.ARRAY_WEIGHTS].append_array([1.0, 0.0, 0.0, 0.0])
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var skeleton = Skeleton3D.new()
	skeleton.add_bone("root")
	skeleton.set_bone_rest(0, Transform3D(Basis(Vector3.BACK, 0.5), Vector3(0.3, 0, 0)))
	skeleton.reset_bone_poses()
	var skin = Skin.new()
	skin.add_bind(0, Transform3D.IDENTITY.scaled(Vector3.ONE * 0.01))
	var skinned = {mesh = mesh, skin = skin, skeleton = NodePath("..")}
	skeleton.add_child(with(MeshInstance3D.new(), skinned))
	await check_as_godot_draws("a skin", [skeleton])


func test_a_scenes_own_lods_show_one_at_a_time():
	var is_blue = func(color): return color.b > color.r + color.g + 0.1
	var is_green = func(color): return color.g > color.r + color.b + 0.1
	for properties in [
		[{name = "Stone_LOD0"}, {name = "Stone_LOD1"}],
		[{visibility_range_end = 25.0}, {visibility_range_begin = 25.0}],
	]:
		var meshes = [plain(BoxMesh.new(), Color.BLUE), plain(BoxMesh.new(), Color.GREEN)]
		meshes[1].size = Vector3(3, 0.5, 0.4)
		var nodes = meshes.map(func(mesh): return with(MeshInstance3D.new(), {mesh = mesh}))
		var scene = scene_of([with(nodes[0], properties[0]), with(nodes[1], properties[1])])
		var scatter = scattered(with(StrewnModel.new(), {source = scene}))
		for height in [6.0, 90.0]:
			look_down_by_distance(Vector3(0, height, 0), 6.0)
			var image = await settled_picture(scatter)
			var shown = [count(image, is_blue) > 0, count(image, is_green) > 0]
			equal(shown, [height < 9.0, height > 9.0], "what shows with %s" % [properties])
		scatter.free()


func test_a_rules_material_overrides_its_layers():
	look_down(Vector3(0, 8, 0), 6.0)
	var scatter = scattered(rock("boulder"))
	var layer = scatter.rules.layers[0]
	var is_blue = func(color): return color.b > color.r + color.g + 0.1
	var is_green = func(color): return color.g > color.r + color.b + 0.1
	var before = await settled_picture(scatter)
	layer.material_override = plain(BoxMesh.new(), Color.BLUE).material
	check(count(await settled_picture(scatter), is_blue) > 100, "the layer's shows")
	layer.rules[0].material_override = plain(BoxMesh.new(), Color.GREEN).material
	var image = await settled_picture(scatter)
	check(count(image, is_green) > 100 and count(image, is_blue) == 0, "the rule's shows")
	for own in [layer, layer.rules[0]]:
		own.material_override = null
	equal(difference(await settled_picture(scatter), before), 0, "the pixels that stay changed")


func test_the_lods_that_a_mesh_was_imported_with_are_used():
	# The second has 32-bit indices.
	for side in [64, 288]:
		var arrays = (
			with(SphereMesh.new(), {radial_segments = side, rings = side - 1}).get_mesh_arrays()
		)
		# Every `step`th row and column of the sphere's grid, which no simplifier would choose.
		var step = side / 16
		var coarse = PackedInt32Array()
		for cell in 16 * 16:
			var first = (cell / 16 * (side + 1) + cell % 16) * step
			var below = first + (side + 1) * step
			coarse.append_array([first, first + step, below, first + step, below + step, below])
		var mesh = ArrayMesh.new()
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {0.008: coarse})
		var twins = [Vector3.ONE, Vector3(-1, 1, 1)].map(
			func(size):
				return with(MeshInstance3D.new(), {mesh = mesh, scale = size, position = size})
		)
		var triangles = with(StrewnModel.new(), {source = scene_of(twins)}).build().triangles
		equal(triangles[1], 2 * coarse.size() / 3, "the second LOD's triangles")
		var counts = [{}, {50.0: coarse}].map(
			func(lods):
				mesh.clear_surfaces()
				mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], lods)
				return with(StrewnModel.new(), {source = mesh}).build().triangles
		)
		equal(counts[1], counts[0], "what is made of one whose LOD is too far off")


func test_a_gltfs_blending_emission_and_metal_are_drawn_as_godot_draws_them():
	var glow = {emission_enabled = true, emission = Color.BLUE}
	for properties in [
		{transparency = 1, albedo_color = Color(0, 1, 0, 0.4)},
		{transparency = 1, albedo_color = Color(0, 1, 0, 0.6), cull_mode = 2},
		glow.merged({emission_texture = texture(4, Color.GRAY)}),
		{metallic = 0.8, roughness = 0.5, roughness_texture = texture(4, Color.LIGHT_GRAY)},
	]:
		var box = with(MeshInstance3D.new(), {mesh = plain(BoxMesh.new(), Color.OLIVE, properties)})
		var source = scene_of([box]).instantiate()
		var document = GLTFDocument.new()
		var states = [GLTFState.new(), GLTFState.new()]
		document.append_from_scene(source, states[0])
		document.append_from_buffer(document.generate_buffer(states[0]), "", states[1])
		source.free()
		var loaded = document.generate_scene(states[1])
		await check_as_godot_draws("glTF's %s" % [properties.keys()], [loaded])


func test_vertex_colours_and_an_orm_material_are_drawn_as_godot_draws_them():
	var arrays = SphereMesh.new().get_mesh_arrays()
	var paint = func(at): return Color(0.5 + at.x, 0.6, 0.5 + at.y)
	arrays[Mesh.ARRAY_COLOR] = PackedColorArray(Array(arrays[Mesh.ARRAY_VERTEX]).map(paint))
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var painted = {vertex_color_use_as_albedo = true}
	var orm = {orm_texture = texture(4, Color(0.3, 0.4, 0.7)), ao_enabled = true, metallic = 1.0}
	var materials = {
		"no vertex colours": with(StandardMaterial3D.new(), {albedo_color = Color.OLIVE}),
		"linear ones": with(StandardMaterial3D.new(), painted),
		"sRGB ones": with(StandardMaterial3D.new(), painted.merged({vertex_color_is_srgb = true})),
		"ORM": with(ORMMaterial3D.new(), orm),
	}
	for title in materials:
		var ball = with(MeshInstance3D.new(), {mesh = mesh, material_override = materials[title]})
		await check_as_godot_draws(title, [ball])
