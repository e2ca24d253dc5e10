@tool
extends "res://tests/workbench.gd"
## The palette of props, driven by the mouse and the keys.


func click(at):
	mouse(InputEventMouseMotion.new(), at)
	for pressed in [true, false]:
		mouse(
			InputEventMouseButton.new(), at, {button_index = MOUSE_BUTTON_LEFT, pressed = pressed}
		)
	await frames(2)


func test_a_prop_is_found_placed_turned_varied_and_undone():
	var root = await open(Node3D.new(), "res://yard.tscn")
	EditorInterface.set_main_screen_editor("3D")
	var dock = editor_control("Pieces")
	var tab = dock
	while not tab.get_parent() is TabContainer:
		tab = tab.get_parent()
	tab.show()
	await frames(3)
	var list = dock.find_children("*", "ItemList", true, false)[0]
	var names = StrewnProp.get_piece_names() + StrewnPlant.get_species_names()
	equal(list.item_count, names.size() + StrewnRock.get_piece_names().size(), "the pieces")
	dock.find_children("*", "LineEdit", false, false)[0].text = "Village BARREL"
	await frames(2)
	check(list.item_count in range(1, 4) and list.get_item_text(0) == "barrel", "it is found")
	await until(func(): return list.get_item_icon(0), "it gets a thumbnail")
	check(list.get_item_icon(0).get_image().get_used_rect().size.y > 40, "it fills its thumbnail")

	list.select(0)
	await click(Vector2(1, 0))
	check(get_tree().root.find_child("StrewnGhost", true, false).visible, "there is a ghost")
	for key in [KEY_R, KEY_R, KEY_V]:
		await press(key)
	dock.find_child("Scale", true, false).value = 2.0
	await click(Vector2(-1.5, 0))
	await press(KEY_ESCAPE)
	equal(list.get_selected_items().size(), 0, "the number picked after Esc")
	if not equal(root.get_child_count(), 2, "the number placed"):
		return
	var second = root.get_child(1)
	check(second.position.distance_to(Vector3(-1.5, 0, 0)) < 0.1, "it is at %s" % second.position)
	var settings = [roundi(second.rotation_degrees.y), roundi(second.scale.x), second.recipe.seed]
	equal(settings + [second.recipe.piece, second.owner], [30, 2, 1, "barrel", root], "the prop")
	history().undo()
	equal(root.get_child_count(), 1, "the number after an undo")
	history().redo()
	equal(root.get_child(1).owner, root, "the owner after a redo")
