extends "res://tests/studio.gd"
## How plants are drawn: their levels, the light through them, their stain and their shadows.

const ON_EVERY_RENDERER = ["*levels_look_alike*", "*through_leaves*", "*stains*", "*lamp_casts*"]
const SCREEN_HEIGHT = 720.0

var sun = with(DirectionalLight3D.new(), {shadow_enabled = true, rotation = Vector3(-0.7, -0.8, 0)})


func _init():
	super()
	environment.ambient_light_energy = 0.45
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	add_child(sun)
	add_child(with(StrewnWind.new(), {strength = 0.0}))


## The mean of a picture whose sides are powers of two.
func mean(image):
	image.convert(Image.FORMAT_RGBAF)
	image.generate_mipmaps()
	var last = image.get_data().slice(-16).to_float32_array()
	return Color(last[0], last[1], last[2], last[3])


## The pixels that a level covers and their mean colour, as large as it is at `distance`.
func sight(view, piece, level, distance, from_above):
	var pixel = distance * 2.0 * tan(deg_to_rad(37.5)) / SCREEN_HEIGHT
	var bounds = piece.meshes[0].get_aabb()
	var step = nearest_po2(ceili(maxf(bounds.size.x, bounds.size.z) * 1.4 / pixel))
	var tall = step if from_above else nearest_po2(ceili(bounds.end.y * 1.3 / pixel))
	# Each copy is turned another way. The fewer pixels it has, the more it takes for a steady mean.
	var copies = clampi(1024 / step, 8, 64)
	view.size = Vector2i(step * copies, maxi(tall, 2))
	var row = Node3D.new()
	for index in copies:
		var copy = level_node(piece, level)
		copy.position.x = (index + 0.5 - copies / 2.0) * step * pixel
		var jitter = (Vector2(0.755, 0.57) * index).posmod(1.0) - Vector2(0.5, 0.5)
		copy.position += Vector3(jitter.x, jitter.y, jitter.y) * pixel
		copy.scale *= 0.88 + 0.24 * index / copies
		copy.rotation.y = index * 2.4
		row.add_child(copy)
	add_child(row)
	var eye = view.get_camera_3d()
	var back = bounds.size.length() * 2.0
	# What is under the ground is out of the picture.
	eye.set_orthogonal(view.size.y * pixel, 0.05, back if from_above else back * 2.0)
	eye.rotation.x = -PI / 2.0 if from_above else 0.0
	eye.position = Vector3(0, back, 0) if from_above else Vector3(0, eye.size / 2.0, back)
	view.render_target_update_mode = SubViewport.UPDATE_ONCE
	await RenderingServer.frame_post_draw
	row.free()
	var sum = mean(view.get_texture().get_image())
	return {area = sum.a, color = Vector3(sum.r, sum.g, sum.b) / sum.a}


func test_neighbouring_levels_look_alike_where_they_swap():
	var view = with(SubViewport.new(), {transparent_bg = true})
	var eye = with(Camera3D.new(), {environment = environment})
	environment.background_color = Color.BLACK
	view.add_child(eye)
	add_child(view)
	get_viewport().disable_3d = true
	var names = StrewnPlant.get_species_names()
	if RenderingServer.get_current_rendering_method() != "forward_plus":
		names = ["broad_tree"]
	var worst = Vector2.ZERO
	for species in names:
		var piece = plant(species).build()
		# From the side, what lies flat is under a pixel tall.
		for from_above in [false, true] if piece.meshes[0].get_aabb().end.y > 0.15 else [true]:
			for level in 3:
				var near = await sight(view, piece, level, piece.reaches[level], from_above)
				var far = await sight(view, piece, level + 1, piece.reaches[level], from_above)
				var gap = Vector2(
					absf(far.area / near.area - 1.0),
					(far.color - near.color).length() / near.color.length()
				)
				var which = [species, level, "above" if from_above else "the side", gap]
				check(
					gap.x < 0.15 and gap.y < 0.1, "%s past level %d from %s differs by %s" % which
				)
				worst = worst.max(gap)
	print("  the worst differences in area and colour: ", worst)
	get_viewport().disable_3d = false


## The mean colour of what is not the backdrop.
func tone(image):
	var sum = Color(0, 0, 0, 0)
	for index in range(0, 320 * 240, 3):
		var color = image.get_pixel(index % 320, index / 320)
		if not is_backdrop(color):
			sum += color
	return sum / sum.a


func test_light_comes_through_leaves_from_behind():
	var piece = plant("hazel").build()
	add_child(level_node(piece, 0))
	camera.position = Vector3(0, 1.7, 3.5)
	with(sun, {rotation = Vector3(-0.2, PI, 0), shadow_enabled = false})
	environment.ambient_light_energy = 0.1
	var glowing = tone(await picture())
	piece.materials[0].set_shader_parameter("translucency", 0.0)
	var opaque = tone(await picture())
	check(glowing.g > opaque.g * 1.25, "they are %s, against %s" % [glowing, opaque])


func test_scatter_stains_a_plant_as_its_recipe_would_in_one_draw_call():
	var island = with(StrewnIsland.new(), {meat_spread = 1.0})
	# With a lowered budget, it has no close-up.
	var budgets = Vector4i(1100, 283, 22, 10)
	var recipe = plant("broad_tree", {last_shadow_level = -1, budgets = budgets})
	var rules = rules_of(0, 200.0, {variants = [recipe], meat = 1.0})
	rules.layers[0].view_distance = 60.0
	var scatter = scatter_of(island, rules)
	var piece = near(scatter, 200.0, Vector2(1900, 1500))[0]
	equal(piece.meat, 1.0, "its stage")
	camera.transform = piece.transform.translated_local(Vector3(0, 6, 10))
	var scattered = await settled_picture(scatter)
	var calls = RenderingServer.RENDERING_INFO_TOTAL_DRAW_CALLS_IN_FRAME
	equal(RenderingServer.get_rendering_info(calls), 1, "the number of draw calls")
	scatter.free()
	var gaps = []
	for meat in [1.0, 0.0]:
		var node = level_node(with(recipe, {meat = meat}).build(), 0)
		node.transform = piece.transform
		add_child(node)
		gaps.append(difference(await picture(), scattered))
		node.free()
	check(gaps[0] < 60 and gaps[1] > 500, "it differs from stained and healthy by %s" % [gaps])


func test_the_node_follows_its_species_and_its_picture():
	var recipe = plant("oak", {custom_species = StrewnSpecies.new(), picture = texture(256)})
	var node = await piece_node(recipe)
	var color = func():
		var image = node.get_piece().materials[0].get_shader_parameter("picture").get_image()
		image.decompress()
		return image.get_pixel(9, 9)
	equal(color.call(), Color.RED, "its picture's colour")
	var other = plant("fern", {picture = recipe.picture}).build()
	equal(other.materials, node.get_piece().materials, "another plant's material")
	recipe.picture.set_image(texture(512, Color.BLUE).get_image())
	await built(node)
	equal(color.call(), Color.BLUE, "its new picture's colour")
	recipe.custom_species.cards = 0
	await built(node)
	var uvs = node.get_piece().meshes[0].surface_get_arrays(0)[Mesh.ARRAY_TEX_UV]
	check(Array(uvs).all(func(uv): return uv.y > 0.5), "it is all wood")


func test_a_lamp_casts_no_far_levels_shadow_from_a_single_tree():
	var floor_mesh = with(PlaneMesh.new(), {size = Vector2(200, 200)})
	add_child(with(MeshInstance3D.new(), {mesh = floor_mesh, cast_shadow = 0}))
	var lamp = with(OmniLight3D.new(), {omni_range = 120.0, omni_attenuation = 0.0})
	add_child(with(lamp, {shadow_enabled = true, position = Vector3(-26, 20, 0)}))
	sun.hide()
	environment.ambient_light_energy = 0.1
	look_down(Vector3(19, 20, 0), 20.0)
	var piece = plant("broad_tree").build()
	var pictures = []
	for node in [piece.instantiate(), level_node(piece, 0)]:
		add_child(node)
		pictures.append(await picture())
		node.free()
	var shadow = difference(pictures[1], await picture())
	var extra = difference(pictures[0], pictures[1])
	check(shadow > 5000 and extra < shadow * 0.04, "%d pixels are added to %d" % [extra, shadow])


func test_flecks_of_sun_reach_the_floor_of_a_dense_wood():
	environment.ambient_light_energy = 0.0
	var white = with(StandardMaterial3D.new(), {albedo_color = Color.WHITE})
	var plane = with(PlaneMesh.new(), {size = Vector2(100, 100), material = white})
	add_child(with(MeshInstance3D.new(), {mesh = plane, cast_shadow = 0}))
	var scatter = scatter_of(ground(120.0), rules_of(0, 5.0, {variants = [plant("broad_tree")]}))
	sun.directional_shadow_max_distance = 30.0
	camera.look_at_from_position(Vector3(0, 2, 0), Vector3(0, 0, -1.5))
	var lit = count(await settled_picture(scatter), func(color): return color.b > 0.4) / 76800.0
	print("  the lit share of the floor: ", lit)
	check(lit > 0.1 and lit < 0.5, "%s of the floor is lit" % lit)
