extends SceneTree
## Flies 1,000 km over the demo island, and prints the resident memory on the way. With a renderer,
## everything is uploaded and nothing is drawn. It needs Linux. After `--`, it takes `--km=N`.

const Island: GDScript = preload("res://island.gd")
const Filling: GDScript = preload("filling.gd")

## Metres in a frame.
const STEP: float = 100.0
## After this many metres it waits until all is there, so that every level is built.
const REST_EVERY: float = 20_000.0
const REACH: float = 4200.0


func _initialize() -> void:
	OS.low_processor_usage_mode_sleep_usec = 0
	root.disable_3d = true
	_run.call_deferred()


func _run() -> void:
	var island: Island = load("res://island.tscn").instantiate()
	root.add_child(island)
	await island.started
	var camera: Camera3D = Camera3D.new()
	island.add_child(camera)
	camera.make_current()
	island.scatter.add_collision_source(camera)
	island.scatter.frame_budget_ms = 16.0
	var length: float = Island.option("km", "1000").to_float() * 1000.0
	var phase: float = 0.0
	var most: float = 0.0
	for frame: int in range(1, roundi(length / STEP) + 1):
		# A Lissajous curve, which never repeats.
		phase += STEP / REACH / Vector2(cos(phase), cos(phase * sqrt(2.0)) * sqrt(2.0)).length()
		var at: Vector2 = Vector2(sin(phase), sin(phase * sqrt(2.0))) * REACH
		camera.position = Vector3(
			at.x, maxf(island.scatter.get_ground_height(at), 0.0) + 18.0, at.y
		)
		await process_frame
		while fmod(frame * STEP, REST_EVERY) == 0.0 and not island.world.is_settled():
			await process_frame
		most = maxf(most, Filling.resident_mb())
		if fmod(frame * STEP, length / 10.0) == 0.0:
			var video: float = (
				Performance.get_monitor(Performance.RENDER_VIDEO_MEM_USED) / (1 << 20)
			)
			var figures: Array = [frame * STEP / 1000, most, video]
			print("To %d km: at most %d MiB resident, and now %d MiB of video memory" % figures)
			most = 0.0
	quit()
