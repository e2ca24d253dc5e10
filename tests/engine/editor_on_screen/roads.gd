@tool
extends "res://tests/workbench.gd"
## The handles of roads, driven by the mouse.


func test_the_ground_follows_a_dragged_point_and_the_curve_is_edited_once_with_undo():
	var made = scatter_of(ground(100.0), rules_of(StrewnStandIn.KIND_CLUTTER, 30.0), null)
	var scatter = await open(made, "res://lane.tscn")
	var road = with(StrewnRoad3D.new(), {width = 0.5})
	road.curve = curve_through([Vector3(-9, 0, -1.5), Vector3(1.5, 0, -1.5), Vector3(9, 0, -1.5)])
	scatter.add_child(road)
	road.owner = scatter
	EditorInterface.set_main_screen_editor("3D")
	EditorInterface.edit_node(road)
	await frames(10)
	var edits = []
	road.curve_changed.connect(func(): edits.append(true))
	var from = Vector2(1.5, -1.5)
	var to = Vector2(-1, 1.5)
	var is_road = func(): return scatter.get_map_value("road", to) > 0.5
	await hold(from, to)
	check(is_road.call() and edits.is_empty(), "the ground follows, and the curve waits")
	await mouse_button(to, true, MOUSE_BUTTON_RIGHT)
	await mouse_button(to, false, MOUSE_BUTTON_RIGHT)
	await mouse_button(to, false)
	check(not is_road.call() and edits.is_empty(), "a right click cancels")
	await hold(from, to)
	await mouse_button(to, false)
	var point = road.curve.get_point_position(1)
	check(point.distance_to(Vector3(to.x, 0, to.y)) < 0.1, "it is dropped at %s" % point)
	check(is_road.call() and edits.size() == 1, "there is one edit")
	var histories = EditorInterface.get_editor_undo_redo()
	histories.get_history_undo_redo(histories.get_object_history_id(road)).undo()
	equal(road.curve.get_point_position(1), Vector3(1.5, 0, -1.5), "the point after an undo")
	check(not is_road.call(), "the ground is as it was")
