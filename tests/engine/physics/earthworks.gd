extends "res://tests/suite.gd"
## Roads, rivers and pads are solid where they are drawn, and settlements stand on them.


func hillside(at):
	return 20.0 - at.x * 0.03 + at.y * 0.08 + sin(at.x / 9.0)


func land_of(terrain):
	var land = with(StrewnGround3D.new(), {terrain = terrain, textured = false})
	add_child(land)
	return land


func along(node, from, to):
	node.curve = curve_through([from, to])
	add_child(node)
	return node


func hit_at(x, z):
	return ray(Vector3(x, 200, z), Vector3(x, -200, z)).get("position", Vector3.INF).y


func test_a_road_is_solid_on_a_coarse_terrain_and_its_bridge_carries_it_over_a_river():
	var terrain = ground(960.0, hillside)
	var land = land_of(terrain)
	var scatter = scatter_of(terrain, rules_of(StrewnStandIn.KIND_CLUTTER, 8.0))
	along(StrewnRiver3D.new(), Vector3(0, 0, 200), Vector3(0, 0, -200))
	var road = along(StrewnRoad3D.new(), Vector3(-100, 0, 3), Vector3(100, 0, 3))
	for surface in [StrewnRoad3D.SURFACE_TRACK, StrewnRoad3D.SURFACE_COBBLES]:
		road.surface = surface
		await built(road)
		land.make_solid(Vector3.ZERO, 70.0)
		await ticks(2)
		equal(road.get_bridges().size(), 1, "the number of bridges")
		check(hit_at(0, 3) > scatter.get_ground_height(Vector2(0, 3)) + 1.5, "it is over the bed")
		for step in range(-200, 200):
			var x = step * 0.25 + 0.1
			check(absf(hit_at(x + 0.25, 3) - hit_at(x, 3)) < 0.09, "it has no step at %s" % x)
			var across = [hit_at(x, 1.5), hit_at(x, 4.5)]
			check(absf(across[0] - across[1]) < 0.1, "it is %s across at %s" % [across, x])
		check(absf(hit_at(30, 3) - scatter.get_ground_height(Vector2(30, 3))) < 0.02, "as queried")
	road.crossing = StrewnRoad3D.CROSSING_FORD
	await built(road)
	await settle(land)
	equal(road.get_bridges().size(), 0, "the number of bridges at a ford")
	var bed = scatter.get_ground_height(Vector2(0.3, 3.1))
	check(absf(hit_at(0.3, 3.1) - bed) < 0.02, "it is the ground")


func test_a_pad_levels_or_cuts_a_hole_and_rooms_and_walls_can_ask_for_one():
	var land = land_of(ground(512.0, hillside, 129))
	var pad = with(StrewnPad3D.new(), {position = Vector3(0, 22, 0)})
	add_child(pad)
	var design = StrewnRoomDesign.from_name("home")
	var rooms = with(StrewnRooms3D.new(), {design = design, level_ground = true})
	var walls = with(StrewnWalls3D.new(), {level_ground = true, position = Vector3(0, 23, 40)})
	with(rooms, {position = Vector3(50, 21, 0), collision_layer = 2})
	walls.collision_layer = 2
	for node in [rooms, walls]:
		add_child(node)
	walls.add_walls([Vector2i(0, 0), Vector2i(6, 6)], 0)
	await built(rooms)
	await built(walls)
	land.make_solid(Vector3.ZERO, 80.0)
	await ticks(2)
	for place in [[4, 4, 22.0], [50, 1, 20.97], [7, 47, 23.0]]:
		check(absf(hit_at(place[0], place[1]) - place[2]) < 0.02, "it is level at %s" % [place])
	walls.add_walls([Vector2i(-6, 0)], 0)
	await built(walls)
	await settle(land)
	check(absf(hit_at(-9, 47) - 23.0) < 0.02, "the walls' pad grows with them")
	pad.mode = StrewnPad3D.MODE_HOLE
	await settle(land)
	check(hit_at(1.5, 1.5) == INF and hit_at(7, 0) < 30.0, "there is a hole")
	pad.free()
	await settle(land)
	check(absf(hit_at(1.5, 1.5) - hillside(Vector2(1.5, 1.5))) < 0.1, "the ground is back")


func test_a_settlement_stands_on_its_ground_and_its_doors_are_clear():
	var terrain = ground(512.0, hillside, 129)
	var land = land_of(terrain)
	var scatter = scatter_of(terrain, rules_of(StrewnStandIn.KIND_TREE, 6.0))
	along(StrewnRoad3D.new(), Vector3(-200, 0, 20), Vector3(200, 0, 30))
	var farm = with(StrewnSettlement3D.new(), {kind = StrewnSettlement3D.KIND_FARM, radius = 40.0})
	with(farm, {position = Vector3(10, 500, 5), rotation = Vector3(0, 1, 0)})
	var builds = []
	farm.built.connect(func(): builds.append(farm.get_doors()))
	add_child(farm)
	await built(farm)
	land.make_solid(Vector3.ZERO, 80.0)
	scatter.make_solid(Vector3.ZERO, 80.0)
	await ticks(60)
	equal(builds.size(), 1, "the number of builds")
	check(farm.get_doors().size() >= 3 and farm.get_entrances().size() == 2, "it is on the road")
	var body = with(PhysicsShapeQueryParameters3D.new(), {shape = CapsuleShape3D.new()})
	body.shape.radius = 0.35
	for door in farm.get_doors():
		body.transform.origin = farm.to_global(door) + Vector3.UP * 1.2
		check(get_world_3d().direct_space_state.intersect_shape(body).is_empty(), "it is clear")
	for own in farm.get_props():
		var at = farm.to_global(own.transform.origin)
		var under = scatter.get_ground_height(Vector2(at.x, at.z))
		check(absf(at.y - under) < 0.05, "%s is on the ground" % own.piece)
	farm.seed = 1
	await built(farm)
	check(farm.get_doors() != builds[0], "another seed is another farm")
