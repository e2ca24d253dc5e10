extends "res://tests/studio.gd"
## How plants move. The wind is paused, and moved on by hand.

const ON_EVERY_RENDERER = ["*feet_stay*", "*shadows_follow"]

var wind = with(StrewnWind.new(), {gustiness = 0.0, process_mode = PROCESS_MODE_DISABLED})


func _init():
	super()
	add_child(wind)


func look_along_z(height, size):
	camera.set_orthogonal(size, 0.1, 100.0)
	camera.position = Vector3(0, height, 30)


## The mean X, in metres from the middle, of the pixels in `area` that match.
func middle(image, area, matches = func(color): return not is_backdrop(color)):
	var sum = Vector2.ZERO
	for y in range(area.position.y, area.end.y):
		for x in range(area.position.x, area.end.x):
			if matches.call(image.get_pixel(x, y)):
				sum += Vector2(x - 159.5, 1.0)
	check(sum.y > 50, "there is something to see in %s" % area)
	return sum.x / sum.y * camera.size / 240.0


func blown(strength):
	wind.strength = strength
	return await picture()


func test_feet_stay_planted_and_all_levels_bend_alike():
	var piece = plant("broad_tree").build()
	var crown = Rect2i(0, 0, 320, 150)
	var foot = Rect2i(0, 232, 320, 8)
	look_along_z(7.0, 14.0)
	var shifts = []
	for level in 4:
		var node = level_node(piece, level)
		node.rotation.y = 2.0
		add_child(node)
		var still = await blown(0.0)
		var bent = await blown(1.0)
		shifts.append(middle(bent, crown) - middle(still, crown))
		check(difference(bent.get_region(foot), still.get_region(foot)) < 3, "the foot stays")
		node.free()
	check(shifts.min() > 0.05 and shifts.max() < shifts.min() * 1.6, "they bend %s m" % [shifts])


func test_it_moves_scatter_in_time_and_by_its_bearing_and_leaves_a_breeze_behind():
	var scatter = lone(0)
	scatter.rules.layers[0].rules[0].variants = [plant("birch")]
	look_along_z(7.0, 14.0)
	await settled_picture(scatter)
	var crown = Rect2i(0, 0, 320, 150)
	var still = await blown(0.0)
	wind.advance(0.3)
	equal(difference(await picture(), still), 0, "the change in still air")
	var first = await blown(1.0)
	equal(difference(await picture(), first), 0, "the change while it is paused")
	wind.advance(0.15)
	check(difference(await picture(), first) > 300, "leaves flutter")
	wind.bearing = 180.0
	var back = middle(await picture(), crown)
	check(back < middle(still, crown) - 0.03, "it turns with the wind")
	wind.free()
	check(middle(await picture(), crown) > middle(still, crown), "there is a breeze to +X")


func test_shadows_follow():
	var floor_mesh = with(PlaneMesh.new(), {size = Vector2(200, 200)})
	add_child(with(MeshInstance3D.new(), {mesh = floor_mesh, cast_shadow = 0}))
	var sun = with(
		DirectionalLight3D.new(), {shadow_enabled = true, rotation = Vector3(-0.5, 0, 0)}
	)
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	add_child(sun)
	add_child(level_node(plant("birch").build(), 0))
	environment.ambient_light_energy = 0.05
	look_down(Vector3(0, 20, -17), 14.0)
	var places = []
	for strength in [0.0, 1.0]:
		var image = await blown(strength)
		places.append(middle(image, Rect2i(0, 0, 320, 240), func(color): return color.g < 0.45))
	check(places[1] > places[0] + 0.05, "the shadow is at %s m" % [places])


func test_gusts_travel_at_their_speed():
	with(wind, {gustiness = 1.0, gust_size = 12.0, speed = 0.3})
	var node = level_node(plant("tall_grass").build(), 0)
	add_child(node)
	var lean = func(x):
		node.position.x = x
		look_along_z(0.7, 1.8)
		camera.position.x = x
		var top = Rect2i(0, 0, 320, 120)
		return middle(await blown(1.0), top) - middle(await blown(0.0), top)
	# A plant's own swing repeats in 20 s, and in this distance.
	var apart = 1.0 / 0.173
	wind.speed = apart / 20.0
	var before = [await lean.call(0.0), await lean.call(apart)]
	wind.advance(20.0)
	var after = await lean.call(apart)
	var report = "%s became %s" % [before, after]
	check(absf(after - before[0]) < absf(after - before[1]) * 0.15, report)
