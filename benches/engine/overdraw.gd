extends "pictures.gd"
## Counts what a weak video card would feel in each of the island's views: the alpha-tested
## fragments of the scatter for each pixel, their texture fetches, and the triangles in shadows.
##
## Those shaders are rewritten to add up, so opaque things hide a fragment and other leaves do not.
## It takes the options of `pictures.gd`.

const Census: GDScript = preload("res://addons/strewn/trial/census.gd")

## What one fragment, or one fetch, adds to a pixel.
const UNIT: float = 1.0 / 64.0
const MODES: String = "render_mode blend_add, unshaded, depth_draw_never, fog_disabled, "
const COUNTER: String = """float counted(inout float fetches) { fetches += 1.0; return 1.0; }
void fragment() { float fetches = 0.0; float threshold;"""

var _counters: Dictionary[Shader, Shader] = {}


func _record(title: String, island: Island) -> void:
	Engine.time_scale = 0.0
	root.use_hdr_2d = true
	root.msaa_3d = Viewport.MSAA_DISABLED
	root.get_camera_3d().environment = Environment.new()
	await _mean_color()
	var casters: int = root.get_render_info(
		Viewport.RENDER_INFO_TYPE_SHADOW, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME
	)
	var batches: Array[Dictionary] = island.scatter.get_batches().filter(
		func(batch: Dictionary) -> bool: return batch.material and (batch.cutout or batch.impostor)
	)
	var shaders: Dictionary[ShaderMaterial, Shader] = {}
	for batch: Dictionary in batches:
		shaders[batch.material] = batch.material.shader
	for material: ShaderMaterial in shaders:
		if not shaders[material] in _counters:
			_counters[shaders[material]] = _counting(shaders[material].code)
		material.shader = _counters[shaders[material]]
	var sums: Color = await _mean_color()
	Census.show_batches(false, batches)
	sums = (sums - await _mean_color()) / UNIT
	Census.show_batches(true, batches)
	for material: ShaderMaterial in shaders:
		material.shader = shaders[material]
	Engine.time_scale = 1.0
	var figures: Array = [title, sums.r, sums.g, casters / 1e6]
	print("%s: %.2f fragments and %.2f fetches a pixel, and %.2f M triangles in shadows" % figures)


func _counting(source: String) -> Shader:
	var start: int = source.rfind("void fragment() {")
	var end: int = source.find("\n}", start)
	var body: String = source.substr(start, end - start).trim_prefix("void fragment() {")
	body = body.replace("ALPHA_SCISSOR_THRESHOLD", "threshold")
	body = body.replace("textureLod(", "counted(fetches) * textureLod(")
	body += "\nALBEDO = vec3(1.0, fetches, 0.0) * %f; ALPHA = 1.0;" % UNIT
	var shader: Shader = Shader.new()
	shader.code = (
		source.left(start).replace("render_mode ", MODES) + COUNTER + body + source.substr(end)
	)
	return shader


func _mean_color() -> Color:
	await RenderingServer.frame_post_draw
	var image: Image = root.get_texture().get_image()
	var sum: Color = Color(0.0, 0.0, 0.0)
	for y: int in image.get_height():
		var row: Color = Color(0.0, 0.0, 0.0)
		for x: int in image.get_width():
			row += image.get_pixel(x, y)
		sum += row / image.get_width()
	return sum / image.get_height()
