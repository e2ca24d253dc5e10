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


func test_a_world_shows_its_childrens_warnings():
	var world = await open(StrewnWorld3D.new(), "res://warned.tscn")
	world.add_child(StrewnGround3D.new())
	check("It has no ground" in await warning(), "a child's missing terrain is pointed out")
	world.terrain = ground(100.0)
	check(not "It has no" in await warning(), "the warning clears")


func test_a_keep_out_shows_only_its_own_size():
	var node = await open(with(StrewnKeepOut3D.new(), {radius = 2.0}), "res://clear.tscn")
	var sizes = ["size", "radius", "polygon", "width"]
	for shape in 4:
		node.shape = shape
		var shown = node.get_property_list().filter(
			func(own): return own.name in sizes and own.usage & PROPERTY_USAGE_EDITOR
		)
		equal(shown.map(func(own): return own.name), [sizes[shape]], "what is shown")
	equal(node.radius, 2.0, "a hidden size that was saved")


func test_ruins_are_previewed_and_never_saved():
	var node = await open(StrewnRuins3D.new(), "res://ruins.tscn")
	check("Set ruins" in await warning(), "the missing resource is pointed out")
	node.ruins = with(StrewnRuins.new(), {source = "size: 200"})
	await settle(node)
	check(node.get_stats().triangles > 1000 and not "Set ruins" in await warning(), "it shows")
	EditorInterface.save_scene_as("res://ruins.tscn", false)
	check(FileAccess.get_file_as_bytes("res://ruins.tscn").size() < 500, "the scene is small")


func test_rules_over_budget_are_warned_of():
	var variants = range(64).map(func(_index): return stand_in(StrewnStandIn.KIND_ROCK))
	var made = scatter_of(ground(600.0), rules_of(0, 8.0, {variants = variants}), null)
	made.rules.layers[0].name = "boulders"
	var scatter = await open(made, "res://costly.tscn")
	await settle(scatter)
	var text = await warning()
	check("budget_draw_calls allows 470" in text and '"boulders" takes' in text, text)
	check(not "budget_million_triangles" in text, "its triangles are within theirs")
	scatter.rules.layers[0].rules[0].variants = variants.slice(0, 3)
	scatter.budget_million_triangles = 0.01
	await settle(scatter)
	text = await warning()
	check(not "draw calls" in text and "allows 0.01 million triangles" in text, text)
	scatter.budget_million_triangles = 0.0
	check(not "allows" in await warning(), "at 0 it never warns")


func test_the_preview_follows_the_editors_camera_and_is_never_saved():
	var made = scatter_of(StrewnIsland.new(), load("res://addons/strewn/presets/trial.tres"), null)
	var scatter = await open(with(made, {density = 4.0}), "res://preview.tscn")
	var saved = []
	for x in [0.0, -900.0]:
		EditorInterface.get_editor_viewport_3d(0).get_camera_3d().position.x = x
		var built_before = scatter.get_stats().cells_built
		await settle(scatter)
		check(scatter.get_stats().pieces > 100000, "there are %d" % scatter.get_stats().pieces)
		check(scatter.get_stats().cells_built > built_before, "it streams")
		EditorInterface.save_scene_as("res://preview.tscn", false)
		saved.append(FileAccess.get_file_as_bytes("res://preview.tscn"))
	check(
		saved[0].size() < 1000 and saved[0] == saved[1],
		"it is small and the same: %s" % [saved.map(func(b): return b.get_string_from_utf8())]
	)
	scatter.enabled = false


func test_switching_tabs_in_mid_build_loses_nothing():
	var scatters = []
	for title in ["one", "two"]:
		var made = scatter_of(ground(400.0), rules_of(StrewnStandIn.KIND_ROCK, 4.0), null)
		scatters.append(await open(made, "res://%s.tscn" % title))
		EditorInterface.edit_node(scatters[-1])
	for turn in 50:
		EditorInterface.open_scene_from_path(scatters[turn % 2].scene_file_path)
		scatters[turn % 2].world_seed = turn
		await frames(turn % 4)
	for scatter in scatters:
		EditorInterface.open_scene_from_path(scatter.scene_file_path)
		await settle(scatter)
		var fresh = with(scatter_of(scatter.terrain, scatter.rules), {world_seed = 48})
		fresh.world_seed += scatters.find(scatter)
		equal(digest(scatter), digest(fresh), "the world")
		equal(scatter.get_stats().pieces, near(fresh, 200.0).size(), "the pieces that are drawn")
		fresh.free()


func test_meshes_are_followed_and_a_script_must_be_a_tool():
	var made = scatter_of(with(StrewnMeshTerrain.new(), {node = ^"Land"}), rules_of(0, 6.0), null)
	var scatter = await open(made, "res://meshes.tscn")
	check('no node at "Land"' in await warning(), "a missing node is pointed out")
	var land = with(MeshInstance3D.new(), {name = "Land", mesh = PlaneMesh.new()})
	scatter.add_child(land)
	land.mesh.size = Vector2(60, 60)
	await frames(2)
	land.position.y = 4.0
	check(absf(near(scatter, 20.0)[0].transform.origin.y - 4.0) < 0.1, "pieces follow it")
	land.mesh.size = Vector2(200, 200)
	await frames(2)
	check(near(scatter, 20.0, Vector2(70, 70)).size() > 0, "and an edit to its mesh")
	var script = GDScript.new()
	script.source_code = "extends StrewnScriptTerrain\nfunc _sample_height(_at): return 0.0"
	script.reload()
	scatter.terrain = with(StrewnScriptTerrain.new(), {script = script})
	check("Put @tool at its top" in await warning(), "a script that cannot run is pointed out")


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
		prop("well"),
		StrewnTrimSheet.new(),
		StrewnTileDressing.new(),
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
