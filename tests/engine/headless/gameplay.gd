extends "res://tests/suite.gd"
## Navigation, servers, the quality setting and the monitors.


## The path between two points, on a tile round the origin that is baked round the pieces.
func path_round(scatter, from, to):
	var source = NavigationMeshSourceGeometryData3D.new()
	source.add_faces(with(PlaneMesh.new(), {size = Vector2(40, 40)}).get_faces(), Transform3D())
	source.add_faces(scatter.get_blocking_faces(Rect2(-20, -20, 40, 40)), Transform3D())
	var mesh = with(NavigationMesh.new(), {agent_radius = 0.25})
	NavigationServer3D.bake_from_source_geometry_data(mesh, source)
	var region = with(NavigationRegion3D.new(), {navigation_mesh = mesh})
	# A shared map may still hold the last test's mesh.
	var view = with(SubViewport.new(), {own_world_3d = true})
	add_child(view)
	view.add_child(region)
	var map = region.get_world_3d().navigation_map
	var found = func(): return NavigationServer3D.map_get_path(map, from, to, true)
	var is_ready = func(): return NavigationServer3D.map_get_iteration_id(map) > 0
	await until(func(): return is_ready.call() and found.call().size() > 1, "there is a path")
	return found.call()


func test_a_path_goes_round_a_trunk():
	var scatter = lone(0)
	scatter.rules.layers[0].rules[0].variants = [plant("oak")]
	var path = await path_round(scatter, Vector3(0, 0, 8), Vector3(0, 0, -8))
	var widest = Array(path).map(func(point): return absf(point.x)).max()
	check(widest > 0.7 and widest < 2.0, "it is %s" % [path])


func test_a_path_goes_through_a_doorway():
	var path = await path_round(lone(StrewnStandIn.KIND_HUT), Vector3(0, 0, -9), Vector3.ZERO)
	var by_the_door = Array(path).any(func(point): return point.z > 1.5)
	check(path[-1].length() < 0.8 and by_the_door, "it is %s" % [path])


func test_a_server_with_no_camera_draws_nothing_and_has_its_clients_bodies():
	var stats = []
	var view = with(SubViewport.new(), {own_world_3d = true})
	add_child(view)
	for parent in [view, self]:
		var scatter = scatter_of(ground(150.0), preset("temperate"), parent)
		scatter.add_collision_source(camera)
		await settle(scatter)
		stats.append(scatter.get_stats())
	equal([stats[0].batches, stats[0].shapes], [0, stats[1].shapes], "what the server has")
	check(stats[1].batches > 0 and stats[1].shapes > 0, "the client has both")


func test_quality_thins_clutter_and_shortens_ranges_but_nothing_that_blocks():
	for kind in [StrewnStandIn.KIND_CLUTTER, StrewnStandIn.KIND_ROCK]:
		for side in [100.0, 1200.0]:
			var scatter = scatter_of(ground(side), rules_of(kind, side / 200.0 + 5.0))
			scatter.add_collision_source(camera)
			await settle(scatter)
			var full = scatter.get_stats()
			var pieces = near(scatter, 40.0)
			scatter.quality = 0.25
			await settle(scatter)
			var share = float(scatter.get_stats().pieces) / full.pieces
			var expected = 1.0 if kind == StrewnStandIn.KIND_ROCK else 0.25
			expected *= 1.0 if side == 100.0 else 0.35
			check(absf(share / expected - 1.0) < 0.3, "%s of them are drawn" % share)
			equal([scatter.get_stats().shapes, near(scatter, 40.0)], [full.shapes, pieces], "all")
			scatter.free()


func test_the_monitors_add_up_every_node_and_leave_with_the_last():
	var nodes = [lone(0), lone(1)]
	for node in nodes:
		await settle(node)
	for count in [2.0, 1.0]:
		equal(Performance.get_custom_monitor("Strewn/pieces"), count, "the monitor")
		nodes.pop_back().free()
	check(not Performance.has_custom_monitor("Strewn/pieces"), "it is gone")
