extends "res://tests/suite.gd"
## StrewnPathGrid from a script, and the wall lab.

const Layouts = preload("res://labs/wall_layouts.gd")

var grid = StrewnPathGrid.new()


## A river with one tile of bridge.
func _init():
	super()
	grid.resize(Vector2i(40, 5))
	for z in [0, 1, 3, 4]:
		grid.set_blocked(Vector2i(20, z), true)


func test_a_path_has_every_tile_and_a_door_admits_only_friends():
	var path = grid.find_path(Vector2i(19, 1), Vector2i(21, 1), 0)
	var expected = [
		Vector2i(19, 1), Vector2i(19, 2), Vector2i(20, 2), Vector2i(21, 2), Vector2i(21, 1)
	]
	equal([Array(path), path.get_typed_builtin()], [expected, TYPE_VECTOR2I], "the path")
	grid.set_door(Vector2i(20, 2), StrewnPathGrid.DOOR_CLOSED, 3)
	grid.set_allied(3, 4)
	for cap in [0, 128]:
		grid.node_cap = cap
		var sizes = [3, 4, 0, -1].map(
			func(who): return grid.find_path(Vector2i(0, 2), Vector2i(39, 2), who).size()
		)
		equal(sizes, [40, 40, 0, 0], "the lengths")
	check(grid.get_stats().most_nodes in range(1, 129), "the cap is kept")
	equal(
		[grid.is_passable(Vector2i(20, 2), 4), grid.is_open(Vector2i(20, 2))],
		[true, false],
		"the door"
	)


func test_a_flow_field_is_shared_until_it_is_spoiled():
	var field = grid.get_flow_field([Vector2i(19, 1)], Vector2i(30, 2))
	grid.get_flow_field([Vector2i(19, 2)], Vector2i(30, 2))
	equal(
		[field.get_next(Vector2i(19, 1)), grid.get_stats().field_hits], [Vector2i(19, 2), 1], "it"
	)
	grid.set_blocked(Vector2i(0, 0))
	check(field.is_current() and not field.has_tile(Vector2i.MAX), "a far change leaves it")
	grid.set_blocked(Vector2i(20, 2))
	check(not field.is_current(), "a near one spoils it")


func test_bad_input_is_refused():
	for bad in [
		["resize", [Vector2i(0, 5)], "size.x cannot be 0"],
		["resize", [Vector2i.MAX], "size.x cannot be"],
		["set_blocked", [Vector2i(40, 0), true], "is off the map"],
		["set_door", [Vector2i.ZERO, 9], "state cannot be 9"],
		["set_allied", [0, 24], "player cannot be 24"],
		["find_path", [Vector2i.ZERO, Vector2i.ONE, -2], "player cannot be -2"],
		["get_flow_field", [["x"], Vector2i.ZERO], "it must be a Vector2i"],
		["get_flow_field", [[], Vector2i.MIN], "is off the map"],
		["set_node_cap", [5], "node_cap cannot be 5"],
	]:
		expect_error(bad[2])
		grid.callv(bad[0], bad[1])
	equal([grid.get_size(), grid.node_cap], [Vector2i(40, 5), 0], "the grid")
	for own in [grid, StrewnPathGrid.new()]:
		equal(own.find_path(Vector2i.MIN, Vector2i.MAX, 0), [], "a path off the map")


func test_the_lab_builds_each_layout_lets_friends_in_and_is_breached_by_foes():
	var lab = load("res://labs/walls.tscn").instantiate()
	add_child(lab)
	equal(lab.choices.layout.item_count, 11, "the number of layouts")
	for index in 11:
		lab.choices.style.select(index % 9)
		lab.choices.layout.select(index)
		lab.lay_out()
		await built(lab.walls)
		var marks = Layouts.ALL[lab.choices.layout.text].replace("/", "").replace(" ", "")
		equal(
			lab.walls.get_stats().tiles, marks.length(), "the tiles of " + lab.choices.layout.text
		)
	var events = []
	lab.walls.gate_opened.connect(func(_tile): events.append("opened"))
	lab.walls.destroyed.connect(func(_tile, _player): events.append("destroyed"))
	var idle = lab.get_child_count()
	for player in [0, 1]:
		events.clear()
		lab.send(player)
		var searches = []
		var marcher = lab.get_child(-1)
		marcher.tree_exiting.connect(func(): searches.append(marcher.searches))
		await until(func(): return lab.get_child_count() == idle, "they arrive")
		check(
			events.size() >= 2 and events.count(["opened", "destroyed"][player]) == events.size(),
			events
		)
		equal(searches[0] == 1, player == 0, "whether it kept its path")
		await ticks(110)
	lab.build()
	await frames(30)
	check(lab.walls.get_tile(lab.walls.get_tiles()[0]).progress < 0.5, "it is rising")
	lab.knock_down()
	equal(lab.walls.get_tiles(), [], "what is left")
