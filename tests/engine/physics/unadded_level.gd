extends "res://tests/suite.gd"
## Calls on walls, fences, rooms, interiors and ruins outside the tree are right, or say why not.

const WORLD = '{"actors": [{"name": "Pilot", "model": "person", "position": [3, 0, 1]}]}'

var level = with(Node3D.new(), {position = Vector3(1000, 20, 0), rotation = Vector3(0, 1, 0)})
var district = with(Node3D.new(), {position = Vector3(0, 0, 50), scale = Vector3.ONE * 2.0})


func _init():
	super()
	level.add_child(district)


func placed(node):
	district.add_child(with(node, {position = Vector3(6, 0, 0)}))
	return node


func global_point(local):
	return level.transform * district.transform * (local + Vector3(6, 0, 0))


func close(value, expected, what):
	check(value.distance_to(expected) < 0.01, "%s is %s, not %s" % [what, value, expected])


func test_walls_know_their_tiles_and_their_units():
	var walls = placed(StrewnWalls3D.new())
	var middle = global_point(Vector3(7, 0, 9))
	close(walls.get_tile_position(Vector2i(3, 4)), middle, "a tile's middle")
	equal(walls.get_tile_at(middle), Vector2i(3, 4), "the tile there")
	walls.add_gate(Vector2i(2, 3), false)
	walls.add_unit(with(placed(Node3D.new()), {position = Vector3(13, 0, 9)}), 0)
	walls.tick([], [])
	equal(walls.get_tile(Vector2i(2, 3)).swing, 1, "the swing of a gate with a unit by it")
	walls.top_level = true
	close(walls.get_tile_position(Vector2i.ZERO), Vector3(7, 0, 1), "a tile of a top-level node")
	level.free()


func test_interiors_give_global_transforms():
	var interiors = placed(with(StrewnInteriors3D.new(), {source = WORLD}))
	close(interiors.get_actors()[0].transform.origin, global_point(Vector3(3, 0, 1)), "an actor")
	level.free()


func test_rooms_and_fences_refuse_until_they_are_built_and_answer_after_they_leave():
	var design = StrewnRoomDesign.from_json('{"components": [{"name": "Cell", "size": [4, 4, 4]}]}')
	var rooms = placed(with(StrewnRooms3D.new(), {design = design}))
	var line = curve_through([Vector3.ZERO, Vector3(8, 0, 0)])
	var fence = placed(with(StrewnFence3D.new(), {curve = line}))
	var inside = global_point(Vector3.ZERO)
	var calls = [
		[rooms.get_room_at, [inside]],
		[rooms.contains_body, [inside, 0.3, 1.0]],
		[rooms.move_body, [inside, Vector3.UP * 50.0, 0.3, 1.0]],
		[rooms.get_volume, []],
		[rooms.get_bounds, []],
		[rooms.get_unreachable_rooms, []],
		[fence.get_posts, []],
	]
	for own in calls:
		expect_error("%s: the node is not in the scene tree" % own[0].get_method())
	var ask = func(): return calls.map(func(own): return own[0].callv(own[1]))
	ask.call()
	add_child(level)
	await built(rooms)
	await built(fence)
	var answers = ask.call()
	equal(answers.slice(0, 2), ["Cell", true], "the answers in the tree")
	remove_child(level)
	var outside = ask.call()
	close(outside.pop_at(2), answers.pop_at(2), "where a body stops")
	equal(outside, answers, "the other answers")
	level.free()


func test_ruins_have_records_but_nothing_solid():
	var core = {size = [20, 10, 20], position = [0, 195, 0], material = "core"}
	var ruins = placed(ruins_of({size = 100, steps = [core]}))
	var roof = global_point(Vector3.UP * 200.0)
	equal(ruins.get_record_at(roof).get("material"), "core", "the material before it is added")
	ruins.add_collision_source(with(placed(Node3D.new()), {position = Vector3(6, 200, 0)}), 20.0)
	add_child(level)
	await until(ruins.is_solid_at.bind(roof), "it is solid")
	remove_child(level)
	check(not ruins.is_solid_at(roof), "nothing is solid outside the tree")
	level.position.x += 300.0
	roof = global_point(Vector3.UP * 200.0)
	equal(ruins.get_record_at(roof).get("material"), "core", "the material after a move")
	level.free()
