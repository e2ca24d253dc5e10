extends "res://tests/terrain3d_suite.gd"
## Collision on a Terrain3D's heights is split along its diagonal.


func test_solid_ground_is_the_surface_that_is_drawn():
	var terrain = terrain_of(2.0, SQUARE, func(_at): return 0, bumps)
	var ground_node = with(StrewnGround3D.new(), {terrain = StrewnTerrain3DAdapter.new()})
	ground_node.collision_layer = 2
	add_child(ground_node)
	ground_node.add_collision_source(camera)
	await settle(ground_node)
	var masks = [2]
	if is_real:
		terrain.collision_mode = 3  # All of it, in a game.
		await ticks(3)
		masks.append(1)
	for mask in masks:
		for index in 200:
			var at = Vector2.from_angle(index) * (0.3 + index * 0.1)
			var hit = ray(Vector3(at.x, 20, at.y), Vector3(at.x, -20, at.y), mask)
			var error = hit.position.y - drawn_height(bumps, at, 2.0) if hit else INF
			check(absf(error) < 0.02, "layer %d is off by %s at %s" % [mask, error, at])
