@tool
extends "res://tests/workbench.gd"
## The handles of rooms, driven by the mouse.


func drag_handle(from, to):
	await hold(from, to)
	await mouse_button(to, false)


func test_a_component_is_moved_and_sized_with_snapping_undo_and_a_warning():
	var hall = {name = "Hall", size = [1, 1, 1], position = [-1.5, 0, 1.5], open = ["left"]}
	var cell = {name = "Cell", size = [1, 1, 1], position = [1.5, 0, -1.5]}
	var design = StrewnRoomDesign.from_json(JSON.stringify({wall = 0.1, components = [hall, cell]}))
	var rooms = await open(with(StrewnRooms3D.new(), {design = design}), "res://cells.tscn")
	EditorInterface.set_main_screen_editor("3D")
	EditorInterface.edit_node(rooms)
	await built(rooms)
	await frames(5)
	check('"Cell" cannot be reached' in str(await warning()), "it warns")
	cell = rooms.design.components[1]
	await drag_handle(Vector2(1.5, -1.5), Vector2(1.05, 1.45))
	equal(cell.position, Vector3(1, 0, 1.5), "its place")
	await drag_handle(Vector2(0.5, 1.5), Vector2(-1.2, 1.5))
	equal(
		[cell.position, cell.size], [Vector3(0.125, 0, 1.5), Vector3(2.75, 1, 1)], "it when sized"
	)
	await built(rooms)
	equal(rooms.get_unreachable_rooms().size(), 0, "the rooms that cannot be reached")
	var histories = EditorInterface.get_editor_undo_redo()
	var history = histories.get_history_undo_redo(histories.get_object_history_id(rooms))
	for expected in [Vector3(1, 0, 1.5), Vector3(1.5, 0, -1.5)]:
		history.undo()
		equal([cell.position, cell.size], [expected, Vector3.ONE], "it after an undo")
