extends "res://tests/suite.gd"
## The nodes follow the scene tree as built-in ones do. What is drawn is in `rendered/following.gd`.

var holder
var scatter
var drawn


func start():
	holder = Node3D.new()
	add_child(holder)
	scatter = scatter_of(ground(2000.0), rules_of(StrewnStandIn.KIND_ROCK, 12.0), holder)
	drawn = with(StrewnGround3D.new(), {terrain = scatter.terrain, collision_layer = 2})
	holder.add_child(drawn)
	for node in [scatter, drawn]:
		node.add_collision_source(camera)
	await both_settle()
	check(solid(), "it starts solid")


func both_settle():
	await settle(scatter)
	await settle(drawn)


func hits(world = get_world_3d()):
	var piece = near(scatter, 20.0, Vector2(camera.position.x, camera.position.z))[0]
	var pivot = piece.transform.origin
	var below = ray(pivot + Vector3.UP * 9.0, pivot + Vector3.DOWN * 9.0, 2, world)
	return [ray_on(piece, 1, world).get("collider"), below.get("collider")]


func solid(world = get_world_3d()):
	return hits(world) == [scatter, drawn]


func test_hidden_nodes_stay_solid():
	await start()
	holder.hide()
	camera.position.x = 500.0
	await both_settle()
	check(solid(), "it streams and blocks while hidden")


func test_disabled_nodes_leave_the_physics_space():
	await start()
	holder.process_mode = PROCESS_MODE_DISABLED
	await ticks(2)
	equal(hits(), [null, null], "what is hit while disabled")
	holder.process_mode = PROCESS_MODE_INHERIT
	await ticks(2)
	check(solid(), "it is solid again")


func test_a_pause_stops_streaming_and_keeps_the_bodies():
	await start()
	var built = scatter.get_stats().cells_built
	get_tree().paused = true
	camera.position.x = 500.0
	await frames(30)
	equal(scatter.get_stats().cells_built + scatter.get_stats().cells_pending, built, "cells")
	camera.position.x = 0.0
	check(solid(), "the bodies stay")
	scatter.enabled = false
	equal(hits(), [null, drawn], "what is hit when the scatter is turned off in the pause")
	scatter.enabled = true
	scatter.process_mode = PROCESS_MODE_ALWAYS
	camera.position.x = 500.0
	await settle(scatter)
	check(scatter.get_stats().cells_built > built, "a node that always processes goes on")
	get_tree().paused = false


func test_leaving_the_tree_and_coming_back_rebuilds_nothing():
	await start()
	var built = scatter.get_stats().cells_built
	remove_child(holder)
	await ticks(2)
	equal(hits(), [null, null], "what is hit while out of the tree")
	check(not scatter.is_settled(), "it is not settled out of the tree")
	add_child(holder)
	await both_settle()
	check(solid(), "it is solid again")
	equal(scatter.get_stats().cells_built, built, "the number of cells built")


func test_they_move_to_another_world():
	await start()
	var viewport = with(SubViewport.new(), {world_3d = World3D.new()})
	add_child(viewport)
	holder.reparent(viewport)
	await both_settle()
	check(solid(viewport.find_world_3d()), "it is solid in the new world")
	equal(hits(), [null, null], "what is hit in the old world")
	var old_world = viewport.world_3d
	viewport.world_3d = World3D.new()
	await both_settle()
	check(solid(viewport.world_3d), "it follows when the viewport changes its world")
	equal(hits(old_world), [null, null], "what is hit in the world that was given up")


func test_a_transform_carries_pieces_bodies_and_queries():
	await start()
	var before = near(scatter, 20.0)
	for moved in [
		Transform3D(Basis(), Vector3(5000, 30, -700)),
		Transform3D(Basis(Vector3.UP, 1.0).scaled(Vector3.ONE * 1.5), Vector3(-90, -4, 8)),
		Transform3D(Basis(Vector3.RIGHT, 0.3), Vector3.ZERO),
	]:
		holder.transform = moved
		camera.position = moved.origin
		await both_settle()
		check(solid(), "it is solid after %s" % moved)
		var after = near(scatter, 60.0, Vector2(moved.origin.x, moved.origin.z))
		for piece in before:
			var same = after.filter(func(other): return other.id == piece.id)[0]
			check(same.transform.is_equal_approx(moved * piece.transform), "it has moved")
			check(is_equal_approx(same.radius, piece.radius * moved.basis.get_scale().x), "radius")
			var hit = ray_on(same)
			equal(scatter.get_piece_at_hit(hit.rid, hit.shape).id, piece.id, "the id that is hit")


func test_a_scale_of_nothing_is_harmless():
	await start()
	holder.scale = Vector3.ONE * 1e-6
	await frames(3)
	equal(ray(Vector3.UP, Vector3.DOWN, 3), {}, "what is hit")
	holder.scale = Vector3.ONE
	await both_settle()
	check(solid(), "it is solid again")


func test_a_duplicate_is_independent():
	await start()
	var twin = scatter.duplicate()
	add_child(twin)
	await settle(twin)
	equal(twin.get_stats().pieces, scatter.get_stats().pieces, "the twin's number of pieces")
	equal(twin.get_child_count(true), 0, "its number of children")
	twin.free()
	await ticks(2)
	check(solid(), "the first keeps its bodies")


func test_a_script_on_the_node_may_have_its_own_process():
	var script = GDScript.new()
	script.source_code = "extends StrewnScatter3D\nfunc _process(_d): set_process(false)"
	script.reload()
	scatter = with(script.new(), {terrain = ground(100.0), rules = preset("temperate")})
	add_child(scatter)
	await settle(scatter)
	check(scatter.get_stats().pieces > 0 and not scatter.is_processing(), "both ran")


func test_a_threaded_process_group_works():
	await start()
	holder.process_thread_group = PROCESS_THREAD_GROUP_SUB_THREAD
	camera.position.x = 500.0
	await both_settle()
	check(solid(), "it has followed")


func test_without_a_camera_there_is_only_collision():
	var source = Node3D.new()
	add_child(source)
	remove_child(camera)
	scatter = scatter_of(ground(500.0), preset("temperate"))
	scatter.add_collision_source(source)
	await settle(scatter)
	check(scatter.get_stats().bodies > 0 and scatter.get_stats().pieces == 0, "only bodies")
	add_child(camera)
	await settle(scatter)
	var pieces = scatter.get_stats().pieces
	camera.free()
	await settle(scatter)
	check(pieces > 0 and scatter.get_stats().pieces == pieces, "losing the camera empties nothing")
