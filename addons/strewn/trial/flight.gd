extends RefCounted
## Flies the route, and times it.

## Gives the main thread's milliseconds, and the scatter's share of them.
signal flown_frame(cpu_ms: float, scatter_ms: float)

const StrewnRoute: GDScript = preload("route.gd")
const StrewnStopwatch: GDScript = preload("stopwatch.gd")

## A start is over when everything within this many metres is drawn.
const NEAR: float = 128.0
## The timer is checked in blocks of this many frames, with streaming on and off by turns.
const BLOCK: int = 30

var _scatter: StrewnScatter3D
var _camera: Camera3D
var _route: StrewnRoute
var _watch: StrewnStopwatch
var _step: float


func _init(
	scatter: StrewnScatter3D, camera: Camera3D, route: StrewnRoute, watch: StrewnStopwatch
) -> void:
	_scatter = scatter
	_camera = camera
	_route = route
	_watch = watch
	_step = StrewnRoute.SPEED / Engine.max_fps


## Jumps to `view`, and says how long the world took to catch up.
func arrive(view: Transform3D) -> Dictionary:
	var took: Dictionary = {}
	var start_msec: int = Time.get_ticks_msec()
	var frames: int = 0
	_camera.global_transform = view
	while not took.has("settled_s"):
		await _next_frame()
		frames += 1
		var stats: Dictionary = _scatter.get_stats()
		var seconds: float = (Time.get_ticks_msec() - start_msec) / 1000.0
		var is_settled: bool = _scatter.is_settled()
		if stats.is_solid or is_settled:
			took.get_or_add("solid_frames", frames)
		if stats.drawn_distance >= NEAR or is_settled:
			took.get_or_add("near_s", seconds)
		if is_settled:
			took.settled_s = seconds
	return took


## Flies every leg. The frames of teleports are not among those that are timed.
func fly() -> Dictionary:
	var viewport: RID = _camera.get_viewport().get_viewport_rid()
	var times: Dictionary[String, PackedFloat64Array] = {}
	for title: String in ["frame_ms", "cpu_ms", "gpu_ms", "scatter_ms"]:
		times[title] = PackedFloat64Array()
	var flown: Dictionary = {teleports = [], pieces = 0, bodies = 0, series = {}}
	for leg: Vector3 in _route.legs:
		var views: Array[Transform3D] = _views(leg)
		flown.teleports.append(await arrive(views[0]))
		for frame: int in views.size():
			_camera.global_transform = views[frame]
			await _next_frame()
			times.frame_ms.append(_watch.frame_ms)
			times.cpu_ms.append(_watch.cpu_ms)
			times.gpu_ms.append(RenderingServer.viewport_get_measured_render_time_gpu(viewport))
			times.scatter_ms.append(_watch.scatter_ms)
			flown_frame.emit(_watch.cpu_ms, _watch.scatter_ms)
			if frame % BLOCK == 0:
				var stats: Dictionary = _scatter.get_stats()
				flown.pieces = maxi(flown.pieces, stats.pieces)
				flown.bodies = maxi(flown.bodies, stats.bodies)
	for title: String in times:
		flown[title] = StrewnStopwatch.summary(times[title])
		flown.series[title] = times[title]
	return flown


## The scatter's mean milliseconds a frame while the camera is at rest, by its own timer.
func stand() -> float:
	await arrive(_camera.global_transform)
	var times: PackedFloat64Array = []
	for _frame: int in BLOCK * 4:
		await _next_frame()
		times.append(_scatter.get_stats().main_thread_ms)
	return StrewnStopwatch.mean(times)


## Flies the first leg by fits and starts, to see what streaming adds to whole frames.
func check_timer() -> Dictionary:
	var views: Array[Transform3D] = _views(_route.legs[0])
	var own: PackedFloat64Array = []
	var streaming: PackedFloat64Array = []
	var paused: PackedFloat64Array = []
	var mode: Node.ProcessMode = _scatter.process_mode
	await arrive(views[0])
	for first: int in range(0, mini(views.size(), BLOCK * 20), BLOCK):
		var block: Array[Transform3D] = views.slice(first, first + BLOCK)
		for view: Transform3D in block:
			_camera.global_transform = view
			await _next_frame()
			own.append(_scatter.get_stats().main_thread_ms)
			streaming.append(_watch.cpu_ms)
		# The frame that takes its bodies out of the world is not timed, nor the return.
		_scatter.process_mode = Node.PROCESS_MODE_DISABLED
		await _next_frame()
		for view: Transform3D in block:
			_camera.global_transform = view
			await _next_frame()
			paused.append(_watch.cpu_ms)
		_scatter.process_mode = mode
		await _next_frame()
	return {
		own_ms = StrewnStopwatch.mean(own),
		streaming_ms = StrewnStopwatch.mean(streaming),
		paused_ms = StrewnStopwatch.mean(paused),
	}


func _views(leg: Vector3) -> Array[Transform3D]:
	var views: Array[Transform3D] = []
	for frame: int in ceili(_route.length / _step):
		views.append(_route.view(leg, frame * _step))
	return views


func _next_frame() -> Signal:
	return _scatter.get_tree().process_frame
