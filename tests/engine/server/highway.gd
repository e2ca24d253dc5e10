extends "res://tests/suite.gd"
## The demo's roads can be walked, on any island.

const SPEED = 11.0


## Steers the demo's leader by its own physics alone. Returns whether it arrived.
func walk(island, line):
	var body = island.leader
	var worst = 0.0
	for goal in line:
		var ticks_left = 120
		while Vector2(goal.x - body.position.x, goal.z - body.position.z).length() > 1.0:
			var way = (goal - body.position) * Vector3(1, 0, 1)
			body.velocity = way.normalized() * SPEED + Vector3.DOWN * 2.0
			body.move_and_slide()
			worst = 0.0 if body.is_on_floor() else worst + 1.0
			ticks_left -= 1
			if ticks_left == 0 or worst > 6.0:
				var fault = "is blocked" if ticks_left == 0 else "leaves the ground"
				return check(false, "it %s at %s" % [fault, body.position])
			await get_tree().physics_frame
			if not island.get_node("World/Ground").get_stats().is_solid:
				island.world.make_solid(body.position, 12.0)
	return check(true, "it arrives")


func points_of(road):
	var length = road.curve.get_baked_length()
	return range(0, length, 3).map(func(at): return road.to_global(road.curve.sample_baked(at)))


func walk_from_the_harbour_to_the_ruins(island_seed):
	camera.free()
	var island = load("res://island.tscn").instantiate()
	island.get_node("World").terrain.source.island_seed = island_seed
	add_child(island)
	await island.started
	for actor in island.get_children().filter(func(own): return own is CharacterBody3D):
		actor.set_physics_process(false)
	island.get_node("Overlay").free()
	var places = island.places
	await built(places)
	check(places.start() != places.fort.approach or island_seed != 0, "it starts on the road")
	var stops = places.highway.map(points_of)
	island.leader.put_at(Vector2(stops[0][0].x, stops[0][0].z))
	island.world.make_solid(island.leader.position, 20.0)
	for line in stops:
		check(line.size() > 100, "the road is long")
		if not await walk(island, line):
			return null
	check(island.leader.position.distance_to(places.sites.ruins) < 400.0, "it is at the ruins")
	return island


func test_on_the_first_island_and_on_into_the_hall_of_the_fort():
	var island = await walk_from_the_harbour_to_the_ruins(0)
	if not island:
		return
	var fort = island.places.fort
	island.leader.put_at(Vector2(fort.approach.x, fort.approach.z))
	island.world.make_solid(island.leader.position, 20.0)
	await walk(island, range(50, -9, -2).map(func(z): return fort.to_global(Vector3(0, 0, z))))
	equal(fort.hall.get_room_at(island.leader.position + Vector3.UP), "Hall", "the room")


func test_on_a_second_island():
	await walk_from_the_harbour_to_the_ruins(1)


func test_on_a_third_island():
	await walk_from_the_harbour_to_the_ruins(2)
