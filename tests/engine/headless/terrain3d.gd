extends "res://tests/terrain3d_suite.gd"
## The adapter, against a double, or against Terrain3D itself in a project that has it.


func test_pieces_stand_on_it_at_any_spacing_over_seams_and_not_in_holes():
	for spacing in [0.5, 1.0, 1.7]:
		var hole = Rect2(Vector2(-9, 8) * spacing, Vector2(18, 12) * spacing)
		var terrain = terrain_of(
			spacing, SQUARE.slice(1), func(at): return HOLE if hole.has_point(at) else 0
		)
		var scatter = clutter()
		var side = 64.0 * spacing
		var bounds = Rect2()
		var on_seam = 0
		for piece in near(scatter, 500.0):
			var at = ground_point(piece)
			var depth = hills(at) - piece.transform.origin.y
			check(depth > -0.03 and depth < 0.1, "it is %s deep at %s" % [depth, at])
			check(not hole.has_point(at) and (at.x > 0 or at.y > 0), "there is ground at %s" % at)
			bounds = bounds.expand(at)
			on_seam += int(at.x < 0.0 and at.x > -spacing)
		check(on_seam > 1, "%d pieces stand between two regions at %s" % [on_seam, spacing])
		var whole = Rect2(-side, -side, 2 * side - spacing, 2 * side - spacing)
		check(whole.encloses(bounds) and bounds.grow(1.0).encloses(whole), "they fill %s" % bounds)
		scatter.free()
		terrain.free()


func test_heights_rays_and_pieces_follow_its_diagonal():
	terrain_of(1.0, SQUARE, func(_at): return 0, bumps)
	var scatter = clutter()
	for piece in near(scatter, 20.0):
		var at = ground_point(piece)
		var height = drawn_height(bumps, at)
		var hit = scatter.cast_ray(Vector3(at.x, 9, at.y), Vector3(at.x, 0, at.y))
		check(absf(scatter.get_ground_height(at) - height) < 0.001, "the height at %s" % at)
		check(absf(hit.position.y - height) < 0.001, "the ray at %s" % at)
		check(piece.transform.origin.y < height + 0.001, "no piece floats at %s" % at)


func test_painted_and_automatic_textures_are_biomes_and_maps():
	for own in versions():
		version = own
		var terrain = terrain_of(1.0, SQUARE, func(at): return paint(2) if at.x > 20 else AUTO)
		var scatter = clutter({biomes = ["road"]})
		scatter.terrain.texture_names = ["rock", "", "road"]
		var found = places(scatter)
		check(found.size() > 500 and found.all(func(at): return at.x > 20), "they are on the road")
		with(scatter.rules.layers[0].rules[0], {biomes = [], maps = {texture_1 = Vector2(0.5, 1)}})
		equal(places(scatter), [], "what grows on a texture that is not drawn")
		enable_auto_shader(terrain)
		found = places(scatter)
		check(
			found.size() > 500 and found.all(func(at): return at.x < 21), "the autoshader draws it"
		)
		set_uniform(terrain, "auto_overlay_texture", 0)
		equal(places(scatter), [], "what grows once it draws another")
		scatter.free()
		terrain.free()


func test_blends_follow_the_sharpness_and_the_heights_of_the_textures():
	for own in versions():
		version = own
		var terrain = terrain_of(
			1.0, SQUARE, func(_at): return paint(0, 1, 102), func(_at): return 0
		)
		add_textures(terrain, {rock = Color(1, 0, 0, 0.5), grass = Color(0, 1, 0, 0.5)})
		var everywhere = clutter()
		var all = float(places(everywhere).size())
		var scatter = clutter({biomes = ["grass"]})
		check(places(scatter).size() < all * 0.02, "a blend of 40% is hardly drawn")
		set_uniform(terrain, "blend_sharpness", 0.0)
		var share = places(scatter).size() / all
		var expected = {"1.0": 0.24, "1.1": 0.36}[version]
		check(absf(share - expected) < 0.02, "%s draws %s of a soft blend" % [version, share])
		set_uniform(terrain, "blend_sharpness", 0.5)
		var grass = terrain.assets.get_texture_list()[1]
		grass.albedo_texture = albedo(Color(0, 1, 0, 0.25))
		check(places(scatter).size() < all * 0.002, "a low texture is drawn even less")
		# As an import does. With no renderer, a texture gives its own image and not a copy.
		grass.albedo_texture.get_image().fill(Color.GREEN)
		grass.albedo_texture.emit_changed()
		check(places(scatter).size() > all * 0.98, "a high texture covers a low one")
		scatter.terrain.texture_heights = [1.0, 0.0]
		equal(places(scatter), [], "what grows once the adapter has heights of its own")
		[scatter, everywhere, terrain].map(func(node): node.free())


func test_the_world_background_shapes_the_border_and_follows_new_regions():
	for own in versions():
		version = own
		var terrain = terrain_of(1.0, [Vector2i.ZERO], func(_at): return 0, func(_at): return 50.0)
		var scatter = clutter()
		var heights = func():
			return [Vector2(0, 32), Vector2(8, 32), Vector2(32, 32)].map(
				func(at): return roundi(scatter.get_ground_height(at))
			)
		equal(heights.call(), [50, 50, 50], "the ground with no background")
		terrain.material.world_background = Background.FLAT
		equal(heights.call(), [50 if version == "1.0" else 0, 50, 50], "the default border")
		set_uniform(terrain, "ground_level", 10.0)
		set_uniform(terrain, "region_blend", 1.0)
		equal(heights.call(), [50, 50, 50] if version == "1.0" else [10, 28, 50], "a wide border")
		scatter.terrain.invalidate(Rect2(-60, 30, 1, 1))
		terrain.data.add_region_blank(Vector2i(-1, 0))
		equal(heights.call(), [50, 50, 50], "the ground beside a new region")
		terrain.material.world_background = Background.NOISE
		var corner = scatter.get_ground_height(Vector2(62.5, 0.5))
		equal(is_nan(corner), version == "1.0", "whether noise covers a corner in %s" % version)
		scatter.free()
		terrain.free()


func test_whatever_a_terrain3d_lacks_is_an_error():
	var source = (Double as Script).source_code
	var lacking = {
		get_auto_shader_enabled = "has no method get_auto_shader_enabled or get_auto_shader",
		_shader_parameters = "has no property _shader_parameters",
		maps_edited = "has no signal maps_edited",
	}
	for method in [
		"get_material",
		"get_world_background",
		"get_assets",
		"get_texture_list",
		"get_albedo_texture",
		"get_region_size",
		"get_region_locations",
		"get_control_map",
	]:
		lacking[method] = "has no method " + method
	for member in lacking:
		var script = with(GDScript.new(), {source_code = source.replace(member, member + "_2")})
		script.reload()
		var terrain = script.new("1.1")
		add_child(terrain)
		terrain.data.add_region_blank(Vector2i.ZERO)
		terrain.assets.set_texture(0, script.Asset.new())
		var scatter = clutter()
		# The node reports it, and so does the query.
		expect_error(lacking[member])
		expect_error(lacking[member])
		equal(near(scatter, 50.0), [], "the pieces without %s" % member)
		check(lacking[member] in scatter.get_query_error(), scatter.get_query_error())
		scatter.free()
		terrain.free()


func test_bad_uniforms_and_textures_with_no_pixels_are_named():
	var terrain = terrain_of(1.0)
	var scatter = clutter()
	await settle(scatter)
	expect_error("blend_sharpness cannot be -1: it must be from 0 to 1")
	set_uniform(terrain, "blend_sharpness", -1.0)
	await frames(3)
	expect_error("texture_heights[1] cannot be 2")
	scatter.terrain.texture_heights = [0.0, 2.0]
	scatter.free()
	terrain.free()
	# As on a dedicated server. Terrain3D itself has errors of its own for these.
	terrain = Double.new("1.0")
	add_child(terrain)
	terrain.data.add_region_blank(Vector2i.ZERO)
	terrain.assets.set_texture(
		0, with(Double.Asset.new(), {albedo_texture = PlaceholderTexture2D.new()})
	)
	expect_error("Set texture_heights")
	scatter = clutter()
	await settle(scatter)
	scatter.terrain.texture_heights = [0.5]
	check(near(scatter, 50.0).size() > 500, "saved heights need no pixels")


func test_sculpting_rebuilds_only_its_own_cells():
	var terrain = terrain_of(4.0)
	var scatter = clutter()
	await settle(scatter)
	var built = scatter.get_stats().cells_built
	var all = built
	for way in ["tool", "script", "unlocated"]:
		var top = 50.0 + way.length()
		var mound = Rect2(80, 80, 30, 30)
		if way == "tool":
			# On undo, this comes before the data is back.
			terrain.data.maps_edited.emit(AABB(Vector3(80, 0, 80), Vector3(30, 0, 30)))
		elif way == "script":
			scatter.terrain.invalidate(mound)
		sculpt(terrain, Vector2i.ZERO, func(at): return top if mound.has_point(at) else hills(at))
		terrain.data.update_maps()
		await settle(scatter)
		var rebuilt = scatter.get_stats().cells_built - built
		built += rebuilt
		check(
			rebuilt == all if way == "unlocated" else rebuilt in [1, 2], "%s: %d" % [way, rebuilt]
		)
		var piece = near(scatter, 3.0, mound.get_center())[0]
		check(absf(piece.transform.origin.y - top) < 0.1, "pieces follow a %s" % way)


func test_regions_come_and_go():
	var terrain = terrain_of(2.0, [Vector2i.ZERO])
	var scatter = clutter()
	await settle(scatter)
	var before = scatter.get_stats()
	terrain.data.add_region_blank(Vector2i(-2, 0))
	sculpt(terrain, Vector2i.ZERO, func(_at): return 70.0)
	await settle(scatter)
	check(near(scatter, 5.0, Vector2(50, 50))[0].transform.origin.y > 69.0, "an edit is not missed")
	check(scatter.get_stats().pieces > before.pieces * 1.8, "a new region is dressed")
	terrain.data.remove_regionl(Vector2i(-2, 0))
	await settle(scatter)
	equal(scatter.get_stats().pieces, near(scatter, 128.0).size(), "the pieces once it has gone")


func test_ground_that_is_ten_frames_late_gives_the_same_world():
	var late = clutter()
	await frames(10)
	check(not late.is_settled(), "it waits")
	expect_error("there is no Terrain3D beside this node")
	equal(near(late, 50.0), [], "the answer")
	check("no Terrain3D" in late.get_query_error(), "it is an error")
	var asked = late.get_pieces_in_rect_async(Rect2(-50, -50, 100, 100))
	terrain_of(1.0)
	var prompt = clutter()
	check(await asked == near(prompt, 50.0), "a query that waited has the same pieces")
	await settle(late)
	await settle(prompt)
	equal(late.get_stats().pieces, prompt.get_stats().pieces, "the pieces that are drawn")
	check(near(late, 50.0).size() > 999 and late.get_query_error() == "", "the error has gone")


func test_mistakes_are_named():
	var scatter = clutter()
	expect_error("there is no Terrain3D beside this node")
	await settle(scatter)
	expect_error("node is a Camera3D: it must be a Terrain3D")
	scatter.terrain.node = scatter.get_path_to(camera)
	await settle(scatter)
	var terrain = terrain_of(4.0, SQUARE + [Vector2i(1, 0)])
	scatter.terrain.node = scatter.get_path_to(terrain)
	check(near(scatter, 9.0).size() > 9, "it is mended")
	expect_error("It has been moved")
	scatter.position.x = 1.0
	near(scatter, 9.0)
	terrain.free()
	scatter.terrain.node = ^"../Gone"
	expect_error("the ground cannot be read")
	near(scatter, 500.0)
	check("no node" in scatter.get_query_error(), "ground that has gone is an error")


func test_the_trial_finds_regions_that_are_far_apart():
	# These span Terrain3D's whole grid, and the highest is between the survey's first places.
	var terrain = terrain_of(1.0, [Vector2i(-16, -16), Vector2i(15, 15), Vector2i(-15, 5)])
	sculpt(terrain, Vector2i(-15, 5), func(_at): return 900.0)
	terrain.data.update_maps()
	var route = load("res://addons/strewn/trial/route.gd").new(clutter({}, 20.0))
	await route.survey()
	var start = Vector2(route.legs[-1].x, route.legs[-1].y)
	check(
		start.distance_to(Vector2(-14.5, 5.5) * 64.0) < 200.0, "the high leg starts at %s" % start
	)


func test_grass_follows_its_textures_and_keeps_out_of_its_holes():
	var terrain = terrain_of(1.0)
	add_textures(terrain, {lawn = Color.GREEN, stone = Color.GRAY})
	camera.position = Vector3(0, 8, 0)
	var counts = []
	for control in [
		func(_at): return 0,
		func(at): return HOLE if at.x > -2.0 else 0,
		func(_at): return paint(1),
	]:
		for location in SQUARE:
			sculpt(terrain, location, hills, control)
		var grass = with(StrewnGrass3D.new(), {terrain = StrewnTerrain3DAdapter.new()})
		grass.rules = [with(StrewnGrassRule.new(), {biomes = ["lawn"]})]
		add_child(grass)
		await settle(grass)
		counts.append(grass.get_stats().patches)
		grass.free()
	check(counts[0] > 20, "it grows on its texture: %s" % [counts])
	equal(counts, [counts[0], counts[0] / 2, 0], "the patches: whole, half a hole, and on stone")


func test_a_landscape_waits_for_it_erodes_it_and_follows_its_edits():
	var land = with(StrewnLandscape.new(), {source = StrewnTerrain3DAdapter.new()})
	var scatter = scatter_of(land, rules_of(StrewnStandIn.KIND_CLUTTER, 4.0))
	var slope = func(at): return 40.0 + at.x * 0.4
	var terrain = terrain_of(4.0, SQUARE, func(_at): return 0, slope)
	await settle(scatter)
	var at = Vector2(40, 20)
	var change = scatter.get_ground_height(at) - slope.call(at)
	check(absf(change) > 0.01 and absf(change) < 20.0, "erosion moves it by %s" % change)
	with(land, {erosion = 0.0, river_density = 0.0, lake_density = 0.0})
	await settle(scatter)
	sculpt(terrain, Vector2i.ZERO, func(_at): return 7.0)
	terrain.data.update_maps()
	await frames(2)
	await settle(scatter)
	equal(scatter.get_ground_height(at), 7.0, "the height after sculpting")
