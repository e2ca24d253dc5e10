extends "res://tests/suite.gd"
## Named maps from images and from paint, queries that do not block, and asking why.


func mapped(map):
	var rules = rules_of(StrewnStandIn.KIND_CLUTTER, 2.0, {maps = {wood = Vector2(0.5, 1)}})
	rules.layers[0].name = "cover"
	rules.layers[0].rules[0].name = "tuft"
	return with(scatter_of(ground(400.0), rules), {maps = [with(map, {name = "wood"})]})


func bounds(scatter):
	var pieces = near(scatter, 200.0)
	var all = Rect2(ground_point(pieces[0]), Vector2.ZERO)
	for piece in pieces:
		all = all.expand(ground_point(piece))
	return all


func fills(scatter, rect, what):
	var all = bounds(scatter)
	check(rect.grow(0.5).encloses(all) and all.grow(6.0).encloses(rect), "%s: %s" % [what, all])


func test_an_image_covers_the_terrain_or_an_area_and_each_channel_is_a_map():
	var image = Image.create_empty(101, 101, false, Image.FORMAT_RGBA8)
	image.fill_rect(Rect2i(0, 0, 51, 26), Color(1, 0, 0, 0))
	image.fill_rect(Rect2i(75, 50, 26, 51), Color(0, 0, 0, 1))
	var map = with(StrewnMap.new(), {image = image})
	var scatter = mapped(map)
	fills(scatter, Rect2(-200, -200, 202, 102), "red")
	with(map, {image = ImageTexture.create_from_image(image), channel = 3})
	fills(scatter, Rect2(98, -2, 102, 202), "alpha")
	with(map, {image = image, area = Rect2(0, 0, 100, 100)})
	fills(scatter, Rect2(74.5, 49.5, 25.5, 50.5), "an area")
	image.fill(Color.BLACK)
	image.emit_changed()
	fills(scatter, map.area, "an image that has been drawn on")
	var squeezed = Image.create_empty(8, 8, false, Image.FORMAT_DXT1)
	expect_error("its image cannot be used: it is compressed")
	map.image = squeezed
	fills(scatter, map.area, "the last good map")
	expect_error("StrewnMap: image cannot be a Curve")
	map.image = Curve.new()
	expect_error('two are called "wood"')
	scatter.maps = [with(StrewnMap.new(), {name = "wood"}), map]
	await settle(scatter)


func test_a_map_keeps_more_than_8_bits_and_can_be_part_of_an_atlas():
	var image = Image.create_empty(4, 2, false, Image.FORMAT_RF)
	image.fill(Color(0.5005, 0, 0))
	image.fill_rect(Rect2i(2, 0, 2, 2), Color(0.5015, 0, 0))
	var map = with(StrewnMap.new(), {image = image})
	var scatter = mapped(map)
	with(scatter.rules.layers[0].rules[0], {maps = {wood = Vector2(0.501, 1)}, map_softness = 0.0})
	fills(scatter, Rect2(0, -200, 200, 400), "the higher half")
	var atlas = ImageTexture.create_from_image(image)
	map.image = with(AtlasTexture.new(), {atlas = atlas, region = Rect2(2, 0, 2, 2)})
	fills(scatter, Rect2(-200, -200, 400, 400), "a region of the higher half")


func test_paint_rebuilds_only_its_cells_and_is_saved_sparsely():
	var paint = StrewnPaint.new()
	var scatter = mapped(with(StrewnMap.new(), {paint = paint}))
	await settle(scatter)
	var before = scatter.get_stats()
	paint.paint(Vector2(170, 170), 8.0, 1.0, 1.0, 0.0)
	await settle(scatter)
	fills(scatter, Rect2(162, 162, 16, 16), "a dab")
	equal(scatter.get_stats().cells_built - before.cells_built, 1, "the cells that are rebuilt")
	check(before.pieces == 0 and scatter.get_stats().pieces > 0, "it is drawn")
	paint.paint(Vector2(-90000, 0), 8.0, 0.4)
	ResourceSaver.save(paint, "user://paint.res")
	check(FileAccess.get_file_as_bytes("user://paint.res").size() < 3000, "the file is small")
	var copy = ResourceLoader.load("user://paint.res", "", ResourceLoader.CACHE_MODE_IGNORE)
	check(is_equal_approx(copy.get_value(Vector2(-90000, 0)), 0.4), "it is read back")
	paint.erase(Vector2(170, 170), 30.0)
	equal(near(scatter, 200.0), [], "what is left")
	expect_error("texel_size cannot be changed")
	paint.texel_size = 2.0
	expect_error("StrewnPaint.paint: radius cannot be")
	paint.paint(Vector2.ZERO, 1e9, 1.0)


func test_paint_that_cannot_be_read_is_kept_as_it_is():
	var good = StrewnPaint.new()
	good.paint(Vector2.ZERO, 5.0, 1.0)
	var bytes = good.data.slice(0, -3)
	var damaged = with(StrewnPaint.new(), {data = bytes})
	expect_error('"wood": of its paint, its bytes cannot be read')
	await settle(mapped(with(StrewnMap.new(), {paint = damaged})))
	expect_error("StrewnPaint.paint: its bytes cannot be read")
	damaged.paint(Vector2.ZERO, 5.0, 1.0)
	equal(damaged.data, bytes, "what would be saved")
	expect_error("StrewnPaint: data is refused")
	good.data = bytes
	equal(good.get_value(Vector2.ZERO), 1.0, "the paint that it had")


func test_it_says_why():
	var map = with(StrewnMap.new(), {blank_value = 0.25})
	var scatter = with(mapped(map), {position = Vector3(50, 7, 0)})
	var verdict = scatter.explain(Vector3(60, 0, 5))[0]
	equal([verdict.layer, verdict.outcome], ["cover", "unclaimed"], "the verdict")
	equal(verdict.rules[0].hindrance, 'the map "wood" is 0.25', "the hindrance")
	check(verdict.position.distance_to(Vector3(60, 7, 5)) < 3.0, "the site is near")
	map.blank_value = 1.0
	var piece = near(scatter, 9.0)[0]
	verdict = scatter.explain(piece.transform.origin)[0]
	equal([verdict.piece, verdict.reason], [piece, 'The rule "tuft" placed a piece.'], "it")
	equal(scatter.explain(Vector3(900, 0, 0))[0].outcome, "no_ground", "the verdict outside")
	expect_error("explain: position cannot be")
	scatter.explain(Vector3(NAN, 0, 0))


func test_queries_that_do_not_block_give_the_same_answers_in_any_order():
	var terrain = with(load("res://tests/doubles/scripted.gd").new(), {size = Vector2(900, 900)})
	var scatter = scatter_of(terrain, rules_of(StrewnStandIn.KIND_TREE, 8.0))
	with(scatter, {drawn = false, frame_budget_ms = 1.5, rotation = Vector3(0, 1, 0)})
	var rect = Rect2(-150, -150, 300, 300)
	var ends = [Vector3(-400, 60, 0), Vector3(400, -60, 9)]
	var asked = [
		scatter.get_pieces_in_rect_async(rect),
		scatter.get_blocking_faces_async(rect.grow(-120)),
		scatter.cast_ray_async(ends[0], ends[1])
	]
	equal(terrain.calls, 0, "the calls before the next frame")
	var hit = await asked[2]
	await frames(30)
	var faces = await asked[1]
	var pieces = await asked[0]
	check(pieces.size() > 300 and pieces == scatter.get_pieces_in_rect(rect), "the pieces agree")
	check(faces.size() > 99 and faces == scatter.get_blocking_faces(rect.grow(-120)), "faces do")
	check(not hit.is_empty() and hit == scatter.cast_ray(ends[0], ends[1]), "the rays agree")
	expect_error('get_pieces_in_rect_async: there is no layer "x"')
	equal(await scatter.get_pieces_in_rect_async(rect, "x"), null, "the answer after an error")
	scatter.get_pieces_in_rect_async(rect.grow(300))
	await scatter.cast_ray_async(ends[0], ends[1])
	scatter.free()
	await frames(3)
