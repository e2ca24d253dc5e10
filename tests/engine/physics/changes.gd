extends "res://tests/suite.gd"
## Removing, planting and saving, and what is solid meanwhile.


func wood(changes = {}):
	var rules = rules_of(StrewnStandIn.KIND_ROCK, 8.0, changes.merged({name = "stone"}))
	rules.layers[0].name = "rocks"
	var scatter = scatter_of(ground(6000.0), rules)
	scatter.add_collision_source(camera)
	return scatter


func id_under(scatter, piece):
	var hit = ray_on(piece)
	check(hit.is_empty() or hit.collider == scatter, "a hit names the node")
	return scatter.get_piece_at_hit(hit.rid, hit.shape).id if hit else 0


func test_edits_are_solid_by_the_next_tick_and_rebuild_only_their_cells():
	var scatter = wood()
	await settle(scatter)
	var pieces = near(scatter, 20.0)
	var before = scatter.get_stats()
	scatter.frame_budget_ms = 0.05
	check(scatter.remove_piece(pieces[0].id) and not scatter.remove_piece(pieces[0].id), "once")
	equal(near(scatter, 20.0), pieces.slice(1), "what is left")
	await ticks(1)
	for piece in pieces:
		equal(id_under(scatter, piece), 0 if piece == pieces[0] else piece.id, "the hit")
	equal(scatter.get_stats().pieces, before.pieces - 1, "the number drawn")
	equal(scatter.get_stats().cells_built, before.cells_built + 2, "the cells built")
	var place = pieces[0].transform.scaled_local(Vector3.ONE * 0.5)
	var id = scatter.plant_piece("rocks", "stone", place)
	check(scatter.get_piece(id).transform.is_equal_approx(place), "it is where it was put")
	await ticks(1)
	equal(id_under(scatter, pieces[0]), id, "the hit on what is planted")
	check(scatter.remove_piece(id) and not scatter.restore_piece(id), "it is gone for good")
	check(scatter.restore_piece(pieces[0].id), "the first comes back")
	await ticks(1)
	equal(id_under(scatter, pieces[0]), pieces[0].id, "the hit on what is restored")


func test_edits_during_a_build_last_through_travel_and_loading():
	var scatter = wood()
	var pieces = near(scatter, 30.0)
	for piece in pieces.slice(0, 6):
		scatter.remove_piece(piece.id)
		await frames(1)
	scatter.plant_piece("rocks", "stone", pieces[0].transform)
	var expected = near(scatter, 30.0)
	for x in [2000.0, 0.0]:
		camera.position.x = x
		await settle(scatter)
	var bytes = scatter.save_changes()
	var other = wood()
	other.collision_layer = 2
	await settle(other)
	other.rules.layers[0].name = "renamed"
	equal(other.load_changes(bytes), OK, "the outcome")
	await settle(other)
	for world in [scatter, other]:
		var ids = func(list): return list.map(func(piece): return piece.id)
		equal(ids.call(near(world, 30.0)), ids.call(expected), "the pieces")
		var hits = pieces.slice(0, 7).map(
			func(piece): return !!ray_on(piece, world.collision_layer)
		)
		equal(hits, [true, false, false, false, false, false, true], "what is solid")
	other.clear_changes()
	equal(near(other, 30.0).size(), pieces.size(), "the number once they are cleared")


func test_wrong_bytes_and_plantings_are_refused_and_change_nothing():
	var scatter = wood()
	scatter.remove_piece(near(scatter, 20.0)[0].id)
	var bytes = scatter.save_changes()
	var other = with(wood(), {world_seed = 5})
	for bad in [
		[scatter, PackedByteArray(), "they did not come from save_changes"],
		[scatter, bytes.slice(0, -1), "the checksum is wrong"],
		[other, bytes, "they are from world_seed 0, and this world's is 5"],
	]:
		var before = bad[0].save_changes()
		expect_error(bad[2])
		check(bad[0].load_changes(bad[1]) != OK, "they are refused")
		equal(bad[0].save_changes(), before, "the changes")
	var here = Transform3D.IDENTITY
	for bad in [
		[["rock", "stone", here], 'did you mean "rocks"?'],
		[["rocks", "stone", here, 1], "variant cannot be 1: the rule has 1"],
		[["rocks", "stone", here.translated(Vector3(NAN, 0, 0))], "it must be finite"],
		[["rocks", "stone", here.translated(Vector3(9000, 0, 0))], "over the terrain"],
		[["rocks", "stone", here.scaled(Vector3(1, 2, 1))], "the same on each axis"],
	]:
		expect_error(bad[1])
		equal(scatter.callv("plant_piece", bad[0]), 0, "the id")
	scatter.rules.layers[0].rules[0].tilt = 9.0
	equal(scatter.save_changes(), bytes, "the changes after an edit to the rules")


func test_a_piece_that_is_taken_out_can_fall():
	var scatter = wood({scale_min = 2.0, scale_max = 2.0})
	scatter.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(3, 4, 5))
	await settle(scatter)
	var piece = near(scatter, 20.0)[0]
	var top = ray_on(piece).position
	var body = scatter.take_piece(piece.id)
	add_child(body)
	await ticks(2)
	check(ray_on(piece).collider == body and ray_on(piece).position.distance_to(top) < 0.02, "it")
	check(body.get_node("Look/Lod0").global_transform.is_equal_approx(piece.transform), "its look")
	equal(scatter.take_piece(piece.id), null, "the second taking")
	body.freeze = false
	await ticks(30)
	check(body.position.y < 3.5, "it falls")


func test_make_solid_works_before_it_returns_and_agrees_with_long_rays():
	var scatter = with(wood(), {frame_budget_ms = 0.05, drawn = false})
	var drawn = with(StrewnGround3D.new(), {terrain = scatter.terrain})
	add_child(drawn)
	var far = Vector3(2000, 0, -1500)
	for node in [scatter, drawn]:
		node.make_solid(far, 30.0)
	var pieces = near(scatter, 20.0, Vector2(far.x, far.z))
	for piece in pieces:
		equal(id_under(scatter, piece), piece.id, "the hit")
	var eye = far + Vector3(-25, 9, 3)
	for piece in pieces:
		var to = piece.transform.origin + Vector3(3, -1, 0)
		var cast = scatter.cast_ray(eye + (eye - to) * 20.0, to)
		var hit = ray(eye, to)
		check(cast.position.distance_to(hit.position) < 0.1, "%s is %s" % [cast, hit])
		equal(cast.piece, scatter.get_piece_at_hit(hit.rid, hit.shape), "its piece")
	equal(scatter.cast_ray(Vector3(0, 50, 0), Vector3(9000, 60, 0)), {}, "a miss")
	scatter.make_solid(far, 0.0)
	await settle(scatter)
	check(ray_on(pieces[0]).get("collider") != scatter, "it lets go")
	equal(scatter.get_stats().batches, 0, "the number of batches while it is not drawn")
	expect_error("the ray's length cannot be")
	scatter.cast_ray(Vector3.ZERO, Vector3(INF, 0, 0))
	expect_error("position cannot be")
	scatter.make_solid(Vector3(NAN, 0, 0), 5.0)


func test_signals_tell_of_each_piece_once_and_handlers_may_edit():
	var scatter = wood({announced = true})
	var here = {}
	scatter.piece_neared.connect(
		func(piece):
			check(not here.has(piece.id), "it is news")
			here[piece.id] = true
			if piece.id % 3 == 0:
				scatter.remove_piece(piece.id)
	)
	scatter.piece_left.connect(func(id): check(here.erase(id), "it had come"))
	for x in [0.0, 70.0, 900.0]:
		camera.position.x = x
		await settle(scatter)
		await settle(scatter)
		var round = near(scatter, 28.0, Vector2(x, 0))
		check(round.size() > 9 and round.all(func(piece): return here.has(piece.id)), "all came")
		equal(here.size(), scatter.get_stats().shapes, "the number that are near")
	scatter.piece_left.connect(func(_id): scatter.queue_free())
	scatter.remove_collision_source(camera)
	var held = weakref(scatter)
	await until(func(): return held.get_ref() == null, "a handler frees it")


func test_handlers_that_undo_each_other_do_not_hang_and_a_new_world_is_told_afresh():
	var scatter = wood({announced = true})
	var places = {}
	scatter.piece_neared.connect(func(piece): places[piece.id] = piece.transform)
	scatter.piece_left.connect(func(id): places.erase(id))
	for world_seed in [0, 1]:
		scatter.world_seed = world_seed
		await settle(scatter)
		check(near(scatter, 20.0).all(func(each): return places[each.id] == each.transform), "all")
	scatter.piece_neared.connect(func(piece): scatter.remove_piece(piece.id))
	scatter.piece_left.connect(scatter.restore_piece)
	scatter.remove_piece(places.keys()[0])
	await frames(6)
	check(scatter.get_stats().cells_built < 2000, "it goes a step a frame")


func test_changes_come_back_with_their_seed_and_survive_fewer_rings():
	var scatter = wood()
	await settle(scatter)
	scatter.ring_ranges = [128.0]
	scatter.remove_piece(near(scatter, 20.0, Vector2(400, 0))[0].id)
	var bytes = scatter.save_changes()
	await ticks(1)
	for change in [[scatter, "world_seed", 4], [scatter.rules.layers[0], "spacing", 11.0]]:
		var before = change[0].get(change[1])
		change[0].set(change[1], change[2])
		equal(scatter.get_change_counts().dormant, 1, "the number that are dormant")
		change[0].set(change[1], before)
		equal(scatter.save_changes(), bytes, "the changes")
	scatter.plant_piece("rocks", "stone", Transform3D().scaled(Vector3.ONE * 30.0))
	check(scatter.cast_ray(Vector3(12, 90, 0), Vector3(12, 3, 0)).has("piece"), "a giant is hit")
