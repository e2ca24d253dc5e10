@tool
extends "res://tests/workbench.gd"
## Worlds from the panel, and the brushes that need no setting up, driven by the mouse.

const AWAY = Vector2(25, 0)


## A shipped world that is quick to build.
func world_with_rocks(path):
	var root = await open(Node3D.new(), path)
	stop_drawing()
	await panel()
	button("StrewnWorlds", "Woodland").pressed.emit()
	var world = root.get_child(0)
	var rules = rules_of(StrewnStandIn.KIND_ROCK, 6.0, {name = "stone", chance = 0.9})
	var bush = {name = "bush", chance = 0.0, variants = [stand_in(StrewnStandIn.KIND_SHRUB)]}
	rules.layers[0].rules += [with(StrewnRule.new(), bush)]
	world.get_node("Scatter").rules = rules
	world.get_node("Ground").textured = false
	world.get_node("Grass").view_distance = 8.0
	world.terrain = ground(120.0, func(_at): return 0.0, 2)
	await settle(world)
	await look_down_from(60.0)
	return world


func paint(target, at, mode = "In"):
	await choose("Paint")
	await choose(mode, "StrewnToolSettings")
	await pick(editor_control("Target").get_popup(), target)
	await drag(at, at)


func names(scatter, at):
	var found = {}
	for piece in near(scatter, 5.5, at):
		found[piece.name] = true
	return found.keys()


func reopened(path):
	EditorInterface.save_scene()
	await frames(5)
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate()


func test_a_world_is_added_under_the_view_and_shows_its_progress():
	var root = await open(Node3D.new(), "res://first.tscn")
	EditorInterface.set_main_screen_editor("3D")
	stop_drawing()
	await panel()
	button("StrewnWorlds", "Alpine").pressed.emit()
	var world = root.get_child(0)
	world.get_node("Scatter").rules = null
	await until(func(): return editor_control("StrewnProgress").visible, "progress shows")
	world.terrain = ground(100.0, func(_at): return 300.0)
	var eye = view().get_camera_3d()
	await until(func(): return eye.position.y > 301.0, "the view is above the ground")
	button("StrewnTools", "Above").pressed.emit()
	check(eye.position.y > 400.0, "it looks from above")
	await undo()
	equal(root.get_child_count(), 0, "the worlds after an undo")


func test_clearings_rules_ground_and_grass_are_painted_undone_and_saved():
	var world = await world_with_rocks("res://brushed.tscn")
	var scatter = world.get_node("Scatter")
	var first = digest(scatter)
	await paint("Clearing", Vector2.ZERO)
	equal([names(scatter, Vector2.ZERO), names(scatter, AWAY)], [[], ["stone"]], "a clearing")
	await select_row("bush")
	await paint("Selected: bush", Vector2.ZERO)
	equal(names(scatter, Vector2.ZERO), ["bush"], "a rule that is painted in")
	await select_row("stone")
	await paint("Selected: stone", AWAY, "Out")
	equal(names(scatter, AWAY), [], "one that is painted out")
	for kind in ["snow", "sand", "snow"]:
		await paint("Ground: " + kind, -AWAY)
		equal(world.get_node("Ground").get_material_at(-AWAY), kind, "the last stroke's material")
	await paint("Grass: wheat", AWAY)
	equal(scatter.get_map_value("brush/grass/wheat", AWAY), 1.0, "the wheat")
	var last = digest(scatter)
	var copy = await reopened("res://brushed.tscn")
	add_child(copy)
	equal(digest(copy.get_node("Woodland/Scatter")), last, "the saved world")
	copy.free()
	await undo(7)
	equal([digest(scatter), scatter.maps], [first, []], "the world when all is undone")


func test_a_copy_of_a_scene_paints_on_its_own_file_and_a_new_rule_inherits_no_paint():
	var world = await world_with_rocks("res://original.tscn")
	var scatter = world.get_node("Scatter")
	await paint("Clearing", AWAY)
	EditorInterface.save_scene()
	var original = scatter.maps[0].paint
	EditorInterface.save_scene_as("res://second.tscn")
	await paint("Clearing", -AWAY)
	var both = func(own): return [own.get_value(AWAY), own.get_value(-AWAY)]
	equal([original, scatter.maps[0].paint].map(both), [[1.0, 0.0], [1.0, 1.0]], "the two paints")
	await select_row("bush")
	await paint("Selected: bush", AWAY)
	scatter.rules.layers[0].rules = scatter.rules.layers[0].rules.slice(0, 1)
	await select_row("stone")
	button("StrewnPanel", "Duplicate").pressed.emit()
	equal(scatter.rules.layers[0].rules[1].key, 2, "the key that is given again")
	equal(names(scatter, AWAY), [], "what grows where the deleted rule was painted")


func test_single_pieces_are_placed_moved_turned_and_erased_apart_from_saves():
	var world = await world_with_rocks("res://by_hand.tscn")
	var scatter = world.get_node("Scatter")
	var first = [digest(scatter), scatter.save_changes()]
	var stones = near(scatter, 12.0)
	await select_row("bush")
	await choose("Edit Pieces")
	await choose("Place", "StrewnToolSettings")
	await drag(AWAY, AWAY)
	equal(near(scatter, 0.2, AWAY).map(func(own): return own.name), ["bush"], "what is placed")
	await choose("Erase", "StrewnToolSettings")
	await drag(ground_point(stones[0]), ground_point(stones[0]))
	equal(scatter.get_piece(stones[0].id), {}, "what is erased")
	await choose("Move", "StrewnToolSettings")
	await drag(ground_point(stones[1]), ground_point(stones[0]))
	var moved = near(scatter, 0.5, ground_point(stones[0]))
	equal(scatter.get_piece(stones[1].id), {}, "what is moved, in its old place")
	if not equal(moved.size(), 1, "the pieces in its new place"):
		return
	check(moved[0].transform.basis.is_equal_approx(stones[1].transform.basis), "it keeps its turn")
	await choose("Turn", "StrewnToolSettings")
	await drag(ground_point(moved[0]), ground_point(moved[0]) + Vector2(9, 0))
	var turned = scatter.get_piece(moved[0].id).transform
	check(turned.origin.is_equal_approx(moved[0].transform.origin), "it stays")
	check(not turned.basis.is_equal_approx(moved[0].transform.basis), "it is turned")
	equal(scatter.save_changes(), first[1], "a player's save")
	var last = digest(scatter)
	var copy = await reopened("res://by_hand.tscn")
	add_child(copy)
	equal(digest(copy.get_node("Woodland/Scatter")), last, "the saved world")
	copy.free()
	await undo(4)
	equal(digest(scatter), first[0], "the world when all is undone")


func test_a_second_world_is_painted_in_and_the_scene_is_walked_in():
	var world = await world_with_rocks("res://border.tscn")
	await pick(editor_control("Another World"), "Desert")
	var region = world.get_node("Desert")
	region.get_node("Scatter").rules = rules_of(StrewnStandIn.KIND_SHRUB, 3.0, {name = "sage"})
	editor_control("StrewnToolSettings").find_child("Radius", true, false).value = 16.0
	await drag(AWAY, AWAY)
	var both = func(at):
		return names(world.get_node("Scatter"), at) + names(region.get_node("Scatter"), at)
	equal([both.call(AWAY), both.call(-AWAY)], [["sage"], ["stone"]], "what grows on each side")
	var camp = with(
		StrewnSettlement3D.new(), {kind = 0, radius = 15.0, position = Vector3(-30, 0, -30)}
	)
	world.add_sibling(camp)
	camp.owner = world.owner
	var context = get_tree().root.find_child("StrewnOverlay", true, false)._context
	equal(load("res://addons/strewn/editor/view/walk_launcher.gd").store(context), OK, "storing it")
	var output = []
	var project = ProjectSettings.globalize_path("res://")
	var arguments = ["--headless", "--path", project, "-s", "res://tests/doubles/walking.gd"]
	OS.execute(OS.get_executable_path(), arguments, output, true)
	check("walked in 2 worlds" in output[0] and "ERROR" not in output[0], output[0].to_lower())
