extends "res://tests/suite.gd"
## Roads, rivers, pads and landscapes: their maps, their edits and their mistakes.

const Scripted = preload("res://tests/doubles/scripted.gd")


func slope(at):
	return 30.0 + at.y * 0.2 + sin(at.x / 5.0)


func along(node, points, parent = self):
	node.curve = curve_through(points)
	parent.add_child(node)
	return node


func clutter(terrain, parent = self):
	return scatter_of(terrain, rules_of(StrewnStandIn.KIND_CLUTTER, 2.0), parent)


func test_a_query_sees_a_road_at_once_and_its_source_never_changes():
	var terrain = ground(400.0, slope, 101)
	var scatter = clutter(terrain)
	var before = [digest(scatter), terrain.get_height(Vector2(0, 1.5))]
	var road = along(StrewnRoad3D.new(), [Vector3(-150, 0, 0), Vector3(150, 0, 0)])
	var tilt = func():
		return (
			scatter.get_ground_height(Vector2(0, 1.5)) - scatter.get_ground_height(Vector2(0, -1.5))
		)
	check(absf(tilt.call()) < 0.01 and near(scatter, 1.9).is_empty(), "it is level and clear")
	equal(scatter.get_map_value("road", Vector2.ZERO), 1.0, "the map")
	equal(terrain.get_height(Vector2(0, 1.5)), before[1], "the source's height")
	road.position.z = 60.0
	check(tilt.call() > 0.5 and scatter.get_map_value("road", Vector2(0, 60)) == 1.0, "it moves")
	road.curve.set_point_position(0, Vector3(-150, 0, -120))
	equal(scatter.get_map_value("road", Vector2.ZERO), 1.0, "the map after an edit to the curve")
	road.enabled = false
	equal(digest(scatter), before[0], "the pieces with no road")


func test_a_scene_that_is_not_in_the_tree_has_its_roads():
	var level = Node3D.new()
	var scatter = clutter(ground(400.0, slope), level)
	level.add_child(with(StrewnPad3D.new(), {position = Vector3(0, 33, 0)}))
	equal(scatter.get_ground_height(Vector2(2, 2)), 33.0, "the height")
	level.free()


func test_an_edit_rebuilds_the_same_few_cells_on_a_long_road_and_a_shift_none():
	var world = Node3D.new()
	add_child(world)
	camera.reparent(world)
	var land = with(StrewnGround3D.new(), {terrain = ground(21000.0), view_distance = 900.0})
	with(land, {textured = false, frame_budget_ms = 100.0})
	world.add_child(land)
	var counts = []
	for half in [10, 500]:
		var points = range(-half, half + 1).map(func(step): return Vector3(step * 20, 0, 0))
		var road = along(StrewnRoad3D.new(), points, world)
		await settle(land)
		var start = land.get_stats().cells_built
		road.curve.set_point_position(half, Vector3(0, 0, 4))
		await settle(land)
		counts.append(land.get_stats().cells_built - start)
		world.position += Vector3(4096.3, 0, 17.7)
		await settle(land)
		equal(land.get_stats().cells_built, start + counts[-1], "the cells after a shift")
		road.free()
	check(counts[0] > 0 and counts[1] < counts[0] * 1.25, "the cells are %s" % [counts])


func test_bad_curves_are_reported_or_harmless():
	var scatter = clutter(ground(400.0, slope))
	for bad in [
		[StrewnRoad3D, [Vector3.ONE], "needs two points"],
		[StrewnRiver3D, [Vector3.ONE, Vector3.ONE], "needs two points"],
		[StrewnRoad3D, [Vector3.ZERO, Vector3(3e5, 0, 0)], "the curve's length"],
		[StrewnRoad3D, [Vector3(900, 0, 0), Vector3(990, 0, 0)], "off the terrain"],
		[StrewnRiver3D, [Vector3(900, 0, 0), Vector3(990, 0, 0)], "off the terrain"],
	]:
		expect_error(bad[2])
		var node = along(bad[0].new(), bad[1])
		await frames(6)
		node.free()
	along(StrewnRiver3D.new(), [Vector3(0, 0, -150), Vector3(0, 0, 9000)])
	var heights = [-100, 0, 100].map(func(z): return scatter.get_ground_height(Vector2(0, z)))
	check(heights[0] < heights[1] and heights[1] < heights[2], "a river drawn uphill runs down")
	check(heights[1] < slope(Vector2.ZERO) - 0.5, "in its bed")


func test_a_route_climbs_by_switchbacks_and_a_bad_one_keeps_the_curve():
	var scatter = clutter(ground(900.0, func(at): return at.y * 0.3))
	var road = StrewnRoad3D.new()
	add_child(road)
	check(road.route(Vector3(0, 0, -100), Vector3(0, 0, 100)), "it is routed")
	var points = road.curve.get_baked_points()
	check(road.curve.get_baked_length() > 380.0, "it winds")
	equal(scatter.get_map_value("road", Vector2(points[99].x, points[99].z)), 1.0, "the map")
	check(await road.route_async(Vector3(0, 0, -100), Vector3(0, 0, 100)), "on a worker too")
	expect_error("there is no ground at")
	check(not await road.route_async(Vector3.ZERO, Vector3(2000, 0, 0)), "it fails off the map")
	check(road.curve.get_baked_points() == points, "the curve is the same")


func test_a_landscape_is_waited_for_and_follows_its_source():
	var source = ground(2000.0, func(at): return 150.0 - at.length() * 0.1 + sin(at.x / 90.0) * 9.0)
	var land = with(StrewnLandscape.new(), {source = source, river_density = 1.0})
	var scatter = clutter(land)
	var at = Vector2(300, 200)
	equal(scatter.get_ground_height(at), land.get_height(at), "a query's height")
	check(land.get_height(at) != source.get_height(at), "it is eroded")
	var river = land.get_rivers()[0]
	var middle = river[river.size() / 2]
	check(river[0].y > river[-1].y, "a river runs down")
	equal(scatter.get_map_value("water", Vector2(middle.x, middle.z)), 1.0, "the map")
	with(land, {erosion = 0.0, river_density = 0.0, lake_density = 0.0})
	source.height_offset = 50.0
	await settle(scatter)
	check(land.is_built(), "settling has waited for it")
	equal(scatter.get_ground_height(at), source.get_height(at), "the height with no erosion")
	expect_error("source cannot be a StrewnLandscape")
	land.source = land
	expect_error("it has no source")
	check(is_nan(StrewnLandscape.new().get_height(at)), "it has no ground with no source")


func test_the_terrains_rectangle_and_planting_wait_for_a_landscape():
	var fresh = func(): return clutter(with(StrewnLandscape.new(), {source = ground(600.0)}))
	equal(fresh.call().get_terrain_rect(), Rect2(-300, -300, 600, 600), "the terrain's rectangle")
	var scatter = with(fresh.call(), {position = Vector3(100, 0, 0)})
	var layer = scatter.rules.layers[0]
	var place = Transform3D(Basis(), Vector3(120, 0, 5))
	var id = scatter.plant_piece(layer.name, layer.rules[0].name, place)
	equal(scatter.get_piece(id).transform.origin, place.origin, "where a piece is planted")


func test_a_script_terrain_is_shaped_and_eroded():
	var terrain = with(Scripted.new(), {size = Vector2(500, 500), spacing = 4.0, height = slope})
	var scatter = clutter(terrain)
	along(StrewnRiver3D.new(), [Vector3(0, 0, 200), Vector3(0, 0, -200)])
	check(scatter.get_ground_height(Vector2.ZERO) < slope(Vector2.ZERO) - 0.5, "it has a bed")
	var land = with(StrewnLandscape.new(), {source = terrain})
	WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(land.is_built))
	var eroded = clutter(land)
	await settle(eroded)
	terrain.height = func(at): return slope(at) + eroded.world_seed
	terrain.emit_changed()
	var change = eroded.get_ground_height(Vector2(100, 0)) - slope(Vector2(100, 0))
	check(change != 0.0 and absf(change) < 30.0, "it is eroded")


func test_meshes_and_ruins_can_be_a_landscapes_source():
	var level = plane(300.0)
	level.rotation.z = 0.3
	var meshes = with(StrewnMeshTerrain.new(), {node = ^"../Level", spacing = 2.0})
	var land = with(StrewnLandscape.new(), {source = meshes})
	var scatter = clutter(land)
	var at = Vector2(50, 20)
	var change = scatter.get_ground_height(at) - tan(0.3) * at.x
	check(absf(change) > 0.01 and absf(change) < 30.0, "erosion moves it by %s" % change)
	with(land, {erosion = 0.0, river_density = 0.0, lake_density = 0.0})
	await settle(scatter)
	scatter.free()
	level.rotation.z = 0.0
	level.position.y = 4.0
	scatter = clutter(land)
	equal(scatter.get_ground_height(at), 4.0, "the height from another node, after a move")
	var ruins = ruins_of()
	land.source = ruins.ruins
	var expected = clutter(ruins.ruins).get_ground_height(at)
	check(absf(scatter.get_ground_height(at) - expected) < 0.01, "it has the ruins' heights")
	ruins.free()


func test_near_and_its_mistakes():
	var rules = rules_of(StrewnStandIn.KIND_TREE, 30.0, {name = "oak"})
	var under = rules_of(StrewnStandIn.KIND_CLUTTER, 1.0, {near = {"oak": Vector2(0, 4)}}).layers[0]
	with(under, {key = 0, name = "under"})
	rules.layers = rules.layers + [under]
	var scatter = scatter_of(ground(200.0), rules)
	var oaks = near(scatter, 60.0).filter(func(piece): return piece.name == "oak").map(ground_point)
	var others = scatter.get_pieces_in_rect(Rect2(-50, -50, 100, 100), "under").map(ground_point)
	check(others.size() > 50, "there are some")
	for at in others:
		check(oaks.any(func(oak): return oak.distance_to(at) <= 4.0), "it is by an oak")
	expect_error('is to be near "elm"')
	under.rules[0].near = {"elm": Vector2(0, 4)}
	await frames(3)


func test_everything_builds_in_a_pause_and_while_a_keep_out_moves():
	for is_paused in [true, false]:
		var level = Node3D.new()
		add_child(level)
		var scatter = clutter(ground(400.0), level)
		scatter.process_mode = PROCESS_MODE_DISABLED if is_paused else PROCESS_MODE_INHERIT
		var moving = StrewnKeepOut3D.new()
		var camp = with(StrewnSettlement3D.new(), {kind = 0, radius = 20.0})
		camp.position.x = 100.0
		for node in [moving, camp, StrewnPad3D.new()]:
			level.add_child(node)
		along(StrewnRiver3D.new(), [Vector3(-40, 0, -90), Vector3(-40, 0, 90)], level)
		var road = along(StrewnRoad3D.new(), [Vector3(-90, 0, 0), Vector3(100, 0, 0)], level)
		var is_done = func():
			moving.position.z += 0.01
			return camp.is_built() and road.is_built()
		await until(is_done, "they are built")
		check(road.get_bridges().size() == 1 and camp.get_doors().size() > 0, "they are there")
		level.free()


func test_a_settlement_follows_a_road_that_moves_while_it_is_planned():
	clutter(ground(400.0))
	var road = along(StrewnRoad3D.new(), [Vector3(-190, 0, 0), Vector3(190, 0, 0)])
	var camp = with(StrewnSettlement3D.new(), {kind = 0, radius = 25.0})
	add_child(camp)
	for step in 9:
		await frames(1)
		road.position.z = step * 2.0
	await until(func(): return camp.is_built() and road.is_built(), "they are built")
	await frames(40)
	await built(camp)
	check(camp.get_entrances().size() == 2, "the road passes through")
	for entrance in camp.get_entrances():
		check(absf(entrance.z - 16.0) < 0.1, "it enters at %s" % entrance)
