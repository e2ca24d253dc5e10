@tool
extends "res://tests/suite.gd"
## What the editor suites have.


func open(node, path):
	while EditorInterface.get_resource_filesystem().is_scanning():
		await frames(1)
	await frames(30)
	node.name = "Subject"
	var packed = PackedScene.new()
	packed.pack(node)
	node.free()
	ResourceSaver.save(packed, path)
	EditorInterface.open_scene_from_path(path)
	await frames(10)
	return EditorInterface.get_edited_scene_root()


## What the scene dock's warning sign says of the scene's root.
func warning():
	# The dock redraws on a timer, which starts once the node has reported.
	await frames(5)
	await get_tree().create_timer(1.2).timeout
	await frames(2)
	var text = ""
	var dock = get_tree().root.find_children("*", "SceneTreeDock", true, false)[0]
	for tree in dock.find_children("*", "Tree", true, false):
		var item = tree.get_root()
		for index in item.get_button_count(0) if item else 0:
			text += item.get_button_tooltip_text(0, index)
	return text.replace("\n", " ")


## For a test that reads no pixel. A software renderer is slow to draw the editor.
func stop_drawing():
	RenderingServer.render_loop_enabled = false


func view():
	return EditorInterface.get_editor_viewport_3d(0)


func editor_control(title):
	return EditorInterface.get_base_control().find_child(title, true, false)


func mouse(event, at, changes = {}):
	var point = view().get_camera_3d().unproject_position(Vector3(at.x, 0, at.y))
	event.position = point + view().get_parent().global_position
	get_tree().root.push_input(with(event, changes))


func mouse_button(at, is_pressed, index = MOUSE_BUTTON_LEFT):
	mouse(InputEventMouseButton.new(), at, {button_index = index, pressed = is_pressed})
	await frames(3)


func hold(from, to):
	mouse(InputEventMouseMotion.new(), from)
	await mouse_button(from, true)
	mouse(InputEventMouseMotion.new(), to, {button_mask = MOUSE_BUTTON_MASK_LEFT})
	await frames(3)


func button(control, text):
	for own in editor_control(control).find_children("*", "Button", true, false):
		if own.text == text or own.name == text:
			return own


## Takes up a tool, or with `control`, picks one of its modes.
func choose(text, control = "StrewnTools"):
	button(control, text).button_pressed = true
	await frames(2)


func drag(from, to, shift = false):
	var held = {button_mask = MOUSE_BUTTON_MASK_LEFT, shift_pressed = shift}
	var left = {button_index = MOUSE_BUTTON_LEFT}
	mouse(InputEventMouseMotion.new(), from)
	mouse(InputEventMouseButton.new(), from, held.merged(left).merged({pressed = true}))
	mouse(InputEventMouseMotion.new(), to, held)
	mouse(InputEventMouseButton.new(), to, left)
	await frames(2)


func press(key):
	get_tree().root.push_input(with(InputEventKey.new(), {keycode = key, pressed = true}))
	await frames(2)


## As the user does, so that the editor knows whether the scene is saved.
func undo(count = 1):
	for _step in count:
		var keys = {keycode = KEY_Z, command_or_control_autoremap = true, pressed = true}
		get_tree().root.push_input(with(InputEventKey.new(), keys))
		await frames(1)


func history():
	var all = EditorInterface.get_editor_undo_redo()
	return all.get_history_undo_redo(
		all.get_object_history_id(EditorInterface.get_edited_scene_root())
	)


func look_down_from(height):
	view().get_camera_3d().look_at_from_position(Vector3(0, height, height / 4.0), Vector3.ZERO)
	await frames(10)


## Opens the Strewn panel, and gives its list.
func panel():
	var dock = editor_control("StrewnPanel").get_parent()
	dock.call("make_visible")
	await get_tree().create_timer(0.6).timeout
	return editor_control("StrewnRuleTree")


func row(title):
	var item = editor_control("StrewnRuleTree").get_root()
	while item and item.get_text(0) != title:
		item = item.get_next_in_tree()
	return item


func select_row(title):
	await panel()
	row(title).select(0)
	await frames(3)


## Picks the item of a menu or a list that has that text.
func pick(popup, text):
	for index in popup.item_count:
		if popup.get_item_text(index) == text:
			popup.id_pressed.emit(popup.get_item_id(index))
			popup.index_pressed.emit(index)
			await frames(3)
			return
	check(false, "there is an item called " + text)
