extends "res://tests/studio.gd"
## The swap between levels, as it is drawn. A stand-in rock swaps at 32 m and 130 m.

const ON_EVERY_RENDERER = ["*"]
const USER_SHADER = """
shader_type spatial;
render_mode unshaded;
#define STREWN_DISSOLVES
#include "res://addons/strewn/shaders/scatter_swap.gdshaderinc"
void vertex() { STREWN_SWAP; }
void fragment() { ALBEDO = vec3(0.0, 0.0, 1.0); STREWN_DISSOLVE; }
"""


func rocks():
	var scatter = scatter_of(ground(128.0), rules_of(StrewnStandIn.KIND_ROCK, 6.0))
	scatter.debug_view = StrewnScatter3D.DEBUG_VIEW_LEVELS
	return scatter


func test_pieces_of_one_cell_are_at_different_levels():
	var scatter = rocks()
	for height in [15.0, 28.0, 100.0, 250.0]:
		look_down_by_distance(Vector3(32, height, 32), 66.0)
		var image = await settled_picture(scatter)
		var seen = {}
		for piece in scatter.get_pieces_in_rect(Rect2(0, 0, 64, 64)):
			var away = piece.transform.origin.distance_to(camera.position)
			var level = debug_index(image, piece)
			var finest = int(away > 32 * 1.13) + int(away > 130 * 1.13)
			var coarsest = int(away > 32 * 0.87) + int(away > 130 * 0.87)
			check(level >= finest and level <= coarsest, "level %d at %d m" % [level, away])
			seen[level] = true
		equal(seen.size(), 2 if height < 30.0 else 1, "the number of levels from %d m" % height)


func test_the_swap_follows_field_of_view_bias_and_scale():
	var scatter = lone(StrewnStandIn.KIND_ROCK)
	scatter.debug_view = StrewnScatter3D.DEBUG_VIEW_LEVELS
	var rule = scatter.rules.layers[0].rules[0]
	camera.look_at_from_position(Vector3(0, 45, 0), Vector3.ZERO, Vector3.FORWARD)
	for step in [
		[camera, {fov = 75.0}, 1],
		[camera, {fov = 30.0}, 0],
		[scatter, {lod_bias = 0.05}, 2],
		[rule, {scale_min = 5.0, scale_max = 5.0}, 1],
	]:
		with(step[0], step[1])
		var image = await settled_picture(scatter)
		equal(debug_index(image, near(scatter, 5.0)[0]), step[2], "the level with %s" % step[1])


func test_an_orthogonal_camera_picks_levels_by_size_on_screen():
	var scatter = lone(StrewnStandIn.KIND_ROCK)
	scatter.debug_view = StrewnScatter3D.DEBUG_VIEW_LEVELS
	for step in [[10.0, 10.0, 0], [900.0, 10.0, 0], [10.0, 90.0, 1], [900.0, 90.0, 1]]:
		look_down(Vector3.UP * step[0], step[1])
		var level = debug_index(await settled_picture(scatter), near(scatter, 5.0)[0])
		equal(level, step[2], "the level from %d m, with a size of %d m" % step.slice(0, 2))


func test_each_half_of_a_split_screen_has_its_own_level():
	var scatter = lone(StrewnStandIn.KIND_ROCK)
	scatter.debug_view = StrewnScatter3D.DEBUG_VIEW_LEVELS
	var view = with(SubViewport.new(), {render_target_update_mode = SubViewport.UPDATE_ALWAYS})
	var other = with(Camera3D.new(), {environment = environment})
	view.add_child(other)
	add_child(view)
	for heights in [[15.0, 60.0, 0, 1], [60.0, 15.0, 1, 0]]:
		camera.look_at_from_position(Vector3.UP * heights[0], Vector3.ZERO, Vector3.FORWARD)
		other.look_at_from_position(Vector3.UP * heights[1], Vector3.ZERO, Vector3.FORWARD)
		var images = [await settled_picture(scatter), view.get_texture().get_image()]
		var levels = images.map(
			func(image): return debug_index_of(image.get_pixelv(image.get_size() / 2))
		)
		equal(levels, heights.slice(2), "the two levels")


func test_the_last_level_eases_out():
	var scatter = lone(StrewnStandIn.KIND_ROCK)
	var areas = []
	for height in range(360, 520, 10):
		look_down_by_distance(Vector3(0, height, 0), 4.0)
		areas.append(covered(await settled_picture(scatter)))
	for index in range(1, areas.size()):
		var lost = areas[index - 1] - areas[index]
		check(lost >= 0 and lost < areas[0] * 0.4, "it shrinks by degrees: %s" % [areas])
	check(areas[0] > 3000 and areas[-1] == 0, "from whole to nothing")


func test_a_users_shader_swaps_with_the_include():
	var scatter = rocks()
	look_down_by_distance(Vector3(32, 15, 32), 66.0)
	var built_in = covered(await settled_picture(scatter))
	var material = with(ShaderMaterial.new(), {shader = with(Shader.new(), {code = USER_SHADER})})
	with(scatter, {debug_view = 0, material_override = material})
	var image = await settled_picture(scatter)
	equal(count(image, func(color): return color.r < 0.1), built_in, "the area in blue")
	material.shader = load("res://addons/strewn/shaders/scatter_piece.gdshader")
	equal(covered(await picture()), built_in, "the area with the installed shader")
	var plain = USER_SHADER.replace("#define STREWN_DISSOLVES", "").replace("STREWN_DISSOLVE;", "")
	material.shader = with(Shader.new(), {code = plain})
	check(absf(covered(await picture()) - built_in) < built_in * 0.02, "it need not dissolve")
	material.shader = with(Shader.new(), {code = plain.replace("STREWN_SWAP;", "")})
	check(covered(await picture()) > built_in, "without the swap, levels pile up")


## Only a tree's shadow is in the picture. Its finest and coarsest levels have different outlines.
func check_shadows(light):
	var floor_mesh = with(PlaneMesh.new(), {size = Vector2(200, 200)})
	add_child(with(MeshInstance3D.new(), {mesh = floor_mesh, cast_shadow = 0}))
	environment.ambient_light_energy = 0.1
	light.shadow_enabled = true
	add_child(light)
	light.look_at_from_position(Vector3(-26, 20, 0), Vector3.ZERO)
	var scatter = lone(StrewnStandIn.KIND_TREE)
	scatter.rules.layers[0].view_distance = 2000.0
	var pictures = {}
	# The first two are one level at any distance. The last is finest at 22 m and coarsest at 420.
	for bias in [100.0, 0.01, 1.0]:
		scatter.lod_bias = bias
		for height in [22.0, 420.0]:
			look_down_by_distance(Vector3(19, height, 0), 20.0)
			camera.set_orthogonal(20.0, height - 15.0, height + 5.0)
			pictures[[bias, height]] = await settled_picture(scatter)
	for view in [[22.0, 100.0, 0.01], [420.0, 0.01, 100.0]]:
		var seen = pictures[[1.0, view[0]]]
		var from_right = difference(seen, pictures[[view[1], view[0]]])
		var from_wrong = difference(seen, pictures[[view[2], view[0]]])
		var report = "from %d m, %d pixels against %d" % [view[0], from_right, from_wrong]
		check(from_right < 20 and from_wrong > 500, report)


func test_sun_shadows_show_the_level_that_the_eye_sees():
	var sun = with(DirectionalLight3D.new(), {directional_shadow_fade_start = 1.0})
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	await check_shadows(sun)


func test_lamp_shadows_show_the_level_that_the_eye_sees():
	await check_shadows(with(OmniLight3D.new(), {omni_range = 120.0, omni_attenuation = 0.0}))


func test_one_mesh_dissolves_into_the_next_and_leaves_no_hole():
	var scatter = lone(StrewnStandIn.KIND_ROCK)
	scatter.debug_view = StrewnScatter3D.DEBUG_VIEW_LEVELS
	var shares = []
	var areas = []
	for step in 26:
		camera.look_at_from_position(
			Vector3(0, 24.0 + step * 0.5, 0), Vector3.ZERO, Vector3.FORWARD
		)
		var image = (await settled_picture(scatter)).get_region(Rect2i(140, 100, 40, 40))
		shares.append(
			count(image, func(own): return debug_index_of(own) == 1) / float(covered(image))
		)
		areas.append(covered(image) * camera.position.y ** 2)
	var between = shares.filter(func(share): return share > 0.1 and share < 0.9)
	check(shares[0] == 0.0 and shares[-1] == 1.0 and between.size() >= 2, str(shares))
	check(areas.min() > areas.max() * 0.7, "its areas are %s" % [areas])
