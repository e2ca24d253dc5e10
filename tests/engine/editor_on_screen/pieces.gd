@tool
extends "res://tests/workbench.gd"
## The editor's tools for recipes and for StrewnPiece3D.

var previews = {}


func inspected(recipe, path):
	var node = await open(with(StrewnPiece3D.new(), {recipe = recipe}), path)
	await built(node)
	EditorInterface.inspect_object(node)
	await frames(5)
	return node


func control(type, text):
	var controls = EditorInterface.get_inspector().find_children("*", type, true, false)
	return controls.filter(func(each): return text in each.text).pop_back()


func keep_preview(_path, preview, _small, key):
	previews[key] = preview


func test_it_previews_counts_its_triangles_and_saves_only_the_recipe():
	var node = await inspected(rock("columns"), "res://columns.tscn")
	var line = "Level 0: %d of 1081 triangles" % node.get_piece().triangles[0]
	check(control("Label", line), "the inspector says " + line)
	check(node.get_gizmos().size() > 0, "it can be clicked on")
	node.show_collision = true
	EditorInterface.save_scene_as("res://columns.tscn", false)
	check(FileAccess.get_file_as_bytes("res://columns.tscn").size() < 600, "the scene is small")
	node.recipe.budgets = Vector3i(5, 0, 0)
	check("budgets[0] of columns cannot be 5" in await warning(), "a mistake is pointed out")


func test_a_plant_previews_and_takes_a_new_seed():
	var node = await inspected(plant("birch"), "res://birch.tscn")
	check(control("Label", "Level 3: 10 of 10 triangles"), "the inspector counts four levels")
	control("Button", "New Seed").pressed.emit()
	check(node.recipe.seed != 0, "it is another tree")
	await built(node)


func test_a_keep_out_is_outlined_and_warns():
	var node = await open(StrewnKeepOut3D.new(), "res://keep_out.tscn")
	check(node.get_gizmos().size() > 0, "it has an outline")
	node.shape = StrewnKeepOut3D.SHAPE_PATH
	check("child of a Path3D" in await warning(), "a mistake is pointed out")


func test_a_new_seed_can_be_undone():
	var node = await inspected(rock("boulder", {seed = 7}), "res://seeded.tscn")
	var first = node.get_piece()
	control("Button", "New Seed").pressed.emit()
	await built(node)
	check(node.recipe.seed != 7 and node.get_piece() != first, "it is another rock")
	var histories = EditorInterface.get_editor_undo_redo()
	histories.get_history_undo_redo(histories.get_object_history_id(node)).undo()
	equal(node.recipe.seed, 7, "the seed")


func test_the_bake_button_asks_where_and_saves():
	await inspected(rock("slab"), "res://to_bake.tscn")
	control("Button", "Bake").pressed.emit()
	await frames(5)
	var dialog = EditorInterface.get_base_control().get_node("StrewnBakeDialog")
	check(dialog.visible and dialog.current_file.ends_with(".scn"), "it asks for a scene")
	dialog.get_ok_button().pressed.emit()
	var path = dialog.current_path
	await frames(5)
	check(not is_instance_valid(dialog), "the dialog is gone")
	equal(load(path).get_state().get_node_count(), 6, "the number of nodes")


func test_recipes_have_thumbnails():
	var recipes = {spire = rock("spire"), slab = rock("slab"), tree = plant("broad_tree")}
	for key in recipes:
		EditorInterface.get_resource_previewer().queue_edited_resource_preview(
			recipes[key], self, "keep_preview", key
		)
	await until(func(): return previews.size() == 3, "the thumbnails come")
	var spire = previews.spire.get_image().get_used_rect().size
	var slab = previews.slab.get_image().get_used_rect().size
	check(spire.y > spire.x * 2 and slab.x > slab.y * 2, "they are %s and %s" % [spire, slab])
	var tree = previews.tree.get_image()
	var crown = tree.get_pixel(tree.get_width() / 2, tree.get_height() / 3)
	check(crown.g > crown.r and crown.a > 0.9, "a tree is green")
