extends "res://tests/suite.gd"
## Ground from a script and from meshes, and rebuilding only what has changed.


func scripted(changes = {}):
	var terrain = with(load("res://tests/doubles/scripted.gd").new(), {size = Vector2(500, 500)})
	return with(terrain, changes)


func wood(terrain, changes = {}):
	return scatter_of(terrain, rules_of(StrewnStandIn.KIND_TREE, 8.0, changes))


func stands_on(scatter, height, centre, reach = 20.0):
	var pieces = near(scatter, reach, centre)
	check(pieces.size() > 3, "there are pieces at %s" % centre)
	for piece in pieces:
		var depth = height.call(ground_point(piece)) - piece.transform.origin.y
		check(depth > -0.01 and depth < 0.2, "it is %s deep at %s" % [depth, centre])


func rebuilt_by(scatter, change):
	await settle(scatter)
	var before = scatter.get_stats().cells_built
	change.call()
	await settle(scatter)
	return scatter.get_stats().cells_built - before


func test_a_script_is_sampled_a_little_in_each_frame_and_only_in_range():
	var terrain = scripted({size = Vector2(20000, 20000), biomes = ["east", "west"]})
	var scatter = with(wood(terrain, {biomes = ["west"]}), {frame_budget_ms = 0.05})
	scatter.rules.layers[0].view_distance = 40.0
	var slope = terrain.height
	# With each sample this slow, no machine fits many in the budget.
	terrain.height = func(at):
		var end = Time.get_ticks_usec() + 2
		while Time.get_ticks_usec() < end:
			pass
		return slope.call(at)
	for _frame in 50:
		var before = terrain.calls
		await frames(1)
		check(terrain.calls - before < 400, "a frame samples less than a tenth of a tile")
	check(terrain.calls > 0, "it has started")
	scatter.frame_budget_ms = 50.0
	await settle(scatter)
	equal(terrain.calls, 4 * 65 * 65, "the calls")
	check(scatter.get_stats().pieces > 50, "it is dressed")
	stands_on(scatter, terrain.height, Vector2(-5000, 3000))
	equal(near(scatter, 20.0, Vector2(30, 0)), [], "what grows in the other biome")
	expect_error("more than 4096 m square of ground is still to be read")
	near(scatter, 2500.0)


func test_invalidating_rebuilds_only_what_changed():
	var mound = Rect2(140, 140, 40, 40)
	var raised = func(at): return 9.0 if mound.has_point(at) else 0.0
	var scatter = wood(scripted({height = func(_at): return 0.0}))
	var reshape = func():
		with(scatter.terrain, {height = raised, calls = 0})
		scatter.terrain.invalidate(mound)
	equal(await rebuilt_by(scatter, reshape), 1, "the cells of a script")
	check(scatter.terrain.calls <= 65 * 65, "one tile is sampled again")
	stands_on(scatter, raised, mound.get_center(), 15.0)

	scatter.terrain = ground(500.0, func(_at): return 0.0, 251)
	reshape = func():
		scatter.terrain.image.fill_rect(Rect2i(195, 195, 20, 20), Color(9, 0, 0))
		scatter.terrain.invalidate(mound)
	equal(await rebuilt_by(scatter, reshape), 1, "the cells of a heightmap")
	stands_on(scatter, raised, mound.get_center(), 15.0)
	expect_error("StrewnHeightmap.invalidate: rect cannot be")
	scatter.terrain.invalidate(Rect2(0, 0, NAN, 1))


func test_scripted_ground_is_drawn_and_solid_with_holes_and_follows_edits():
	var terrain = scripted({height = func(at): return NAN if at.length() < 9.0 else 3.0})
	var drawn = with(StrewnGround3D.new(), {terrain = terrain, frame_budget_ms = 50.0})
	add_child(drawn)
	drawn.make_solid(Vector3.ZERO, 30.0)
	var down = func(x): return ray(Vector3(x, 20, 0.3), Vector3(x, -20, 0.3))
	await ticks(1)
	check(down.call(1.3).is_empty(), "a ray goes through the hole")
	check(absf(down.call(20.3).position.y - 3.0) < 0.02, "the rest is solid")
	await settle(drawn)
	var all = drawn.get_stats().cells_built
	var fill = func():
		terrain.height = func(_at): return 3.0
		terrain.invalidate(Rect2(-9, -9, 18, 18))
	check(await rebuilt_by(drawn, fill) < all / 3, "few cells are rebuilt")
	check(not down.call(1.3).is_empty(), "the hole is filled")


func test_a_teleport_and_edits_work_on_ground_that_has_not_been_read():
	var pieces = near(wood(scripted()), 20.0, Vector2(200, 200))
	get_child(1).free()
	var scatter = with(wood(scripted({maps = ["meat"]})), {drawn = false})
	check(scatter.remove_piece(pieces[0].id), "a piece is removed")
	var far = Transform3D(Basis(), Vector3(-200, 0, -200))
	check(scatter.plant_piece("", "", far) != 0, "a piece is planted")
	scatter.terrain.emit_changed()
	scatter.make_solid(pieces[1].transform.origin, 5.0)
	await ticks(1)
	check(not ray_on(pieces[1]).is_empty(), "it is solid at once")


func test_a_script_that_misbehaves_is_an_error_and_never_an_empty_answer():
	var scatter = with(wood(StrewnScriptTerrain.new()), {drawn = false})
	expect_error("it has no script. Extend it")
	await settle(scatter)
	for bad in [["high", "gave high: it must give a float"], [INF, "the height cannot be inf"]]:
		scatter.terrain = scripted({height = func(_at): return bad[0]})
		for _time in 3:
			expect_error(bad[1])
		near(scatter, 9.0)
		check(bad[1] in scatter.get_query_error(), "the query says why")
		equal(await scatter.get_pieces_in_rect_async(Rect2(0, 0, 9, 9)), null, "the answer")
		await frames(2)
	var nosy = func(at):
		scatter.get_stats()
		scatter.terrain.size = scatter.terrain.size
		if at == Vector2(10, 10):
			expect_error("the ground's own script cannot ask")
			near(scatter, 5.0, at)
		return 1.0
	with(scatter, {terrain = scripted({height = nosy}), drawn = true})
	await settle(scatter)
	check(scatter.get_stats().pieces > 100, "a script may call the scatter")
	scatter.terrain.height = null


func test_it_settles_on_ground_that_fails_or_is_invalidated_in_every_frame():
	expect_error("the height cannot be inf")
	var scatter = wood(scripted({height = func(at): return INF if at.x > 130.0 else 0.0}))
	await settle(scatter)
	scatter.terrain = scripted({size = Vector2(2000, 2000)})
	scatter.rules.layers[0].view_distance = 40.0
	with(scatter, {frame_budget_ms = 0.3, world_seed = 1})
	var dig = func():
		scatter.terrain.invalidate(Rect2(900, 900, 1, 1))
		return scatter.get_stats().cells_pending == 0 and scatter.terrain.calls > 0
	await until(dig, "digging elsewhere starves no tile")
	var piece = near(wood(scripted()), 20.0, Vector2(200, 200))[0]
	scatter.world_seed = 0
	scatter.terrain.height = func(at):
		if at == Vector2(200, 200):
			scatter.terrain.invalidate(Rect2(190, 190, 20, 20))
		return at.x * 0.1
	check(scatter.remove_piece(piece.id), "a script may invalidate what an edit is reading")
	scatter.terrain.height = null


func test_meshes_are_ground_and_follow_invalidate():
	var land = with(Node3D.new(), {name = "Land", position = Vector3(10, 5, 0)})
	var slope = with(MeshInstance3D.new(), {mesh = PlaneMesh.new(), rotation = Vector3(0, 0, 0.1)})
	slope.mesh.size = Vector2(400, 400)
	var table = with(CSGBox3D.new(), {size = Vector3(40, 2, 40), position = Vector3(-170, 9, 160)})
	land.add_child(slope)
	land.add_child(table)
	var scatter = wood(with(StrewnMeshTerrain.new(), {node = ^"../Land", spacing = 2.0}))
	await frames(10)
	add_child(land)
	near(scatter, 9.0)
	await settle(scatter)
	stands_on(scatter, func(at): return 5.0 + (at.x - 10.0) * tan(0.1), Vector2(100, -60))
	stands_on(scatter, func(_at): return 15.0, Vector2(-160, 160), 15.0)
	equal(near(scatter, 20.0, Vector2(0, 221)), [], "what grows past the edge")
	var lift = func():
		table.position.y += 3.0
		scatter.terrain.invalidate(Rect2(-160, 160, 0, 0))
	equal(await rebuilt_by(scatter, lift), 1, "the cells that are rebuilt")
	stands_on(scatter, func(_at): return 18.0, Vector2(-160, 160), 15.0)
	expect_error("it has no node")
	scatter.terrain = StrewnMeshTerrain.new()
	await settle(scatter)


func test_a_mesh_that_is_one_flat_grid_gives_a_heightmaps_pieces():
	var level = with(MeshInstance3D.new(), {name = "Level", mesh = PlaneMesh.new()})
	with(level.mesh, {size = Vector2(256, 256), subdivide_width = 30, subdivide_depth = 17})
	add_child(level)
	var scatter = wood(with(StrewnMeshTerrain.new(), {node = ^"../Level"}))
	check(near(scatter, 120.0) == near(wood(ground(256.0)), 120.0), "no sample falls in a crack")
	check(near(scatter, 200.0).size() > 200, "there are pieces")
