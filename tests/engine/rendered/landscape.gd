extends "res://tests/studio.gd"
## The ground's materials, grass, far shadows, the skies and the water.

const ON_EVERY_RENDERER = ["*meadow_hides*", "*own_textures*", "*hill_shades*", "*exposure*"]


func placed(node, properties):
	add_child(with(node, properties))
	return node


func drawn_ground(terrain, properties = {}):
	var usual = {terrain = terrain, texture_size = 128, frame_budget_ms = 100.0}
	return placed(StrewnGround3D.new(), usual.merged(properties))


func shown(nodes):
	get_viewport().disable_3d = true
	# A sun is polled, and the ground waits for it only once it has stopped moving.
	await frames(4)
	await until(func(): return nodes.all(func(node): return node.is_settled()), "all settle")
	get_viewport().disable_3d = false
	return await picture()


func mean(image, area = Rect2i(0, 0, 320, 240)):
	var sum = Color(0, 0, 0, 0)
	for y in range(area.position.y, area.end.y):
		for x in range(area.position.x, area.end.x):
			sum += image.get_pixel(x, y)
	return sum / area.get_area()


func around(point):
	return Rect2i(Vector2i(camera.unproject_position(point)), Vector2i.ONE).grow(3)


func row_of(distance):
	return int(
		camera.unproject_position(camera.position * Vector3(1, 0, 1) + Vector3.FORWARD * distance).y
	)


func test_a_meadow_hides_the_ground_and_follows_its_node():
	var grass = placed(StrewnGrass3D.new(), {terrain = ground(400.0)})
	with(camera, {fov = 30.0, position = Vector3(3, 1.7, 0), rotation_degrees = Vector3(-12, 0, 0)})
	var image = await shown([grass])
	for span in [[4.0, 6.0], [6.0, 11.0], [11.0, 22.0]]:
		var rows = image.get_region(
			Rect2i(0, row_of(span[1]), 320, row_of(span[0]) - row_of(span[1]))
		)
		var share = covered(rows) / 320.0 / rows.get_height()
		check(share > 0.85, "it hides %s of the ground from %s m" % [share, span])
	var before = covered(image)
	grass.process_mode = PROCESS_MODE_DISABLED
	grass.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(500, 30, -200))
	camera.transform = grass.transform * camera.transform
	check(absi(covered(await picture()) - before) < before / 25, "it moves with its node")
	grass.hide()
	equal(covered(await picture()), 0, "the area while it is hidden")


func test_a_patch_that_changes_its_lod_shows_the_same_blades():
	var grass = placed(StrewnGrass3D.new(), {terrain = ground(400.0)})
	placed(StrewnWind.new(), {process_mode = PROCESS_MODE_DISABLED})
	with(camera, {fov = 30.0, position = Vector3(0, 1.7, 0), rotation_degrees = Vector3(-8, 0, 0)})
	var first = await shown([grass])
	var triangles = grass.get_stats().triangles
	# A second camera has finer patches drawn in the first one's view.
	var view = placed(SubViewport.new(), {size = Vector2i(2, 2)})
	view.add_child(with(Camera3D.new(), {position = Vector3(0, 1.7, -22)}))
	await frames(10)
	var changed = difference(await shown([grass]), first)
	check(grass.get_stats().triangles > triangles * 1.2, "there are finer patches")
	check(changed < covered(first) / 200, "%d pixels change" % changed)


func test_grass_keeps_to_its_budget_and_quality_scales_it():
	var grass = placed(StrewnGrass3D.new(), {terrain = ground(400.0)})
	# As wide as 75 degrees at 16 by 9.
	camera.fov = 91.0
	var triangles = []
	for view in [[1.0, 0.0, 0.0], [1.0, 7.0, 45.0], [1.0, 18.0, 110.0], [0.25, 18.0, 110.0]]:
		grass.quality = view[0]
		with(camera, {position = Vector3(view[1], 1.7, view[1] * 0.6)})
		camera.rotation_degrees = Vector3(-10, view[2], 0)
		await shown([grass])
		var viewport = get_viewport()
		var visible = Viewport.RENDER_INFO_TYPE_VISIBLE
		triangles.append(
			viewport.get_render_info(visible, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME)
		)
		var objects = viewport.get_render_info(visible, Viewport.RENDER_INFO_OBJECTS_IN_FRAME)
		check(objects in range(8, 41), "%d patches are drawn" % objects)
	check(triangles.max() <= 700000 and triangles[3] < triangles[2] * 0.3, str(triangles))


func test_the_ground_is_textured_tinted_and_shows_a_users_own_textures():
	var drawn = drawn_ground(ground(60.0))
	look_down(Vector3(0, 10, 0), 3.0)
	var textured = await shown([drawn])
	var turf = mean(textured)
	var is_off = func(color): return absf(color.g - turf.g) > 0.02
	check(turf.g > turf.r and count(textured, is_off) > 15000, "turf has detail")
	drawn.base_color = Color(0.74, 0.45, 0.25)
	check(mean(await shown([drawn])).r > turf.r * 1.7, "base_color tints it")
	drawn.base_color = Color(0.37, 0.45, 0.25)
	var halves = texture(64, Color(0.8, 0.2, 0.2)).get_image()
	halves.fill_rect(Rect2i(0, 0, 32, 64), Color(0.2, 0.2, 0.8))
	var own = {albedo_texture = ImageTexture.create_from_image(halves), tile_size = 1.0}
	drawn.materials = [with(StrewnGroundMaterial.new(), own)]
	var image = await shown([drawn])
	for is_it in [func(c): return c.r > c.b * 2.0, func(c): return c.b > c.r * 2.0]:
		check(count(image, is_it) > 20000, "each half of the texture shows")


func test_turf_does_not_stretch_on_a_steep_bank():
	var squares = texture(64, Color.RED).get_image()
	for corner in [0, 32]:
		squares.fill_rect(Rect2i(corner, corner, 32, 32), Color.BLUE)
	var own = {albedo_texture = ImageTexture.create_from_image(squares), tile_size = 0.5}
	var turf = with(StrewnGroundMaterial.new(), own)
	var bank = ground(60.0, func(at): return at.x * 1.7)
	var drawn = drawn_ground(bank, {materials = [turf], cliff_slope = 90.0})
	camera.set_orthogonal(4.0, 0.1, 100.0)
	camera.look_at_from_position(Vector3(-17, 10, 0), Vector3.ZERO)
	var image = await shown([drawn])
	var is_red = func(at): return image.get_pixelv(at).r > image.get_pixelv(at).b
	var edges = Vector2.ZERO
	for index in 239 * 239:
		var at = Vector2i(index % 239, index / 239)
		for axis in 2:
			edges[axis] += int(is_red.call(at) != is_red.call(at + Vector2i(1 - axis, axis)))
	check(edges.y > 1000 and absf(edges.aspect() - 1.0) < 0.3, "edges across and down: %s" % edges)


func test_a_hill_shades_ground_and_rocks_beyond_the_suns_own_shadows():
	var terrain = ground(2000.0, func(at): return 200.0 if at.length() < 150.0 else 0.0, 129)
	var drawn = drawn_ground(
		terrain, {materials = [with(StrewnGroundMaterial.new(), {kind = "snow"})]}
	)
	var sun = placed(StrewnSun3D.new(), {shadow_enabled = true, cloud_shadows = 0.0})
	sun.directional_shadow_max_distance = 20.0
	environment.ambient_light_energy = 0.1
	camera.look_at_from_position(Vector3(0, 1200, 1), Vector3.ZERO)
	for side in [-1.0, 1.0]:
		sun.look_at_from_position(Vector3(side * 3.0, 1, 0), Vector3.ZERO)
		var image = await shown([drawn])
		var light = [-400.0, 400.0].map(
			func(x): return mean(image, around(Vector3(x * side, 0, 0))).g
		)
		check(light[0] < light[1] * 0.75, "the far side is darker: %s" % [light])


func test_a_rock_takes_the_colour_of_the_ground_at_its_foot():
	var scatter = lone(StrewnStandIn.KIND_ROCK)
	scatter.rules.layers[0].rules[0].variants = [rock("boulder")]
	camera.look_at_from_position(Vector3(0, 0.4, 3), Vector3(0, 0.4, 0))
	var is_red = func(color): return color.r > color.g * 1.5 and not is_backdrop(color)
	equal(count(await shown([scatter]), is_red), 0, "the red pixels with no ground")
	var red = with(StrewnGroundMaterial.new(), {kind = "snow", tint = Color(1, 0.1, 0.1)})
	var drawn = drawn_ground(scatter.terrain, {materials = [red], transform = scatter.transform})
	drawn.render_layers = 1 << 25
	var image = await shown([scatter, drawn])
	var share = count(image, is_red) / float(covered(image))
	check(share > 0.03 and share < 0.6, "%s of it is red" % share)
	drawn.free()
	equal(count(await picture(), is_red), 0, "the red pixels once the ground has gone")


func test_the_exposure_is_the_same_on_every_renderer_and_water_shows_its_depth():
	var terrain = with(ground(400.0, func(at): return at.x * 0.15), {sea_enabled = true})
	var world = load("res://addons/strewn/worlds/woodland.tscn").instantiate()
	world.get_node("Scatter").free()
	world.get_node("Grass").free()
	world.get_node("Ground").texture_size = 128
	placed(world, {terrain = terrain})
	camera.environment = null
	camera.look_at_from_position(Vector3(0, 90, 1), Vector3.ZERO)
	await frames(1)
	# The sun is on the side that the slope faces.
	with(world.get_node("Sky/Sun"), {cloud_shadows = 0.0, rotation = Vector3(-0.33, -1.68, 0)})
	var image = await shown([world])
	var land = mean(image, Rect2i(230, 20, 70, 200)).get_luminance()
	check(absf(land - 0.59) < 0.05, "the land's brightness is %s" % land)
	var water = [-70.0, -8.0].map(func(x): return mean(image, around(Vector3(x, 0, 0))))
	check(
		water[0].b > water[0].r * 1.5 and water[1].g > water[0].g * 1.2,
		"deep and shallow: %s" % [water]
	)
