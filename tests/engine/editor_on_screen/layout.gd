@tool
extends "res://tests/workbench.gd"
## Nothing of the addon's moves a dock or pushes a panel off a screen of 1280 by 720.

const LONG_NAME = "a_map_with_a_name_that_goes_on_for_far_longer_than_any_toolbar_has_room_for"

## A display with finer pixels has more of them.
var screen = Vector2(1280, 720) * maxf(EditorInterface.get_editor_scale(), 1.0)


func editor_part(type):
	return get_tree().root.find_children("*", type, true, false)[0]


## Where the editor's own parts are, and the least size that it asks for.
func layout():
	await frames(4)
	var parts = ["SceneTreeDock", "FileSystemDock", "InspectorDock", "EditorBottomPanel"]
	var places = {"3D": editor_part("Node3DEditor").get_global_rect()}
	for type in parts:
		places[type] = editor_part(type).get_global_rect()
	for type in places:
		check(
			Rect2(Vector2.ZERO, screen).encloses(places[type]), "%s is at %s" % [type, places[type]]
		)
	return places


func begin():
	get_window().mode = Window.MODE_WINDOWED
	get_window().size = Vector2i(screen)
	var root = await open(Node3D.new(), "res://layout_%d.tscn" % get_instance_id())
	EditorInterface.set_main_screen_editor("3D")
	stop_drawing()
	editor_part("EditorLog").make_visible()
	await select(root)
	return root


func select(node):
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	EditorInterface.edit_node(node)
	await frames(2)


func test_the_pieces_dock_asks_for_no_room():
	await begin()
	var dock = editor_control("Pieces")
	var tab = dock
	while not tab.get_parent() is TabContainer:
		tab = tab.get_parent()
	var tabs = tab.get_parent()
	var first = tabs.current_tab
	check(not tab.visible, "it does not take the place of another dock")
	var with_dock = await layout()
	tab.show()
	equal(await layout(), with_dock, "the layout while it is shown")
	var list = dock.find_children("*", "ItemList", true, false)[0]
	check(list.size.y > 90 and list.size.x > 170, "its list has a size of %s" % list.size)
	tabs.current_tab = first
	var needed = tab.get_combined_minimum_size()
	var files = editor_part("FileSystemDock").get_combined_minimum_size()
	check(needed.max(files) == files, "it asks for %s, and FileSystem for %s" % [needed, files])


func test_no_node_or_tool_moves_anything():
	var root = await begin()
	var plain = await layout()
	for type in ClassDB.get_inheriters_from_class("Node"):
		if not type.begins_with("Strewn") or type in ["StrewnEditorPlugin", "StrewnPiecePanel"]:
			continue
		var node = ClassDB.instantiate(type)
		if node is StrewnScatter3D:
			with(node, {terrain = ground(64.0), rules = preset("trial")})
			node.maps = [with(StrewnMap.new(), {name = LONG_NAME})]
		elif node is StrewnPiece3D:
			node.recipe = prop("cottage")
		root.add_child(node)
		node.owner = root
		if node is StrewnPiece3D:
			await built(node)
		await select(node)
		equal(await layout(), plain, "the layout with a %s" % type)
		for bar in ["StrewnTools", "StrewnWallTools"].map(editor_control):
			for own in bar.find_children("*", "Button", false, false):
				if own.is_visible_in_tree() and own.toggle_mode:
					await use(own, plain)
		await select(root)
		node.free()


func use(own, plain):
	own.button_pressed = true
	await frames(2)
	if own.text == "Why?":
		for pressed in [true, false]:
			var click = {button_index = MOUSE_BUTTON_LEFT, pressed = pressed}
			mouse(InputEventMouseButton.new(), Vector2.ZERO, click)
		var answer = editor_control("StrewnReasons")
		await until(func(): return answer.text.count("\n") > 3, "there is an answer")
		await frames(4)
		check(plain["3D"].encloses(answer.get_global_rect()), "the answer is on screen")
		check(
			view().size.y > answer.size.y and answer.size.y > 50,
			"the view and the answer have room"
		)
	equal(await layout(), plain, "the layout with %s" % own.text)
	var settings = editor_control("StrewnToolSettings").find_children("*", "Control", true, false)
	for control in own.get_parent().find_children("*", "Control", true, false) + settings:
		if control.is_visible_in_tree():
			check(plain["3D"].encloses(control.get_global_rect()), "%s can be reached" % control)
	own.button_pressed = false


func test_the_panel_fits_with_its_worlds_and_with_long_names():
	var root = await begin()
	await panel()
	var with_worlds = await layout()
	var rules = rules_of(StrewnStandIn.KIND_ROCK, 6.0, {name = LONG_NAME.repeat(3)})
	root.add_child(scatter_of(ground(64.0), rules, null))
	await select_row(LONG_NAME.repeat(3))
	await choose("Paint")
	equal(await layout(), with_worlds, "the layout with rules and the brush")
	check(view().size.y > screen.y / 4.0, "the view has room")
