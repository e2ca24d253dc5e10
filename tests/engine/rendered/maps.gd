extends "res://tests/studio.gd"
## How a rock's maps are drawn.

const ON_EVERY_RENDERER = ["*draws_a_rock*"]


func _init():
	super()
	environment.ambient_light_energy = 0.2
	add_child(with(DirectionalLight3D.new(), {rotation = Vector3(-0.6, 0.9, 0.0)}))


## The mean difference in brightness, over the pixels that both pictures cover.
func mean_gap(image, other):
	var gaps = []
	for y in range(0, image.get_height(), 2):
		for x in range(0, image.get_width(), 2):
			var pair = [image.get_pixel(x, y), other.get_pixel(x, y)]
			if not pair.any(is_backdrop):
				gaps.append(absf(pair[0].get_luminance() - pair[1].get_luminance()))
	check(gaps.size() > 1000, "the rock is in view")
	return gaps.reduce(func(sum, gap): return sum + gap) / gaps.size()


func test_scatter_draws_a_rock_as_its_own_node_does():
	var recipe = rock("boulder", {family = "sandstone", texture_size = 256})
	var scatter = lone(0)
	scatter.rules.layers[0].rules[0].variants = [recipe]
	look_down(Vector3.UP * 5.0, 2.4)
	var scattered = await settled_picture(scatter)
	scatter.free()
	var node = await piece_node(recipe)
	var same = mean_gap(scattered, await picture())
	recipe.relief = 0.0
	await built(node)
	var smoothed = mean_gap(scattered, await picture())
	# Only the scatter's shader has the second, finer layer of grit.
	check(same < 0.015 and smoothed > same * 1.7, "they differ by %s, not %s" % [same, smoothed])


func test_a_coarse_levels_normal_map_lights_it_as_the_finest_is_lit():
	var bare = {relief = 0.0, grain = 0.0, vary = 0.0, edges = 0.0, fracture = 0.0}
	var node = await piece_node(with(rock("outcrop", bare), {texture_size = 512}))
	look_down(Vector3.UP * 9.0, 6.0)
	node.level = 0
	var finest = await picture()
	node.level = 2
	var mapped = mean_gap(finest, await picture())
	node.get_piece().materials[0].normal_enabled = false
	var unmapped = mean_gap(finest, await picture())
	check(mapped < unmapped * 0.6, "it differs by %s with its map, %s without" % [mapped, unmapped])
