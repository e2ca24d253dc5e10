extends "res://tests/studio.gd"
## Rivers, lakes and roads are drawn where they are, near and far.

const ON_EVERY_RENDERER = ["*"]


func color_at(image, x, z):
	return image.get_pixelv(Vector2i(camera.unproject_position(Vector3(x, 0, z))))


func is_blue(color):
	return color.b > color.r * 1.3


func test_water_fills_its_bed_and_a_road_is_bare():
	var land = with(StrewnGround3D.new(), {terrain = ground(600.0), texture_size = 128})
	add_child(with(land, {frame_budget_ms = 100.0, view_distance = 900.0}))
	var river = with(StrewnRiver3D.new(), {width = 8.0})
	river.curve = curve_through([Vector3(-20, 0, -200), Vector3(-20, 0, 200)])
	var lake = StrewnRiver3D.new()
	lake.curve = curve_through([Vector3(10, 0, -20), Vector3(45, 0, -20), Vector3(28, 0, 25)])
	lake.curve.closed = true
	var road = with(StrewnRoad3D.new(), {surface = StrewnRoad3D.SURFACE_TRAIL})
	road.curve = curve_through([Vector3(-3, 0, -200), Vector3(-3, 0, 200)])
	for node in [river, lake, road]:
		add_child(node)
	for distance in [60.0, 600.0]:
		camera.fov = rad_to_deg(2.0 * atan(45.0 / distance))
		camera.look_at_from_position(Vector3(0, 0.6, 0.8) * distance, Vector3.ZERO)
		var image = await settled_picture(land)
		var wet = [-20, 28, -35, -3].map(func(x): return is_blue(color_at(image, x, -3)))
		equal(wet, [true, true, false, false], "which are water from %s m" % distance)
		var bare = color_at(image, -3, -3)
		check(distance > 100.0 or bare.r > bare.g, "the road is dirt")
	land.water_material = with(StandardMaterial3D.new(), {albedo_color = Color.RED})
	var own = color_at(await picture(), 28, -3)
	check(own.r > own.g * 3.0, "the user's material is used")
