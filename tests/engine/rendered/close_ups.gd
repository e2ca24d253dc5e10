extends "res://tests/studio.gd"
## Trees, rocks and props from a few metres.

var sun = with(DirectionalLight3D.new(), {rotation = Vector3(-0.2, 1.1, 0)})


func _init():
	super()
	add_child(sun)
	add_child(with(StrewnWind.new(), {strength = 0.0, process_mode = PROCESS_MODE_DISABLED}))


## A scatter with one piece, at the origin, and the piece's id.
func planted(recipe):
	var rules = rules_of(0, 48.0, {variants = [recipe], chance = 0.0, name = "it"})
	var scatter = scatter_of(ground(40.0), rules)
	return [scatter, scatter.plant_piece("", "it", Transform3D.IDENTITY)]


func triangles_drawn():
	await picture()
	return get_viewport().get_render_info(0, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME)


## The mean step in `value` from a pixel of the picture's middle to the next, as a share of it.
func grain(value):
	var sum = 0.0
	for index in 40 * 100:
		var at = Vector2i(140 + index % 40, 70 + index / 40)
		sum += absf(value.call(at + Vector2i.RIGHT) / value.call(at) - 1.0)
	return sum / 4000.0


func test_a_tree_in_a_scene_and_a_felled_one_have_the_close_up_from_near_by():
	var oak = plant("oak")
	var first = oak.build().triangles[0]
	var grown = planted(oak)
	camera.look_at_from_position(Vector3(0, 2, 8), Vector3(0, 5, 0))
	await settled_picture(grown[0])
	var body = grown[0].take_piece(grown[1])
	grown[0].free()
	add_child(body)
	var node = await piece_node(oak)
	for shown in [body, node]:
		body.visible = shown == body
		node.visible = shown == node
		var counts = []
		for distance in [8.0, 30.0]:
			camera.position.z = distance
			counts.append(await triangles_drawn())
		check(counts[0] > first * 2 and counts[1] == first, "%s draws %s" % [shown, counts])
	camera.position.z = 8.0
	node.level = 0
	equal(await triangles_drawn(), first, "the triangles of a level that is asked for")


func test_an_oaks_bark_has_deeper_relief_than_a_beechs():
	var reliefs = []
	for species in ["oak", "beech"]:
		var scatter = planted(plant(species))[0]
		camera.look_at_from_position(Vector3(0, 1.2, 2.0), Vector3(0, 1.2, 0))
		camera.fov = 25.0
		sun.visible = false
		environment.ambient_light_energy = 1.0
		var unlit = await settled_picture(scatter)
		sun.visible = true
		environment.ambient_light_energy = 0.2
		var lit = await picture()
		# Paint is in both pictures, so only relief is left in their ratio.
		var ratio = func(at): return (lit.get_pixelv(at).g + 0.01) / (unlit.get_pixelv(at).g + 0.01)
		reliefs.append(grain(ratio))
		scatter.free()
	check(reliefs[1] > 0.05 and reliefs[0] > reliefs[1] * 1.15, "their reliefs are %s" % [reliefs])


func test_a_large_rock_and_a_building_are_not_soft_at_two_metres():
	sun.visible = false
	# With no detail map, each has about half of this grain.
	var least = {rock("outcrop", {texture_size = 512}): 0.022, prop("cottage"): 0.009}
	for recipe in least:
		var scatter = planted(recipe)[0]
		camera.fov = 28.7
		var mesh = recipe.build().meshes[0].generate_triangle_mesh()
		var wall = mesh.intersect_ray(Vector3(0.3, 1.0, -30), Vector3.BACK).position
		camera.look_at_from_position(wall + Vector3.FORWARD * 2.0, wall)
		var image = await settled_picture(scatter)
		var detail = grain(func(at): return image.get_pixelv(at).g)
		check(detail > least[recipe], "%s has a grain of %f" % [recipe, detail])
		scatter.free()


func test_trees_in_a_scene_share_a_close_up_and_nothing_grows_on_it():
	var oak = plant("oak")
	var nodes = [await piece_node(oak), await piece_node(oak)]
	var meshes = nodes.map(func(own): return own.find_child("CloseUp", true, false).mesh)
	equal(meshes[0], meshes[1], "the second tree's close-up")
	nodes[1].level = 0
	var counts = []
	for node in nodes:
		var moss = with(StrewnMeshScatter3D.new(), {rules = rules_of(1, 1.0, {slope_max = 180.0})})
		node.add_child(moss)
		await settle(moss)
		counts.append(moss.get_stats().pieces)
	check(counts[0] > 0 and counts[0] == counts[1], "they have %s pieces" % [counts])
