extends "res://tests/suite.gd"
## The adapter, against a double, or against Terrain3D itself in a project that has it.

const HOLE = 4
const AUTO = 1
const SQUARE = [Vector2i(-1, -1), Vector2i(0, -1), Vector2i(-1, 0), Vector2i(0, 0)]


func hills(at):
	return 6.0 + at.x * 0.05 + 2.0 * sin(at.x / 9.0) * cos(at.y / 11.0)


## `control` gives the bits at a place.
func sculpt(terrain, location, height, control = func(_at): return 0):
	var heights = PackedFloat32Array()
	var controls = PackedInt32Array()
	for z in 64:
		for x in 64:
			var at = Vector2(location * 64 + Vector2i(x, z)) * terrain.vertex_spacing
			heights.append(height.call(at))
			controls.append(control.call(at))
	var region = terrain.data.get_region(location)
	region.get_height_map().set_data(64, 64, false, Image.FORMAT_RF, heights.to_byte_array())
	region.get_control_map().set_data(64, 64, false, Image.FORMAT_RF, controls.to_byte_array())


func terrain_of(spacing, locations = SQUARE, control = func(_at): return 0):
	var terrain
	if ClassDB.class_exists("Terrain3D"):
		terrain = with(ClassDB.instantiate("Terrain3D"), {free_editor_textures = false})
	else:
		terrain = load("res://tests/doubles/terrain3d.gd").new()
	add_child(terrain)
	with(terrain, {region_size = 64, vertex_spacing = spacing})
	for location in locations:
		terrain.data.add_region_blank(location)
		sculpt(terrain, location, hills, control)
	terrain.data.update_maps()
	return terrain


func clutter(changes = {}):
	var rules = rules_of(StrewnStandIn.KIND_CLUTTER, 1.5, changes)
	rules.layers[0].view_distance = 400.0
	return scatter_of(StrewnTerrain3DAdapter.new(), rules)


func places(scatter, reach = 500.0):
	return near(scatter, reach).map(func(piece): return ground_point(piece))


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


func test_painted_and_automatic_textures_are_biomes_and_maps():
	var terrain = terrain_of(1.0, SQUARE, func(at): return 2 << 27 if at.x > 20 else AUTO)
	var scatter = clutter({biomes = ["road"]})
	scatter.terrain.texture_names = ["rock", "", "road"]
	var found = places(scatter)
	check(found.size() > 500 and found.all(func(at): return at.x > 20), "they are on the road")
	with(scatter.rules.layers[0].rules[0], {biomes = [], maps = {texture_1 = Vector2(0.5, 1)}})
	equal(places(scatter), [], "what grows on a texture that is not drawn")
	terrain.material.auto_shader = true
	found = places(scatter)
	check(found.size() > 500 and found.all(func(at): return at.x < 21), "the autoshader draws it")
	terrain.material.get("_shader_parameters").auto_overlay_texture = 0
	equal(places(scatter), [], "what grows once it draws another")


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
