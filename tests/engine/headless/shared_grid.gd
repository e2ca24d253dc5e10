extends "res://tests/suite.gd"
## Several walls nodes and the game write to one StrewnPathGrid, and none undoes another.

const GATE = Vector2i(5, 5)
const DOORWAY = Vector2i(6, 5)
const TILE = Vector2i(2, 2)

var grid = StrewnPathGrid.new()
var first = StrewnWalls3D.new()
var second = StrewnWalls3D.new()


func _init():
	super()
	grid.resize(Vector2i(16, 16))
	for walls in [first, second]:
		walls.path_grid = grid
		walls.run_gates = false
		add_child(walls)


func admitted(tile):
	return range(4).filter(func(player): return grid.is_passable(tile, player))


func test_whatever_one_node_does_leaves_the_rest_as_it_was():
	first.add_gate(GATE, false, 0)
	first.set_allied(0, 1)
	first.add_walls([TILE])
	grid.set_allied(2, 3)
	grid.set_door(Vector2i(9, 9), StrewnPathGrid.DOOR_CLOSED, 2)
	grid.set_door(Vector2i(10, 9), StrewnPathGrid.DOOR_LOCKED)
	var tiles = [DOORWAY, TILE, Vector2i(9, 9), Vector2i(10, 9), Vector2i(11, 9)]
	var empty = second.save_state()
	for leave in [
		func(walls): tiles.map(walls.remove),
		func(walls): tiles.map(walls.destroy),
		func(walls): walls.load_state(empty),
		func(walls): walls.path_grid = null,
		func(walls): walls.path_grid = StrewnPathGrid.new(),
		func(walls): walls.free(),
	]:
		var walls = with(StrewnWalls3D.new(), {path_grid = grid})
		add_child(walls)
		grid.set_blocked(Vector2i(11, 9), false)
		equal(walls.add_walls(tiles, 3), 5, "the walls that are built")
		grid.set_blocked(Vector2i(11, 9))
		walls.set_allied(0, 1, false)
		walls.reparent(second)
		equal(tiles.map(admitted), [[], [], [], [], []], "who passes under its walls")
		leave.call(walls)
		equal(tiles.map(admitted), [[0, 1], [], [2, 3], [], []], "who passes afterwards")


func test_a_door_of_the_games_does_not_open_a_wall_or_a_gate():
	first.add_walls([TILE])
	first.add_gate(GATE, false, 0)
	for state in [StrewnPathGrid.DOOR_OPEN, StrewnPathGrid.DOOR_NONE]:
		grid.set_door(TILE, state)
		grid.set_door(DOORWAY, state)
		equal([admitted(TILE), admitted(DOORWAY)], [[], [0]], "who passes")
	grid.set_door(DOORWAY, StrewnPathGrid.DOOR_LOCKED)
	for _tick in 12:
		first.tick([DOORWAY], [0])
	equal(
		[first.get_tile(GATE).open, admitted(DOORWAY)], [true, []], "an open gate in a locked door"
	)


func test_the_grid_admits_just_those_for_whom_a_gate_opens():
	first.add_gate(GATE, false, 0)
	second.add_gate(GATE + Vector2i(0, 8), false, 0)
	grid.set_door(TILE, StrewnPathGrid.DOOR_CLOSED, 0)
	first.set_allied(0, 1)
	second.set_allied(0, 2)
	grid.set_allied(0, 3)
	equal(admitted(TILE), [0, 1, 2, 3], "who passes the game's door")
	for own in [[first, DOORWAY, [0, 1, 3]], [second, DOORWAY + Vector2i(0, 8), [0, 2, 3]]]:
		var shut = own[0].save_state()
		var opens = func(player):
			own[0].tick([own[1] + Vector2i.DOWN], [player])
			var swing = own[0].get_tile(own[1]).swing
			own[0].load_state(shut)
			return swing > 0
		equal([range(4).filter(opens), admitted(own[1])], [own[2], own[2]], "who opens and passes")
	second.free()
	equal(admitted(TILE), [0, 1, 3], "who passes the game's door once a node is freed")


func test_nothing_is_built_on_blocked_ground_but_a_saved_state_opens_whole():
	first.add_walls([TILE])
	first.add_gate(GATE, false)
	var saved = first.save_state()
	first.state = PackedByteArray()
	grid.set_blocked(TILE)
	grid.set_blocked(GATE + Vector2i(3, 0))
	first.show_preview([TILE])
	second.show_gate_preview(GATE, false)
	for walls in [first, second]:
		await built(walls)
		equal(walls.get_stats().preview_batches, 0, "the ghosts on blocked ground")
	equal(first.add_walls([TILE, TILE + Vector2i.RIGHT]), 1, "the walls that are built")
	equal([first.add_gate(GATE, false), first.add_gate(GATE, true)], [false, true], "the gates")
	equal([first.load_state(saved), first.get_tiles().size()], [OK, 5], "what is loaded")
	first.destroy(TILE)
	equal([grid.is_blocked(TILE), admitted(TILE)], [true, []], "the ground under a fallen wall")
