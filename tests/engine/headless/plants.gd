extends "res://tests/suite.gd"
## Plants, as a script sees them.


func arrays(recipe):
	return recipe.build().meshes[0].surface_get_arrays(0)


func test_every_species_has_four_levels_of_one_surface_and_the_material_of_its_picture():
	var shared = [plant("fern").build().materials[0], plant("maple").build().materials[0]]
	for species in StrewnPlant.get_species_names():
		var piece = plant(species).build()
		equal(piece.meshes.size(), 4, "the number of levels of " + species)
		for level in 4:
			var mesh = piece.meshes[level]
			equal(mesh.get_surface_count(), 1, "the number of surfaces")
			check(mesh.surface_get_material(0) in shared, "it shares a material")
			check(mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_TEX_UV2, "it has sway")
			check(piece.triangles[level] <= piece.budgets[level], "it is within its budget")


func test_a_copied_species_gives_the_same_plant_and_survives_saving():
	for species in StrewnPlant.get_species_names():
		var own = plant("broad_tree", {custom_species = StrewnSpecies.new()})
		own.custom_species.copy_from = species
		ResourceSaver.save(own, "user://own.tres")
		var loaded = ResourceLoader.load("user://own.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
		check(arrays(loaded) == arrays(plant(species)), species)


func test_a_species_is_read_from_json_in_a_property_or_a_file():
	for species in ["oak", "lily_pads"]:
		var source = StrewnPlant.get_species_source(species)
		check(arrays(plant("fern", {source = source})) == arrays(plant(species)), species)
	var tall = plant("fern", {custom_species = with(StrewnSpecies.new(), {copy_from = "oak"})})
	tall.custom_species.bole = 0.5
	var file = FileAccess.open("user://tall.json", FileAccess.WRITE)
	file.store_string('{"like": "Oak", "bole": 0.5}')
	file.close()
	check(arrays(plant("fern", {file = "user://tall.json"})) == arrays(tall), "the file's")
	check(arrays(tall) != arrays(plant("oak")), "it is no oak")


func test_a_wrong_plant_builds_nothing_and_says_why():
	expect_error('species cannot be "oaks": did you mean "oak"?')
	equal(plant("oaks").species, "broad_tree", "the species")
	for bad in [
		[{size = Vector3(0.1, 0, 0)}, "no axis may be more than 12 times another"],
		[{source = '{"like": "okk"}'}, 'like cannot be "okk"'],
		[{source = '{"bole": 7}'}, "species.bole cannot be 7"],
		[{source = '{"mass": "maple"}'}, "species.mass cannot be maple"],
		[{file = "user://none.json"}, "cannot be read"],
		[{picture = texture(300)}, "picture cannot be 300 by 300"],
		[{picture = ImageTexture.new()}, "picture cannot be 0 by 0"],
		[{picture = with(PlaceholderTexture2D.new(), {size = Vector2(256, 256)})}, "be read"],
	]:
		expect_error(bad[1])
		equal(plant("oak", bad[0]).build(), null, "the piece")
	var clear = plant("oak", {picture = texture(256, Color.TRANSPARENT)}).build()
	check(clear.meshes[3].get_aabb().is_finite(), "a blank picture does no harm")


func test_the_islands_woods_fill_about_three_fifths_of_their_sites_and_have_clearings():
	var island = StrewnIsland.new()
	var scatter = scatter_of(island, preset("island"), null)
	var shares = []
	for index in 2500:
		var plot = Rect2(
			Vector2(index % 50, index / 50) * 160.0 - Vector2(4000, 4000), Vector2(48, 48)
		)
		if island.get_biome_weight("forest", plot.get_center()) > 0.95:
			shares.append(scatter.get_pieces_in_rect(plot, "trees").size() / 64.0)
	shares.sort()
	var median = shares[shares.size() / 2]
	check(median > 0.52 and median < 0.68, "the middle plot is %s full" % median)
	check(shares[shares.size() / 20] < 0.2, "some are clearings")
	scatter.free()


func test_a_thread_is_told_that_it_cannot_read_a_picture_first():
	var recipe = plant("fern", {picture = texture(256)})
	expect_error("picture can be read only on the main thread")
	for is_read in [false, true]:
		var thread = Thread.new()
		thread.start(recipe.build)
		equal(thread.wait_to_finish() != null, is_read, "whether it is built")
		recipe.build()


func test_the_wind_blows_on_other_materials_and_is_not_baked():
	var node = await piece_node(plant("fern"))
	var wind = with(StrewnWind.new(), {strength = 0.0})
	add_child(wind)
	node.bake("user://fern.scn")
	var baked = load("user://fern.scn").instantiate()
	add_child(baked)
	var material = baked.get_node("Lod0").mesh.surface_get_material(0)
	var strength = material.get_shader_parameter.bind("wind_strength")
	equal(strength.call(), 0.5, "the baked strength")
	wind.materials = [material]
	equal(strength.call(), 0.0, "the strength once it is listed")
	add_child(with(StrewnWind.new(), {strength = 1.0}))
	await frames(2)
	equal(strength.call(), 1.0, "the strength of the later wind")
	wind.materials = []
	equal(strength.call(), 0.5, "the strength once it is let go")
