extends "res://tests/suite.gd"
## A world, its ground's materials and its grass, without a renderer.

const Scripted = preload("../doubles/scripted.gd")
const WOODLAND = "res://addons/strewn/worlds/woodland.tscn"


func placed(node, properties):
	add_child(with(node, properties))
	return node


func woodland(terrain):
	var world = load(WOODLAND).instantiate()
	world.get_node("Scatter").rules = rules_of(StrewnStandIn.KIND_TREE, 6.0)
	return placed(world, {terrain = terrain})


func test_a_world_hands_down_its_settings_and_settles_with_its_children():
	var terrain = with(ground(300.0), {sea_enabled = true, sea_level = -3.0})
	var world = woodland(terrain)
	with(world, {world_seed = 9, quality = 0.5})
	world.add_collision_source(camera)
	var late = StrewnGrass3D.new()
	world.add_child(late)
	await world.settled
	for child in ["Ground", "Grass", "Scatter"].map(world.get_node) + [late]:
		equal([child.terrain, child.world_seed, child.is_settled()], [terrain, 9, true], child.name)
	equal([late.quality, world.get_node("Scatter").quality], [0.5, 0.5], "the quality")
	await ticks(2)
	check(ray(Vector3(1, 0.5, 1), Vector3(1, -1, 1)), "the ground is solid")
	equal(world.get_node("Sea").position.y, -3.0, "the sea's height")
	equal(world.find_children("*", "StrewnSun3D", true, false).size(), 1, "the suns")
	with(world, {terrain = ground(100.0), sky = null})
	check(not world.is_settled(), "a new terrain unsettles it")
	await world.settled
	equal(world.get_child_count(true), world.get_child_count(), "with no sky or sea, the children")
	camera.position.x += 2.0
	check(not world.is_settled(), "a short step unsettles the grass")
	await world.settled
	await frames(1)


func test_every_sky_and_the_woodland_preset_suit_any_ground():
	var world = load(WOODLAND).instantiate()
	world.get_node("Scatter").drawn = false
	placed(world, {terrain = ground(900.0, func(at): return sin(at.x / 90.0) * 25.0)})
	for title in ["morning", "noon", "evening", "overcast"]:
		world.sky = load("res://addons/strewn/skies/%s.tscn" % title)
		await world.settled
		check(world.get_node("Sky/Sun").global_basis.z.y > 0.1, "the sun is up at " + title)
	check(near(world.get_node("Scatter"), 300.0).size() > 5000, "it is wooded")
	await frames(1)


func test_get_material_at_follows_the_node_its_materials_and_the_scatters_paint():
	var terrain = with(Scripted.new(), {spacing = 2.0})
	terrain.height = func(at): return maxf(at.x - 50.0, 0.0) * 4.0
	var drawn = placed(StrewnGround3D.new(), {terrain = terrain, position = Vector3(1000, 0, 0)})
	var at = func(x): return drawn.get_material_at(Vector2(x, 0))
	equal([1080.0, NAN, 1e9].map(at), ["rock", "", ""], "a cliff, and no ground")
	var scatter = with(scatter_of(terrain, rules_of(1, 6.0, {chance = 0.0})), {drawn = false})
	scatter.maps = [with(StrewnMap.new(), {name = "street", paint = StrewnPaint.new()})]
	var material = with(StrewnGroundMaterial.new(), {kind = "cobbles"})
	material.maps = {street = Vector2(0.5, 1.0)}
	drawn.materials.append(material)
	scatter.maps[0].paint.paint(Vector2.ZERO, 9.0, 1.0)
	check(at.call(1000.0) == "cobbles" and at.call(1020.0) != "cobbles", "paint lays it")
	material.name = "pavement"
	equal(at.call(1000.0), "pavement", "its own name")


func test_mistakes_are_named_and_the_last_good_state_stays():
	var drawn = placed(StrewnGround3D.new(), {terrain = ground(60.0), view_distance = 100.0})
	var grass = placed(StrewnGrass3D.new(), {terrain = drawn.terrain})
	drawn.materials = [with(StrewnGroundMaterial.new(), {kind = "ash"})]
	equal(drawn.get_material_at(Vector2.ZERO), "ash", "the material")
	expect_error("materials[0]: slope_min (40) is above slope_max (10)")
	with(drawn.materials[0], {slope_min = 40.0, slope_max = 10.0})
	await settle(drawn)
	equal(drawn.get_material_at(Vector2.ZERO), "ash", "the material after a mistake")
	expect_error('rules[0] names "bog"')
	grass.rules = [with(StrewnGrassRule.new(), {biomes = ["bog"]})]
	await settle(grass)
	expect_error("the length of rules cannot be 9")
	grass.rules = range(9).map(func(_each): return StrewnGrassRule.new())
	await settle(grass)


func test_grass_grows_on_meshes_and_scripts_and_keeps_out_of_keep_outs():
	var plane = placed(
		MeshInstance3D.new(), {mesh = with(PlaneMesh.new(), {size = Vector2(30, 30)})}
	)
	var flat = Scripted.new()
	flat.height = func(at): return 0.0 if at.length() < 15.0 else NAN
	for terrain in [with(StrewnMeshTerrain.new(), {node = plane.get_path()}), flat]:
		var grass = placed(StrewnGrass3D.new(), {terrain = terrain})
		await settle(grass)
		check(grass.get_stats().patches in range(4, 20), "it covers the ground and no more")
		var keep_out = placed(StrewnKeepOut3D.new(), {size = Vector2(40, 40)})
		await settle(grass)
		equal(grass.get_stats().patches, 0, "the patches under a keep-out")
		keep_out.free()
		grass.free()


func test_an_edit_rebuilds_only_the_pages_that_it_touches():
	var world = woodland(ground(2000.0))
	var scatter = world.get_node("Scatter")
	var nodes = ["Ground", "Grass"].map(world.get_node)
	await settle(world)
	var tree = near(scatter, 20.0)[0]
	for edit in [
		[func(): scatter.rules.layers[0].rules[0].tint_to = Color.RED, 0.0, 0.0],
		[func(): scatter.remove_piece(tree.id), 0.01, 0.3],
		[func(): scatter.hide(), 1.0, 2.0],
	]:
		var before = nodes.map(func(node): return node.get_stats().cells_built)
		edit[0].call()
		await settle(world)
		for index in 2:
			var stats = nodes[index].get_stats()
			var share = (stats.cells_built - before[index]) / float(stats.pages)
			check(share >= edit[1] and share <= edit[2], "%s of the pages for %s" % [share, edit])


func test_two_worlds_on_one_terrain_leave_each_other_alone():
	var wooded = woodland(ground(200.0))
	var open = woodland(wooded.terrain)
	open.get_node("Scatter").rules.layers[0].rules[0].chance = 0.0
	var litter = func(world):
		var at = func(x): return world.get_node("Ground").get_material_at(Vector2(x, 0))
		return range(-50, 50).map(at).count("leaf_litter")
	check(litter.call(wooded) > 10 and litter.call(open) == 0, "only the wood has litter")


func test_a_world_settles_under_a_sun_that_never_stops():
	var terrain = with(Scripted.new(), {spacing = 16.0, size = Vector2(600, 600)})
	var world = woodland(terrain)
	await frames(1)
	get_tree().process_frame.connect(world.get_node("Sky/Sun").rotate_y.bind(0.1))
	await settle(world)
	check(world.get_node("Ground").get_stats().pages > 20, "it has its pages")
