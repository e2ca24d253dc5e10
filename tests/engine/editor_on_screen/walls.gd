@tool
extends "res://tests/workbench.gd"
## Dragging walls out in the editor.


func drag_with(tool_name, from, to):
	var buttons = editor_control("StrewnWallTools").find_children("*", "Button", false, false)
	buttons.filter(func(own): return own.text == tool_name)[0].button_pressed = true
	for step in [[from, true], [to, false]]:
		mouse(InputEventMouseMotion.new(), step[0])
		await frames(2)
		mouse(
			InputEventMouseButton.new(),
			step[0],
			{button_index = MOUSE_BUTTON_LEFT, pressed = step[1]}
		)
	await frames(2)


func test_walls_and_gates_are_dragged_out_upgraded_erased_undone_and_saved():
	var walls = await open(
		with(StrewnWalls3D.new(), {scale = Vector3.ONE * 0.25}), "res://fort.tscn"
	)
	EditorInterface.set_main_screen_editor("3D")
	EditorInterface.edit_node(walls)
	await frames(3)
	await drag_with("Wall", Vector2(-1.75, 0.25), Vector2(1.25, -0.25))
	equal(walls.get_tiles().size(), 8, "the number built")
	await drag_with("Gate", Vector2(0.25, 0.25), Vector2(-0.75, 0.25))
	equal(walls.get_tile(Vector2i(-1, 0)).get("gate"), Vector2i(-3, 0), "the gate")
	editor_control("StrewnWallTools").find_child("Tier", true, false).value = 3
	await drag_with("Erase", Vector2(1.25, -0.25), Vector2(1.25, 0.25))
	await built(walls)
	equal(
		[walls.get_stats().tiles, walls.get_stats().preview_batches, walls.get_tier(0)],
		[6, 0, 3],
		"what is shown"
	)
	var histories = EditorInterface.get_editor_undo_redo()
	var history = histories.get_history_undo_redo(histories.get_object_history_id(walls))
	var state = walls.state
	for expected in [[8, 3], [8, 1], [8, 1], [0, 1]]:
		history.undo()
		await frames(2)
		equal([walls.get_tiles().size(), walls.get_tier(0)], expected, "the walls after an undo")
	for _action in 4:
		history.redo()
	equal(walls.state, state, "the state after all are redone")
	EditorInterface.save_scene()
	var saved = (
		ResourceLoader.load("res://fort.tscn", "", ResourceLoader.CACHE_MODE_IGNORE).instantiate()
	)
	equal([saved.state, saved.get_child_count(true)], [walls.state, 0], "what is saved")
	saved.free()
