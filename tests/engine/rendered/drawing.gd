extends "res://tests/studio.gd"
## Batches and ground, as they are drawn.

const ON_EVERY_RENDERER = ["*colours_and_tints*", "*cell_and_collision_views"]


func test_five_thousand_batches_keep_their_colour():
	var variants = range(64).map(func(_index): return stand_in(StrewnStandIn.KIND_SHRUB))
	var scatter = scatter_of(ground(224.0), rules_of(0, 2.0, {variants = variants}))
	with(scatter, {cell_size = 16.0, ring_ranges = [256.0], frame_budget_ms = 2000.0})
	# Only in this view does each cell have batches of its own. Those of the first ring are red.
	scatter.debug_view = StrewnScatter3D.DEBUG_VIEW_CELLS
	look_down(Vector3(0, 90, 0), 224.0)
	var image = await settled_picture(scatter)
	var in_frame = RenderingServer.RENDERING_INFO_TOTAL_OBJECTS_IN_FRAME
	check(RenderingServer.get_rendering_info(in_frame) >= 5000, "5,000 are in the frame")
	var red = count(image, func(color): return color.r > 0.3 and color.r > color.b * 2.0)
	check(red > 10000, "they cover the ground")
	equal(covered(image), red, "the number of pixels that are drawn")


func test_colours_and_tints_are_the_same_on_each_renderer():
	var scatter = lone(StrewnStandIn.KIND_ROCK)
	var rule = scatter.rules.layers[0].rules[0]
	rule.variants[0].color = Color(0.5, 0.5, 0.5)
	with(rule, {tint_from = Color(1, 0.5, 1.5), tint_to = Color(1, 0.5, 1.5)})
	look_down(Vector3(0, 10, 0), 4.0)
	var color = color_on(await settled_picture(scatter), near(scatter, 1.0)[0])
	var error = Vector3(color.r, color.g, color.b).distance_to(Vector3(0.52, 0.26, 0.78))
	check(error < 0.06, "the rock is %s" % color)


func test_reused_batches_draw_what_new_ones_did():
	var scatter = scatter_of(ground(9000.0), rules_of(StrewnStandIn.KIND_ROCK, 9.0))
	look_down(Vector3(0, 20, 0), 150.0)
	var first = await settled_picture(scatter)
	for x in [3000.0, 0.0]:
		camera.position.x = x
		equal(difference(await settled_picture(scatter), first) == 0, x == 0.0, "sameness")


func test_pieces_and_ground_follow_their_node():
	var drawn = with(StrewnGround3D.new(), {terrain = ground(10.0)})
	add_child(drawn)
	for node in [drawn, lone(StrewnStandIn.KIND_ROCK)]:
		var holder = Node3D.new()
		add_child(holder)
		for other in get_children().filter(func(child): return child.has_signal("settled")):
			other.hide()
		node.reparent(holder)
		node.show()
		look_down(Vector3(0, 10, 0), 16.0)
		var first = await settled_picture(node)
		check(covered(first) > 300, "%s is drawn" % node)
		for change in [[holder, "visible", false], [node, "render_layers", 1 << 25]]:
			var before = change[0].get(change[1])
			change[0].set(change[1], change[2])
			equal(covered(await picture()), 0, "the area with %s changed" % change[1])
			change[0].set(change[1], before)
		remove_child(holder)
		equal(covered(await picture()), 0, "the area out of the tree")
		add_child(holder)
		# With streaming stopped, only what is already up can show.
		holder.process_mode = PROCESS_MODE_DISABLED
		holder.transform = Transform3D(Basis(Vector3.UP, 2.0), Vector3(300, 40, -200))
		camera.transform = holder.transform * camera.transform
		# Rounding changes a few pixels where textures blend.
		var most = maxi(covered(first) / 50, 30)
		check(difference(await picture(), first) < most, "it moves with its parent")
		holder.free()


func test_the_cell_and_collision_views():
	var scatter = scatter_of(ground(900.0), rules_of(StrewnStandIn.KIND_HUT, 30.0))
	scatter.rules.layers[0].view_distance = 2000.0
	scatter.debug_view = StrewnScatter3D.DEBUG_VIEW_CELLS
	look_down_by_distance(Vector3(0, 20, 0), 600.0)
	var image = await settled_picture(scatter)
	for place in [[Vector2(-40, 40), 0], [Vector2(200, 200), 1], [Vector2(-340, -200), 1]]:
		equal(debug_index(image, near(scatter, 30.0, place[0])[0]), place[1], "the ring")
	look_down_by_distance(Vector3(0, 20, 0), 100.0)
	scatter.add_collision_source(camera)
	for view in [StrewnScatter3D.DEBUG_VIEW_COLLISION, StrewnScatter3D.DEBUG_VIEW_NONE]:
		scatter.debug_view = view
		var cyan = count(await settled_picture(scatter), func(c): return c.g + c.b - c.r > 1.8)
		equal(cyan > 100, view != StrewnScatter3D.DEBUG_VIEW_NONE, "whether outlines show")


func test_the_ground_has_no_cracks():
	var drawn = with(StrewnGround3D.new(), {terrain = StrewnIsland.new(), frame_budget_ms = 500.0})
	add_child(drawn)
	with(camera, {fov = 40.0, far = 20000.0})
	# Looking back towards where the rings were planned for, each step down to finer ground is open.
	for centre in [Vector3(-1500, 400, -1700), Vector3(2100, 600, -1300)]:
		camera.position = centre
		drawn.process_mode = PROCESS_MODE_INHERIT
		await settled_picture(drawn)
		drawn.process_mode = PROCESS_MODE_DISABLED
		for turn in 4:
			var out = Vector3.RIGHT.rotated(Vector3.UP, turn * PI / 2.0 + 0.3)
			var eye = centre + Vector3.UP * 700.0
			for aim in [[eye, centre + out * 600.0], [eye + out * 900.0, centre + out * 200.0]]:
				camera.look_at_from_position(aim[0], aim[1])
				equal(count(await picture(), is_backdrop), 0, "the number of open pixels")


func test_reused_batches_neither_smear_nor_slide():
	var has_taa = RenderingServer.get_current_rendering_method() == "forward_plus"
	get_tree().physics_interpolation = true
	camera.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	var rules = rules_of(StrewnStandIn.KIND_TREE, 4.0)
	rules.gap = 0.0
	var scatter = scatter_of(ground(127.0), rules)
	camera.look_at_from_position(Vector3(0, 90, 1), Vector3.ZERO)
	await settle(scatter)
	if has_taa:
		# Pieces have the backdrop's colour, so that only the arrows of their motion show.
		var flat = {albedo_color = BACKDROP, shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED}
		scatter.material_override = with(StandardMaterial3D.new(), flat)
		with(get_viewport(), {use_taa = true, debug_draw = Viewport.DEBUG_DRAW_MOTION_VECTORS})
	var still = covered(await picture())
	# Each edit's batch goes to the pool, and the same cell or another takes it.
	for centre in [Vector2(-50, -50), Vector2(-50, -50), Vector2(-50, -50), Vector2(50, 50)]:
		scatter.remove_piece(near(scatter, 12.0, centre)[0].id)
		await RenderingServer.frame_post_draw
		var first = get_viewport().get_texture().get_image()
		await ticks(2)
		var moved = difference(first, await picture())
		check(moved < 20, "%d pixels are still moving" % moved)
	# A keep-out's batches come from the pool, and are shown in their turn.
	var keep_out = StrewnKeepOut3D.new()
	add_child(keep_out)
	for x in [-40.0, -20.0, 0.0]:
		keep_out.position.x = x
		for _frame in 8:
			OS.delay_msec(10)
			await RenderingServer.frame_post_draw
			var arrows = covered(get_viewport().get_texture().get_image()) if has_taa else 0
			check(arrows < still + 20, "%d pixels show motion, against %d" % [arrows, still])
	await settle(scatter)
	check(scatter.get_stats().batches_pooled > 0, "batches are pooled")
	with(get_viewport(), {use_taa = false, debug_draw = Viewport.DEBUG_DRAW_DISABLED})
	get_tree().physics_interpolation = false
