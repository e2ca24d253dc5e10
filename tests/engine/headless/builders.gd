extends "res://tests/suite.gd"
## What walls, fences, rooms, interiors and single pieces share: threads, cameras and swaps.

const Scripted = preload("res://tests/doubles/scripted.gd")

const WORLD = """
designs: {cell: {components: [{}]}}
structures:
  - {name: West, position: [-500, 0, 0], interiors: [{name: A, design: cell}]}
  - {name: East, position: [500, 0, 0], interiors: [{name: A, design: cell}]}
actors: [{name: Pilot, structure: East, interior: A}]
"""


func is_solid(from, to):
	return not ray(from, to).is_empty()


func test_another_thread_gets_the_main_threads_answers_while_the_nodes_are_edited():
	var level = with(Node3D.new(), {position = Vector3(100, 0, 0)})
	var walls = StrewnWalls3D.new()
	var rooms = with(StrewnRooms3D.new(), {copy_from = "home"})
	var fence = with(StrewnFence3D.new(), {curve = curve_through([Vector3.ZERO, Vector3.ONE * 9])})
	var interiors = with(StrewnInteriors3D.new(), {source = WORLD})
	for node in [walls, rooms, fence, interiors]:
		level.add_child(node)
	add_child(level)
	var inside = Vector3(200, 0.5, 0)
	var ask = func():
		return [
			[walls.get_tile(Vector2i.ZERO), walls.get_tiles(), walls.get_tier(0), walls.is_built()],
			[walls.get_tile_at(inside), walls.get_tile_position(Vector2i.ONE), walls.save_state()],
			[rooms.get_room_at(inside), rooms.contains_body(inside, 0.1, 0.5), rooms.is_built()],
			[rooms.move_body(inside, Vector3.UP * 50.0, 0.1, 0.5), rooms.get_volume()],
			[rooms.get_bounds(), rooms.get_unreachable_rooms()],
			[fence.get_posts(), fence.is_built()],
			[interiors.get_actors(), interiors.get_structures(), interiors.get_interiors()],
		]
	var is_over = [false]
	var thread = Thread.new()
	thread.start(
		func():
			while not is_over[0]:
				ask.call()
			return ask.call()
	)
	for step in 30:
		walls.add_walls([Vector2i(step, 0)])
		walls.damage(Vector2i.ZERO, 1)
		fence.seed = step
		rooms.collision_layer = step
		interiors.source = WORLD + " ".repeat(step)
		await frames(1)
	level.position.x = 200.0
	for node in [walls, rooms, fence]:
		await built(node)
	await frames(2)
	is_over[0] = true
	var answers = thread.wait_to_finish()
	equal(answers, ask.call(), "the thread's answers")
	equal([answers[0][0].health, answers[1][0]], [70, Vector2i.ZERO], "the walls")
	equal([answers[2], answers[5][1]], [["Living room", true, true], true], "the others")
	equal(answers[6][0][0].transform.origin, Vector3(700, 0, 0), "the actor's place")


func test_interiors_are_built_for_each_camera():
	var interiors = with(StrewnInteriors3D.new(), {source = WORLD})
	add_child(interiors)
	for x in [-500, 500]:
		var view = SubViewport.new()
		view.add_child(with(Camera3D.new(), {position = Vector3(x, 0, 9)}))
		view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		add_child(view)
	var is_built = func(structure): return interiors.get_rooms(structure, "A") != null
	await until(func(): return ["West", "East"].all(is_built), "both are built")
	get_child(-1).free()
	await until(func(): return not is_built.call("East"), "one goes with its camera")
	check(is_built.call("West"), "the other stays")


func test_a_large_upgrade_is_solid_throughout_and_is_announced_once_at_its_end():
	var walls = StrewnWalls3D.new()
	var tiles = range(400).map(func(index): return Vector2i(index % 80, index / 80 * 12))
	walls.add_walls(tiles)
	add_child(walls)
	await built(walls)
	await ticks(2)
	var count = func(height):
		var reaches = func(tile):
			var at = walls.get_tile_position(tile) + Vector3.UP * height
			return is_solid(at + Vector3.BACK * 3.0, at)
		return range(0, 400, 7).filter(func(index): return reaches.call(tiles[index])).size()
	var heard = []
	walls.built.connect(func(): heard.append(count.call(3.4)))
	equal(count.call(3.4), 0, "the high walls at first")
	walls.set_tier(0, 3)
	while not walls.is_built():
		equal(count.call(1.0), 58, "the solid walls")
		await frames(1)
	await frames(3)
	equal(heard, [58], "the high walls at each signal")


func test_rooms_of_many_parts_are_closed_throughout_an_edit():
	var row = {shape = "cylinder", count = 12, step = [5, 0, 0], light = 1}
	var design = StrewnRoomDesign.from_json(JSON.stringify({components = [row]}))
	var rooms = with(StrewnRooms3D.new(), {design = design})
	add_child(rooms)
	await built(rooms)
	await ticks(2)
	var nodes = rooms.find_children("*", "", true, false).size()
	check(rooms.find_children("*", "StaticBody3D", true, false).size() > 2, "it has several bodies")
	var has_floor = func(index):
		return is_solid(Vector3(index * 5, 0, 0), Vector3(index * 5, -9, 0))
	design.components[0].size.y = 5.0
	while not rooms.is_built():
		check(range(12).all(has_floor), "every room has a floor")
		await frames(1)
	await ticks(2)
	equal(ray(Vector3.ZERO, Vector3.DOWN * 9.0).position.snappedf(0.01).y, -2.5, "the new floor")
	equal(rooms.find_children("*", "", true, false).size(), nodes, "the number of nodes")


func test_only_an_edit_of_the_ground_under_them_moves_walls_and_fences():
	var top = [0.0]
	var terrain = with(
		Scripted.new(), {size = Vector2(900, 900), height = func(_at): return top[0]}
	)
	add_child(with(StrewnGround3D.new(), {terrain = terrain, view_distance = 1.0}))
	var walls = with(StrewnWalls3D.new(), {position = Vector3(200, 0, 0), rotation = Vector3.UP})
	var fence = with(StrewnFence3D.new(), {transform = walls.transform})
	fence.curve = curve_through([Vector3(0, 0, 6), Vector3(9, 0, 6)])
	walls.add_walls([Vector2i.ZERO])
	var heard = []
	for node in [walls, fence]:
		add_child(node)
		await node.built
		node.built.connect(func(): heard.append(node))
	terrain.invalidate(Rect2(-300, 0, 4, 4))
	await frames(10)
	equal([heard, walls.is_built(), fence.is_built()], [[], true, true], "they, after a far edit")
	top[0] = 7.0
	terrain.invalidate(Rect2(180, -20, 40, 40))
	await until(func(): return heard.size() == 2, "both are built again")
	await ticks(2)
	var above = walls.get_tile_position(Vector2i.ZERO) + Vector3.UP * 7.5
	equal([is_solid(above + Vector3.UP * 9.0, above), fence.get_posts()[0].y], [true, 7.0], "they")


func test_a_terrains_script_may_free_what_stands_on_it():
	var victims = [StrewnWalls3D.new(), StrewnFence3D.new()]
	victims[0].add_walls([Vector2i.ZERO])
	victims[1].curve = curve_through([Vector3(900, 0, 0), Vector3(909, 0, 0)])
	victims[0].position.x = -900.0
	var height = func(at):
		if absf(at.x) > 800.0 and is_instance_valid(victims[int(at.x > 0.0)]):
			victims[int(at.x > 0.0)].free()
		return 0.0
	var terrain = with(Scripted.new(), {height = height})
	terrain.size = Vector2(2000, 2000)
	add_child(with(StrewnGround3D.new(), {terrain = terrain, view_distance = 1.0}))
	victims.map(add_child)
	await until(func(): return not victims.any(is_instance_valid), "both are freed")
	await frames(2)


func test_arrays_and_dictionaries_that_are_edited_in_place_are_noticed():
	var rooms = with(StrewnRooms3D.new(), {copy_from = "home"})
	var piece = with(StrewnPiece3D.new(), {recipe = prop("barrel")})
	var fence = with(StrewnFence3D.new(), {curve = curve_through([Vector3.ZERO, Vector3.ONE])})
	var walls = StrewnWalls3D.new()
	walls.add_walls([Vector2i.ZERO])
	var paint = func(owner_of_palette): owner_of_palette.palette["wood"] = Color(randf(), 0, 0)
	var edits = {
		rooms: func(): rooms.design.components.pop_back(),
		piece: paint.bind(piece.recipe),
		fence: paint.bind(fence),
		walls: paint.bind(walls),
	}
	for node in edits:
		var heard = []
		add_child(node)
		await node.built
		await frames(3)
		node.built.connect(func(): heard.append(node.is_built()))
		edits[node].call()
		await until(func(): return heard.size() == 1, "%s notices by itself" % node)
		await frames(3)
		edits[node].call()
		check(not node.is_built(), "%s knows at once when it is asked" % node)
		await node.built
		equal(heard, [true, true], "is_built, at each signal")
	await frames(1)


func test_built_is_not_emitted_for_a_recipe_that_has_been_replaced():
	var piece = with(StrewnPiece3D.new(), {recipe = rock("boulder")})
	add_child(piece)
	await frames(1)
	piece.recipe = rock("slab")
	await piece.built
	check(piece.is_built(), "it shows the new recipe")
	await frames(1)


func test_every_one_of_many_fences_finds_ground_that_comes_later():
	var fences = []
	for _index in 24:
		var curve = curve_through([Vector3.ZERO, Vector3.RIGHT * 2.0])
		fences.append(with(StrewnFence3D.new(), {curve = curve}))
		add_child(fences[-1])
	await until(func(): return fences.all(func(own): return own.is_built()), "they are built")
	add_child(with(StrewnGround3D.new(), {terrain = ground(50.0, func(_at): return 5.0)}))
	var heights = func(): return fences.map(func(own): return roundi(own.get_posts()[0].y))
	await until(func(): return heights.call().min() == 5, "they stand on the ground")
	equal(heights.call().max(), 5, "the highest post")
