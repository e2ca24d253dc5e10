extends SceneTree
## Flies the island's route with the scatter and the ground, and times all of each frame's
## processing from outside the addon. So it can compare any two builds of the library. After `--`,
## `plain` turns the ground's textures off, `grass` adds a carpet, `dense` keeps a million pieces in
## range, and `walk` is a tenth as fast and as far, at eye level. On Linux, the time that the main
## thread waits for a core is left out.
##
## With a renderer, everything is uploaded and nothing is drawn.

const Route: GDScript = preload("res://addons/strewn/trial/route.gd")
const Stage: GDScript = preload("island_stage.gd")
const Stopwatch: GDScript = preload("res://addons/strewn/trial/stopwatch.gd")


class Last:
	extends Node

	var on_frame_end: Callable

	func _process(_delta: float) -> void:
		on_frame_end.call_deferred()


const FPS: int = 60

var _started_usec: int = 0
var _waited_usec: int = 0
var _times: PackedFloat64Array = []
var _grass: Node
var _grass_times: PackedFloat64Array = []
var _is_timing: bool = false


func _initialize() -> void:
	Engine.max_fps = FPS
	OS.low_processor_usage_mode_sleep_usec = 0
	process_frame.connect(_begin_frame)
	var last: Last = Last.new()
	last.on_frame_end = _end_frame
	last.process_priority = 1000
	root.add_child(last)
	_run.call_deferred()


## How long this thread has waited for a core so far, or 0 where the system does not say.
func _waiting_usec() -> int:
	var file: FileAccess = FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ)
	return roundi(file.get_line().get_slice(" ", 1).to_int() / 1000.0) if file else 0


func _begin_frame() -> void:
	_waited_usec = _waiting_usec()
	_started_usec = Time.get_ticks_usec()


func _end_frame() -> void:
	if _is_timing:
		var took: int = Time.get_ticks_usec() - _started_usec
		_times.append(maxi(took - (_waiting_usec() - _waited_usec), 0) / 1000.0)
		if _grass:
			_grass_times.append(_grass.call("get_stats").main_thread_ms)


func _run() -> void:
	var options: PackedStringArray = OS.get_cmdline_user_args()
	var stage: Stage = Stage.new(root, not "plain" in options, "grass" in options)
	var camera: Camera3D = stage.camera
	var scatter: StrewnScatter3D = stage.scatter
	_grass = stage.grass
	if "dense" in options:
		scatter.density = 4.0
		for layer: StrewnLayer in scatter.rules.layers:
			layer.view_distance = minf(layer.view_distance * 2.7, 6000.0)
			layer.thin_distance *= 2.7
	var route: Route = Route.new(scatter)
	var is_walking: bool = "walk" in options
	root.disable_3d = DisplayServer.get_name() != "headless"
	for leg: Vector3 in Route.ISLAND:
		camera.global_transform = route.view(leg, 0.0)
		await process_frame
		while not (scatter.is_settled() and stage.ground.is_settled() and _is_built_ahead(scatter)):
			await process_frame
		print("%d pieces" % scatter.get_stats().pieces)
		# The route is worked out first, so that its own queries are not timed.
		var views: Array[Transform3D] = []
		for frame: int in ceili(route.length / Route.SPEED * FPS):
			views.append(route.view(leg, frame * Route.SPEED / FPS * (0.1 if is_walking else 1.0)))
			views[-1].origin.y -= Route.ALTITUDE - 1.7 if is_walking else 0.0
		for view: Transform3D in views:
			camera.global_transform = view
			await process_frame
			_is_timing = true
		_is_timing = false
	var summary: Dictionary = Stopwatch.summary(_times)
	var figures: Array = [summary.mean, summary.p99, summary.p99_9, summary.worst]
	print("\nA frame in flight: mean %.3f ms, 99%% %.2f, 99.9%% %.2f, worst %.2f" % figures)
	if _grass:
		print("Of that, the grass: mean %.3f ms" % Stopwatch.mean(_grass_times))
	quit()


func _is_built_ahead(scatter: StrewnScatter3D) -> bool:
	return scatter.get_stats().variants_unbuilt == 0
