extends "res://tests/studio.gd"
## How props move. The wind's clock is paused, and moved on by hand.

const ON_EVERY_RENDERER = ["*cloth_and_flames*", "*lantern*"]

var wind = with(StrewnWind.new(), {strength = 1.0, process_mode = PROCESS_MODE_DISABLED})


func _init():
	super()
	add_child(wind)


func test_sails_cloth_and_flames_move_in_one_draw_call_and_their_feet_stay():
	for title in ["windmill", "banner", "torch_post", "crate"]:
		var piece = prop(title).build()
		var node = level_node(piece, 0)
		var height = piece.meshes[0].get_aabb().end.y
		add_child(node)
		camera.set_orthogonal(height, 0.1, 100.0)
		camera.position = Vector3(0, height / 2.0, 30)
		node.rotation.y = 0.4
		var before = await picture()
		wind.advance(1.3)
		var after = await picture()
		var moved = difference(before, after)
		check(
			moved == 0 if title == "crate" else moved > 30, "%d pixels of %s move" % [moved, title]
		)
		var foot = Rect2i(0, 232, 320, 8)
		equal(
			difference(before.get_region(foot), after.get_region(foot)), 0, "the change at its foot"
		)
		var calls = get_viewport().get_render_info(
			Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME
		)
		equal(calls, 1, "the number of draw calls for " + title)
		node.free()


func test_sails_are_where_they_were_after_a_turn_and_never_leave_their_bounds():
	var piece = prop("windmill").build()
	add_child(level_node(piece, 1))
	var bounds = piece.meshes[1].custom_aabb.merge(piece.meshes[1].get_aabb())
	camera.set_orthogonal(bounds.size.y * 1.3, 0.1, 100.0)
	camera.position = bounds.get_center() + Vector3.BACK * 30.0
	var frame = Rect2(camera.unproject_position(bounds.position), Vector2.ZERO)
	frame = frame.expand(camera.unproject_position(bounds.end)).grow(1.0)
	var first = await picture()
	for _step in 7:
		wind.advance(10.0 / 7.0)
		var seen = await picture()
		equal(covered(seen.get_region(frame)), covered(seen), "the pixels within its bounds")
	check(difference(await picture(), first) < 10, "it has come round")


func test_a_lantern_glows_in_the_dark_and_flickers():
	environment.ambient_light_color = Color.BLACK
	environment.background_color = Color.BLACK
	add_child(level_node(prop("lantern").build(), 0))
	camera.set_orthogonal(0.8, 0.1, 10.0)
	camera.position = Vector3(0, 0.15, 3)
	var glows = []
	for _step in 4:
		wind.advance(0.13)
		glows.append((await picture()).get_pixel(160, 120).g8)
	check(glows.min() > 80 and glows.max() > glows.min(), "it glows by %s" % [glows])
