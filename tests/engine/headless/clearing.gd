extends "res://tests/suite.gd"
## Hand-placed pieces keep scatter out, and calls made out of the tree are right or refused.


func meadow(parent = self, kind = StrewnStandIn.KIND_CLUTTER, spacing = 0.5):
	var rules = rules_of(kind, spacing, {name = "grass"})
	with(rules.layers[0], {name = "all", view_distance = 0.0})
	return scatter_of(ground(600.0), rules, parent)


func placed(recipe, at = Vector3.ZERO, parent = self):
	var node = with(StrewnPiece3D.new(), {recipe = recipe, position = at})
	parent.add_child(node)
	return node


func test_a_house_clears_its_floor_at_once_and_follows_edits():
	var scatter = meadow()
	var whole = near(scatter, 15.0)
	var far = near(scatter, 3.0, Vector2(12, 0))
	var house = placed(prop("cottage"))
	equal([near(scatter, 1.8), near(scatter, 3.0, Vector2(12, 0))], [[], far], "in it and far off")
	house.position.x = 12.0
	check(near(scatter, 1.8) and not near(scatter, 1.8, Vector2(12, 0)), "the clearing moves")
	for change in [{keep_scatter_out = false}, {position = Vector3.UP * 9.0}, {recipe = null}]:
		var before = change.keys().map(house.get)
		with(house, change)
		equal(near(scatter, 15.0), whole, "the pieces with %s" % change)
		house.set(change.keys()[0], before[0])
	house.recipe.piece = "barrel"
	await built(house)
	check(near(scatter, 1.8, Vector2(12, 0)), "a barrel clears less")
	house.free()
	equal(near(scatter, 15.0), whole, "the pieces once it is freed")


func test_a_tree_clears_its_foot_and_a_fern_fells_nothing():
	var scatter = meadow()
	var under_the_crown = near(scatter, 0.5, Vector2(2.5, 0))
	placed(plant("broad_tree"))
	equal([near(scatter, 0.3), near(scatter, 0.5, Vector2(2.5, 0))], [[], under_the_crown], "grass")
	var wood = meadow(self, StrewnStandIn.KIND_TREE, 9.0)
	var tree = near(wood, 20.0, Vector2(100, 0))[0]
	var node = placed(plant("fern"), tree.transform.origin)
	equal(wood.get_piece(tree.id), tree, "the tree beside a fern")
	node.recipe = rock("boulder")
	equal(wood.get_piece(tree.id), {}, "the tree under a boulder")


func test_a_carried_or_animated_piece_mows_nothing_and_lets_the_scatter_settle():
	var scatter = with(meadow(self, StrewnStandIn.KIND_ROCK, 6.0), {collision_radius = 20.0})
	scatter.add_collision_source(camera)
	var stone = near(scatter, 10.0)[0]
	var player = CharacterBody3D.new()
	add_child(player)
	placed(prop("cottage"), stone.transform.origin, player)
	equal(scatter.get_piece(stone.id), stone, "the stone under what is carried")
	var cart = placed(prop("cottage"), Vector3(200, 0, 0))
	var settles_meanwhile = func():
		player.rotate_y(0.1)
		cart.rotate_y(0.1)
		return scatter.is_settled()
	for _frame in 20:
		settles_meanwhile.call()
		await frames(1)
	cart.position = stone.transform.origin
	await until(settles_meanwhile, "it settles while they move")
	equal(scatter.get_piece(stone.id), stone, "the stone under what is moving")
	await until(func(): return scatter.get_piece(stone.id).is_empty(), "it clears where it stops")


func test_a_cleared_square_has_no_blocking_faces_however_the_scatter_is_turned():
	var scatter = meadow(self, StrewnStandIn.KIND_ROCK, 5.0)
	add_child(with(StrewnKeepOut3D.new(), {size = Vector2(51, 51)}))
	for turn in [0.0, 0.7]:
		scatter.rotation.y = turn
		equal(scatter.get_blocking_faces(Rect2(-25, -25, 50, 50)).size(), 0, "the corners")
		var stone = near(scatter, 9.0, Vector2(60, 0))[0]
		var faces = Array(scatter.get_blocking_faces(Rect2(ground_point(stone), Vector2.ONE * 0.1)))
		var is_its_own = func(corner): return corner.distance_to(stone.transform.origin) < 2.0
		check(faces.size() > 11 and faces.all(is_its_own), "a spot under a stone gives it whole")


func test_an_attachment_never_clears_its_host():
	var scatter = meadow(self, StrewnStandIn.KIND_TREE, 30.0)
	scatter.rules.layers[0].rules[0].announced = true
	var trees = near(scatter, 60.0)
	var attach = func(piece): placed(prop("barrel"), piece.transform.origin + Vector3.RIGHT * 0.3)
	scatter.piece_neared.connect(attach, CONNECT_DEFERRED)
	scatter.piece_neared.connect(
		func(piece): placed(prop("cottage"), piece.transform.origin + Vector3.RIGHT)
	)
	scatter.add_collision_source(camera)
	await settle(scatter)
	var root = with(Node3D.new(), {transform = trees[0].transform})
	add_child(root)
	placed(prop("cottage"), Vector3.RIGHT, root)
	check(get_child_count() > 6 and near(scatter, 60.0) == trees, "every tree stands")
	root.position.x += 0.2
	equal(scatter.get_piece(trees[0].id), {}, "a tree in a cottage that is not attached to it")


func test_a_level_answers_the_same_before_it_is_added():
	var level = with(Node3D.new(), {position = Vector3(1000, 5, 0), rotation = Vector3(0, 0.5, 0)})
	var scatter = with(meadow(level), {position = Vector3(20, 0, 0)})
	var keep_out = with(StrewnKeepOut3D.new(), {position = Vector3(-8, 0, 0)})
	level.add_child(keep_out)
	placed(prop("cottage"), Vector3(8, 0, 0), level)
	var place = Transform3D(Basis.IDENTITY, Vector3(1000, 5, 9))
	var id = scatter.plant_piece("all", "grass", place)
	var ask = func():
		var ray_hit = scatter.cast_ray(Vector3(1000, 30, 0), Vector3(1000, -30, 0))
		return [near(scatter, 15.0, Vector2(1000, 0)).map(func(piece): return piece.id), ray_hit]
	var first = ask.call()
	var view = with(SubViewport.new(), {own_world_3d = true})
	view.add_child(with(StrewnKeepOut3D.new(), {position = Vector3(1000, 0, 0)}))
	level.add_child(view)
	keep_out.size = Vector2(4, 4)
	var before = ask.call()
	check(before[0].size() > first[0].size(), "an edit to a keep-out is seen")
	add_child(level)
	equal(ask.call(), before, "the answers in the tree")
	check(scatter.get_piece(id).transform.is_equal_approx(place), "it is where it was planted")


func test_a_query_is_refused_while_walls_cannot_clear_their_ground():
	var level = Node3D.new()
	var scatter = meadow(level)
	level.add_child(with(StrewnWalls3D.new(), {name = "Keep"}))
	expect_error('out of the scene tree, where the StrewnWalls3D "Keep" cannot clear')
	check(near(scatter, 5.0).is_empty() and scatter.get_query_error(), "it says why")
	check(scatter.plant_piece("all", "grass", Transform3D.IDENTITY), "planting needs no keep-outs")
	level.free()
