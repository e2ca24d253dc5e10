extends "res://tests/suite.gd"
## Saved changes under a game's updates. `tests/core/updates.rs` tries random ones.

const TREE = StrewnStandIn.KIND_TREE
const HUT = StrewnStandIn.KIND_HUT
const ROCK = StrewnStandIn.KIND_ROCK


func rule(title, variants, chance = 0.3):
	return with(StrewnRule.new(), {name = title, variants = variants, chance = chance})


func layer(title, rules):
	return with(StrewnLayer.new(), {name = title, rules = rules})


func world(rules):
	if rules is Array:
		rules = with(StrewnRules.new(), {layers = [layer("trees", rules)]})
	return with(scatter_of(ground(600.0), rules), {drawn = false})


func updated(old, rules):
	var new = world(rules)
	equal(new.load_changes(old.save_changes()), OK, "loading")
	return new


func through_a_file(rules):
	ResourceSaver.save(rules, "user://saves.tres")
	return ResourceLoader.load("user://saves.tres", "", ResourceLoader.CACHE_MODE_IGNORE_DEEP)


func counts(scatter):
	return scatter.get_change_counts().values()


func named(scatter, title):
	return near(scatter, 100.0).filter(func(piece): return piece.name == title)


func test_a_deleted_rule_sleeps_and_wakes_and_its_key_passes_nothing_on():
	var rules = func(): return [rule("oak", [stand_in(TREE)]), rule("birch", [stand_in(TREE, 2)])]
	var old = world(rules.call())
	var id = old.plant_piece("trees", "birch", Transform3D.IDENTITY)
	var planted = old.get_piece(id)
	# The new rule differs from the deleted one by its name alone.
	var edited = through_a_file(old.rules)
	edited.layers[0].rules = [edited.layers[0].rules[0], rule("elm", [stand_in(TREE, 2)])]
	var new = updated(old, through_a_file(edited))
	equal(new.rules.layers[0].rules[1].key, 2, "the new rule's key")
	equal([new.get_piece(id), counts(new)], [{}, [0, 0, 1]], "the birch and the counts")
	new.plant_piece("trees", "elm", Transform3D.IDENTITY)
	var restored = updated(new, rules.call())
	equal([restored.get_piece(id), counts(restored)], [planted, [0, 1, 1]], "the same, later")


func test_a_script_may_reorder_and_rename_its_layers_and_rules():
	var make = func(titles, order):
		var rules = [rule(titles[0], [stand_in(TREE)]), rule(titles[1], [stand_in(HUT)], 0.0)]
		var layers = [layer(titles[2], order.map(func(own): return rules[own])), layer("other", [])]
		return with(StrewnRules.new(), {layers = order.map(func(own): return layers[own])})
	var old = world(make.call(["oak", "hut", "trees"], [0, 1]))
	var ids = ["oak", "hut"].map(func(own): return old.plant_piece("trees", own, Transform3D()))
	for titles in [["oak", "hut", "trees"], ["elm", "shed", "trees"], ["elm", "shed", "wood"]]:
		for order in [[0, 1], [1, 0]]:
			var new = updated(old, make.call(titles, order))
			var found = ids.map(func(id): return new.get_piece(id).get("name"))
			equal(found, titles.slice(0, 2), "what is planted")


func test_a_rule_that_keeps_its_key_may_be_renamed_and_edited_at_once():
	var old = world([rule("oak", [plant("birch")])])
	var felled = near(old, 50.0)[0].id
	old.remove_piece(felled)
	var id = old.plant_piece("trees", "oak", Transform3D.IDENTITY)
	var edited = through_a_file(old.rules)
	with(edited.layers[0].rules[0], {name = "birch", chance = 0.6}).variants[0].seed = 4
	var new = updated(old, through_a_file(edited))
	equal([new.get_piece(id).get("name"), new.get_piece(felled)], ["birch", {}], "the pieces")


func test_a_planted_variant_is_found_by_its_recipe():
	var box = func(color):
		var material = with(StandardMaterial3D.new(), {albedo_color = color})
		return with(StrewnModel.new(), {source = with(BoxMesh.new(), {material = material})})
	var recipes = func():
		var rocks = [rock("slab"), rock("slab", {seed = 2})]
		return rocks + [plant("fern"), prop("crate"), box.call(Color.RED), box.call(Color.BLUE)]
	var old = world([rule("any", recipes.call(), 0.0)])
	var ids = range(6).map(func(own): return old.plant_piece("trees", "any", Transform3D(), own))
	var variants_in = func(list):
		var new = updated(old, [rule("any", list, 0.0)])
		return ids.map(func(id): return new.get_piece(id).get("variant"))
	var reversed = recipes.call()
	reversed.reverse()
	equal(variants_in.call(reversed), [5, 4, 3, 2, 1, 0], "the reversed")
	var edited = recipes.call().slice(1)
	edited[0].relief = 0.5
	edited[1] = plant("birch")
	edited[2] = with(prop("barrel"), {resource_name = "prop/crate"})
	equal(variants_in.call(edited), [null, 0, null, 2, 3, 4], "the edited")


func test_models_and_designs_of_ones_own_are_told_apart():
	var model = func(path):
		var mesh = BoxMesh.new()
		mesh.take_over_path(path)
		return with(StrewnModel.new(), {source = mesh})
	var design = func(title): return prop("barrel", {source = StrewnProp.get_piece_source(title)})
	var first = [
		model.call("user://chest.tres"), model.call("user://a/keg.tres"), design.call("crate")
	]
	var old = world([rule("any", first, 0.0)])
	var ids = range(3).map(func(own): return old.plant_piece("trees", "any", Transform3D(), own))
	var second = [
		model.call("user://b/keg.tres"), model.call("user://tnt.tres"), design.call("well")
	]
	var new = updated(old, [rule("any", second, 0.0)])
	equal(ids.map(func(id): return new.get_piece(id).get("variant")), [null, 0, null], "they")


func test_a_removal_takes_nothing_from_a_new_rule():
	var old = world([rule("oak", [stand_in(TREE)], 0.8)])
	for piece in near(old, 100.0):
		old.remove_piece(piece.id)
	var rules = func():
		return [rule("oak", [stand_in(TREE)], 0.8), rule("chest", [stand_in(ROCK)], 0.1)]
	var new = updated(old, rules.call())
	var chests = named(world(rules.call()), "chest")
	check(chests.size() > 20 and named(new, "chest") == chests, "every chest is there")
	check(named(new, "oak").size() < 20, "the oaks that were felled stay so")
	var reused = chests.filter(func(piece): return old.restore_piece(piece.id))[0].id
	check(not new.restore_piece(reused) and new.remove_piece(reused), "a chest is its own piece")


func test_no_edit_drops_the_changes_of_another_seed_or_spacing():
	var scatter = world(preset("temperate"))
	var ids = ["trees", "clutter"].map(
		func(own): return scatter.get_pieces_in_rect(Rect2(0, 0, 60, 60), own)[0].id
	)
	ids.map(scatter.remove_piece)
	scatter.rules.layers[3].spacing = 1.6
	equal([scatter.get_piece(ids[0]), counts(scatter)], [{}, [1, 0, 1]], "at another spacing")
	scatter.world_seed = 4
	scatter.remove_piece(near(scatter, 30.0)[0].id)
	equal(counts(scatter), [1, 0, 2], "the counts under another seed")
	var new = updated(scatter, preset("temperate"))
	equal([ids.map(new.get_piece), counts(new)], [[{}, {}], [2, 0, 1]], "at the first seed")
	new.clear_changes()
	equal(counts(new), [0, 0, 0], "the counts once they are cleared")


func test_changes_may_be_loaded_before_the_rules():
	var old = world([rule("oak", [stand_in(TREE)])])
	var id = old.plant_piece("trees", "oak", Transform3D.IDENTITY)
	var new = StrewnScatter3D.new()
	expect_error("It has no")
	expect_error("It has no")
	equal(new.load_changes(old.save_changes()), OK, "loading")
	equal([counts(new), new.save_changes()], [[0, 0, 1], old.save_changes()], "what it holds")
	with(new, {terrain = old.terrain, rules = old.rules})
	equal(new.get_piece(id), old.get_piece(id), "the oak")
	new.free()


func test_a_save_from_version_1_becomes_as_safe_as_any():
	var scene = load("res://released/0.1/scene.tscn").instantiate()
	add_child(scene)
	var scatter = scene.get_node("Scatter")
	scatter.rules = through_a_file(scatter.rules)
	var whole = near(scatter, 100.0)
	scatter.load_changes(FileAccess.get_file_as_bytes("res://released/0.1/changes.bin"))
	var changed = near(scatter, 100.0)
	var bytes = scatter.save_changes()
	equal([bytes[8], counts(scatter)], [3, [57, 1, 0]], "the version and the counts")
	check(scatter.load_changes(bytes) == OK and near(scatter, 100.0) == changed, "nothing is lost")
	var later = through_a_file(scatter.rules)
	later.layers[1].rules += [rule("chest", [stand_in(StrewnStandIn.KIND_CLUTTER)], 0.5)]
	var skipped = with(
		world(through_a_file(later)), {world_seed = scatter.world_seed, maps = scatter.maps}
	)
	var added = named(skipped, "chest")
	skipped.load_changes(FileAccess.get_file_as_bytes("res://released/0.1/changes.bin"))
	for _turn in 2:
		check(
			added and named(skipped, "chest") == added, "a rule that is added first loses nothing"
		)
		skipped.load_changes(skipped.save_changes())
	for own in scatter.rules.layers:
		own.rules = [rule("chest", [stand_in(StrewnStandIn.KIND_CLUTTER)], 1.0)]
	var chests = near(scatter, 100.0)
	scatter.clear_changes()
	check(whole != changed and near(scatter, 100.0) == chests, "no later rule loses a piece")
