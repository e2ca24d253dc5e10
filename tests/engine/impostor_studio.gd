extends "res://tests/studio.gd"
## A grove, and how it looks as meshes and as impostors.

const Foliage = preload("doubles/foliage.gd")

var sun = with(
	DirectionalLight3D.new(), {shadow_enabled = true, directional_shadow_max_distance = 600.0}
)
## It picks the LODs, whatever the camera that takes the picture needs.
var driver = Camera3D.new()
## Whether a second picture, on black, must tell how much of the backdrop shows through.
var has_glass = false
var rule_changes = {}
var flat = with(StandardMaterial3D.new(), {albedo_color = BACKDROP, shading_mode = 0})


func _init():
	super()
	# Captures follow this, and the demo has it.
	ProjectSettings.set_setting("rendering/anti_aliasing/quality/msaa_3d", Viewport.MSAA_4X)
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
	var rules = rules_of(0, spacing, rule_changes.merged({variants = [recipe]}))
	var scatter = scatter_of(ground(spacing * 3.0), rules)
	scatter.rules.layers[0].view_distance = 2000.0
	return scatter


func shown(scatter, height):
	driver.position.y = height
	await frames(1)
	await settled_picture(scatter)
	return scatter.get_batches().filter(func(batch): return batch.seen)


## The area, and its sRGB colour. That is mixed in linear light, as the eye mixes small pixels.
func look():
	var pictures = []
	for backdrop in [Color.BLACK, BACKDROP] if has_glass else [BACKDROP]:
		environment.background_color = backdrop
		flat.albedo_color = backdrop
		await RenderingServer.frame_post_draw
		pictures.append(get_viewport().get_texture().get_image())
	var sum = Color(0, 0, 0, 0)
	for index in 320 * 240:
		var color = pictures[-1].get_pixel(index % 320, index / 320)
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
	var far = (await shown(scatter, start * 1.7)).filter(func(own): return not own.impostor)
	equal(far.size(), int(title == "windmill"), title + "'s batches of meshes")
	var impostors = await looks(start)
	for index in meshes.size():
		var area = impostors[index].area / meshes[index].area - 1.0
		var color = (impostors[index].color - meshes[index].color).length()
		color /= meshes[index].color.length()
		color *= signf(impostors[index].color.length() - meshes[index].color.length())
		print("  %s, view %d: area %+.3f, colour %+.3f" % [title, index, area, color])
		check(absf(area) < 0.1 and absf(color) < 0.05, "%s differs in view %d" % [title, index])
	scatter.free()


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
