extends SubViewport
## Measures what this machine pays for a draw call, a triangle, an alpha test and motion, in a
## world of its own. Each is the difference between the median frames of two scenes.

const StrewnStopwatch: GDScript = preload("stopwatch.gd")

## What stands in for a software renderer's: figures for an RTX 4080 SUPER at 1280 by 720, from an
## article on the scatter trial of the game Blobber. It gives none for cards without shadows.
const PUBLISHED: Dictionary = {
	draw_call_us = 1.1,
	million_triangles_ms = 0.11,
	cards_ms = {solid_shadowed = 1.91, tested_shadowed = 3.55},
}
const DRAW_CALLS: int = 4000
const TRIANGLES: int = 8_000_000
const CARDS: int = 60_000
const PROPS: int = 2000
## One spins, one sways and one burns.
const MOVING: Array[String] = ["windmill", "banner", "campfire"]
const FRAMES: int = 40
const SOLID: String = "void fragment() { ALBEDO = texture(leaves, UV).rgb; }"
const TESTED: String = """void fragment() {
	vec4 texel = texture(leaves, UV);
	ALBEDO = texel.rgb;
	ALPHA = texel.a;
	ALPHA_SCISSOR_THRESHOLD = 0.5;
}"""

## Every load and the number of frames are multiplied by this.
var effort: float = 1.0

var _sun: DirectionalLight3D = DirectionalLight3D.new()
var _luck: RandomNumberGenerator = RandomNumberGenerator.new()


func _init() -> void:
	own_world_3d = true
	render_target_update_mode = SubViewport.UPDATE_ALWAYS
	_luck.seed = 1
	_sun.rotation_degrees = Vector3(-40.0, -55.0, 0.0)
	add_child(_sun)
	add_child(Camera3D.new())


static func is_software() -> bool:
	var adapter: String = RenderingServer.get_video_adapter_name().to_lower()
	var names: Array[String] = ["llvmpipe", "softpipe", "swiftshader", "basic render", "software"]
	return names.any(func(own: String) -> bool: return own in adapter)


## The same keys as `PUBLISHED`, and `solid` and `tested` for cards without shadows.
func measure() -> Dictionary:
	RenderingServer.viewport_set_measure_render_time(get_viewport_rid(), true)
	var empty: Vector2 = await _time([])
	var calls: int = ceili(DRAW_CALLS * effort)
	var speck: Mesh = _card(0.01, SOLID)
	var specks: Array[Node] = []
	for _index: int in calls:
		specks.append(_crowd(speck, 1))
	var costs: Dictionary = {draw_call_us = (await _time(specks) - empty).x * 1000.0 / calls}

	var ball: SphereMesh = SphereMesh.new()
	ball.radius = 0.05
	ball.height = 0.1
	var each: float = ball.get_faces().size() / 3.0
	var balls: int = ceili(TRIANGLES * effort / each)
	costs.million_triangles_ms = (await _time([_crowd(ball, balls)]) - empty).y * 1e6 / balls / each

	costs.cards_ms = {}
	for shadowed: bool in [false, true]:
		_sun.shadow_enabled = shadowed
		for kind: String in ["solid", "tested"]:
			_luck.seed = 2
			var card: Mesh = _card(1.5, SOLID if kind == "solid" else TESTED)
			var took: Vector2 = await _time([_crowd(card, ceili(CARDS * effort))])
			costs.cards_ms[kind + ("_shadowed" if shadowed else "")] = took.y
	return costs


## The `cpu_ms`, `gpu_ms` and `draw_calls` of props that are `moving`, and of the same when `still`.
func measure_props() -> Dictionary:
	var costs: Dictionary = {count = ceili(PROPS * effort)}
	var motion: RegEx = RegEx.create_from_string('"motion": "[a-z]+"')
	_sun.shadow_enabled = false
	for kind: String in ["still", "moving"]:
		_luck.seed = 3
		var crowds: Array[Node] = []
		for index: int in MOVING.size():
			var prop: StrewnProp = StrewnProp.new()
			prop.source = StrewnProp.get_piece_source(MOVING[index])
			if kind == "still":
				prop.source = motion.sub(prop.source, '"motion": null', true)
			var piece: StrewnPiece = await prop.build_async()
			crowds.append(_crowd(piece.meshes[1], floori((costs.count + index) / 3.0)))
		var took: Vector2 = await _time(crowds)
		var calls: int = get_render_info(RENDER_INFO_TYPE_VISIBLE, RENDER_INFO_DRAW_CALLS_IN_FRAME)
		costs[kind] = {cpu_ms = took.x, gpu_ms = took.y, draw_calls = calls}
	return costs


func _card(side: float, code: String) -> Mesh:
	var picture: Image = Image.create_empty(256, 256, false, Image.FORMAT_RGBA8)
	for _leaf: int in 150:
		var corner: Vector2i = Vector2i(_luck.randi_range(0, 240), _luck.randi_range(0, 240))
		picture.fill_rect(Rect2i(corner, Vector2i(16, 16)), Color.FOREST_GREEN)
	picture.generate_mipmaps()
	var material: ShaderMaterial = ShaderMaterial.new()
	material.shader = Shader.new()
	var head: String = "shader_type spatial; render_mode cull_disabled; uniform sampler2D leaves;"
	material.shader.code = head + code
	material.set_shader_parameter("leaves", ImageTexture.create_from_image(picture))
	var card: QuadMesh = QuadMesh.new()
	card.size = Vector2(side, side)
	card.material = material
	return card


## That many of `mesh`, turned at random, all in view.
func _crowd(mesh: Mesh, count: int) -> Node:
	var crowd: MultiMeshInstance3D = MultiMeshInstance3D.new()
	crowd.multimesh = MultiMesh.new()
	crowd.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	crowd.multimesh.mesh = mesh
	crowd.multimesh.instance_count = count
	for index: int in count:
		var way: Vector3 = Vector3(_luck.randf_range(-0.7, 0.7), _luck.randf_range(-0.4, 0.4), -1.0)
		var turn: Basis = Basis.from_euler(Vector3(_luck.randf(), _luck.randf(), 0.0) * TAU)
		var away: float = lerpf(10.0, 100.0, sqrt(_luck.randf()))
		crowd.multimesh.set_instance_transform(index, Transform3D(turn, way * away))
	return crowd


## The renderer's median milliseconds with `nodes`, on the processor (x) and the video card (y).
func _time(nodes: Array[Node]) -> Vector2:
	for node: Node in nodes:
		add_child(node)
	if not is_software():
		await StrewnStopwatch.pipelines_compiled()
	var cpu: PackedFloat64Array = []
	var gpu: PackedFloat64Array = []
	# The card's times come a few frames late.
	for frame: int in range(-4, ceili(FRAMES * effort)):
		await RenderingServer.frame_post_draw
		if frame >= 0:
			cpu.append(RenderingServer.viewport_get_measured_render_time_cpu(get_viewport_rid()))
			gpu.append(RenderingServer.viewport_get_measured_render_time_gpu(get_viewport_rid()))
	for node: Node in nodes:
		node.free()
	return Vector2(StrewnStopwatch.percentile(cpu, 0.5), StrewnStopwatch.percentile(gpu, 0.5))
