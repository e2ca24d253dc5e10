extends "res://tests/suite.gd"
## Bad input gets an error that names it, and the last good state stays.


func test_every_number_refuses_what_is_out_of_range():
	for title in Array(ClassDB.get_class_list()).filter(func(t): return t.begins_with("Strewn")):
		if title == "StrewnPiece" or not ClassDB.can_instantiate(title):
			continue
		var object = ClassDB.instantiate(title)
		for property in ClassDB.class_get_property_list(title, true):
			var values = []
			if property.hint in [PROPERTY_HINT_RANGE, PROPERTY_HINT_ENUM]:
				values = [-2000000, 1 << 40]
			if property.type in [TYPE_FLOAT, TYPE_VECTOR2, TYPE_COLOR]:
				values = [NAN, INF, -1e9, 1e30]
			if property.type == TYPE_STRING:
				values = values.map(str)
			for value in values:
				var before = object.get(property.name)
				if property.type == TYPE_VECTOR2:
					value = Vector2(5.0, value)
				elif property.type == TYPE_COLOR:
					value = Color(0.5, value, 0.5)
				elif property.type in [TYPE_VECTOR3, TYPE_VECTOR3I]:
					value = type_convert(Vector3(5.0, clampf(value, -1e9, 1e9), 5.0), property.type)
				elif property.type == TYPE_VECTOR2I:
					value = Vector2i(50, clampi(value, -1e9, 1e9))
				elif property.type == TYPE_VECTOR4I:
					value = Vector4i(50, clampi(value, -1e9, 1e9), 50, 50)
				expect_error("%s: %s" % [title, property.name])
				object.set(property.name, value)
				equal(object.get(property.name), before, "%s.%s" % [title, property.name])
		if object is Node:
			object.free()


func test_the_ends_of_every_range_can_be_streamed():
	var rules = rules_of(StrewnStandIn.KIND_CLUTTER, 6.0, {slope_max = 180.0})
	rules.layers[0].view_distance = 100.0
	var scatter = scatter_of(ground(30.0), rules)
	var drawn = with(StrewnGround3D.new(), {terrain = scatter.terrain})
	add_child(drawn)
	# Each of these has an end that clashes with another property, which is tested below.
	var paired = ["scale_min", "scale_max", "cell_size", "size", "view_distance"]
	for object in [
		scatter, drawn, scatter.terrain, rules, rules.layers[0], rules.layers[0].rules[0]
	]:
		if object is Node:
			object.add_collision_source(camera)
		for property in ClassDB.class_get_property_list(object.get_class(), true):
			if property.hint != PROPERTY_HINT_RANGE or property.name in paired:
				continue
			var before = object.get(property.name)
			for end in property.hint_string.split(",").slice(0, 2):
				object.set(property.name, type_convert(float(end), property.type))
				await settle(scatter)
				await settle(drawn)
				check(scatter.is_settled(), "%s can be %s" % [property.name, end])
			object.set(property.name, before)


func test_minus_one_is_every_layer():
	var scatter = with(StrewnScatter3D.new(), {collision_layer = -1, render_layers = (1 << 32) + 2})
	equal([scatter.collision_layer, scatter.render_layers], [0xffffffff, 2], "its layers")
	scatter.free()


func test_missing_resources_are_reported_once_and_it_still_settles():
	expect_error("It has no ground. Set terrain")
	expect_error("It has no rules. Set rules")
	var scatter = scatter_of(null, null)
	await scatter.settled
	await frames(5)
	expect_error("there is no world to ask")
	equal(near(scatter, 10.0), [], "the pieces")
	expect_error("StrewnHeightmap has no heights. Set its file or its image")
	with(scatter, {terrain = StrewnHeightmap.new(), rules = preset("temperate")})
	await settle(scatter)
	expect_error("terrain cannot be a Curve")
	scatter.terrain = Curve.new()
	check(scatter.terrain is StrewnHeightmap, "the last terrain stays")


func test_spoiled_rules_leave_the_last_good_world():
	var rules = rules_of(StrewnStandIn.KIND_ROCK, 6.0, {name = "stone"})
	var layer = rules.layers[0]
	var rule = layer.rules[0]
	var scatter = scatter_of(ground(100.0), rules)
	await settle(scatter)
	var pieces = scatter.get_stats().pieces
	for spoil in [
		[rule, "scale_min", 5.0, 'rule "stone" of layer "": scale_min (5) is above'],
		[rule, "scale_max", 100.0, "move the large pieces to a coarser layer"],
		[rule, "variants", [null, Curve.new()], "variants[1] is"],
		[rule, "maps", {"meat": 3}, 'maps["meat"] cannot be 3: it must be a Vector2'],
		[rule, "maps", {"meat": Vector2(1, 0)}, "cannot be above its y"],
		[rule, "maps", {7: Vector2(0, 1)}, "each key must be a name"],
		[layer, "rules", [rule, rule.duplicate()], "have the same key"],
		[layer, "view_distance", 16000.0, "is more than 1024 times its spacing"],
		[rules, "layers", ["trees"], "layers[0] is trees: it must be a StrewnLayer"],
		[rules, "layers", range(64).map(func(_i): return StrewnLayer.new()), "at most 63"],
		[rules, "placement_version", 2, "Update the addon"],
		[scatter, "ring_ranges", [500.0, 300.0], "ring_ranges must rise"],
	]:
		var before = spoil[0].get(spoil[1])
		expect_error(spoil[3])
		spoil[0].set(spoil[1], spoil[2])
		await settle(scatter)
		equal(scatter.get_stats().pieces, pieces, "the number of pieces after " + spoil[3])
		spoil[0].set(spoil[1], before)
		await settle(scatter)


func test_bad_rings_do_not_freeze_the_drawing():
	var scatter = scatter_of(ground(100.0), rules_of(StrewnStandIn.KIND_ROCK, 6.0))
	await settle(scatter)
	expect_error("whose cells are 200 m wide")
	with(scatter, {cell_size = 200.0, density = 0.3})
	await settle(scatter)
	equal(scatter.get_stats().pieces, near(scatter, 99.0).size(), "the number of pieces drawn")


func test_empty_slots_and_unknown_names():
	var rules = rules_of(StrewnStandIn.KIND_ROCK, 6.0)
	rules.layers += [null]
	rules.layers[0].rules += [null, StrewnRule.new()]
	var scatter = scatter_of(StrewnIsland.new(), rules)
	check(near(scatter, 20.0).size() > 0, "empty slots are passed over")
	expect_error('names the biome "forrest", which this terrain lacks')
	rules.layers[0].rules[0].biomes = ["forrest"]
	equal(near(scatter, 20.0), [], "the pieces of an unknown biome")


func test_bad_images_are_refused():
	var terrain = ground(10.0, func(_at): return 4.0)
	var holed = Image.create_empty(4, 4, false, Image.FORMAT_RF)
	holed.set_pixel(1, 2, Color(INF, 0, 0))
	var blocks = PackedByteArray([0, 0, 0, 0, 0, 0, 0, 0])
	for bad in [
		[holed, "the pixel at [1, 2] is inf"],
		[Image.create_empty(1, 9, false, Image.FORMAT_RF), "the width in pixels cannot be 1"],
		[Image.create_from_data(4, 4, false, Image.FORMAT_DXT1, blocks), "it is compressed"],
	]:
		expect_error(bad[1])
		terrain.image = bad[0]
		equal(terrain.get_height(Vector2.ZERO), 4.0, "the height")


func test_bad_calls_are_refused():
	var scatter = scatter_of(StrewnIsland.new(), preset("trial"), null)
	for bad in [
		[Rect2(0, 0, NAN, 5), "", "it must be finite"],
		[Rect2(0, 0, -5, 5), "", "no negative size"],
		[Rect2(-1e30, -1e30, 2e30, 2e30), "", "Ask for less"],
		[Rect2(0, 0, 5, 5), "tres", 'there is no layer "tres". The rules have: structures, trees'],
	]:
		expect_error(bad[2])
		equal(scatter.get_pieces_in_rect(bad[0], bad[1]), [], "the answer")
	equal(scatter.get_pieces_in_rect(Rect2(1e30, 0, 5, 5)), [], "the pieces far off the island")
	equal(scatter.get_piece_at_hit(RID(), -3), {}, "the piece on no body")
	expect_error("source cannot be null")
	scatter.add_collision_source(null)
	expect_error("radius cannot be NaN")
	scatter.add_collision_source(camera, NAN)
	scatter.free()


func test_a_camera_that_is_very_far_away_is_harmless():
	var scatter = scatter_of(ground(100.0), preset("temperate"))
	scatter.add_collision_source(camera)
	for distance in [1e7, -1e30]:
		camera.position.x = distance
		await settle(scatter)
		equal(scatter.get_stats().cells, 0, "the number of cells")
