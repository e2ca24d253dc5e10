@tool
extends "res://tests/workbench.gd"
## The brush and the Why tool, driven by the mouse.


func opened(path):
	var rules = rules_of(StrewnStandIn.KIND_CLUTTER, 0.25, {maps = {"[b]/ow": Vector2(0.5, 1)}})
	with(rules.layers[0], {name = "cover", view_distance = 20.0})
	rules.layers[0].rules[0].name = "tuft"
	var made = scatter_of(ground(20.0, func(_at): return 0.0, 2), rules, null)
	made.maps = [with(StrewnMap.new(), {name = "[b]/ow"})]
	var scatter = await open(made, path)
	EditorInterface.set_main_screen_editor("3D")
	EditorInterface.edit_node(scatter)
	await settle(scatter)
	await choose("Paint")
	editor_control("StrewnToolSettings").find_child("Radius", true, false).value = 1.0
	return scatter


func digest_in(arguments):
	var output = []
	arguments += ["--headless", "--path", ProjectSettings.globalize_path("res://")]
	OS.execute(
		OS.get_executable_path(), arguments + ["--", "res://tests/doubles/reopened.gd"], output
	)
	return output[0].get_slice("digest ", 1).left(64)


func test_a_stroke_is_undone_redone_and_saved_beside_the_scene_for_any_process():
	var scatter = await opened("res://painted.tscn")
	await drag(Vector2(-1.5, 0), Vector2(1.5, 0))
	var first = digest(scatter)
	check(near(scatter, 0.4).size() > 0, "the stroke has no gap")
	equal(near(scatter, 1.0, Vector2(0, 4)), [], "what grows beside it")
	await drag(Vector2(0, -1), Vector2(0, 1), true)
	equal(near(scatter, 0.3), [], "what is left where it was erased")
	var second = digest(scatter)
	history().undo()
	equal(digest(scatter), first, "the world after one undo")
	history().undo()
	equal(near(scatter, 9.0), [], "the world after two")
	history().redo()
	history().redo()
	equal(digest(scatter), second, "the world when both are redone")
	await settle(scatter)
	check(scatter.get_stats().pieces > 0, "the preview follows")

	var path = scatter.maps[0].paint.resource_path
	check(path.begins_with("res://painted__b__ow") and path.ends_with(".res"), "it is in " + path)
	EditorInterface.save_scene()
	await frames(5)
	check(not '"StrewnPaint" id' in FileAccess.get_file_as_string("res://painted.tscn"), "outside")
	equal(digest_in(["--editor"]), second, "the world in a new editor")
	equal(digest_in(["res://tests/runner.tscn"]), second, "the world in a game")


func test_a_click_says_why():
	var scatter = await opened("res://why.tscn")
	await choose("Why?")
	await drag(Vector2(1, 1), Vector2(1, 1))
	var text = editor_control("StrewnReasons")
	check(text.is_visible_in_tree(), "the reasons are shown")
	var line = 'tuft had a chance of 0.0%, since the map "[b]/ow" is 0.00.'
	check(line in text.get_parsed_text(), text.get_parsed_text())
	equal(scatter.maps[0].paint, null, "the paint")
	var other = Node3D.new()
	scatter.add_child(other)
	other.owner = scatter
	EditorInterface.get_selection().clear()
	EditorInterface.edit_node(other)
	await frames(3)
	check(
		not editor_control("StrewnTools").visible and not text.is_visible_in_tree(), "the tools go"
	)


func test_the_selected_rule_tints_the_ground_where_it_can_grow():
	var slope = ground(64.0, func(at): return maxf(at.x, 0.0), 65)
	var made = scatter_of(
		slope, rules_of(StrewnStandIn.KIND_CLUTTER, 30.0, {name = "a", slope_max = 20.0}), null
	)
	var scatter = await open(made, "res://tinted.tscn")
	# As an import does. Compatibility then has a RenderingDevice, which it does not draw with.
	Image.create(256, 256, false, Image.FORMAT_RGB8).compress(Image.COMPRESS_S3TC)
	scatter.add_child(with(StrewnGround3D.new(), {terrain = scatter.terrain, texture_size = 128}))
	await look_down_from(30.0)
	var is_pink = func(x):
		var at = view().get_camera_3d().unproject_position(Vector3(x, maxf(x, 0.0), 3))
		var color = view().get_texture().get_image().get_pixelv(at)
		return color.r > color.g + 0.1
	await select_row("a")
	await until(is_pink.bind(-8.0), "the level ground is tinted")
	check(not is_pink.call(8.0), "the slope is not")
	editor_control("StrewnPanel").get_parent().call("close")
	await until(func(): return not is_pink.call(-8.0), "the tint goes with the panel")


func test_a_models_thumbnail_has_its_colour():
	var red = with(
		BoxMesh.new(), {material = with(StandardMaterial3D.new(), {albedo_color = Color.RED})}
	)
	var changes = {name = "box", variants = [with(StrewnModel.new(), {source = red})]}
	await open(
		scatter_of(ground(20.0), rules_of(StrewnStandIn.KIND_ROCK, 9.0, changes), null),
		"res://box.tscn"
	)
	await panel()
	await until(func(): return row("box").get_icon(0) is ImageTexture, "it has a thumbnail")
	var color = row("box").get_icon(0).get_image().get_pixel(32, 32)
	check(color.r > 0.5 and color.g < 0.3, "its middle is %s" % color)


func test_a_click_on_a_crown_names_its_tree_and_trees_show_from_the_orthogonal_top():
	var made = scatter_of(ground(400.0), rules_of(StrewnStandIn.KIND_TREE, 30.0), null)
	made.rules.layers[0].rules[0].variants[0].color = Color.RED
	var scatter = await open(made, "res://crowns.tscn")
	EditorInterface.edit_node(scatter)
	await settle(scatter)
	var tree = near(scatter, 30.0, Vector2(70, 70))[0]
	var eye = view().get_camera_3d()
	var beside = ground_point(tree) + Vector2(1.5, 0)
	eye.look_at_from_position(
		Vector3(beside.x, 30, beside.y), Vector3(beside.x, 0, beside.y), Vector3.FORWARD
	)
	await choose("Why?")
	await drag(beside, beside)
	check(", 0.0 m away: The rule" in editor_control("StrewnReasons").text, "it is the tree")
	await choose("Paint")
	check("m away" not in editor_control("StrewnReasons").text, "another tool clears the text")
	# The editor undoes any projection that it has not set itself.
	var menu = view().get_parent().get_parent().find_children("*", "MenuButton", true, false)[0]
	for index in menu.get_popup().item_count:
		if menu.get_popup().get_item_text(index) in ["Top View", "Orthogonal"]:
			menu.get_popup().id_pressed.emit(menu.get_popup().get_item_id(index))
	await until(func(): return eye.position.y > 1500.0, "the editor's camera stands far off")
	await settle(scatter)
	equal(eye.projection, Camera3D.PROJECTION_ORTHOGONAL, "the projection")
	check(scatter.get_batches().any(func(batch): return batch.showing > 0), "trees show")
