extends "res://tests/suite.gd"
## The four worlds, where they meet, their progress and the quality presets.

## A piece that only that world has, and a material.
const MARKS = {
	woodland = ["oak", "turf"],
	alpine = ["larch", "turf"],
	desert = ["saguaro", "sand"],
	wetland = ["alder", "moss"],
}


func world_of(title, terrain = null):
	var world = load("res://addons/strewn/worlds/%s.tscn" % title).instantiate()
	world.get_node("Scatter").drawn = false
	world.get_node("Ground").texture_size = 128
	return with(world, {terrain = terrain}) if terrain else world


func names_in(world, rect):
	var pieces = world.get_node("Scatter").get_pieces_in_rect(rect, "trees")
	return pieces.map(func(own): return own.name)


func materials_in(world, rect):
	var found = {}
	for step in 200:
		var at = rect.position + rect.size * Vector2(step / 200.0, fmod(step * 0.618, 1.0))
		found[world.get_node("Ground").get_material_at(at)] = true
	return found


func test_each_dresses_any_terrain_and_starts_on_dry_ground_of_its_own():
	var area = Rect2(-300, -300, 600, 600)
	for title in MARKS:
		var world = world_of(title)
		add_child(world)
		var scatter = world.get_node("Scatter")
		equal(scatter.get_map_value("water", Vector2(0, 3)), 0.0, "the water under " + title)
		check(absf(scatter.get_ground_height(Vector2.ZERO)) < 30.0, "its floor is near the origin")
		for base in [0.0, 2000.0]:
			world.terrain = ground(700.0, func(at): return base + sin(at.x / 90.0) * 12.0)
			var trees = names_in(world, area)
			check(trees.size() > 100, "%s has trees at %d m" % [title, base])
			check(MARKS[title][0] in trees, "%s has its own plants at %d m" % [title, base])
			var covers = materials_in(world, area)
			check(covers.has(MARKS[title][1]), "%s has its own ground at %d m" % [title, base])
			check(not covers.has("snow"), "low hills have no snow")
		world.free()


func test_the_tree_line_is_two_thirds_of_the_way_up_any_mountain():
	var world = world_of("alpine")
	add_child(world)
	for heights in [Vector2(0, 500), Vector2(1200, 3600), Vector2(-900, -200)]:
		world.terrain = ground(
			9000.0, func(at): return remap(at.x, -4500, 4500, heights.x, heights.y)
		)
		var below = Rect2(-1500, -300, 600, 600)
		var above = Rect2(3900, -300, 600, 600)
		check("spruce" in names_in(world, below), "a forest on the slope of %s" % heights)
		check(not "larch" in names_in(world, above), "none at its top")
		check(not materials_in(world, below).has("snow"), "no snow on the slope")
		check(materials_in(world, above).has("snow"), "snow at its top")
		var altitude = world.get_node("Scatter").get_map_value("altitude", Vector2.ZERO)
		world.terrain.image.set_pixel(1, 1, Color(heights.x - 150.0, 0, 0))
		world.terrain.invalidate(Rect2(-4300, -4300, 200, 200))
		check(world.terrain.get_height(Vector2(-4218, -4218)) < heights.x - 140.0, "a pit is dug")
		equal(world.get_node("Scatter").get_map_value("altitude", Vector2.ZERO), altitude, "then")


func test_two_worlds_meet_along_a_soft_border():
	var host = world_of("woodland", ground(800.0))
	var region = world_of("desert")
	host.add_child(region)
	add_child(host)
	equal(names_in(region, Rect2(-400, -400, 800, 800)), [], "what grows with no border")
	var ramp = Image.create_from_data(
		4, 2, false, Image.FORMAT_L8, [0, 0, 255, 255, 0, 0, 255, 255]
	)
	region.border = with(StrewnMap.new(), {image = ramp})
	var strips = [-400, -50, 140].map(func(x): return Rect2(x, -400, 100 if x == -50 else 250, 800))
	var grows = func(world):
		return strips.map(func(own): return not names_in(world, own).is_empty())
	equal(grows.call(host), [true, true, false], "where the woodland is")
	equal(grows.call(region), [false, true, true], "where the desert is")
	await host.settled
	var ground_in = strips.map(func(own): return materials_in(host, own))
	check(not ground_in[0].has("sand") and not ground_in[2].has("turf"), "each has its own ground")
	equal(host.find_children("*", "StrewnSun3D", true, false).size(), 1, "the suns")
	region.free()
	await host.settled
	equal(grows.call(host), [true, true, true], "where the woodland is once the desert has gone")
	await frames(1)


func test_progress_rises_through_erosion_to_one_when_it_settles():
	var world = world_of("woodland")
	world.terrain = with(
		StrewnLandscape.new(), {source = with(StrewnValley.new(), {size = 1024.0})}
	)
	world.terrain.seed = Time.get_ticks_usec()
	with(world.get_node("Scatter"), {drawn = true, rules = rules_of(StrewnStandIn.KIND_TREE, 6.0)})
	var seen = []
	world.progress_changed.connect(seen.append)
	add_child(world)
	await world.settled
	await frames(2)
	var sorted = seen.duplicate()
	sorted.sort()
	check(seen.size() > 5 and seen == sorted and seen[0] < 0.3, "it rises: %s" % [seen])
	check(seen.any(func(own): return own > 0.3 and own < 0.85), "it passes through the middle")
	equal([seen[-1], seen.count(1.0), world.get_progress()], [1.0, 1, 1.0], "its end")
	world.world_seed = 5
	await world.settled
	await frames(2)
	equal(seen.count(1.0), 2, "the ends after a second load")


func test_a_quality_preset_sets_the_children_and_the_sun_and_moves_no_piece():
	var world = world_of("woodland", ground(800.0, func(_at): return 0.0, 513))
	add_child(world)
	world.get_node("Ground").textured = false
	await world.settled
	var triangles = world.get_node("Ground").get_stats().triangles
	var before = digest(world.get_node("Scatter"))
	var reach = world.get_node("Sky/Sun").directional_shadow_max_distance
	world.quality_preset = StrewnWorld3D.QUALITY_LOW
	equal(
		[world.get_node("Grass").quality, world.get_node("Scatter").quality_preset], [0.2, 0], "Low"
	)
	var shadows = world.get_node("Sky/Sun").directional_shadow_max_distance
	check(is_equal_approx(shadows, reach * sqrt(0.2)), "its shadows reach %s m" % shadows)
	equal(digest(world.get_node("Scatter")), before, "its pieces")
	await world.settled
	check(world.get_node("Ground").get_stats().triangles < triangles * 0.4, "its ground is coarser")
	world.quality = 0.9
	equal(world.quality_preset, StrewnWorld3D.QUALITY_CUSTOM, "the preset of another value")
	world.quality_preset = StrewnWorld3D.QUALITY_HIGH
	equal(world.get_node("Sky/Sun").directional_shadow_max_distance, reach, "the shadows at High")
	await frames(1)


func test_bad_hand_edits_are_refused():
	var scatter = scatter_of(ground(50.0), rules_of(StrewnStandIn.KIND_ROCK, 6.0))
	var good = {layer = 1, rule = 1, variant = 0, transform = Transform3D()}
	scatter.placed_pieces = {5: good}
	for bad in [{0: good}, {"a": good}, {5: 3}, {5: good.merged({transform = 1}, true)}]:
		expect_error("placed")
		scatter.placed_pieces = bad
	equal(scatter.get_piece(5).transform, Transform3D(), "the piece that was there")
