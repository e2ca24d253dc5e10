extends "res://tests/suite.gd"
## StrewnWalls3D: collision, edits, gates, ground, scatter, saving and navigation.

var walls = StrewnWalls3D.new()


## Tiles 0 to 11 along X, with a gate on 4 to 7.
func _init():
	super()
	walls.add_walls(StrewnWalls3D.get_line(Vector2i.ZERO, Vector2i(11, 0)))
	walls.add_gate(Vector2i(4, 0), false)
	add_child(walls)


func caught_up():
	await built(walls)
	await frames(2)
	await ticks(2)


func is_solid(x, height = 1.0):
	return not ray(Vector3(x, height, -3), Vector3(x, height, 5)).is_empty()


func unit_at(tile, player):
	var unit = with(Node3D.new(), {position = walls.get_tile_position(tile)})
	add_child(unit)
	walls.add_unit(unit, player)
	return unit


func test_every_style_is_solid_from_end_to_end_and_an_upgrade_changes_all_at_once():
	for style in StrewnWallPiece.get_style_names():
		walls.style = style
		await caught_up()
		check(range(8, 232).all(func(step): return is_solid(step * 0.1)), style + " has no gap")
		check(not is_solid(-0.5) and not is_solid(24.5), style + " has ends")
	walls.set_tier(0, 3)
	var seen = {}
	while not walls.is_built():
		await get_tree().physics_frame
		seen[[3.0, 12.0, 19.0].map(is_solid.bind(3.4))] = true
	await caught_up()
	seen.erase([false, false, false])
	seen[[3.0, 12.0, 19.0].map(is_solid.bind(3.4))] = true
	equal(seen.keys(), [[true, true, true]], "what is high")
	equal(walls.get_tile(Vector2i(5, 0)).max_health, 1200, "a gate's health")


func test_an_edit_redraws_only_its_neighbours_and_a_preview_blocks_nothing():
	walls.add_walls(StrewnWalls3D.get_line(Vector2i(0, 5), Vector2i(199, 5)))
	await caught_up()
	var before = walls.get_stats()
	check(before.tiles == 212 and before.batches < 80 and before.pieces < 14, before)
	walls.add_walls([Vector2i(50, 6), Vector2i(50, 5)])
	walls.add_walls([Vector2i(70, 6)], 1)
	await caught_up()
	equal(walls.get_stats().tiles_redrawn - before.tiles_redrawn, 3, "the tiles redrawn")
	equal([50, 70].map(func(x): return walls.get_tile(Vector2i(x, 5)).mask), [14, 10], "the masks")
	walls.show_preview([Vector2i(12, 0), Vector2i(13, 0)])
	await caught_up()
	equal([walls.get_stats().preview_batches, is_solid(25.0)], [2, false], "the preview")
	walls.show_preview([])
	await caught_up()
	equal(walls.get_stats().preview_batches, 0, "no preview")


func test_a_gate_opens_for_a_friend_and_the_grid_knows():
	var grid = StrewnPathGrid.new()
	walls.path_grid = grid
	grid.resize(Vector2i(12, 3))
	var door = Vector2i(5, 0)
	check(not grid.is_passable(door, 1), "the grid knows at once")
	var foe = unit_at(Vector2i(5, 1), 1)
	await caught_up()
	await ticks(45)
	equal(
		[is_solid(11.0), grid.is_passable(door, 0), grid.is_passable(door, 1)],
		[true, true, false],
		"shut"
	)
	walls.set_allied(0, 1)
	var start = Engine.get_physics_frames()
	await walls.gate_opened
	check(Engine.get_physics_frames() - start in range(33, 38), "it takes 0.6 s")
	await caught_up()
	equal(
		[is_solid(11.0), is_solid(13.0), is_solid(9.0), grid.is_open(door)],
		[false, false, true, true],
		"open"
	)
	foe.free()
	await walls.gate_closed
	await caught_up()
	check(is_solid(11.0), "it is shut again")

	walls.run_gates = false
	await built(walls)
	for _tick in 5:
		walls.tick([Vector2i(6, 2)], [0])
	await ticks(20)
	equal(walls.get_tile(door).swing, 5, "the swing in lockstep")
	check(walls.is_built(), "a moving gate builds nothing")
	walls.free()
	check(grid.is_open(Vector2i.ZERO), "freed walls leave the grid")


func test_a_destroyed_wall_falls_and_leaves_a_gap_and_a_rising_one_is_low():
	await caught_up()
	var told = []
	walls.destroyed.connect(func(tile, player): told.append([tile, player, walls.get_tile(tile)]))
	equal(
		[walls.damage(Vector2i(2, 0), 99), walls.damage(Vector2i(2, 0), 1)],
		[false, true],
		"its end"
	)
	walls.destroy(Vector2i(6, 0))
	walls.set_progress(Vector2i(9, 0), 0.2)
	await caught_up()
	equal(told, [[Vector2i(2, 0), 0, {}], [Vector2i(4, 0), 0, {}]], "the signals")
	equal(
		[is_solid(5.0), is_solid(12.0), walls.get_tile(Vector2i(1, 0)).broken],
		[false, false, 2],
		"the gaps"
	)
	equal([is_solid(19.0, 0.3), is_solid(19.0, 1.5)], [true, false], "the rising wall")
	check(walls.get_stats().shards > 30, "it has shards")
	await until(func(): return walls.get_stats().shards == 0, "they go")


func test_it_stands_on_the_ground_and_scatter_keeps_clear():
	var rules = rules_of(StrewnStandIn.KIND_CLUTTER, 1.0)
	var scatter = scatter_of(ground(64.0, func(at): return 5.0 + at.x * 0.2), rules)
	var near_walls = func(): return scatter.get_pieces_in_rect(Rect2(-0.5, -0.5, 25, 3)).size()
	walls.ground = scatter.get_path()
	await caught_up()
	equal(
		[is_solid(3.0, 7.5), is_solid(3.0, 9.0), is_solid(21.0, 11.0)],
		[true, false, true],
		"its heights"
	)
	equal(near_walls.call(), 0, "the pieces by it")
	walls.state = PackedByteArray()
	await caught_up()
	check(near_walls.call() > 20, "they come back")


func test_its_state_is_saved_with_a_scene_and_bad_input_changes_nothing():
	walls.set_tier(0, 2)
	walls.damage(Vector2i.ZERO, 31)
	var bytes = walls.save_state()
	var packed = PackedScene.new()
	packed.pack(walls)
	var copy = packed.instantiate()
	equal([copy.get_tile(Vector2i.ZERO).health, copy.save_state()], [169, bytes], "the copy")
	expect_error("stored walls cannot be read")
	copy.state = PackedByteArray()
	copy.state = bytes.slice(0, -1)
	expect_error("player_styles[1]")
	copy.player_styles = ["", "gobln"]
	add_child(copy)
	await built(copy)
	equal(copy.state, bytes.slice(0, -1), "what could not be read")
	for bad in [
		["load_state", [bytes.slice(0, 30)], "damaged"],
		["set_state", [bytes.slice(0, 30)], "damaged"],
		["add_walls", [[Vector2i(0, 9), Vector2i.MAX]], "a tile cannot be"],
		["add_walls", [[Vector2i(0, 9)], 0, NAN], "progress cannot be"],
		["add_gate", [Vector2i(0, 9), true, 24], "player cannot be 24"],
		["set_tier", [0, 4], "tier cannot be 4"],
		["set_gate_mode", [Vector2i(4, 0), 3], "mode cannot be 3"],
		["tick", [[Vector2i.ZERO], []], "one of each"],
		["add_unit", [null], "unit cannot be null"],
		["set_source", ['{"tiers": []}'], "source cannot be used"],
	]:
		expect_error(bad[2])
		walls.callv(bad[0], bad[1])
		await frames(2)
		equal(walls.save_state(), bytes, "the state after " + bad[0])
	equal(
		[walls.get_tile(Vector2i.MIN), StrewnWalls3D.get_line(Vector2i.MIN, Vector2i.MAX)],
		[{}, []],
		"far tiles"
	)


func test_navigation_goes_through_a_gate_for_those_who_may_pass():
	walls.set_gate_mode(Vector2i(4, 0), StrewnWalls3D.GATE_HELD_OPEN)
	await walls.gate_opened
	await caught_up()
	var source = NavigationMeshSourceGeometryData3D.new()
	var mesh = with(
		NavigationMesh.new(),
		{geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS}
	)
	NavigationServer3D.parse_source_geometry_data(mesh, source, self)
	source.add_faces(
		with(PlaneMesh.new(), {size = Vector2(22, 22)}).get_faces(),
		Transform3D(Basis(), Vector3(12, 0, 0))
	)
	NavigationServer3D.bake_from_source_geometry_data(mesh, source)
	add_child(with(NavigationRegion3D.new(), {navigation_mesh = mesh}))
	walls.set_allied(0, 23)
	var map = get_world_3d().navigation_map
	var passes = func(player):
		var layers = walls.get_navigation_layers(player)
		var path = NavigationServer3D.map_get_path(
			map, Vector3(5, 0, 8), Vector3(5, 0, -8), true, layers
		)
		return path.size() > 1 and path[-1].z < -7.0
	await until(func(): return NavigationServer3D.map_get_iteration_id(map) > 0, "there is a map")
	for own in [[2, [true, true, true]], [0, [true, true, false]], [1, [false, false, false]]]:
		walls.set_gate_mode(Vector2i(4, 0), own[0])
		await until(func(): return [0, 23, 1].map(passes) == own[1], "mode %d admits %s" % own)
		equal([0, 23, 1].map(passes), own[1], "those who pass")
