extends "res://tests/suite.gd"
## Walls and fences stand on their terrain or wait for it, and are never put at height 0 instead.

const Scripted = preload("res://tests/doubles/scripted.gd")

var land = with(StrewnGround3D.new(), {name = "Land", view_distance = 1.0})
var walls = StrewnWalls3D.new()
var fence = StrewnFence3D.new()


func _init():
	super()
	walls.add_walls(StrewnWalls3D.get_line(Vector2i.ZERO, Vector2i(5, 0)))
	fence.curve = curve_through([Vector3(0, 0, 8), Vector3(12, 0, 8)])
	for node in [walls, fence, land]:
		add_child(node)


func scripted(height, changes = {}):
	return with(with(Scripted.new(), {size = Vector2(128, 128), height = height}), changes)


## The heights, to 10 m, of the top of a wall and of the fence. -1 is for none.
func tops(x = 5.0):
	await ticks(2)
	return [1.0, 8.0].map(
		func(z):
			var hit = ray(Vector3(x, 200, z), Vector3(x, -200, z))
			return snappedi(hit.position.y, 10) if hit else -1
	)


func until_walls_have_tried():
	var has_tried = func(): return walls.is_built() or walls.get_stats().get("tiles_without_ground")
	await until(has_tried, "the walls have tried to stand")
	await frames(3)


func check_both_stand_at(height):
	await frames(2)
	await built(walls)
	await built(fence)
	equal(await tops(), [height, height], "their heights")


func test_they_wait_for_a_terrain_that_cannot_be_used():
	land.terrain = with(StrewnHeightmap.new(), {file = "res://missing.r16"})
	for title in ["StrewnGround3D", "StrewnWalls3D", "StrewnFence3D"]:
		expect_error(title)
	await until_walls_have_tried()
	equal([await tops(), walls.is_built(), fence.is_built()], [[-1, -1], false, false], "they")
	land.terrain = ground(64.0, func(_at): return 30.0)
	await check_both_stand_at(30)


func test_they_wait_for_a_script_that_fails():
	land.terrain = scripted(func(_at): return "high")
	for title in ["StrewnGround3D", "StrewnWalls3D", "StrewnFence3D"]:
		expect_error(title)
	await until_walls_have_tried()
	equal([await tops(), walls.is_built(), fence.is_built()], [[-1, -1], false, false], "they")
	land.terrain.height = func(_at): return 30.0
	land.terrain.invalidate(Rect2(-64, -64, 128, 128))
	await check_both_stand_at(30)


func test_walls_that_wait_for_their_terrain_hold_up_no_static_batch():
	fence.free()
	land.terrain = scripted(func(_at): return "high")
	var batch = StrewnStaticBatch3D.new()
	add_child(batch)
	walls.reparent(batch)
	for title in ["StrewnGround3D", "StrewnWalls3D"]:
		expect_error(title)
	await until_walls_have_tried()
	await built(batch)
	equal([batch.is_built(), walls.is_built()], [true, false], "which is built")


func test_a_wrong_ground_path_shows_no_wall():
	walls.ground = ^"../Nowhere"
	fence.free()
	land.terrain = ground(64.0, func(_at): return 30.0)
	expect_error("where there is no node")
	await until_walls_have_tried()
	equal([(await tops())[0], walls.is_built()], [-1, false], "the wall")


func test_they_stand_on_a_disabled_ground_beside_a_scatter_that_has_no_terrain():
	land.terrain = ground(64.0, func(_at): return 30.0)
	land.process_mode = Node.PROCESS_MODE_DISABLED
	var idle = with(StrewnScatter3D.new(), {process_mode = Node.PROCESS_MODE_DISABLED})
	add_child(idle)
	move_child(idle, 0)
	await check_both_stand_at(30)


func test_a_wall_bridges_a_hole_and_is_not_shown_far_from_any_ground():
	fence.free()
	land.terrain = scripted(func(at): return NAN if at.x > 3.0 and at.x < 7.0 else 30.0)
	walls.add_walls([Vector2i(100, 0)])
	expect_error("The wall on tile (100, 0) is not shown")
	await built(walls)
	await frames(2)
	equal([(await tops())[0], (await tops(201.0))[0]], [30, -1], "the two walls")


func test_walls_over_more_terrain_than_one_query_may_read_all_stand_on_it():
	fence.free()
	var slab = with(MeshInstance3D.new(), {name = "Slab", position = Vector3.UP * 30.0})
	slab.mesh = with(PlaneMesh.new(), {size = Vector2(600, 600)})
	add_child(slab)
	land.terrain = with(StrewnMeshTerrain.new(), {spacing = 0.25, node = ^"../Slab"})
	var tiles = range(1156).map(func(own): return Vector2i(own % 34 - 17, own / 34 - 17) * 8)
	walls.add_walls(tiles)
	await built(walls)
	await ticks(2)
	var stands = func(tile):
		var at = walls.get_tile_position(tile)
		return not ray(at + Vector3.UP * 40.0, at + Vector3.UP * 30.0).is_empty()
	equal(tiles.filter(stands).size(), tiles.size(), "the walls that stand on the slab")


func test_scatter_keeps_off_a_fence_unless_it_is_told_not_to():
	land.terrain = ground(64.0)
	var scatter = scatter_of(land.terrain, rules_of(StrewnStandIn.KIND_CLUTTER, 0.5))
	for keeps_out in [true, false]:
		fence.keep_scatter_out = keeps_out
		await built(fence)
		var on_it = scatter.get_pieces_in_rect(Rect2(0, 7.6, 12, 0.8))
		equal(on_it.is_empty(), keeps_out, "whether the strip is clear")
		check(scatter.get_pieces_in_rect(Rect2(0, 9.5, 12, 1)).size() > 10, "it grows beside")
