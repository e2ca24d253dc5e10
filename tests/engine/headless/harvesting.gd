extends "res://tests/suite.gd"
## Remains, growing back, picking, near signals with a radius, deltas, and mowing.


## Trees that leave stumps and grow back, among herbs.
func orchard():
	var rules = rules_of(0, 8.0, {name = "tree", remains = "stump", regrow_time = 100.0})
	var stump = {name = "stump", chance = 0.0, variants = [plant("stump")]}
	rules.layers[0].rules += [with(StrewnRule.new(), stump)]
	var herbs = rules_of(0, 2.0, {name = "herb", variants = [plant("fern")]})
	rules.layers += [with(herbs.layers[0], {key = 2, name = "herbs"})]
	return scatter_of(ground(80.0), rules)


func test_a_felled_tree_leaves_a_solid_stump_until_the_clock_brings_it_back():
	var scatter = orchard()
	scatter.add_collision_source(camera)
	var tree = scatter.get_nearest_piece(Vector3.ZERO, 20.0, "tree")
	var top = func(): return ray_on(tree).get("position", Vector3.ZERO).y
	await settle(scatter)
	var height = top.call()
	scatter.clock = 30.0
	scatter.take_piece(tree.id).free()
	await ticks(3)
	equal(scatter.get_piece(tree.id).name, "stump", "what has its id")
	check(top.call() > 0.2 and top.call() < 1.0, "the stump's top is at %s" % top.call())
	var saved = scatter.save_changes()
	var cells = scatter.get_stats().cells_built
	for step in 10:
		scatter.clock += 9.0
		await frames(1)
	equal(scatter.get_stats().cells_built, cells, "the cells built by a clock that ticks")
	scatter.clock = 130.0
	await ticks(3)
	equal([scatter.get_piece(tree.id), top.call()], [tree, height], "the tree, and its top")
	scatter.load_changes(saved)
	scatter.clock = 129.0
	equal(scatter.get_piece(tree.id).name, "stump", "after a load, what has its id")


func test_a_ray_and_a_search_find_herbs():
	var scatter = with(orchard(), {position = Vector3(5, 2, 0), rotation = Vector3(0, 1, 0)})
	var herb = scatter.get_nearest_piece(Vector3(3, 2, 3), 5.0, "herb")
	var foot = herb.transform.origin
	var ends = [foot + Vector3.UP * 1.5, foot + Vector3.DOWN]
	equal(scatter.cast_ray(ends[0], ends[1]).piece, {}, "what a plain ray hits")
	equal(scatter.cast_ray(ends[0], ends[1], "herb").piece, herb, "what a ray for herbs hits")
	equal((await scatter.cast_ray_async(ends[0], ends[1], "*")).piece, herb, "the same, later")
	equal(scatter.get_nearest_piece(foot + Vector3.UP * 50.0, 5.0), {}, "what is near the sky")
	expect_error('there is no rule or layer called "weeds"')
	equal(scatter.get_nearest_piece(foot, 5.0, "weeds"), {}, "what has another name")


func test_near_signals_keep_to_their_radius():
	var scatter = orchard()
	with(scatter.rules.layers[1].rules[0], {announced = true, announce_radius = 3.0})
	var told = {}
	scatter.piece_neared.connect(func(piece): told[piece.id] = true)
	scatter.piece_left.connect(func(id): check(told.erase(id), "it had come"))
	scatter.add_collision_source(camera)
	for x in [0.0, 12.0, -20.0]:
		camera.position.x = x
		await settle(scatter)
		await frames(2)
		var is_near = func(own): return ground_point(own).distance_to(Vector2(x, 0)) <= 3.0
		var herbs = near(scatter, 40.0).filter(func(own): return own.name == "herb").filter(is_near)
		check(herbs.size() > 2 and herbs.size() == told.size(), "%d are told" % told.size())
		check(herbs.all(func(own): return own.id in told), "the nearest are told")


func test_two_players_agree_after_deltas_in_any_order():
	var players = [with(orchard(), {author = 1}), with(orchard(), {author = 2})]
	var tree = players[0].get_nearest_piece(Vector3.ZERO, 20.0, "tree").id
	var deltas = [[], []]
	for index in 2:
		var own = players[index]
		var planted = own.plant_piece("herbs", "herb", Transform3D.IDENTITY.translated(Vector3.ONE))
		deltas[index].append(own.take_delta())
		for id in [tree, tree, planted].slice(0, 1 + index * 2):
			own.remove_piece(id)
			deltas[index].push_front(own.take_delta())
		equal(own.take_delta().size(), 0, "the bytes of no edits")
	for index in 2:
		for delta in deltas[1 - index] + deltas[1 - index]:
			equal(players[index].apply_delta(delta), OK, "applying a delta")
	equal(digest(players[0]), digest(players[1]), "the first's world")
	equal([players[0].get_piece(tree), players[1].get_change_counts().planted], [{}, 1], "the rest")
	expect_error("damaged or cut short")
	equal(players[0].apply_delta(deltas[1][0].slice(0, 20)), ERR_FILE_CORRUPT, "half a delta")


func test_a_world_mows_and_burns_its_grass_and_plants_and_both_are_saved():
	var world = StrewnWorld3D.new()
	var grass = StrewnGrass3D.new()
	var scatter = orchard()
	add_child(world)
	scatter.reparent(world)
	world.add_child(grass)
	world.terrain = scatter.terrain
	var trees = near(scatter, 40.0).filter(func(own): return own.blocking)
	world.mow(Vector3(10, 0, 0), 4.0)
	world.burn(Vector3(-10, 0, 0), 6.0)
	var cuts = func(): return [10, -10, 0].map(func(x): return grass.get_cut_at(Vector3(x, 0, 0)))
	equal(cuts.call(), ["mown", "burnt", ""], "the cuts")
	equal(scatter.get_nearest_piece(Vector3(-10, 0, 0), 5.9, "herb"), {}, "the burnt herbs")
	equal(near(scatter, 40.0).filter(func(own): return own.blocking), trees, "the trees")
	var saved = grass.save_changes()
	grass.regrow(Vector3(10, 0, 0), 1.0)
	equal(cuts.call(), ["", "burnt", ""], "the cuts after regrowing")
	expect_error("did not come from StrewnGrass3D.save_changes")
	equal(grass.load_changes(scatter.save_changes()), ERR_FILE_UNRECOGNIZED, "a scatter's save")
	expect_error("radius cannot be")
	grass.burn(Vector3.ZERO, INF)
	equal([grass.load_changes(saved), cuts.call()], [OK, ["mown", "burnt", ""]], "after a load")


func test_plants_are_removed_by_their_own_height():
	var tall = with(plant("fern"), {size = Vector3(1.0, 1.8, 1.0)})
	var rule = {variants = [tall], scale_min = 1.0, scale_max = 1.0}
	var scatter = scatter_of(ground(80.0), rules_of(0, 2.0, rule))
	equal(scatter.remove_plants(Vector3.ZERO, 10.0, 1.75), 0, "the plants up to 1.75 m")
	check(scatter.remove_plants(Vector3.ZERO, 10.0, 1.85) > 10, "those of 1.8 m are removed")


func test_players_agree_after_a_late_delta_and_after_a_single_players_save():
	var alone = orchard()
	var trees = near(alone, 20.0).filter(func(own): return own.blocking)
	alone.remove_piece(trees[0].id)
	var players = [with(orchard(), {author = 1}), with(orchard(), {author = 2})]
	players.map(func(own): return own.load_changes(alone.save_changes()))
	players[0].clock = 0.1
	players[0].remove_piece(trees[1].id)
	players.map(with.bind({clock = 0.1 + 100.0}))
	players[1].remove_piece(trees[0].id)
	for index in 2:
		players[index].apply_delta(players[1 - index].take_delta())
	for own in players:
		var names = trees.slice(0, 2).map(func(tree): return own.get_piece(tree.id).name)
		equal(names, ["stump", "tree"], "the trees of player %d" % own.author)
