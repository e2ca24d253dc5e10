extends "res://tests/studio.gd"
## A tree at both ends of its range: its close-up, a thinned forest, and the canopy beyond that.


func forest(chance = 1.0):
	var rules = rules_of(0, 12.0, {variants = [plant("oak")], chance = chance})
	with(rules.layers[0], {view_distance = 6000.0, thin_distance = 800.0})
	return scatter_of(ground(1000.0), rules)


func showing(scatter, matches):
	var batches = scatter.get_batches().filter(func(own): return own.seen and matches.call(own))
	return batches.reduce(func(sum, own): return sum + own.showing, 0)


func test_a_tree_has_its_close_up_only_from_close_by():
	var scatter = lone(0)
	scatter.rules.layers[0].rules[0].variants = [plant("oak")]
	for distance in [5.0, 15.0, 25.0]:
		camera.position = Vector3(0, 1.7, distance)
		await settled_picture(scatter)
		var close_ups = showing(scatter, func(own): return own.triangles > 3000)
		equal(close_ups, int(distance < 20.0), "the close-ups at %d m" % distance)


func test_a_thinned_forest_covers_as_much_with_fewer_trees_and_ends_at_its_view_distance():
	var scatter = forest(0.1)
	var areas = []
	var trees = []
	look_down_by_distance(Vector3(0, 4500, 0), 500.0)
	for share in [1.0, 0.13]:
		scatter.rules.layers[0].far_share = share
		areas.append(covered(await settled_picture(scatter)))
		trees.append(showing(scatter, func(own): return own.impostor))
	check(trees[1] > 0 and trees[1] < trees[0] * 0.4, "%s trees show" % [trees])
	check(absf(areas[1] / float(areas[0]) - 1.0) < 0.3, "they cover %s pixels" % [areas])
	look_down_by_distance(Vector3(0, 6300, 0), 500.0)
	equal(covered(await settled_picture(scatter)), 0, "what is covered from 6.3 km")


func test_the_ground_rises_to_a_far_forests_crowns():
	var scatter = forest()
	var land = with(StrewnGround3D.new(), {terrain = scatter.terrain, frame_budget_ms = 100.0})
	add_child(with(land, {view_distance = 9000.0, texture_size = 128}))
	var heights = []
	look_down_by_distance(Vector3(0, 20, 6800), 60.0)
	camera.far = 9000.0
	camera.rotation = Vector3.ZERO
	for has_trees in [true, false]:
		scatter.enabled = has_trees
		await settled_picture(scatter)
		var image = await settled_picture(land)
		var top = range(240).find_custom(
			func(row): return not is_backdrop(image.get_pixel(160, row))
		)
		heights.append(camera.project_position(Vector2(160, top), 1.0).y)
	check(
		absf(heights[0] - 14.0) < 2.0 and absf(heights[1]) < 1.0, "it stands %s m high" % [heights]
	)
