extends RefCounted
## Measures what the rest of the scenery costs in one view. Each part is the difference between
## frames with it and without it.

const StrewnCensus: GDScript = preload("census.gd")
const StrewnStopwatch: GDScript = preload("stopwatch.gd")

const LAMP_RANGE: float = 12.0

## How many frames are timed. With none, there are only counts.
var frames: int = 40

var _scatter: StrewnScatter3D
var _camera: Camera3D
var _borrow: Callable


## `borrow` sets a property of an object, and puts it back if the trial ends early.
func _init(scatter: StrewnScatter3D, camera: Camera3D, borrow: Callable) -> void:
	_scatter = scatter
	_camera = camera
	_borrow = borrow


## The `parts` that there are, by name, and the whole frame's `texture_mb` and `buffer_mb`.
func measure() -> Dictionary:
	var nodes: Dictionary[String, Array] = {
		"ground": _find("StrewnGround3D"), "grass": _find("StrewnGrass3D"), "sea": []
	}
	# Hiding the ground would take its occluders away, and show more of the rest.
	_borrow.call(_camera.get_viewport(), "use_occlusion_culling", false)
	var streaming: Array = nodes.ground + nodes.grass + [_scatter]
	await _settle(streaming)
	for world: Node in _find("StrewnWorld3D"):
		nodes.sea.append_array(world.find_children("Sea", "MeshInstance3D", false, false))
	var whole: Dictionary = await _frame_cost()
	var costs: Dictionary = {
		parts = {"all": whole},
		texture_mb = Performance.get_monitor(Performance.RENDER_TEXTURE_MEM_USED) / 1e6,
		buffer_mb = Performance.get_monitor(Performance.RENDER_BUFFER_MEM_USED) / 1e6,
	}
	for title: String in nodes:
		var property: String = "layers" if title == "sea" else "render_layers"
		var layers: Array = nodes[title].map(func(node: Node) -> int: return node.get(property))
		if layers:
			costs.parts[title] = await _cost_of(_show_nodes.bind(nodes[title], property, layers))
			await _settle(streaming)
	var impostors: Array[Dictionary] = _scatter.get_batches().filter(
		func(batch: Dictionary) -> bool: return batch.impostor
	)
	if impostors:
		costs.parts["impostors"] = await _cost_of(StrewnCensus.show_batches.bind(impostors))
	var lamp: OmniLight3D = OmniLight3D.new()
	lamp.omni_range = LAMP_RANGE
	lamp.shadow_enabled = true
	lamp.position.z = -LAMP_RANGE / 2.0
	_camera.add_child(lamp)
	await _settle(streaming)
	costs.parts["lamp"] = await _cost_of(lamp.set_visible, lamp)
	lamp.free()
	return costs


## The nodes of that class that are seen in the scatter's world.
func _find(type: String) -> Array[Node]:
	var is_seen: Callable = func(node: Node3D) -> bool:
		return node.is_visible_in_tree() and node.get_world_3d() == _scatter.get_world_3d()
	return _scatter.get_tree().root.find_children("*", type, true, false).filter(is_seen)


## Nothing is drawn meanwhile. A node that is disabled would never settle.
func _settle(nodes: Array) -> void:
	var is_done: Callable = func(node: Node) -> bool:
		return not node.can_process() or node.call("is_settled")
	_camera.get_viewport().disable_3d = true
	await _scatter.get_tree().process_frame
	while not nodes.all(is_done):
		await _scatter.get_tree().process_frame
	_camera.get_viewport().disable_3d = false


## It goes by their render `layers`, so that their children stay.
func _show_nodes(shown: bool, nodes: Array, property: String, layers: Array) -> void:
	for index: int in nodes.size():
		_borrow.call(nodes[index], property, layers[index] if shown else 0)


func _cost_of(show: Callable, moving: Node3D = null) -> Dictionary:
	# Nothing else may change between the frames that are compared.
	var was_paused: bool = _scatter.get_tree().paused
	var mode: Node.ProcessMode = _scatter.process_mode
	_scatter.get_tree().paused = true
	_scatter.process_mode = Node.PROCESS_MODE_PAUSABLE
	var cost: Dictionary = await _frame_cost(moving)
	show.call(false)
	var others: Dictionary = await _frame_cost()
	show.call(true)
	_scatter.process_mode = mode
	_scatter.get_tree().paused = was_paused
	for title: String in cost:
		cost[title] -= others[title]
	return cost


## The `draw_calls` and `triangles` of a frame, and the renderer's median `cpu_ms` and `gpu_ms`.
## A lamp that is `moving` has its shadow drawn again in each frame.
func _frame_cost(moving: Node3D = null) -> Dictionary:
	if frames:
		await StrewnStopwatch.pipelines_compiled()
	var view: Viewport = _camera.get_viewport()
	var cpu: PackedFloat64Array = []
	var gpu: PackedFloat64Array = []
	# The card's times come a few frames late.
	for frame: int in range(-4 if frames else -1, frames):
		if moving:
			moving.position.x += 0.001
		await _scatter.get_tree().process_frame
		await RenderingServer.frame_post_draw
		if frame >= 0:
			var rid: RID = view.get_viewport_rid()
			cpu.append(RenderingServer.viewport_get_measured_render_time_cpu(rid))
			gpu.append(RenderingServer.viewport_get_measured_render_time_gpu(rid))
	var count: Callable = func(what: Viewport.RenderInfo) -> int:
		var seen: int = view.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, what)
		return seen + view.get_render_info(Viewport.RENDER_INFO_TYPE_SHADOW, what)
	var cost: Dictionary = {
		draw_calls = count.call(Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME),
		triangles = count.call(Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME),
	}
	if frames:
		cost.cpu_ms = StrewnStopwatch.percentile(cpu, 0.5)
		cost.gpu_ms = StrewnStopwatch.percentile(gpu, 0.5)
	return cost
