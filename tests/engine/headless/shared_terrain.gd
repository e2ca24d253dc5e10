extends "res://tests/suite.gd"
## Nodes that share a terrain resource, and the eviction of its tiles.

const TILE_SAMPLES = 65 * 65


func meadow(terrain):
	return with(scatter_of(terrain, rules_of(StrewnStandIn.KIND_CLUTTER, 4.0)), {drawn = false})


func test_a_script_is_sampled_once_for_all_nodes_and_each_sees_an_edit():
	var terrain = with(load("res://tests/doubles/scripted.gd").new(), {size = Vector2(256, 256)})
	var drawn = with(StrewnGround3D.new(), {terrain = terrain})
	add_child(drawn)
	var scatters = [meadow(terrain), meadow(terrain)]
	var heights = func():
		return scatters.map(func(own): return own.get_ground_height(Vector2(60, 60)))
	near(scatters[0], 128.0)
	near(scatters[1], 128.0)
	await settle(drawn)
	equal(terrain.calls, 4 * TILE_SAMPLES, "the calls")
	with(terrain, {height = func(_at): return 7.0, calls = 0})
	terrain.invalidate(Rect2(59, 59, 2, 2))
	equal(heights.call(), [7.0, 7.0], "the heights after invalidate")
	await settle(drawn)
	equal(terrain.calls, TILE_SAMPLES, "the calls for the edit")
	terrain.height = func(_at): return 9.0
	scatters[1].rebuild()
	equal(heights.call(), [9.0, 9.0], "the heights after one node's rebuild")


func test_meshes_are_shared_only_by_nodes_in_the_same_place():
	plane(200.0)
	var terrain = with(StrewnMeshTerrain.new(), {node = ^"../Level", spacing = 2.0})
	var scatters = [meadow(terrain), meadow(terrain), meadow(terrain)]
	var heights = func(): return scatters.map(func(own): return own.get_ground_height(Vector2.ONE))
	scatters[2].position.y = -5.0
	equal(heights.call(), [0.0, 0.0, 5.0], "the heights in each node's space")
	scatters[1].position.y = 3.0
	terrain.invalidate(Rect2())
	equal(heights.call(), [0.0, -3.0, 5.0], "the heights after one node has moved")


func test_eviction_changes_no_piece_and_rebuilds_nothing():
	var level = plane(5000.0)
	var scatter = meadow(with(StrewnMeshTerrain.new(), {node = ^"../Level", spacing = 1.0}))
	scatter.add_collision_source(camera)
	await settle(scatter)
	var before = [digest(scatter), scatter.get_stats().cells_built]
	# A game sees this only after invalidate, and eviction must not be one.
	level.position.y = 4.0
	for tile in 66 * 66:
		scatter.get_ground_height(Vector2(tile % 66, tile / 66) * 64.0 - Vector2(2400, 2400))
	await settle(scatter)
	equal([digest(scatter), scatter.get_stats().cells_built], before, "the pieces and the cells")


func test_invalidate_reads_only_the_pixels_under_its_rect():
	var terrain = ground(256.0, func(_at): return 1.0, 257)
	var heights = func(): return [Vector2(50, 20), Vector2(-50, 20)].map(terrain.get_height)
	equal(heights.call(), [1.0, 1.0], "the heights at first")
	terrain.image.fill(Color(2, 0, 0))
	terrain.invalidate(Rect2(50, 20, 0, 0))
	equal(heights.call(), [2.0, 1.0], "the heights after a small invalidate")
	terrain.image.set_pixel(178, 148, Color(1e9, 0, 0))
	terrain.invalidate(Rect2(50, 20, 0, 0))
	expect_error("a pixel times height_scale")
	check(is_nan(terrain.get_height(Vector2.ZERO)), "a height that is out of range is refused")
	terrain.image.set_pixel(178, 148, Color(3, 0, 0))
	terrain.invalidate(Rect2(50, 20, 0, 0))
	equal(heights.call()[0], 3.0, "the height once it is mended")
	terrain.image.resize(9, 9, Image.INTERPOLATE_NEAREST)
	terrain.image.fill(Color(4, 0, 0))
	terrain.invalidate(Rect2(50, 20, 0, 0))
	equal(heights.call(), [4.0, 4.0], "the heights of a resized image")


func test_a_scatters_paint_colours_only_the_chunks_of_ground_under_it():
	var terrain = ground(1024.0, func(_at): return 0.0, 513)
	var drawn = with(StrewnGround3D.new(), {terrain = terrain, colors = {paths = Color.RED}})
	drawn.textured = false
	add_child(drawn)
	var map = with(StrewnMap.new(), {name = "paths", paint = StrewnPaint.new()})
	var scatter = with(meadow(terrain), {maps = [map]})
	var shares = []
	for step in [
		func(): pass,
		func(): map.paint.paint(Vector2(32, 32), 9.0, 1.0),
		func(): scatter.terrain = ground(50.0),
	]:
		var before = drawn.get_stats().cells_built
		step.call()
		await settle(scatter)
		await settle(drawn)
		shares.append(float(drawn.get_stats().cells_built - before) / drawn.get_stats().cells)
	check(shares[1] > 0.0 and shares[1] < 0.2, "a dab rebuilds %s of the ground" % shares[1])
	equal(shares[2], 1.0, "the share that is rebuilt when the map leaves")
