extends "res://tests/studio.gd"
## The renderer's other passes over a scatter: pipelines, lamps' shadows, SDFGI and motion vectors.

const ON_EVERY_RENDERER = ["*lamps_shadow*"]


## A scatter with only what is planted. Each recipe's rule is named by its index.
func nursery(recipes, size = 200.0):
	var rules = rules_of(0, 8.0)
	rules.layers[0].rules = range(recipes.size()).map(
		func(index):
			return with(
				StrewnRule.new(), {name = str(index), chance = 0.0, variants = [recipes[index]]}
			)
	)
	with(rules.layers[0], {name = "all", view_distance = 128.0})
	return scatter_of(ground(size), rules)


func pipelines():
	var kinds = [
		RenderingServer.RENDERING_INFO_PIPELINE_COMPILATIONS_SURFACE,
		RenderingServer.RENDERING_INFO_PIPELINE_COMPILATIONS_DRAW
	]
	return (
		RenderingServer.get_rendering_info(kinds[0]) + RenderingServer.get_rendering_info(kinds[1])
	)


## This comes first, before any other test has compiled the same pipelines.
func test_a_piece_compiles_no_pipeline_when_it_is_first_seen():
	add_child(with(DirectionalLight3D.new(), {shadow_enabled = true}))
	var box = with(BoxMesh.new(), {material = with(StandardMaterial3D.new(), {cull_mode = 2})})
	var model = with(StrewnModel.new(), {source = box})
	var scatter = nursery([plant("fern"), rock("boulder"), prop("barrel"), model], 8000.0)
	var counts = []
	for index in 4:
		scatter.plant_piece("all", str(index), Transform3D(Basis(), Vector3(index * 1000, 0, -4)))
	for index in 4:
		var before = pipelines()
		camera.position = Vector3(index * 1000, 1, 0)
		await settle(scatter)
		await until(func(): return scatter.get_stats().variants_unbuilt == 0, "all are built")
		check(covered(await picture()) > 50, "it is seen")
		counts.append(pipelines() - before)
	check(counts[0] > 0 and counts.slice(1) == [0, 0, 0], "they compile %s" % [counts])


func shadow_triangles():
	await picture()
	var seen = Viewport.RENDER_INFO_TYPE_SHADOW
	return get_viewport().get_render_info(seen, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME)


func test_a_lamps_shadow_draws_only_the_pieces_near_it_and_the_suns_keeps_all():
	# A software renderer takes seconds to fill the default map with needles.
	RenderingServer.directional_shadow_atlas_set_size(1024, true)
	environment.ambient_light_energy = 0.1
	var sun = with(
		DirectionalLight3D.new(), {shadow_enabled = true, rotation = Vector3(-0.3, 1, 0)}
	)
	var lamp = with(OmniLight3D.new(), {omni_range = 6.0, light_energy = 4.0})
	var floor_mesh = with(PlaneMesh.new(), {size = Vector2(200, 200)})
	for node in [sun, lamp, with(MeshInstance3D.new(), {mesh = floor_mesh, cast_shadow = 0})]:
		add_child(node)
	add_child(with(StrewnWind.new(), {strength = 0.0}))
	var scatter = scatter_of(ground(160.0), rules_of(0, 6.0, {variants = [plant("pine")]}))
	lamp.position = near(scatter, 6.0)[0].transform.origin + Vector3(1.0, 1.0, 0)
	camera.look_at_from_position(lamp.position + Vector3(0, 4, 5), lamp.position)
	lamp.visible = false
	var sunlit = await settled_picture(scatter)
	var of_the_sun = await shadow_triangles()

	with(lamp, {visible = true, shadow_enabled = true, light_energy = 0.0})
	await frames(8)
	check(difference(await settled_picture(scatter), sunlit) < 20, "the sun's shadows stay")
	var added = await shadow_triangles() - of_the_sun
	print("  The sun draws %d triangles, and the lamp adds %d" % [of_the_sun, added])
	check(added < of_the_sun * 0.3, "the lamp adds too many")

	sun.visible = false
	lamp.light_energy = 4.0
	var shaded = await settled_picture(scatter)
	lamp.shadow_enabled = false
	check(difference(await picture(), shaded) > 200, "the trunk casts a shadow")
	RenderingServer.directional_shadow_atlas_set_size(4096, true)


func test_sdfgi_has_pieces_that_are_far_from_the_origin_and_no_grass():
	var scatter = nursery([prop("cottage"), plant("tall_grass")], 4000.0)
	add_child(with(DirectionalLight3D.new(), {rotation = Vector3(-0.7, 0.3, 0)}))
	var areas = []
	for index in 3:
		var at = Vector3(1500, 0, index * 500)
		if index < 2:
			scatter.plant_piece("all", str(index), Transform3D(Basis(), at))
		camera.look_at_from_position(at + Vector3(0, 3, 4 if index else 9), at + Vector3.UP)
		await settled_picture(scatter)
		with(environment, {sdfgi_cascades = 1, sdfgi_min_cell_size = 0.3, sdfgi_enabled = true})
		get_viewport().debug_draw = Viewport.DEBUG_DRAW_SDFGI
		await frames(8)
		var image = await picture()
		areas.append(count(image, func(color): return color != image.get_pixel(0, 0)))
		environment.sdfgi_enabled = false
		get_viewport().debug_draw = Viewport.DEBUG_DRAW_DISABLED
		await picture()
	check(areas[0] > areas[2] + 3000 and areas[1] == areas[2], "the voxels cover %s" % [areas])


func test_sway_has_motion_vectors_under_a_wind_node():
	# Only arrows are yellow.
	environment.background_color = Color.BLACK
	var wind = with(StrewnWind.new(), {strength = 1.0})
	add_child(wind)
	var scatter = nursery([plant("birch")])
	scatter.plant_piece("all", "0", Transform3D())
	camera.look_at_from_position(Vector3(0, 9, 7), Vector3(0, 9, 0))
	camera.fov = 6.0
	await settled_picture(scatter)
	var pictures = []
	with(get_viewport(), {use_taa = true, debug_draw = Viewport.DEBUG_DRAW_MOTION_VECTORS})
	for mode in [PROCESS_MODE_INHERIT, PROCESS_MODE_DISABLED]:
		wind.process_mode = mode
		for _frame in 6:
			OS.delay_msec(100)
			await RenderingServer.frame_post_draw
		pictures.append(get_viewport().get_texture().get_image())
	with(get_viewport(), {use_taa = false, debug_draw = Viewport.DEBUG_DRAW_DISABLED})
	var arrows = pictures.map(count.bind(func(color): return color.r > 0.9 and color.b < 0.5))
	check(arrows[0] > arrows[1] + 100, "arrows cover %s pixels, blowing and paused" % [arrows])


## A flame is collapsed in a shadow pass, and would streak if the last frame's view counted as one.
func test_a_moving_cameras_last_frame_is_not_taken_for_a_shadow_pass():
	environment.background_color = Color.BLACK
	var code = """shader_type spatial;
		#include "res://addons/strewn/shaders/scatter_swap.gdshaderinc"
		void vertex() { VERTEX.x += 20.0 * float(%s) + min(TIME, 0.0); }
		void fragment() { ALBEDO = vec3(0.0); }"""
	var wall = with(MeshInstance3D.new(), {mesh = QuadMesh.new(), scale = Vector3.ONE * 40.0})
	add_child(wall)
	camera.position.z = 60.0
	with(get_viewport(), {use_taa = true, debug_draw = Viewport.DEBUG_DRAW_MOTION_VECTORS})
	var arrows = []
	var has_moved = "INV_VIEW_MATRIX[3] != MAIN_CAM_INV_VIEW_MATRIX[3]"
	for condition in ["false", "STREWN_IS_SHADOW_PASS", has_moved]:
		var shader = with(Shader.new(), {code = code % condition})
		wall.material_override = with(ShaderMaterial.new(), {shader = shader})
		for frame in 6:
			camera.position.x = frame * 0.15
			await RenderingServer.frame_post_draw
		var image = get_viewport().get_texture().get_image()
		arrows.append(count(image, func(color): return color.r > color.b + 0.3))
	with(get_viewport(), {use_taa = false, debug_draw = Viewport.DEBUG_DRAW_DISABLED})
	var is_still = absi(arrows[1] - arrows[0]) < 20
	check(is_still and arrows[2] > arrows[0] + 100, "arrows cover %s pixels" % [arrows])
