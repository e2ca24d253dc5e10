extends "res://tests/impostor_studio.gd"
## Impostors, against the meshes that they replace.

const ON_EVERY_RENDERER = ["*tree_looks*", "*own_shader_looks*"]


func test_a_tree_looks_as_its_mesh_does():
	await compare("oak", plant("oak"), 135.0)


func test_a_conifer_a_rock_buildings_and_a_model_look_as_their_meshes_do():
	await compare("spruce", plant("spruce"), 178.0)
	await compare("spire", rock("spire", {size = Vector3(4, 9, 4), texture_size = 512}), 240.0)
	await compare("cottage", prop("cottage"), 120.0)
	await compare("watchtower", prop("watchtower"), 170.0)
	await compare("model", with(StrewnModel.new(), {source = Foliage.tree()}), 100.0)


func test_plants_with_much_wood_or_a_dark_core_do_not_glow_against_the_sun():
	var starts = {palm = 119.0, dead_tree = 108.0, birch = 145.0, acacia = 113.0, hedge = 42.0}
	for species in starts:
		await compare(species, plant(species), starts[species])


func shaded_tree(vertex, fragment):
	return with(StrewnModel.new(), {source = Foliage.tree(Foliage.leaf_shader(vertex, fragment))})


func test_a_model_with_its_own_shader_looks_as_its_mesh_does():
	var swell = "VERTEX.xz *= 1.3; NORMAL = normalize(VERTEX - vec3(0, 4, 0));"
	var glow = "NORMAL *= FRONT_FACING ? 1.0 : -1.0; BACKLIGHT = vec3(0.4); SPECULAR = 0.1;"
	glow += "EMISSION = vec3(0.03, 0.05, 0.0) * up;"
	await compare("swollen", shaded_tree(swell, glow), 100.0, Color(1.0, 0.7, 0.7))


func test_shaders_that_know_up_and_triplanar_materials_have_impostors_too():
	var snow = "ALBEDO += vec3(0.6) * step(0.6, (INV_VIEW_MATRIX * vec4(NORMAL, 0)).y);"
	await compare("snowy", shaded_tree("", snow), 100.0)
	await compare("tinted", shaded_tree("", "ALBEDO *= COLOR.rgb;"), 100.0, Color(1.0, 0.9, 0.9))
	var leaves = with(Foliage.leaf_material(), {uv1_triplanar = true, backlight_enabled = true})
	leaves.backlight = Color(0.5, 0.5, 0.5)
	await compare("triplanar", with(StrewnModel.new(), {source = Foliage.tree(leaves)}), 100.0)


func test_every_slot_of_a_full_atlas_and_of_the_next_shows_its_own_picture():
	var scatter = scatter_of(ground(60.0), rules_of(0, 3.0, {scale_min = 1.0, scale_max = 1.0}))
	var colors = range(36).map(func(own): return Vector3(own % 6, own / 6, 0) / 5.0)
	var ball_of = func(color):
		var paint = {shading_mode = 0, albedo_color = Color(color.x, color.y, 0.0)}
		var ball = with(
			SphereMesh.new(), {radial_segments = 16, rings = 16, height = 2, radius = 1}
		)
		ball.material = with(StandardMaterial3D.new(), paint)
		return with(StrewnModel.new(), {source = ball})
	scatter.rules.layers[0].rules[0].variants = colors.map(ball_of)
	scatter.rules.layers[0].view_distance = 2000.0
	camera.look_at_from_position(Vector3(0, 130, 1), Vector3.ZERO)
	var batches = await shown(scatter, 300.0)
	check(has_only_impostors(scatter) and batches.size() <= 3, "%d batches" % batches.size())
	var image = await picture()
	var wrong = near(scatter, 28.0).filter(
		func(piece):
			var color = color_on(image, piece)
			return Vector3(color.r, color.g, color.b).distance_to(colors[piece.variant]) > 0.1
	)
	equal(wrong.size(), 0, "the pieces of another colour")
	scatter.rules.layers[0].rules[0].variants = colors.map(ball_of)
	batches = await shown(scatter, 300.0)
	check(has_only_impostors(scatter) and batches.size() <= 4, "then %d batches" % batches.size())


func test_two_sided_leaves_with_a_crowns_normals_are_not_greyed_by_highlights():
	var tree = Foliage.tree()
	var leaves = tree.surface_get_arrays(1)
	for index in leaves[Mesh.ARRAY_VERTEX].size():
		var out = leaves[Mesh.ARRAY_VERTEX][index] - Vector3.UP * 5.0
		leaves[Mesh.ARRAY_NORMAL][index] = out.normalized()
	var crown = ArrayMesh.new()
	crown.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, leaves)
	var green = with(Foliage.leaf_material(), {albedo_color = Color(0.1, 0.2, 0.0)})
	crown.surface_set_material(0, green)
	await compare("crown", with(StrewnModel.new(), {source = crown}), 68.0)


func test_a_small_shaded_model_reads_the_mips_that_its_mesh_does():
	var image = Image.create_empty(256, 256, true, Image.FORMAT_L8)
	var bytes = image.get_data()
	for mip in 8:
		for index in image.get_mipmap_offset(8 - mip):
			bytes[index] = 60 + mip * 20
	image.set_data(256, 256, true, Image.FORMAT_L8, bytes)
	var ball = SphereMesh.new()
	ball.material = Foliage.leaf_shader("", "ALBEDO = texture(leaf, UV).rgb; ALPHA = 1.0;")
	ball.material.set_shader_parameter("leaf", ImageTexture.create_from_image(image))
	await compare("ball", with(StrewnModel.new(), {source = ball}), 50.0)


func test_a_bush_that_casts_its_own_shadow_is_as_dark_as_its_impostor():
	var tool = SurfaceTool.new()
	var card = with(QuadMesh.new(), {size = Vector2(7, 7)})
	for index in 18:
		var turn = Basis.from_euler(Vector3(0.5, index % 3 * TAU / 3.0, 0))
		tool.append_from(card, 0, Transform3D(turn, turn.z * (index / 3 - 2.5) + Vector3.UP * 4.0))
	tool.set_material(Foliage.leaf_shader("", "BACKLIGHT = vec3(0.4, 0.3, 0.05);"))
	await compare("bush", with(StrewnModel.new(), {source = tool.commit()}), 202.0)


func test_metal_lamps_and_unshaded_models_look_as_their_meshes_do():
	var brick = {albedo_color = Color(0.5, 0.3, 0.2)}
	var copper = {albedo_color = Color(0.9, 0.6, 0.4), metallic = 1.0, roughness = 0.6}
	await compare("metal", tower(copper, brick), 238.0)
	var steel = {albedo_color = Color(0.7, 0.7, 0.75), metallic = 1.0, roughness = 0.35}
	await compare("steel", tower(steel, brick), 238.0)
	await compare("lamps", tower(brick, {emission_enabled = true, emission = Color.PERU}), 238.0)
	var unlit = {shading_mode = 0, albedo_color = Color.TAN}
	await compare("unshaded", tower(unlit, brick), 238.0, Color(0.7, 1.0, 0.7))
	var lit = Foliage.leaf_shader("", "EMISSION = vec3(0.1, 0.3, 0.5); ALPHA = 1.0;")
	await compare("lit by a shader", tower(brick, lit), 238.0)


func test_a_uniform_that_never_rests_lets_the_scatter_settle_and_hides_no_other_edit():
	var model = shaded_tree("", "")
	var leaves = model.source.surface_get_material(1)
	var tick = func(): leaves.set_shader_parameter("clock", Engine.get_process_frames() * 0.1)
	get_tree().process_frame.connect(tick)
	var scatter = grove(model)
	camera.look_at_from_position(Vector3(0, 20, 120), Vector3.ZERO)
	check((await shown(scatter, 400.0))[0].impostor, "it has an impostor")
	for title in ["low", "high"]:
		leaves.set_shader_parameter(title, Color.BLUE)
	await until(shows.bind(is_blue), "it turns blue")
	get_tree().process_frame.disconnect(tick)


func test_a_scatter_settles_while_nothing_is_drawn_and_may_be_freed_during_a_capture():
	RenderingServer.render_loop_enabled = false
	var scatter = grove(shaded_tree("", "// Not in the disk cache: %f" % randf()))
	driver.position.y = 400.0
	await settle(scatter)
	check(scatter.get_batches().all(func(own): return not own.impostor), "it has meshes meanwhile")
	RenderingServer.render_loop_enabled = true
	await frames(5)
	scatter.free()
	await frames(5)


func test_a_rendered_impostor_comes_from_the_disk_cache_with_nothing_drawn():
	var tint = "ALBEDO = vec3(0.0, 0.0, %f);" % randf()
	var first = grove(shaded_tree("", tint))
	check((await shown(first, 400.0))[0].impostor, "it is rendered")
	first.free()
	await frames(5)
	RenderingServer.render_loop_enabled = false
	var second = grove(shaded_tree("", tint))
	var has_impostor = func(): return second.get_batches().any(func(own): return own.impostor)
	await until(has_impostor, "it has an impostor")
	RenderingServer.render_loop_enabled = true


func test_a_capture_needs_no_other_redraw_and_follows_a_model_that_is_replaced():
	OS.low_processor_usage_mode = true
	var scatter = grove(shaded_tree("", "ALBEDO = vec3(1.0, 0.0, 0.0);"))
	scatter.frame_budget_ms = 1.5
	get_viewport().disable_3d = true
	driver.position.y = 400.0
	await until(func(): return scatter.get_stats().batches > 0, "it is drawn")
	await frames(20)
	scatter.rules.layers[0].rules[0].variants = [shaded_tree("", "ALBEDO = vec3(0.0, 0.0, 1.0);")]
	var has_impostor = func(): return scatter.get_batches().all(func(own): return own.impostor)
	await until(func(): return scatter.is_settled() and has_impostor.call(), "it has an impostor")
	OS.low_processor_usage_mode = false
	camera.look_at_from_position(Vector3(0, 20, 120), Vector3.ZERO)
	await settled_picture(scatter)
	var color = (await look()).color
	check(color.z > color.x * 3.0, "it is %s, and not the new model's blue" % color)


func test_a_model_loses_its_impostor_when_it_is_made_to_fade_out():
	var leaves = with(Foliage.leaf_material(), {distance_fade_mode = 3})
	var scatter = grove(with(StrewnModel.new(), {source = Foliage.tree(leaves)}))
	check((await shown(scatter, 400.0))[0].impostor, "it has one at first")
	leaves.distance_fade_min_distance = 200.0
	await until(func(): return not scatter.get_batches().any(func(own): return own.impostor), "not")


func test_variants_share_a_batch_that_takes_the_tint_and_casts_shadows():
	var scatter = grove(plant("oak"))
	var rule = scatter.rules.layers[0].rules[0]
	rule.variants += [plant("birch"), plant("pine")]
	camera.look_at_from_position(Vector3(0, 20, 200), Vector3.ZERO)
	var batches = await shown(scatter, 290.0)
	check(scatter.get_batches().any(func(own): return own.impostor and own.casts), "they cast")
	batches = await shown(scatter, 900.0)
	equal(batches.map(func(own): return [own.impostor, own.triangles]), [[true, 2]], "the batches")
	var green = await look()
	with(rule, {tint_from = Color(1, 0.3, 1), tint_to = Color(1, 0.3, 1)})
	await settle(scatter)
	check((await look()).color.y < green.color.y * 0.5, "it is tinted")
	scatter.impostors = false
	check(not (await shown(scatter, 900.0)).any(func(own): return own.impostor), "they can be off")


func test_an_impostor_sways():
	var scatter = grove(plant("birch"))
	var wind = with(find_children("*", "StrewnWind", false, false)[0], {process_mode = 4})
	camera.fov = 12.0
	camera.look_at_from_position(Vector3(0, 8, 200), Vector3(0, 8, 0))
	check((await shown(scatter, 900.0)).all(func(own): return own.impostor), "it has impostors")
	var still = await picture()
	equal(difference(await picture(), still), 0, "the pixels that change in a calm")
	wind.strength = 1.0
	check(difference(await picture(), still) > 300, "it moves in the wind")


func test_an_edit_to_a_models_colour_reaches_its_impostor_and_rebuilds_no_cell():
	var mesh = Foliage.tree()
	var scatter = grove(with(StrewnModel.new(), {source = mesh}))
	camera.look_at_from_position(Vector3(0, 20, 120), Vector3.ZERO)
	check((await shown(scatter, 400.0))[0].impostor, "it has an impostor")
	var cells = scatter.get_stats().cells_built
	mesh.surface_get_material(1).albedo_color = Color.BLUE
	await until(shows.bind(is_blue), "it turns blue")
	equal(scatter.get_stats().cells_built, cells, "the cells that have been built")


func test_an_impostor_dissolves_in_over_its_mesh():
	camera.remove_from_group("strewn_ignore")
	driver.add_to_group("strewn_ignore")
	var scatter = lone(0)
	scatter.rules.layers[0].rules[0].variants = [plant("oak")]
	scatter.debug_view = StrewnScatter3D.DEBUG_VIEW_LEVELS
	var shares = []
	for step in 20:
		camera.look_at_from_position(Vector3(0, 6, 300.0 + step * 4.5), Vector3(0, 6, 0))
		var image = await settled_picture(scatter)
		image = image.get_region(Rect2i(140, 100, 40, 40))
		var areas = [1, 2].map(
			func(own): return count(image, func(color): return debug_index_of(color) == own)
		)
		shares.append(areas[1] / float(areas[0] + areas[1]))
	var leaps = range(19).map(func(step): return shares[step + 1] - shares[step])
	check(shares[0] == 0.0 and shares[-1] == 1.0 and leaps.max() < 0.35, str(shares))


func test_it_also_dissolves_in_over_a_shader_that_cannot_swap():
	camera.remove_from_group("strewn_ignore")
	driver.add_to_group("strewn_ignore")
	var scatter = lone(0)
	# Only the capture's camera is orthogonal, so the impostor is blue and the mesh is green.
	var marked = "ALBEDO = vec3(0.0, 1.0 - PROJECTION_MATRIX[3][3], PROJECTION_MATRIX[3][3]);"
	scatter.rules.layers[0].rules[0].variants = [shaded_tree("", marked)]
	var shares = []
	for step in 30:
		camera.look_at_from_position(Vector3(0, 5, 200.0 + step * 4.0), Vector3(0, 5, 0))
		var image = (await settled_picture(scatter)).get_region(Rect2i(140, 100, 40, 40))
		var blue = count(image, func(color): return color.b > color.r + color.g + 0.1)
		var green = count(image, func(color): return color.g > color.r + color.b + 0.1)
		shares.append(blue / float(blue + green))
	var leaps = range(29).map(func(step): return shares[step + 1] - shares[step])
	check(shares[0] == 0.0 and shares[-1] == 1.0 and leaps.max() < 0.35, str(shares))
