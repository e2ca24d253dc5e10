@tool
extends "res://tests/suite.gd"
## The nodes and resources in a running editor.


func open(node, path):
	while EditorInterface.get_resource_filesystem().is_scanning():
		await frames(1)
	await frames(30)
	node.name = "Scatter"
	var packed = PackedScene.new()
	packed.pack(node)
	node.free()
	ResourceSaver.save(packed, path)
	EditorInterface.open_scene_from_path(path)
	await frames(10)
	return EditorInterface.get_edited_scene_root()


## What the scene dock's warning sign says of the scene's root.
func warning():
	await get_tree().create_timer(1.2).timeout
	var text = ""
	var dock = get_tree().root.find_children("*", "SceneTreeDock", true, false)[0]
	for tree in dock.find_children("*", "Tree", true, false):
		var item = tree.get_root()
		for index in item.get_button_count(0) if item else 0:
			text += item.get_button_tooltip_text(0, index)
	return text.replace("\n", " ")


func test_mistakes_are_warnings_that_clear_when_mended():
	var scatter = await open(StrewnScatter3D.new(), "res://mistakes.tscn")
	check("It has no ground" in await warning(), "a missing terrain is pointed out")
	with(scatter, {terrain = ground(100.0), rules = rules_of(0, 6.0)})
	check(not "It has no" in await warning(), "the warning clears")
	scatter.rules.layers[0].rules[0].scale_min = 9.0
	check("scale_min (9)" in await warning(), "a mistake deep in the rules is pointed out")


func test_the_scene_previews_and_saves_no_pieces():
	var made = scatter_of(StrewnIsland.new(), load("res://addons/strewn/presets/trial.tres"), null)
	var scatter = await open(made, "res://preview.tscn")
	await settle(scatter)
	check(scatter.get_stats().pieces > 10000, "pieces surround the editor's camera")
	EditorInterface.save_scene_as("res://preview.tscn", false)
	check(FileAccess.get_file_as_bytes("res://preview.tscn").size() < 1000, "the scene is small")


func test_the_inspector_has_an_editor_for_every_property():
	var rules = preset("island")
	var rule = rules.layers[1].rules[0]
	for resource in [
		rules, rules.layers[1], rule, rule.variants[0], ground(9.0), StrewnIsland.new()
	]:
		EditorInterface.inspect_object(resource)
		await frames(3)
		var editors = EditorInterface.get_inspector().find_children(
			"*", "EditorProperty", true, false
		)
		var shown = editors.map(func(editor): return String(editor.get_edited_property()))
		for property in ClassDB.class_get_property_list(resource.get_class(), true):
			if property.usage & PROPERTY_USAGE_EDITOR:
				check(property.name in shown, "%s is shown" % property.name)
	EditorInterface.inspect_object(null)
