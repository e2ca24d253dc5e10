extends "res://tests/studio.gd"
## Impostors, against the meshes that they replace.

const ON_EVERY_RENDERER = ["*tree_looks*", "*own_shader_looks*"]
const Foliage = preload("../doubles/foliage.gd")

var sun = with(
	DirectionalLight3D.new(), {shadow_enabled = true, directional_shadow_max_distance = 600.0}
)
## It picks the LODs, whatever the camera that takes the picture needs.
var driver = Camera3D.new()
var flat = with(StandardMaterial3D.new(), {albedo_color = BACKDROP, shading_mode = 0})


func _init():
	super()
	environment.ambient_light_energy = 0.35
	var view = with(SubViewport.new(), {size = Vector2i(2, 2)})
	view.add_child(driver)
	var plane = with(PlaneMesh.new(), {size = Vector2(400, 400), material = flat})
	for node in [sun, view, with(MeshInstance3D.new(), {mesh = plane, cast_shadow = 0})]:
		add_child(node)
	add_child(with(StrewnWind.new(), {strength = 0.0}))
	camera.add_to_group("strewn_ignore")
	# Its pixels are as large as those of 75 degrees at 720p.
	camera.fov = 28.7


func grove(recipe, spacing = 20.0):
	var scatter = scatter_of(ground(spacing * 3.0), rules_of(0, spacing, {variants = [recipe]}))
	scatter.rules.layers[0].view_distance = 2000.0
	return scatter


func shown(scatter, height):
	driver.position.y = height
	await frames(1)
	await settled_picture(scatter)
	return scatter.get_batches().filter(func(batch): return batch.seen)


## The area, and its sRGB colour. That is mixed in linear light, as the eye mixes small pixels.
## A second picture, on black, tells how much of the backdrop shows through glass.
func look():
	var pictures = []
	for backdrop in [Color.BLACK, BACKDROP]:
		environment.background_color = backdrop
		flat.albedo_color = backdrop
		pictures.append(await picture())
	var sum = Color(0, 0, 0, 0)
	for index in 320 * 240:
		var color = pictures[1].get_pixel(index % 320, index / 320)
		if color != BACKDROP:
			var own = pictures[0].get_pixel(index % 320, index / 320).srgb_to_linear()
			sum += Color(own, 1.0 - (color.srgb_to_linear().r - own.r))
	var mean = (sum / sum.a).linear_to_srgb()
	return {area = sum.a, color = Vector3(mean.r, mean.g, mean.b)}


## From the side and from above, each with the sun in front, at the side and behind.
func looks(distance):
	var all = []
	for pitch in [0.12, 1.1]:
		var back = Vector3(0, sin(pitch), cos(pitch))
		camera.look_at_from_position(back * distance + Vector3.UP * 4.0, Vector3.UP * 4.0)
		for turn in [0.4, 1.6, 2.9]:
			sun.rotation = Vector3(-0.6, turn, 0)
			all.append(await look())
	return all


## `start` is about where its impostor does.
func compare(title, recipe, start, tint = Color.WHITE, material = null):
	var scatter = grove(recipe, maxf(start / 9.0, 8.0))
	var rule = with(scatter.rules.layers[0].rules[0], {tint_from = tint, tint_to = tint})
	rule.material_override = material
	var is_impostor = func(batch): return batch.impostor
	check(not (await shown(scatter, start * 0.62)).any(is_impostor), title + " has meshes")
	var meshes = await looks(start)
	check((await shown(scatter, start * 1.7)).all(is_impostor), title + " has impostors")
	var impostors = await looks(start)
	for index in meshes.size():
		var area = impostors[index].area / meshes[index].area - 1.0
		var color = (impostors[index].color - meshes[index].color).length()
		color /= meshes[index].color.length()
		color *= signf(impostors[index].color.length() - meshes[index].color.length())
		print("  %s, view %d: area %+.3f, colour %+.3f" % [title, index, area, color])
		check(absf(area) < 0.1 and absf(color) < 0.05, "%s differs in view %d" % [title, index])
	scatter.free()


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


## A shader for a material override, as the manual has it, in one colour.
func painted(color):
	var code = """shader_type spatial;
	#include "res://addons/strewn/shaders/scatter_swap.gdshaderinc"
	uniform vec3 paint : source_color;
	void vertex() { STREWN_SWAP; }
	void fragment() { ALBEDO = paint; }"""
	var material = with(ShaderMaterial.new(), {shader = with(Shader.new(), {code = code})})
	material.set_shader_parameter("paint", color)
	return material


func test_pieces_with_a_material_override_look_as_their_meshes_do():
	var spire = rock("spire", {size = Vector3(4, 9, 4), texture_size = 128})
	await compare("painted spire", spire, 240.0, Color.WHITE, painted(Color.TEAL))
	var leaves = with(Foliage.leaf_material(), {albedo_color = Color(0.9, 0.4, 0.1)})
	var model = with(StrewnModel.new(), {source = Foliage.tree()})
	await compare("autumn model", model, 100.0, Color.WHITE, leaves)


func is_blue(color):
	return color.b > 0.3 and color.r < 0.1


func is_red(color):
	return color.r > 0.3 and color.b < 0.1 and color.g < 0.1


func shows(matches):
	return count(get_viewport().get_texture().get_image(), matches) > 300


func has_only_impostors(scatter):
	var batches = scatter.get_batches()
	return not batches.is_empty() and batches.all(func(own): return own.impostor)


func has_only_meshes(scatter):
	var batches = scatter.get_batches()
	return not batches.is_empty() and not batches.any(func(own): return own.impostor)


func test_an_impostor_follows_the_material_overrides_of_its_rule_and_its_scatter():
	var scatter = grove(with(StrewnModel.new(), {source = Foliage.tree()}))
	var rule = scatter.rules.layers[0].rules[0]
	camera.look_at_from_position(Vector3(0, 20, 120), Vector3.ZERO)
	for step in [
		[scatter, null, [false, false]],
		[scatter, painted(Color.RED), [false, true]],
		[scatter, painted(Color.BLUE), [true, false]],
		[scatter, null, [false, false]],
		[rule, painted(Color.RED), [false, true]],
	]:
		step[0].material_override = step[1]
		await shown(scatter, 400.0)
		check(has_only_impostors(scatter), "it has impostors")
		equal([shows(is_blue), shows(is_red)], step[2], "whether they are blue and red")
	rule.material_override.set_shader_parameter("paint", Color.BLUE)
	await until(shows.bind(is_blue), "they follow a uniform")
	var shader = rule.material_override.shader
	shader.code = shader.code.replace("= paint", "= paint.bgr")
	await until(shows.bind(is_red), "they follow the shader")


func test_a_material_override_has_an_impostor_unless_it_is_glass_and_is_freed_when_replaced():
	var scatter = grove(with(StrewnModel.new(), {source = Foliage.tree()}))
	var rule = scatter.rules.layers[0].rules[0]
	var glass = {transparency = 1, albedo_color = Color(0, 1, 0, 0.4)}
	rule.material_override = with(StandardMaterial3D.new(), glass)
	await shown(scatter, 400.0)
	check(has_only_meshes(scatter), "glass has none")
	rule.material_override.albedo_color.a = 1.0
	await until(has_only_impostors.bind(scatter), "it gains one")
	rule.material_override.albedo_color.a = 0.4
	await until(has_only_meshes.bind(scatter), "it loses it")
	var old = weakref(rule.material_override)
	rule.material_override = null
	await until(func(): return old.get_ref() == null, "the material is freed")


## The colours of a grove's meshes and of its impostors, from the side.
func mesh_and_impostor(scatter, start):
	var colors = []
	sun.rotation = Vector3(-0.6, 0.4, 0)
	camera.look_at_from_position(Vector3(0, start * 0.5, start * 0.85), Vector3.ZERO)
	for height in [start * 0.62, start * 1.7]:
		await shown(scatter, height)
		colors.append((await look()).color)
	check(has_only_impostors(scatter), "it has impostors")
	return colors


func test_a_copy_of_the_plant_shader_sways_and_turns_whenever_its_impostor_was_rendered():
	var season = with(StrewnSeason.new(), {year = 0.02, snow = 1.0})
	add_child(season)
	var scatter = grove(plant("maple"))
	var material = plant("maple").build().materials[0].duplicate()
	material.shader = with(Shader.new(), {code = material.shader.code + "// %f" % randf()})
	scatter.rules.layers[0].rules[0].material_override = material
	await shown(scatter, 400.0)
	var seen = []
	for year in [0.5, 0.76]:
		with(season, {year = year, snow = 0.0})
		seen.append(await mesh_and_impostor(scatter, 135.0))
		check(seen[-1][0].distance_to(seen[-1][1]) < seen[-1][0].length() * 0.1, str(seen[-1]))
	check(seen[1][1].x > seen[0][1].x * 1.3, "it turns: %s" % [seen])
	var wind = with(find_children("*", "StrewnWind", false, false)[0], {process_mode = 4})
	var still = await picture()
	wind.strength = 1.0
	check(difference(await picture(), still) > 50, "it moves in the wind")


func test_a_shader_that_reads_the_year_is_rendered_again_and_has_no_snow_unless_it_asks():
	var season = with(StrewnSeason.new(), {year = 0.4, snow = 1.0})
	add_child(season)
	var material = painted(Color.BLUE)
	var include = '#include "res://addons/strewn/shaders/season.gdshaderinc"\n\tuniform'
	var code = material.shader.code.replace("uniform", include)
	material.shader.code = code.replace("= paint", "= strewn_year() < 0.45 ? paint : paint.bgr")
	var tree = Foliage.tree(material)
	tree.surface_set_material(0, material)
	var scatter = grove(with(StrewnModel.new(), {source = tree}))
	var colors = await mesh_and_impostor(scatter, 135.0)
	check(shows(is_blue) and colors[0].distance_to(colors[1]) < 0.05, "it is blue: %s" % [colors])
	season.year = 0.8
	await until(shows.bind(is_red), "it turns red")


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


## A model of a round tower and a band of windows.
func tower(walls, windows):
	var mesh = ArrayMesh.new()
	for part in [[walls, 8.0, 2.5, 4.0], [windows, 1.2, 2.7, 5.5]]:
		var tool = SurfaceTool.new()
		var shape = with(CylinderMesh.new(), {height = part[1], cap_bottom = false})
		with(shape, {top_radius = part[2], bottom_radius = part[2] * 1.2, cap_top = part[1] > 2.0})
		tool.append_from(shape, 0, Transform3D.IDENTITY.translated(Vector3.UP * part[3]))
		var is_made = part[0] is Material
		tool.set_material(part[0] if is_made else with(StandardMaterial3D.new(), part[0]))
		tool.commit(mesh)
	return with(StrewnModel.new(), {source = mesh})


func test_metal_lamps_windows_and_unshaded_models_look_as_their_meshes_do():
	var brick = {albedo_color = Color(0.5, 0.3, 0.2)}
	var copper = {albedo_color = Color(0.9, 0.6, 0.4), metallic = 1.0, roughness = 0.6}
	await compare("metal", tower(copper, brick), 238.0)
	var steel = {albedo_color = Color(0.7, 0.7, 0.75), metallic = 1.0, roughness = 0.35}
	await compare("steel", tower(steel, brick), 238.0)
	await compare("lamps", tower(brick, {emission_enabled = true, emission = Color.PERU}), 238.0)
	var glass = {transparency = 1, albedo_color = Color(0, 1, 1, 0.5)}
	await compare("glass", tower(brick, glass), 238.0)
	var unlit = {shading_mode = 0, albedo_color = Color.TAN}
	await compare("unshaded", tower(unlit, brick), 238.0, Color(0.7, 1.0, 0.7))
	var lit = Foliage.leaf_shader("", "EMISSION = vec3(0.1, 0.3, 0.5); ALPHA = 1.0;")
	await compare("lit by a shader", tower(brick, lit), 238.0)


func test_a_shader_has_no_impostor_while_it_is_metal():
	var model = shaded_tree("", "METALLIC = step(clock, -0.5);")
	var leaves = model.source.surface_get_material(1)
	var scatter = grove(model)
	var has_impostor = func(): return scatter.get_batches().any(func(own): return own.impostor)
	await shown(scatter, 400.0)
	check(has_impostor.call(), "it has one at first")
	for clock in [-1.0, 0.0]:
		leaves.set_shader_parameter("clock", clock)
		await until(func(): return has_impostor.call() == (clock == 0.0), "it follows %s" % clock)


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
