extends "res://tests/suite.gd"
## Terrains, rules and queries, as a script sees them.


func ids(pieces):
	var all = pieces.map(func(piece): return piece.id)
	all.sort()
	return all


func test_the_trial_holds_about_32_000_pieces_and_127_000_at_density_4():
	var scatter = scatter_of(StrewnIsland.new(), preset("trial"))
	for target in [[1.0, 32000], [4.0, 127000]]:
		scatter.density = target[0]
		await settle(scatter)
		var pieces = scatter.get_stats().pieces
		check(absf(float(pieces) / target[1] - 1.0) < 0.07, "%d is about %d" % [pieces, target[1]])


func test_the_presets_and_the_default_have_the_usual_lattices():
	for rules in [
		preset("island"), preset("temperate"), preset("trial"), StrewnRules.create_default()
	]:
		var usual = rules.layers.slice(0, 4)
		equal(usual.map(func(layer): return layer.spacing), [48.0, 6.0, 3.0, 1.5], "spacing")
		equal(usual.map(func(layer): return layer.key), [1, 2, 3, 4], "keys")
		equal(rules.gap, 2.4, "the gap")


func test_temperate_suits_any_ground():
	var hills = func(at): return 2000.0 + 30.0 * sin(at.x / 70.0)
	for terrain in [ground(900.0), ground(900.0, hills), ground(900.0, func(_at): return -80.0)]:
		var layers = {}
		for piece in near(scatter_of(terrain, preset("temperate")), 150.0):
			layers[piece.layer] = true
			var pivot = piece.transform.origin
			var depth = terrain.get_height(Vector2(pivot.x, pivot.z)) - pivot.y
			check(depth > -0.001 and depth < 1.5, "%s is %s m down" % [piece.name, depth])
			equal(piece.blocking, piece.radius > 0.0, "blocking")
		check(layers.has_all(["trees", "shrubs", "clutter"]), "each layer grows")


func test_the_island_is_dressed_by_biome_and_not_in_the_sea():
	var island = StrewnIsland.new()
	var scatter = scatter_of(island, preset("island"), null)
	var names = {}
	for piece in scatter.get_pieces_in_rect(Rect2(1800, -5120, 150, 10240), "trees"):
		var at = Vector2(piece.transform.origin.x, piece.transform.origin.z)
		names[piece.name] = true
		check(island.get_height(at) > 0.0, "it is on land")
		names["meat"] = names.get("meat") or piece.meat == 3.0
		check(piece.meat < 3.0 or island.get_map_value("meat", at) > 0.6, "meat")
		check(piece.name != "basalt" or island.get_biome_weight("volcanic", at) > 0.0, "ash")
	check(names.meat and names.has_all(["basalt", "broad_tree", "boulder"]), "all are met")
	scatter.free()


func test_quarters_round_the_origin_add_up_to_the_whole():
	var scatter = scatter_of(ground(500.0), preset("temperate"))
	var quarters = []
	for corner in [Vector2(-40, -40), Vector2(0, -40), Vector2(-40, 0), Vector2(0, 0)]:
		quarters += scatter.get_pieces_in_rect(Rect2(corner, Vector2(40, 40)))
	check(quarters.size() > 1000 and ids(quarters) == ids(near(scatter, 40.0)), "the same ids")
	for piece in quarters.slice(0, -1, 37):
		equal(scatter.get_piece(int(JSON.parse_string(str(piece.id)))), piece, "the piece by id")
	equal(scatter.get_piece(-1), {}, "the piece with no such id")


func test_what_is_streamed_is_what_is_queried_for_any_workers_and_cells():
	var scatter = scatter_of(ground(120.0), rules_of(StrewnStandIn.KIND_SHRUB, 3.0))
	var placed = near(scatter, 100.0).size()
	for way in [{worker_count = 1}, {worker_count = 7, cell_size = 20.0}, {cell_size = 128.0}]:
		with(scatter, way).ring_ranges = [128.0, 256.0]
		await settle(scatter)
		equal(scatter.get_stats().pieces, placed, "the number of pieces with %s" % way)


func test_rules_survive_saving_and_record_their_version():
	var scatter = scatter_of(StrewnIsland.new(), preset("island"), null)
	scatter.rules.layers[1].rules[0].chance = 0.123
	var expected = near(scatter, 60.0, Vector2(1500, 1800))
	ResourceSaver.save(scatter.rules, "res://saved.tres")
	scatter.rules = ResourceLoader.load("res://saved.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
	check(near(scatter, 60.0, Vector2(1500, 1800)) == expected, "the same pieces")
	scatter.free()
	ResourceSaver.save(rules_of(0, 6.0), "res://made.tres")
	check("placement_version = 1" in FileAccess.get_file_as_string("res://made.tres"), "a version")


func test_keys_are_given_once_and_outlast_order_and_names():
	var scatter = scatter_of(ground(200.0), preset("temperate"))
	var before = ids(near(scatter, 30.0))
	var layers: Array[StrewnLayer] = [StrewnLayer.new()]
	for layer in scatter.rules.layers:
		layer.name += " renamed"
		layers.push_front(layer)
	scatter.rules.layers = layers
	equal(layers.map(func(layer): return layer.key), [4, 3, 2, 1, 5], "the keys")
	check(ids(near(scatter, 30.0)) == before, "the ids are the same")
	scatter.rules.layers = layers.slice(0, 4)
	scatter.rules.layers += [StrewnLayer.new()]
	equal(scatter.rules.layers[4].key, 6, "the key that follows a removed layer's")


func test_edits_reach_a_running_scatter():
	var rules = rules_of(StrewnStandIn.KIND_ROCK, 6.0)
	var rule = rules.layers[0].rules[0]
	var scatter = scatter_of(ground(100.0), rules)
	var last = 0
	for edit in [
		func(): scatter.world_seed = -5,
		func(): rule.chance = 0.5,
		func(): rule.variants[0].kind = StrewnStandIn.KIND_SHRUB,
		func(): rules.layers[0].spacing = 3.0,
		func(): scatter.terrain.size = Vector2(60, 90),
		func(): scatter.density = 2.0,
		func(): scatter.terrain.sea_enabled = true,
	]:
		edit.call()
		await settle(scatter)
		var pieces = scatter.get_stats().pieces
		check(pieces != last and pieces == near(scatter, 99.0).size(), "the edit shows")
		last = pieces
	equal(last, 0, "the number of pieces under the sea")


func test_setting_the_same_value_rebuilds_nothing():
	var scatter = scatter_of(ground(100.0), preset("temperate"))
	await settle(scatter)
	with(scatter, {density = 1.0, rules = scatter.rules, terrain = scatter.terrain})
	check(scatter.is_settled(), "it is still settled")


func test_a_heightmap_reads_each_format_with_its_corners_in_place():
	for format in [Image.FORMAT_RF, Image.FORMAT_RGBH, Image.FORMAT_L8, Image.FORMAT_RGBA8]:
		if format in [Image.FORMAT_L8, Image.FORMAT_RGBA8]:
			expect_error("image has 8 bits")
		var image = Image.create_empty(3, 2, false, format)
		image.set_pixel(2, 0, Color.WHITE)
		image.generate_mipmaps()
		var terrain = with(StrewnHeightmap.new(), {image = image, size = Vector2(40, 10)})
		with(terrain, {height_scale = 100.0, height_offset = -7.0})
		var places = [Vector2(20, -5), Vector2(10, -5), Vector2(20, 5), Vector2(-20, -5)]
		equal(places.map(terrain.get_height), [93.0, 43.0, -7.0, -7.0], "heights in %d" % format)
		check(is_nan(terrain.get_height(Vector2(21, 0))), "there is no ground outside")
		equal(image.get_format(), format, "the image's own format")
