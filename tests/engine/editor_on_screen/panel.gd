@tool
extends "res://tests/workbench.gd"
## The Strewn panel, and the inspector's lists.

const Surface = preload("res://tests/surface.gd")
const PRESET = "res://addons/strewn/presets/trial.tres"


func opened(path, rules):
	var scatter = await open(scatter_of(ground(100.0), rules, null), path)
	EditorInterface.set_main_screen_editor("3D")
	stop_drawing()
	await panel()
	await settle(scatter)
	return scatter


func two_rules():
	var rules = rules_of(StrewnStandIn.KIND_ROCK, 6.0, {name = "stone", chance = 0.4})
	var shrub = with(
		StrewnRule.new(), {name = "bush", variants = [stand_in(StrewnStandIn.KIND_SHRUB)]}
	)
	with(rules.layers[0], {name = "cover", rules = rules.layers[0].rules + [shrub]})
	return rules


func names(scatter):
	return scatter.rules.layers[0].rules.map(func(own): return own.name)


func count(scatter, title):
	return near(scatter, 50.0).filter(func(own): return own.name == title).size()


func click(title):
	button("StrewnPanel", title).pressed.emit()
	await frames(3)


func point_in(title, column):
	var tree = await panel()
	row(title).get_parent().uncollapse_tree()
	tree.scroll_to_item(row(title))
	await frames(3)
	var area = tree.get_item_area_rect(row(title), column)
	return Vector2(area.position.x + minf(area.size.x / 2.0, 100.0), area.get_center().y)


func tick(title, column):
	var at = await point_in(title, column) + editor_control("StrewnRuleTree").global_position
	for pressed in [true, false]:
		var fields = {position = at, button_index = MOUSE_BUTTON_LEFT, pressed = pressed}
		get_tree().root.push_input(with(InputEventMouseButton.new(), fields))
	await frames(4)


func drop(data, title):
	var at = await point_in(title, 0)
	check(editor_control("StrewnRuleTree")._can_drop_data(at, data), "it can be dropped")
	editor_control("StrewnRuleTree")._drop_data(at, data)
	await frames(3)


func answer(is_yes):
	var offer = editor_control("StrewnCopyOffer")
	offer = offer if offer else get_tree().root.find_child("StrewnCopyOffer", true, false)
	await until(func(): return offer.visible, "a copy is offered")
	(offer.get_ok_button() if is_yes else offer.get_cancel_button()).pressed.emit()
	await frames(4)


func test_rules_are_counted_muted_duplicated_moved_and_deleted_with_undo():
	var scatter = await opened("res://edits.tscn", two_rules())
	var first = digest(scatter)
	await select_row("stone")
	equal(
		EditorInterface.get_inspector().get_edited_object(),
		scatter.rules.layers[0].rules[0],
		"shown"
	)
	var figures = func(title):
		return [1, 2, 3].map(func(at): return row(title).get_text(at).to_int())
	await panel()
	equal(figures.call("cover")[0], scatter.get_stats().pieces, "the layer's pieces")
	equal(figures.call("stone")[0] + figures.call("bush")[0], figures.call("cover")[0], "their sum")
	check(figures.call("stone").min() > 0, "it has a cost: %s" % [figures.call("stone")])
	await until(func(): return row("stone").get_icon(0) is ImageTexture, "it has a thumbnail")
	await tick("bush", 5)
	equal(count(scatter, "bush"), 0, "a muted rule's pieces")
	await select_row("stone")
	await click("Duplicate")
	await click("Move Up")
	equal(names(scatter), ["stone_2", "stone", "bush"], "the rules")
	check(count(scatter, "stone_2") > 0, "the duplicate grows")
	var variants = scatter.rules.layers[0].rules.map(func(own): return own.variants[0])
	check(variants[0] != variants[1], "it has its own recipe")
	await select_row("stone")
	await click("Delete")
	equal(names(scatter), ["stone_2", "bush"], "the rules after a deletion")
	await undo(4)
	equal(digest(scatter), first, "the world when all is undone")
	equal(scatter.rules.layers[0].removed_rule_count, 0, "the number of removed rules")


func test_a_preset_is_edited_only_as_a_copy_and_a_solo_changes_no_file():
	var stored = func():
		return Surface.stored(ResourceLoader.load(PRESET, "", ResourceLoader.CACHE_MODE_IGNORE))
	var before = stored.call()
	var scatter = await opened("res://copied.tscn", load(PRESET))
	var layer = scatter.rules.layers.filter(func(own): return own.name == "trees")[0]
	var title = layer.rules[0].name
	var chance = layer.rules[0].chance
	var all = scatter.get_batches().size()
	await tick(title, 4)
	await settle(scatter)
	check(scatter.get_batches().size() in range(1, all), "a solo draws less")
	await tick(title, 4)
	await settle(scatter)
	equal(scatter.get_batches().size(), all, "the batches after it")
	for is_yes in [false, true]:
		await select_row(title)
		EditorInterface.get_inspector().get_edited_object().chance = 0.125
		await answer(is_yes)
		equal(scatter.rules.resource_path == PRESET, not is_yes, "whether it has the preset")
		var shown = EditorInterface.get_inspector().get_edited_object()
		equal(shown.chance, 0.125 if is_yes else chance, "the chance in the inspector")
	equal(layer.rules[0].chance, chance, "the preset's chance")
	EditorInterface.save_scene()
	await frames(5)
	check("chance = 0.125" in FileAccess.get_file_as_string("res://copied.tscn"), "it is saved")
	check(stored.call() == before, "the preset's file holds what it did")


func test_a_model_and_a_piece_are_dropped_into_layers_that_suit_them():
	ResourceSaver.save(with(CylinderMesh.new(), {height = 9.0}), "res://elm.tres")
	EditorInterface.get_resource_filesystem().update_file("res://elm.tres")
	var scatter = await opened("res://dropped.tscn", null)
	await drop({type = "files", files = PackedStringArray(["res://elm.tres"])}, "Subject")
	await drop({type = "resource", resource = plant("mushrooms")}, "trees")
	await select_row("shrubs")
	await drop({type = "resource", resource = plant("daisy")}, "shrubs")
	var found = {}
	for piece in near(scatter, 50.0):
		found[piece.name] = [piece.layer, piece.blocking]
	var wanted = {elm = ["trees", true], mushrooms = ["clutter", false], daisy = ["shrubs", false]}
	equal(found, wanted, "the layers")
	var script = {type = "files", files = PackedStringArray(["res://tests/suite.gd"])}
	check(not editor_control("StrewnRuleTree")._can_drop_data(Vector2.ZERO, script), "no script")


func test_maps_and_other_rules_are_picked_from_lists():
	var scatter = await opened("res://lists.tscn", two_rules())
	scatter.maps = [with(StrewnMap.new(), {name = "glade"})]
	await select_row("stone")
	for choice in [["maps", "glade"], ["scale_map", "wetness"], ["remains", "bush"]]:
		await frames(5)
		var all = EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false)
		var own = all.filter(func(field): return field.get_edited_property() == choice[0])[0]
		var menu = own.find_children("*", "MenuButton", false, false)[0]
		menu.about_to_popup.emit()
		await pick(menu.get_popup(), choice[1])
	var rule = scatter.rules.layers[0].rules[0]
	var picked = [rule.maps, rule.scale_map, rule.remains]
	equal(picked, [{"glade": Vector2(0.5, 1)}, "wetness", "bush"], "what was picked")


func test_ground_and_grass_have_costs_and_thumbnails_and_a_village_shows_progress():
	var world = with(StrewnWorld3D.new(), {terrain = ground(600.0, func(_at): return 0.0, 129)})
	var kinds = ["wheat", "lawn"].map(func(own): return with(StrewnGrassRule.new(), {kind = own}))
	world.add_child(with(StrewnGround3D.new(), {name = "Ground", textured = false}))
	world.add_child(with(StrewnGrass3D.new(), {name = "Grass", rules = kinds, quality = 0.1}))
	for child in world.get_children():
		child.owner = world
	world = await open(world, "res://covers.tscn")
	EditorInterface.set_main_screen_editor("3D")
	stop_drawing()
	var tree = await panel()
	await settle(world)
	tree.refresh()
	for title in ["Ground", "Grass"]:
		var node = world.get_node(title)
		var costs = [2, 3].map(func(at): return row("Subject / " + title).get_text(at).to_int())
		var most = node.get_stats().get("patches", node.get_stats().cells * 5)
		check(costs[0] in range(1, most + 1) and costs[1] > 1000, "%s costs %s" % [title, costs])
	equal(row("wheat").get_text(2), "shared", "a kind's draw calls")
	var icons = func(): return ["wheat", "lawn"].map(func(own): return row(own).get_icon(0))
	await until(func(): return icons.call()[0] != icons.call()[1], "each kind has its own picture")
	await get_tree().create_timer(1.5).timeout
	var heights = icons.call().map(func(own): return own.get_image().get_used_rect().size.y)
	check(heights[0] > heights[1] * 1.5, "wheat is taller than a lawn: %s" % [heights])

	var bar = editor_control("StrewnProgress")
	var village = StrewnSettlement3D.new()
	world.add_child(village)
	var bridge = ClassDB.instantiate("StrewnEditorBridge")
	await until(func(): return bridge.progress(village) == 0.0, "a village is work to do")
	await built(village)
	await until(func(): return not bar.visible and bridge.progress(village) == 1.0, "and then done")
