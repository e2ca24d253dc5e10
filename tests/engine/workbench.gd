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
