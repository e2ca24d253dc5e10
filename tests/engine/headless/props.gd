extends "res://tests/suite.gd"
## StrewnProp and StrewnTrimSheet.


func colors(recipe):
	return recipe.build().meshes[0].surface_get_arrays(0)[Mesh.ARRAY_COLOR]


func vertices(recipe):
	return recipe.build().meshes[0].surface_get_arrays(0)[Mesh.ARRAY_VERTEX]


func test_each_prop_is_one_surface_a_level_and_all_share_a_material():
	var materials = {}
	for title in StrewnProp.get_piece_names("village"):
		var piece = prop(title).build()
		equal(piece.meshes.map(func(mesh): return mesh.get_surface_count()), [1, 1, 1], title)
		materials[piece.meshes[0].surface_get_material(0)] = true
	equal(materials.size(), 1, "the number of materials")
	var themed = 0
	for theme in StrewnProp.get_theme_names():
		themed += StrewnProp.get_piece_names(theme).size()
	equal(themed, StrewnProp.get_piece_names().size(), "the number of props with a theme")


func test_the_seed_changes_the_shape_and_the_biome_changes_only_the_colours():
	check(vertices(prop("well", {seed = 1})) != vertices(prop("well")), "seeds differ")
	check(vertices(prop("well", {biome = "snow"})) == vertices(prop("well")), "the shape stays")
	check(colors(prop("well", {biome = "snow"})) != colors(prop("well")), "the colours differ")
	var blue = colors(prop("crate", {palette = {wood = Color.BLUE}}))
	check(Array(blue).any(func(color): return color.b > 0.5 and color.r < 0.1), "wood is blue")


func test_a_built_in_source_gives_the_same_prop_and_ones_own_is_built():
	var copy = prop("crate", {source = StrewnProp.get_piece_source("cart"), seed = 3})
	check(vertices(copy) == vertices(prop("cart", {seed = 3})), "the copy is the same")
	var own = prop("crate", {source = '{"parts": [{"box": [1, 2, 3]}]}'}).build()
	check(own.meshes[0].get_aabb().size.distance_to(Vector3(1, 2, 3)) < 0.05, "it has its size")
	var lean = prop("barrel", {budgets = Vector3i(400, 0, 0)}).build()
	check(lean.triangles[0] < prop("barrel").build().triangles[0], "a budget takes its rivets")


func test_a_seed_and_a_biome_in_a_source_count_until_the_resource_has_its_own():
	var source = '{"piece": "well", "seed": 3, "biome": "snow"}'
	for changes in [{}, {seed = 5}, {biome = StrewnProp.get_biome_names()[1]}]:
		var own = prop("crate", changes.merged({source = source}))
		var expected = prop("well", changes.merged({seed = 3, biome = "snow"}))
		check(vertices(own) == vertices(expected), "the shape with %s" % changes)
		check(colors(own) == colors(expected), "the colours with %s" % changes)


func test_bad_recipes_name_their_faults():
	for bad in [
		[{source = '{"parts": [{"bx": [1, 1, 1]}]}'}, "bx"],
		[{source = '{"parts": ['}, "source cannot be used"],
		[{source = '{"parts": [{"use": "barel"}]}'}, "barel"],
		[{source = '{"kit": "rock"}'}, "source"],
		[{palette = {wod = Color.RED}}, "wod"],
	]:
		expect_error(bad[1])
		equal(prop("crate", bad[0]).build(), null, "the piece from %s" % bad[0])
	expect_error('theme cannot be "farms": did you mean "farm"?')
	equal(StrewnProp.get_piece_names("farms").size(), 0, "the props of an unknown theme")
	expect_error("barel")
	equal(StrewnProp.get_piece_source("barel"), "", "the source")


func test_a_painted_band_replaces_its_strip_and_no_other():
	var image = Image.create_empty(256, 96, false, Image.FORMAT_RGBA8)
	for x in 256:
		image.fill_rect(
			Rect2i(x, 16, 1, 64), Color.WHITE * (0.3 if x % 64 < 32 else 0.9) + Color.BLACK
		)
	var sheet = with(StrewnTrimSheet.new(), {bands = ImageTexture.create_from_image(image)})
	expect_error("the picture has 1 bands, and 0 strips are named")
	equal(sheet.get_image(), null, "the sheet")
	sheet.strips = ["rope"]
	var images = [sheet.get_image(), StrewnTrimSheet.new().get_image()]
	for row in 16:
		var rows = images.map(func(own): return own.get_region(Rect2i(0, row * 128, 2048, 128)))
		var title = StrewnTrimSheet.get_strip_names()[row]
		equal(rows[0].get_data() != rows[1].get_data(), title == "rope", "a change in " + title)
	var materials = [sheet, sheet, null].map(
		func(own):
			return prop("crate", {trim_sheet = own}).build().meshes[0].surface_get_material(0)
	)
	check(materials[0] == materials[1] and materials[0] != materials[2], "a sheet has a material")


func test_a_scattered_camp_is_props_with_their_own_ids():
	var rules = rules_of(StrewnStandIn.KIND_ROCK, 48.0, {variants = [prop("camp")]})
	var scatter = scatter_of(ground(200.0), rules)
	await settle(scatter)
	var pieces = near(scatter, 100.0)
	var ids = {}
	for piece in pieces:
		ids[piece.id] = piece.member
	equal(ids.size(), pieces.size(), "the number of ids")
	var fires = ids.values().count("cook_fire")
	check(fires > 4 and ids.values().count("tent") > fires, "each has a fire and tents")
	scatter.remove_piece(ids.find_key("tent"))
	equal(near(scatter, 100.0).size(), pieces.size() - 1, "the pieces left without one tent")
