extends "res://tests/impostor_studio.gd"
## The impostors that need more than a picture of an upright, solid, matt piece.

const ON_EVERY_RENDERER = ["*default_texture*"]


func test_rocks_look_as_their_meshes_do_on_whichever_face_they_lie():
	rule_changes = {tip = 1.0}
	var boulder = rock("boulder", {size = Vector3(7, 6.5, 6), texture_size = 512})
	var scatter = grove(boulder, 22.0)
	var ups = near(scatter, 50.0).map(func(own): return own.transform.basis.y.normalized().y)
	check(ups.any(func(up): return absf(up) < 0.3), "some are on their sides: %s" % [ups])
	scatter.free()
	await compare("boulder", boulder, 200.0)
	var flat_one = rock("boulder", {size = Vector3(8, 3.5, 7), texture_size = 512})
	await compare("upside down", flat_one, 150.0)


func test_a_windmills_sails_go_on_turning_beside_its_impostor():
	var wind = with(find_children("*", "StrewnWind", false, false)[0], {process_mode = 4})
	await compare("windmill", prop("windmill"), 145.0)
	var scatter = grove(prop("windmill"))
	camera.look_at_from_position(Vector3(0, 20, 160), Vector3.ZERO)
	await shown(scatter, 600.0)
	var still = await picture()
	wind.process_mode = PROCESS_MODE_INHERIT
	var have_turned = func():
		return difference(get_viewport().get_texture().get_image(), still) > 100
	await until(have_turned, "the sails turn")


func test_windows_and_a_glasshouse_let_as_much_through_as_their_meshes():
	has_glass = true
	var windows = {transparency = 1, albedo_color = Color(0, 1, 1, 0.5)}
	await compare("windows", tower({albedo_color = Color(0.5, 0.3, 0.2)}, windows), 238.0)
	var glass = {transparency = 1, albedo_color = Color(0.3, 0.9, 0.9, 0.35)}
	await compare("glasshouse", tower(glass, {albedo_color = Color.PERU}), 238.0)


func test_metal_that_godot_must_render_looks_as_its_mesh_does():
	var brick = {albedo_color = Color(0.5, 0.3, 0.2)}
	var copper = {albedo_color = Color(0.9, 0.6, 0.4), metallic = 1.0, roughness = 0.6}
	await compare("not copied", tower(copper.merged({ao_on_uv2 = true}), brick), 238.0)
	var steel = "ALBEDO = vec3(0.5); ALPHA = 1.0; METALLIC = 1.0; ROUGHNESS = 0.4;"
	await compare("a shader's", tower(Foliage.leaf_shader("", steel), brick), 238.0)


func test_the_unseen_back_of_a_metal_panel_makes_nothing_metal():
	var model = tower({albedo_color = Color(0.5, 0.3, 0.2)}, {albedo_color = Color.PERU})
	var hall = with(BoxMesh.new(), {size = Vector3(7, 9, 7), flip_faces = true})
	var tool = SurfaceTool.new()
	tool.append_from(hall, 0, Transform3D.IDENTITY.translated(Vector3.UP * 4.6))
	var steel = {albedo_color = Color.DIM_GRAY, metallic = 1.0, roughness = 0.7, ao_on_uv2 = true}
	tool.set_material(with(StandardMaterial3D.new(), steel))
	tool.commit(model.source)
	await compare("in a hall", model, 202.0)


func test_metal_that_no_capture_can_read_has_no_impostor():
	var metal = with(StandardMaterial3D.new(), {ao_on_uv2 = true, metallic = 1.0, grow = true})
	var scatter = grove(tower(metal, metal))
	await shown(scatter, 600.0)
	check(has_only_meshes(scatter), "it has only meshes")
	metal.metallic = 0.0
	await until(has_only_impostors.bind(scatter), "it has an impostor once it is not metal")


func test_a_flat_model_is_as_large_as_its_mesh_from_a_low_angle():
	var disc = with(CylinderMesh.new(), {top_radius = 4.0, bottom_radius = 4.0, height = 1.0})
	await compare("disc", with(StrewnModel.new(), {source = disc}), 184.0)


func test_a_metal_shader_keeps_its_default_texture():
	var code = "ALBEDO = texture(paint, UV).rgb; METALLIC = 0.1; // }"
	code = "shader_type spatial; //****\nuniform sampler2D paint; void fragment() { %s\n}" % code
	var material = with(ShaderMaterial.new(), {shader = with(Shader.new(), {code = code})})
	material.shader.set_default_texture_parameter("paint", texture(4, Color.BLUE))
	var scatter = grove(tower(material, material))
	camera.look_at_from_position(Vector3(0, 20, 120), Vector3.ZERO)
	await shown(scatter, 600.0)
	check(has_only_impostors(scatter) and shows(is_blue), "its impostor is blue")
