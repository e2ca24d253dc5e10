extends "res://tests/terrain3d_suite.gd"
## Compares pieces with what Terrain3D itself draws. It needs the real library and a renderer.

const PIXELS = 1024
## Metres across the picture, which looks straight down on the origin.
const VIEW = 64.0
const NAMES = ["rock", "grass", "road"]
## Shows the height of whatever is behind it, as red in coarse steps and green in fine ones.
const HEIGHT_SHADER = """
shader_type spatial;
render_mode unshaded, depth_test_disabled, cull_disabled;
uniform sampler2D depths : hint_depth_texture, filter_nearest;
void vertex() {
	POSITION = vec4(VERTEX.xy * 2.0, 1.0, 1.0);
}
void fragment() {
	vec4 seen = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, texture(depths, SCREEN_UV).r, 1.0);
	float height = (INV_VIEW_MATRIX * vec4(seen.xyz / seen.w, 1.0)).y;
	ALBEDO = vec3(floor(height) / 64.0, fract(height), 0.0);
}
"""


func picture(terrain, shows_heights = false):
	var viewport = with(SubViewport.new(), {size = Vector2i.ONE * PIXELS, use_hdr_2d = true})
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	viewport.debug_draw = Viewport.DEBUG_DRAW_UNSHADED
	var above = with(
		Camera3D.new(), {position = Vector3.UP * 100, rotation = Vector3(-PI / 2, 0, 0)}
	)
	above.set_orthogonal(VIEW, 1.0, 120.0)
	viewport.add_child(above)
	add_child(viewport)
	if shows_heights:
		var material = ShaderMaterial.new()
		material.shader = with(Shader.new(), {code = HEIGHT_SHADER})
		var screen = {mesh = QuadMesh.new(), material_override = material, extra_cull_margin = 999}
		above.add_child(with(MeshInstance3D.new(), screen))
	await ticks(3)
	await frames(3)
	await RenderingServer.frame_post_draw
	var image = viewport.get_texture().get_image()
	viewport.free()
	check(is_real and terrain.visible, "Terrain3D is installed")
	return image


func color_at(image, at):
	return image.get_pixelv(Vector2i((at / VIEW + Vector2(0.5, 0.5)) * PIXELS))


func slopes(at):
	return 20.0 + 9.0 * sin(at.x / 7.0) * cos(at.y / 8.0)


## The autoshader to the south. To the north, a soft blend and then a hard-edged road.
func painting(at):
	if at.y > 0.0:
		return AUTO
	if at.y > -16.0:
		return paint(2, 1, clampi(roundi(128.0 + at.x * 5.0), 0, 255))
	return paint(2 if absf(at.y + 24.0 + 4.0 * sin(at.x / 5.0)) < 2.0 else 1)


func test_each_texture_has_pieces_in_the_share_that_it_is_drawn():
	# Each is blend_sharpness, and the heights of the three textures.
	for setting in [[0.5, 0.5, 0.5, 0.5], [0.0, 1.0, 1.0, 1.0], [1.0, 0.25, 0.75, 0.5]]:
		var terrain = terrain_of(1.0, SQUARE, painting, slopes)
		var colors = [Color.RED, Color.GREEN, Color.BLUE]
		for id in 3:
			add_textures(terrain, {NAMES[id]: Color(colors[id], setting[id + 1])})
		enable_auto_shader(terrain)
		set_uniform(terrain, "blend_sharpness", setting[0])
		var image = await picture(terrain)
		var everywhere = clutter({}, 0.5)
		var sites = places(everywhere, 31.0)
		everywhere.free()
		for id in 3:
			var share = func(at):
				var color = color_at(image, at)
				return color[id] / (color.r + color.g + color.b)
			var scatter = clutter({biomes = [NAMES[id]]}, 0.5)
			var shares = places(scatter, 31.0).map(share)
			var astray = shares.filter(func(own): return own < 0.02).size()
			var due = sites.map(share).reduce(func(sum, own): return sum + own)
			var facts = [setting, NAMES[id], shares.size(), due, astray]
			print("  %s %s: %d pieces for %d, and %d on another texture" % facts)
			check(astray < shares.size() * 0.004, "%s has pieces elsewhere" % NAMES[id])
			check(absf(shares.size() / due - 1.0) < 0.03, "%s has its share" % NAMES[id])
			scatter.free()
		terrain.free()


func test_the_ground_is_the_surface_that_is_drawn_up_to_its_border():
	for background in Background.values():
		# Terrain3D 1.1's noise crashes Mesa's software renderer, with or without the addon.
		if [version, background] == ["1.1", Background.NOISE]:
			if "llvmpipe" in RenderingServer.get_video_adapter_name():
				continue
		# The view holds three quarters of the region's corner, and the empty quarter.
		var terrain = terrain_of(1.0, SQUARE.slice(1), func(_at): return 0, bumps)
		terrain.material.world_background = background
		set_uniform(terrain, "ground_level", 2.0)
		set_uniform(terrain, "region_blend", 0.9)
		var image = await picture(terrain, true)
		var scatter = clutter()
		scatter.visible = false
		var errors = []
		for index in 10000:
			var pixel = Vector2i(index % 100, index / 100) * 10 + Vector2i(11, 13)
			var at = (Vector2(pixel) + Vector2(0.5, 0.5)) * VIEW / PIXELS - Vector2.ONE * VIEW / 2
			var color = image.get_pixelv(pixel)
			var error = absf(scatter.get_ground_height(at) - roundf(color.r * 64.0) - color.g)
			if not is_nan(error):
				errors.append(error)
		print(
			"  background %d: %d places, %.4f m at most" % [background, errors.size(), errors.max()]
		)
		check(errors.size() > 7000 and errors.max() < 0.01, "the heights agree")
		scatter.free()
		terrain.free()
