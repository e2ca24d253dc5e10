extends "res://tests/suite.gd"
## The example game, played through.


func test_the_example_game_can_be_played():
	var game = load("res://example/living_world.tscn").instantiate()
	add_child(game)
	check(game.get_script().source_code.count("\n") < 150, "it is under 150 lines")
	var scatter = game.scatter
	var start = game.player.position
	Input.action_press("ui_up")
	await ticks(150)
	Input.action_release("ui_up")
	var place = Vector2(game.player.position.x, game.player.position.z)
	check(game.player.position.z < start.z - 10.0, "the player walks")
	check(scatter.get_map_value("road", place) > 0.5, "along the road")
	check(game.underfoot in game.TONES, "over %s" % game.underfoot)
	await settle(game.get_node("Ruin/Ivy"))

	var tree = scatter.get_pieces_in_rect(Rect2(place + Vector2(15, 0), Vector2(30, 30)), "trees")
	tree = tree.filter(func(own): return own.blocking and own.name != "boulder")[0]
	game.put_player_at(tree.transform.origin + Vector3.BACK * 2.0)
	game.chaser.position = game.on_ground(tree.transform.origin + Vector3.FORWARD * 9.0)
	await settle(game.get_node("Navigation"))
	var nearest = [INF]
	var has_come = func():
		var apart = (game.chaser.position - tree.transform.origin) * Vector3(1, 0, 1)
		nearest[0] = minf(nearest[0], apart.length())
		return game.chaser.position.distance_to(game.player.position) < 3.1
	await until(has_come, "the chaser comes")
	check(nearest[0] > tree.radius, "round the trunk")

	game.harvest()
	equal(scatter.get_piece(tree.id).name, "cut_stump", "the felled tree")
	var herb = scatter.get_nearest_piece(game.player.position, 100.0, "fern")
	game.put_player_at(herb.transform.origin)
	game.player.rotation.x = PI / 2.0
	game.harvest()
	equal(game.herbs, 1, "the herbs")
	game.world.mow(start, 3.0)
	game.save_game()
	scatter.clock += game.YEAR * 0.55
	await ticks(2)
	check(game.season.snow > 0.5 and scatter.get_piece(herb.id), "winter comes, with a new herb")
	scatter.clock += game.YEAR * 0.5
	equal(scatter.get_piece(tree.id), tree, "the tree a year later")
	game.grass.clear_changes()
	game.load_game()
	var loaded = [scatter.get_piece(tree.id).name, game.grass.get_cut_at(start)]
	equal(loaded, ["cut_stump", "mown"], "after a load, the tree and the grass")
