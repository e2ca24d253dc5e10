extends "res://tests/studio.gd"
## Ruins as they are drawn.

const ON_EVERY_RENDERER = ["*its_colour*"]


func test_no_frame_has_a_crack_while_the_levels_change():
	var node = with(ruins_of({size = 400}), {detail_distance = 45.0, frame_budget_ms = 8.0})
	add_child(node)
	look_down(Vector3(-30, 150, 0), 200.0)
	camera.far = 400.0
	var first = await settled_picture(node)
	equal(covered(first), 320 * 240, "the pixels that are covered")
	var fine = node.get_stats().voxels.get(2.0, 0)
	node.detail_distance = 130.0
	camera.position.x = 30.0
	while not node.is_settled():
		await RenderingServer.frame_post_draw
		equal(covered(get_viewport().get_texture().get_image()), 320 * 240, "the same, on the way")
	check(node.get_stats().voxels[2.0] > fine and node.get_stats().voxels.has(4.0), "levels mix")
	node.hide()
	equal(covered(await picture()), 0, "the same, when it is hidden")


func test_each_material_has_its_colour_unless_it_is_overridden():
	var core = {size = [40, 10, 40], position = [0, 200, 0], material = "core"}
	var node = ruins_of({size = 100, steps = [core]})
	add_child(node)
	look_down(Vector3(0, 230, 0), 90.0)
	camera.far = 400.0
	var image = await settled_picture(node)
	var land = image.get_pixel(160, 10)
	check(land.r > land.b + 0.1 and image.get_pixel(160, 120).b > 0.7, "sand round a blue core")
	node.material_override = with(StandardMaterial3D.new(), {albedo_color = Color.GREEN})
	check((await picture()).get_pixel(160, 10).r < 0.1, "it is green")
	node.render_layers = 2
	camera.cull_mask = 1
	equal(covered(await picture()), 0, "the pixels on another layer")
