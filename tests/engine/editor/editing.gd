@tool
extends "res://tests/workbench.gd"
## The nodes and resources in a running editor.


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
		rules,
		rules.layers[1],
		rule,
		rule.variants[0],
		rock("arch"),
		StrewnRockFamily.new(),
		plant("oak"),
		StrewnSpecies.new(),
		StrewnModel.new(),
		ground(9.0),
		StrewnMap.new(),
		StrewnPaint.new(),
		StrewnScriptTerrain.new(),
		StrewnMeshTerrain.new(),
		StrewnTerrain3DAdapter.new(),
		StrewnIsland.new()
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
