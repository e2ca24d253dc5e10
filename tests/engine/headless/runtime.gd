## Cameras, the stages of an edit, awaits and other threads.
extends "../suite.gd"

const Scripted = preload("../doubles/scripted.gd")
const AREA = Rect2(-40, -40, 80, 80)


class Asker:
	extends Node

	func ask(scatter):
		await scatter.get_pieces_in_rect_async(Rect2(-150, -150, 300, 300))


func wood(changes = {}):
	return scatter_of(ground(4000.0), with_view(rules_of(1, 6.0, changes)))


func with_view(rules):
	rules.layers[0].view_distance = 100.0
	return rules


func split_camera(at, settings = {}):
	var view = SubViewport.new()
	var eye = with(with(Camera3D.new(), {position = at}), settings)
	view.add_child(eye)
	add_child(view)
	return eye


func test_every_camera_that_sees_the_world_is_streamed_for():
	var scatter = wood()
	await settle(scatter)
	var alone = scatter.get_stats().cells
	var eye = split_camera(Vector3(1024, 0, 0) + camera.position)
	var counts = []
	for step in [
		func(): pass,
		func(): eye.add_to_group("strewn_ignore"),
		func(): eye.remove_from_group("strewn_ignore"),
		func(): eye.cull_mask = 2,
		func(): eye.cull_mask = 1,
		func(): eye.get_parent().render_target_update_mode = SubViewport.UPDATE_DISABLED,
		func(): eye.get_parent().render_target_update_mode = SubViewport.UPDATE_ALWAYS,
		func(): eye.get_parent().own_world_3d = true,
	]:
		step.call()
		await settle(scatter)
		counts.append(scatter.get_stats().cells / float(alone))
	equal(counts, [2.0, 1.0, 2.0, 1.0, 2.0, 1.0, 2.0, 1.0], "cells, against one camera's")


func test_an_orthogonal_camera_far_above_a_script_terrain_gets_the_ground_that_it_sees():
	var terrain = with(Scripted.new(), {spacing = 8.0})
	terrain.height = func(_at): return 300.0
	var scatter = scatter_of(terrain, with_view(rules_of(1, 6.0)))
	camera.set_orthogonal(30.0, 0.1, 4000.0)
	camera.look_at_from_position(Vector3(600, 900, 0), Vector3(0, 300, 0))
	await settle(scatter)
	var instances = scatter.get_batches().reduce(func(sum, batch): return sum + batch.instances, 0)
	check(instances >= near(scatter, 30.0).size() and instances > 10, "they are batched")
	var id = near(scatter, 10.0)[0].id
	var pieces = scatter.get_stats().pieces
	scatter.remove_piece(id)
	await settle(scatter)
	equal(scatter.get_stats().pieces, pieces - 1, "the middle of its picture is streamed")
	camera.set_perspective(75.0, 0.05, 4000.0)


func test_a_tint_and_a_zoom_rebuild_no_cell_and_announce_nothing():
	var scatter = wood({announced = true})
	var heard = []
	scatter.add_collision_source(camera)
	await settle(scatter)
	scatter.piece_neared.connect(heard.append)
	scatter.piece_left.connect(heard.append)
	var before = [scatter.get_stats().cells_built, ray_on(near(scatter, 20.0)[0]).rid]
	for step in 20:
		scatter.rules.layers[0].rules[0].tint_to = Color(1, step / 20.0, 1)
		camera.fov = 75.0 - step * 3.0
		await frames(1)
	await settle(scatter)
	equal([scatter.get_stats().cells_built, ray_on(near(scatter, 20.0)[0]).rid], before, "cells")
	equal(heard, [], "the signals")
	camera.fov = 75.0


func test_arrays_that_are_edited_in_place_are_noticed():
	var scatter = wood()
	var layer = scatter.rules.layers[0]
	await settle(scatter)
	var count = scatter.get_stats().pieces
	layer.rules.append(with(StrewnRule.new(), {name = "rock", variants = [stand_in(0)]}))
	check(not scatter.is_settled(), "it knows at once")
	check(near(scatter, 40.0).any(func(piece): return piece.name == "rock"), "and so do queries")
	layer.rules[1].variants.clear()
	await scatter.settled
	equal(scatter.get_stats().pieces, count, "the pieces once the new rule has no variant")
	scatter.maps.append(with(StrewnMap.new(), {name = "none"}))
	layer.rules[0].maps["none"] = Vector2(0.5, 1.0)
	await scatter.settled
	equal(scatter.get_stats().pieces, 0, "the pieces under an empty map")
	await frames(1)


func test_a_rule_and_the_map_that_it_names_are_read_together():
	var scatter = wood()
	await settle(scatter)
	await frames(1)
	scatter.maps.append(with(StrewnMap.new(), {name = "none"}))
	scatter.rules.layers[0].rules[0].maps = {none = Vector2(0.0, 1.0)}
	await frames(1)
	await settle(scatter)
	check(scatter.get_stats().pieces > 0, "it is drawn, with no error about the map")


func test_each_neared_has_one_left_through_edits_and_leaving_the_tree():
	var scatter = wood({announced = true})
	var told = {}
	var faults = []
	scatter.piece_neared.connect(
		func(piece):
			faults.append_array([piece.id] if piece.id in told else [])
			told[piece.id] = piece.transform
	)
	scatter.piece_left.connect(func(id): faults.append_array([] if told.erase(id) else [id]))
	scatter.add_collision_source(camera)
	var rule = scatter.rules.layers[0].rules[0]
	for step in [
		func(): rule.chance = 0.4,
		func(): rule.scale_max = 2.0,
		func(): scatter.world_seed = 5,
		func(): scatter.reparent(get_parent()),
	]:
		step.call()
		await settle(scatter)
		await frames(2)
		check(told.size() > 10, "some are near")
		check(told.keys().all(func(id): return scatter.get_piece(id).transform == told[id]), "true")
	scatter.free()
	equal([told, faults], [{}, []], "those that never left, and signals out of turn")


func test_every_await_is_answered_whatever_happens_to_the_node():
	var answers = []
	for fate in [
		func(node): node.free(),
		func(node): node.process_mode = PROCESS_MODE_DISABLED,
		func(node): remove_child(node),
	]:
		var scatter = wood()
		var reply = scatter.get_pieces_in_rect_async(AREA)
		fate.call(scatter)
		var answer = await reply
		answers.append(answer if answer == null else answer == scatter.get_pieces_in_rect(AREA))
		if is_instance_valid(scatter):
			scatter.free()
	equal(answers, [null, true, true], "the answers")


func test_an_answer_is_true_when_it_is_delivered():
	var scatter = with(wood(), {drawn = false})
	var late = scatter.get_pieces_in_rect_async(AREA)
	await frames(10)
	scatter.remove_piece(scatter.get_pieces_in_rect(AREA)[0].id)
	equal(await late, scatter.get_pieces_in_rect(AREA), "one that is awaited after an edit")
	for edit in [
		func(): scatter.remove_piece(scatter.get_pieces_in_rect(AREA)[0].id),
		func(): scatter.position.x += 0.5,
		func(): scatter.world_seed += 1,
	]:
		get_tree().process_frame.connect(edit)
		var answer = await scatter.get_pieces_in_rect_async(AREA)
		get_tree().process_frame.disconnect(edit)
		equal(answer, scatter.get_pieces_in_rect(AREA), "one under edits in every frame")


func test_an_answer_that_nobody_can_hear_is_freed():
	var scatter = with(wood(), {drawn = false})
	await scatter.cast_ray_async(Vector3.UP, Vector3.DOWN)
	await frames(2)
	var objects = Performance.get_monitor(Performance.OBJECT_COUNT)
	for _count in 20:
		var asker = Asker.new()
		add_child(asker)
		asker.ask(scatter)
		asker.queue_free()
		await frames(1)
	await frames(2)
	check(Performance.get_monitor(Performance.OBJECT_COUNT) < objects + 3, "no reply is left")


func on_a_thread(work):
	var thread = Thread.new()
	thread.start(work)
	while thread.is_alive():
		await frames(1)
	return thread.wait_to_finish()


func test_another_thread_gets_the_main_threads_answers():
	var terrain = with(Scripted.new(), {spacing = 4.0})
	terrain.height = func(at): return at.x * 0.1
	var scatter = with(
		scatter_of(terrain, rules_of(1, 6.0)), {drawn = false, position = Vector3.ONE}
	)
	var keep_out = with(StrewnKeepOut3D.new(), {size = Vector2(30, 30)})
	add_child(keep_out)
	var ask = func():
		var pieces = scatter.get_pieces_in_rect(AREA)
		return [
			pieces,
			scatter.get_piece(pieces[0].id),
			scatter.cast_ray(Vector3(500, 200, 0), Vector3(500, -200, 0)),
			scatter.get_blocking_faces(AREA),
			scatter.get_ground_height(Vector2(-400, 3)),
			scatter.explain(Vector3.ZERO),
			scatter.get_terrain_rect(),
			scatter.save_changes(),
			scatter.get_change_counts(),
			scatter.get_query_error(),
		]
	for edit in [
		func(): pass,
		func(): scatter.remove_piece(scatter.get_pieces_in_rect(AREA)[0].id),
		func(): keep_out.size = Vector2(50, 20),
		func(): scatter.rules.layers[0].rules[0].chance = 0.3,
		func(): scatter.world_seed = 7,
	]:
		edit.call()
		var answers = await on_a_thread(ask)
		check(answers == ask.call(), "they are the same after an edit")


func test_a_map_or_a_biome_can_be_read_anywhere():
	var scatter = scatter_of(with(Scripted.new(), {biomes = ["east", "west"]}), rules_of(1, 6.0))
	var map = with(StrewnMap.new(), {name = "paths", paint = StrewnPaint.new()})
	scatter.maps = [map]
	map.paint.paint(Vector2(300, 0), 20.0, 1.0)
	var at = func(x): return ["east", "paths"].map(scatter.get_map_value.bind(Vector2(x, 0)))
	equal([-300.0, 300.0, NAN].map(at), [[0.0, 0.0], [1.0, 1.0], [0.0, 0.0]], "the values")
	expect_error("roads")
	equal(scatter.get_map_value("roads", Vector2.ZERO), 0.0, "an unknown name's value")


func test_each_of_several_awaits_is_answered_after_the_node_has_gone():
	var scatter = wood()
	var replies = [0, 1].map(func(_each): return scatter.cast_ray_async(Vector3.UP, Vector3.DOWN))
	scatter.queue_free()
	await replies[0]
	await frames(3)
	if check(replies[1].get_object() != null, "the second can still be awaited"):
		equal(await replies[1], null, "its answer")


func test_another_thread_saves_the_changes_of_a_scatter_that_has_no_rules():
	var scatter = wood()
	scatter.remove_piece(near(scatter, 20.0)[0].id)
	expect_error("It has no rules")
	scatter.rules = null
	var saved = await on_a_thread(scatter.save_changes)
	equal(saved, scatter.save_changes(), "the bytes")
	equal((await on_a_thread(scatter.get_change_counts)).dormant, 1, "the dormant changes")
