extends "res://tests/suite.gd"
## Godot's own bake, and StrewnNavigation3D.


func hills(at):
	return sin(at.x * 0.07) * 4.0 + cos(at.y * 0.05) * 5.0


func wood(terrain = ground(256.0, hills, 129), parent = self):
	var hut = {variants = [stand_in(StrewnStandIn.KIND_HUT)]}
	var scatter = scatter_of(terrain, rules_of(0, 20.0, hut), parent)
	parent.add_child(with(StrewnGround3D.new(), {terrain = terrain, textured = false}))
	return scatter


func path(from, to):
	return NavigationServer3D.map_get_path(get_world_3d().navigation_map, from, to, true)


## How far the mesh is from a point, along the ground.
func gap(at):
	var found = NavigationServer3D.map_get_closest_point(get_world_3d().navigation_map, at)
	return Vector2(found.x - at.x, found.z - at.z).length()


func on_hills(x, z):
	return Vector3(x, hills(Vector2(x, z)), z)


## The map is built on a thread, some frames after its regions change.
func synced():
	for _tick in 20:
		OS.delay_msec(5)
		await ticks(1)


func navigation():
	var node = StrewnNavigation3D.new()
	add_child(node)
	node.add_agent(camera)
	await node.settled
	await synced()
	return node


func test_godots_own_bake_sees_the_ground_and_the_pieces():
	var mesh = with(NavigationMesh.new(), {agent_max_climb = 0.5})
	mesh.filter_baking_aabb = AABB(Vector3(-30, -30, -30), Vector3(60, 60, 60))
	var region = with(
		NavigationRegion3D.new(), {navigation_mesh = mesh, position = Vector3(300, 0, 0)}
	)
	add_child(region)
	var hut = wood(ground(256.0, hills, 129), region).get_nearest_piece(region.position, 30.0)
	region.bake_navigation_mesh(false)
	await synced()
	var pivot = hut.transform.origin
	var beside = func(x): return region.position + on_hills(pivot.x - 300.0 + x, pivot.z)
	var route = path(beside.call(-7.0), beside.call(7.0))
	check(route.size() > 2 and absf(route[-1].x - pivot.x - 7.0) < 0.5, "it goes round: %s" % route)
	check(gap(region.position + on_hills(60, 0)) > 25.0, "it keeps to its box")
	expect_error("Set the mesh's filter_baking_aabb")
	region.get_child(1).terrain = ground(5000.0)
	mesh.filter_baking_aabb = AABB()
	region.get_child(0).free()
	region.bake_navigation_mesh(false)


func test_tiles_join_over_hills_and_follow_their_agent():
	var scatter = wood()
	var node = await navigation()
	for ends in [[-45, -3, 45, 5], [2, -45, -6, 45], [-30, -30, 30, 30]]:
		var to = on_hills(ends[2], ends[3])
		var route = path(on_hills(ends[0], ends[1]), to)
		var is_open = scatter.get_nearest_piece(to, 5.0).is_empty()
		check(route[-1].distance_to(to) < (1.0 if is_open else 6.0), "it ends at %s" % route[-1])
	camera.position.x = 110.0
	check(not node.is_settled(), "a move unsettles it")
	await node.settled
	await synced()
	check(gap(on_hills(-30, 0)) > 30.0 and gap(on_hills(120, 0)) < 6.0, "its tiles have moved")
	node.remove_agent(camera)
	await frames(2)
	equal(node.get_stats().tiles, 0, "its tiles with no agent")


func test_a_removal_a_wall_and_a_body_each_rebake_only_their_tiles():
	var scatter = wood(ground(256.0))
	var node = await navigation()
	var hut = scatter.get_nearest_piece(Vector3(16, 0, 16), 30.0)
	var pivot = hut.transform.origin * Vector3(1, 0, 1)
	var length = func(): return path(pivot + Vector3.LEFT * 6.0, pivot + Vector3.RIGHT * 6.0)
	var is_straight = func():
		return Array(length.call()).all(func(at): return absf(at.z - pivot.z) < 0.4)
	var bakes = node.get_stats().bakes
	check(not is_straight.call(), "the hut is in the way")
	scatter.remove_piece(hut.id)
	check(not node.is_settled(), "a removal unsettles it")
	await node.settled
	await synced()
	check(gap(pivot) < 0.01 and node.get_stats().bakes - bakes in range(1, 5), "the way is open")
	var walls = StrewnWalls3D.new()
	add_child(walls)
	var tile = walls.get_tile_at(pivot)
	walls.add_walls(walls.get_line(tile + Vector2i(0, -2), tile + Vector2i(0, 2)), 1)
	var foot = walls.get_tile_position(tile)
	await until(func(): return gap(foot) > 0.5, "the wall is in the mesh")
	walls.free()
	await until(func(): return gap(foot) < 0.01, "the wall has left the mesh")
	var crate = with(StaticBody3D.new(), {position = pivot + Vector3.UP * 0.5})
	crate.add_child(with(CollisionShape3D.new(), {shape = BoxShape3D.new()}))
	add_child(crate)
	await until(func(): return gap(pivot) > 0.5, "the crate is in the mesh")
	check(node.get_stats().bakes - bakes <= 16, "it has baked %s" % node.get_stats())


func test_it_reads_a_scripts_ground_and_may_be_freed_while_it_bakes():
	var source = "extends StrewnScriptTerrain\nfunc _sample_height(_at): return 3.0"
	var script = with(GDScript.new(), {source_code = source})
	script.reload()
	scatter_of(script.new(), rules_of(0, 30.0, {chance = 0.0})).drawn = false
	var node = await navigation()
	check(gap(Vector3(20, 3, 20)) < 0.01, "it has a mesh")
	for wait in 6:
		node.rebuild()
		await frames(wait)
		remove_child(node)
		add_child(node)
	await frames(4)
	node.free()


func test_it_survives_a_new_level_moving_growth_large_bodies_and_a_rebuild():
	var scatter = wood()
	var node = await navigation()
	var other = with(StrewnScatter3D.new(), {terrain = scatter.terrain, rules = scatter.rules})
	scatter.free()
	add_child(other)
	var cart = with(MeshInstance3D.new(), {mesh = BoxMesh.new()})
	cart.add_child(with(StrewnMeshScatter3D.new(), {rules = rules_of(1, 1.0)}))
	add_child(cart)
	var drive = cart.create_tween().set_loops()
	drive.tween_property(cart, "position:x", 1.0, 1.0).as_relative()
	for shapes in [1, 900]:
		var body = StaticBody3D.new()
		for _shape in shapes:
			body.add_child(with(CollisionShape3D.new(), {shape = BoxShape3D.new()}))
		add_child(body)
	await ticks(30)
	await settle(node)
	var tiles = node.get_stats().tiles
	node.rebuild()
	equal(node.get_stats().tiles, tiles, "the tiles during a rebuild")
	await node.settled
	await frames(1)
