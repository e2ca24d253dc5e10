extends "res://tests/suite.gd"
## Building recipes from a script, and showing them with a StrewnPiece3D.


func vertices(piece):
	return piece.meshes[0].surface_get_arrays(0)[Mesh.ARRAY_VERTEX]


func shown_levels(node):
	var instances = node.find_children("Lod*", "MeshInstance3D", true, false)
	var shown = instances.filter(func(each): return each.is_visible_in_tree())
	return shown.map(func(each): return str(each.name))


func test_build_gives_meshes_materials_and_shapes():
	for kind in StrewnRock.get_piece_names():
		var piece = rock(kind).build()
		equal(piece.meshes.size(), 3, "the number of levels of " + kind)
		for level in 3:
			var mesh = piece.meshes[level]
			equal(mesh.get_faces().size(), piece.triangles[level] * 3, "the number of corners")
			check(piece.triangles[level] <= piece.budgets[level], "it is within its budget")
			equal(mesh.surface_get_material(0), piece.materials[0], "the material")
		check(piece.materials[0].normal_texture.get_image().has_mipmaps(), "its maps have mips")
		equal(piece.shapes.is_empty(), kind == "litter", "whether %s has no shapes" % kind)
	var hut = stand_in(StrewnStandIn.KIND_HUT).build()
	equal([hut.triangles[0], hut.shape_transforms.size()], [5016, 8], "the hut")


func test_build_async_gives_the_recipe_as_it_was_and_lets_frames_pass():
	var recipe = rock("outcrop", {seed = 4, texture_size = 512})
	var finished = recipe.build_async()
	var frame = Engine.get_process_frames()
	recipe.seed = 5
	recipe = null
	var piece = await finished
	check(Engine.get_process_frames() > frame + 1, "frames passed")
	equal(vertices(piece), vertices(rock("outcrop", {seed = 4}).build()), "the vertices")
	check((await stand_in(0).build_async()) is StrewnPiece, "a stand-in builds too")


func test_builds_can_be_awaited_in_any_order():
	var first = rock("litter").build_async()
	var second = rock("outcrop").build_async()
	var pieces = []
	var gather = func():
		pieces.append(await second)
		await frames(5)
		pieces.append(await first)
	gather.call()
	await until(func(): return pieces.size() == 2, "both come")
	equal(pieces.map(func(piece): return piece.budgets[0]), [1000, 80], "their budgets")


func test_the_node_builds_under_a_script_and_a_pause():
	var script = with(
		GDScript.new(), {source_code = "extends StrewnPiece3D\nfunc _process(_d):pass"}
	)
	script.reload()
	var node = with(script.new(), {recipe = rock("litter")})
	get_tree().paused = true
	add_child(node)
	await built(node)
	get_tree().paused = false
	var heard = []
	node.built.connect(func(): heard.append(node.is_built()))
	node.recipe.seed = 5
	node.recipe.seed = 0
	await built(node)
	await frames(1)
	equal(heard, [true], "what is heard after an edit that changes nothing")


func test_handlers_may_set_and_free():
	var parent = Node3D.new()
	var node = with(StrewnPiece3D.new(), {recipe = rock("slab")})
	node.child_entered_tree.connect(func(_child): with(node, {show_collision = true, level = 1}))
	parent.add_child(node)
	add_child(parent)
	await node.built
	equal(shown_levels(node), ["Lod1"], "what is shown")
	expect_error("was freed or unreferenced while a signal is being emitted")
	parent.free()
	await frames(2)


func test_a_copied_family_gives_the_same_rock_and_survives_saving():
	for title in StrewnRock.get_family_names():
		var own = rock("boulder", {custom_family = StrewnRockFamily.new(), size = Vector3(3, 0, 0)})
		own.custom_family.copy_from = title
		ResourceSaver.save(own, "user://own.tres")
		var loaded = ResourceLoader.load("user://own.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
		var pieces = [loaded, rock("boulder", {family = title, size = Vector3(3, 1.4, 1.8)})].map(
			func(recipe): return recipe.build()
		)
		var maps = pieces.map(func(each): return each.materials[0].albedo_texture.get_image().data)
		check(vertices(pieces[0]) == vertices(pieces[1]) and maps[0] == maps[1], title)


func test_a_wrong_recipe_builds_nothing_and_says_why():
	var recipe = rock("litter")
	for bad in [
		["piece", "bolder", 'piece cannot be "bolder": did you mean "boulder"?'],
		["family", "", 'family cannot be ""'],
		["size", Vector3(1, NAN, 1), "size.y cannot be NaN"],
		["size", Vector3(-1, 1, 1), "size.x cannot be -1"],
		["budgets", Vector3i(0, 0, -5), "budgets.z cannot be -5"],
		["texture_size", 100, "texture_size cannot be 100"],
	]:
		var before = recipe.get(bad[0])
		expect_error(bad[2])
		recipe.set(bad[0], bad[1])
		equal(recipe.get(bad[0]), before, bad[0])
	recipe.size = Vector3(5, 0, 0)
	expect_error("size.x of litter cannot be 5.0: it must be from 0.1 to 1")
	equal(recipe.build(), null, "the piece")
	with(recipe, {piece = "boulder", custom_family = StrewnRockFamily.new()})
	recipe.custom_family.joints = [Vector3.ZERO]
	expect_error("family.joints[0].spacing cannot be 0")
	equal(await recipe.build_async(), null, "the piece")


func test_the_node_follows_its_recipe_and_keeps_the_old_piece_meanwhile():
	var node = await piece_node(rock("boulder", {custom_family = StrewnRockFamily.new()}))
	var first = node.get_piece()
	for step in 20:
		node.recipe.size = Vector3.ONE * (1.0 + step * 0.1)
		check(not node.is_built(), "an edit is noticed at once")
		await frames(1)
		equal(shown_levels(node).size(), 3, "the number of levels on show")
	await built(node)
	check(node.get_piece() != first, "it has a new piece")
	equal(vertices(node.get_piece()), vertices(node.recipe.build()), "the vertices")
	first = node.get_piece()
	node.recipe.custom_family.ledges = 0.1
	await node.built
	check(vertices(node.get_piece()) != vertices(first), "its family is watched too")
	first = node.get_piece()
	expect_error("size.x of boulder cannot be 30")
	node.recipe.size = Vector3(30, 0, 0)
	await frames(3)
	equal([node.get_piece(), node.is_built()], [first, false], "the state after a mistake")


func test_the_level_picker_the_overlay_and_copies():
	var node = await piece_node(rock("slab"))
	for level in [[1, ["Lod1"]], [3, ["Lod2"]], [-1, ["Lod0", "Lod1", "Lod2"]]]:
		node.level = level[0]
		equal(shown_levels(node), level[1], "what is shown")
	equal(node.find_child("Outline", true, false).mesh, null, "the overlay")
	var body = node.find_child("Body", true, false)
	node.show_collision = true
	var box = node.find_child("Outline", true, false).mesh.get_aabb()
	check(box.is_equal_approx(node.get_piece().bounds), "the overlay is the slab's box")
	equal(node.find_child("Body", true, false), body, "the body")
	var copy = node.duplicate()
	add_child(copy)
	await built(copy)
	equal([copy.get_piece(), shown_levels(copy).size()], [node.get_piece(), 3], "the copy")
	expect_error("It has nothing to show")
	node.recipe = null
	await frames(2)
	equal(shown_levels(node), [], "what is shown with no recipe")


func test_a_baked_scene_needs_nothing_of_the_addon():
	var node = await piece_node(rock("arch"))
	with(node, {name = "Gate", show_collision = true, level = 1, collision_layer = 4})
	equal(node.bake("user://baked.tscn"), OK, "the outcome")
	var text = FileAccess.get_file_as_string("user://baked.tscn")
	check(not "Strewn" in text and not "ext_resource" in text, "it stands alone")
	var scene = load("user://baked.tscn").instantiate()
	add_child(scene)
	equal(shown_levels(scene), ["Lod0", "Lod1", "Lod2"], "what is shown")
	equal(scene.get_node("Lod0").mesh.get_faces(), node.get_piece().meshes[0].get_faces(), "lod0")
	equal(scene.get_node("Lod1").visibility_range_begin, node.get_piece().reaches[0], "the swap")
	equal(scene.get_node("Body").get_child_count(), node.get_piece().shapes.size(), "the shapes")
	equal(scene.get_node("Body").collision_layer, 4, "the layer")
	expect_error('"user://baked.png" could not be saved')
	check(node.bake("user://baked.png") != OK, "a wrong kind of file is refused")


func test_the_node_can_be_freed_mid_build():
	var node = with(StrewnPiece3D.new(), {recipe = rock("tunnel")})
	add_child(node)
	await frames(2)
	check(not node.is_built(), "it is building")
	node.free()


func test_the_island_has_rocks_by_biome_rare_landmarks_farms_and_camps():
	var scatter = scatter_of(StrewnIsland.new(), preset("island"), null)
	var counts = {}
	for piece in scatter.get_pieces_in_rect(Rect2(-5000, -5000, 10000, 10000), "landmarks"):
		counts[piece.name] = counts.get(piece.name, 0) + 1
	for title in ["sea_arch", "arch", "sea_stack", "plug", "spire"]:
		check(counts.get(title, 0) in range(2, 50), "there are a few of %s: %s" % [title, counts])
	for piece in scatter.get_pieces_in_rect(Rect2(-5000, -5000, 10000, 10000), "structures"):
		counts[piece.member] = counts.get(piece.member, 0) + 1
	check(counts.get("well", 0) > 20 and counts.get("cook_fire", 0) > 20, "it has farms and camps")
	var families = {}
	for layer in scatter.rules.layers:
		for rule in layer.rules:
			for recipe in rule.variants:
				if recipe is StrewnRock:
					families[recipe.family] = true
				check(not recipe is StrewnStandIn, rule.name + " is no stand-in")
	equal(families.size(), 6, "the number of families")
	scatter.free()
