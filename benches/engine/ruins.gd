extends SceneTree
## Times streaming the default ruins: from nothing, and then in flight with a collision source.

const Stopwatch: GDScript = preload("res://addons/strewn/trial/stopwatch.gd")

const SPEED: float = 30.0
const FLIGHT_FRAMES: int = 2400


func _initialize() -> void:
	Engine.max_fps = 60
	_run.call_deferred()


func _run() -> void:
	var camera: Camera3D = Camera3D.new()
	var node: StrewnRuins3D = StrewnRuins3D.new()
	camera.position = Vector3(-600.0, 70.0, 0.0)
	node.ruins = StrewnRuins.new()
	node.ruins.preset = StrewnRuins.PRESET_DEFAULT
	node.add_collision_source(camera)
	var start: int = Time.get_ticks_msec()
	root.add_child(camera)
	root.add_child(node)
	print("\nStreaming 2 km of ruins")
	while node.get_stats().triangles == 0:
		await process_frame
	print("All of it shows after %d ms" % (Time.get_ticks_msec() - start))
	await node.settled
	print("It has settled after %d ms: %s" % [Time.get_ticks_msec() - start, node.get_stats()])
	var times: PackedFloat64Array = []
	for _frame: int in FLIGHT_FRAMES:
		camera.position.x += SPEED / 60.0
		await process_frame
		times.append(node.get_stats().main_thread_ms)
	var figures: Array = [0.99, 0.999, 1.0].map(
		func(share: float) -> float: return Stopwatch.percentile(times, share)
	)
	print(
		(
			"In flight: mean %.2f ms, 99%% %.2f, 99.9%% %.2f, worst %.2f"
			% ([Stopwatch.mean(times)] + figures)
		)
	)
	quit()
