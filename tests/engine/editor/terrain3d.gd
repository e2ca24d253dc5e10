@tool
extends "res://tests/terrain3d_suite.gd"
## The editor saves what a game cannot ask Terrain3D for.


func test_names_and_heights_of_textures_are_copied_and_outlast_the_textures():
	while EditorInterface.get_resource_filesystem().is_scanning():
		await frames(1)
	await frames(30)
	var terrain = terrain_of(1.0, SQUARE, func(_at): return paint(0, 1, 102))
	add_textures(terrain, {Rock = Color(1, 0, 0, 0.25), Grass = Color.GREEN})
	var scatter = clutter({biomes = ["Grass"]})
	var found = places(scatter)
	check(found.size() > 5000, "the higher texture is drawn")
	equal(Array(scatter.terrain.texture_names), ["Rock", "Grass"], "the saved names")
	equal(Array(scatter.terrain.texture_heights), [0.25, 1.0], "the saved heights")
	terrain.assets.get_texture_list().clear()
	check(places(scatter) == found, "the pieces stay once Terrain3D has dropped its textures")


func test_a_button_writes_the_heights_of_a_pad_with_undo():
	# The tools act on the edited scene.
	EditorInterface.add_root_node(Node3D.new())
	reparent(EditorInterface.get_edited_scene_root())
	var terrain = terrain_of(1.0)
	var scatter = clutter()
	add_child(with(StrewnPad3D.new(), {position = Vector3(0, 9, 0)}))
	EditorInterface.edit_node(scatter)
	await frames(3)
	var bar = EditorInterface.get_base_control().find_child("StrewnTools", true, false)
	var button = bar.get_children().filter(func(own): return own.get("text") == "Write Heights")[0]
	var heights = func():
		return [Vector2(3, 3), Vector2(-3, -3), Vector2(40, 3)].map(
			func(at): return snappedf(scatter.get_ground_height(at), 0.001)
		)
	var before = heights.call()
	check(button.visible and before[0] < 8.0, "it is offered, and nothing has moved")
	button.pressed.emit()
	await frames(3)
	equal(heights.call(), [9.0, 9.0, before[2]], "the heights")
	var stored = terrain.data.get_region(Vector2i.ZERO).get_height_map().get_pixel(3, 3).r
	check(is_equal_approx(stored, 9.0), "they are in the Terrain3D")
	var manager = EditorInterface.get_editor_undo_redo()
	manager.get_history_undo_redo(manager.get_object_history_id(scatter)).undo()
	await frames(3)
	equal(heights.call(), before, "the heights after undo")
