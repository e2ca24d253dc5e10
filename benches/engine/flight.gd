extends SceneTree
## Flies the route and reports main-thread time.
##
## Options, after `--`: `--densities=1,4`, `--rules=PRESET` and `--pictures=FOLDER`.

const Island: GDScript = preload("res://island.gd")
const Route: GDScript = preload("res://benches/route.gd")
const Stopwatch: GDScript = preload("res://benches/stopwatch.gd")

const FRAMES_PER_SECOND: int = 60
const ROW: String = "%-8s %-8s %7s %7s %6s %8s %10s %8s %8s"

var _island: Island
var _camera: Camera3D = Camera3D.new()


func _initialize() -> void:
	_run.call_deferred()


func _run() -> void:
	Engine.max_fps = FRAMES_PER_SECOND
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	_island = load("res://island.tscn").instantiate()
	root.add_child(_island)
	_island.get_node("Overlay").queue_free()
	var eye: Camera3D = root.get_camera_3d()
	_camera.set_perspective(eye.fov, eye.near, eye.far)
	_island.add_child(_camera)
	_camera.make_current()

	var adapter: String = RenderingServer.get_video_adapter_name()
	print(
		(
			"%s, %d cores; %s on %s"
			% [
				OS.get_processor_name(),
				OS.get_processor_count(),
				RenderingServer.get_current_rendering_method(),
				adapter
			]
		)
	)
	var software: bool = "llvmpipe" in adapter or "SwiftShader" in adapter or "Basic" in adapter
	if software:
		print("Software renderer: everything is uploaded, but nothing is drawn in flight.")
		print("These figures say nothing about a video card.")
	await _time_flights(software)
	var folder: String = Island.option("pictures", "")
	if folder:
		await _take_pictures(folder, software)
	quit()


func _time_flights(software: bool) -> void:
	var size: Vector2i = root.size
	if software:
		# It would take seconds a frame. The scene is still culled and its instances updated.
		root.size = Vector2i(64, 64)
		_camera.cull_mask = 0
		_camera.environment = Environment.new()
	var watches: Dictionary[String, Stopwatch] = {
		"scatter": Stopwatch.new(_island.scatter, 10), "ground": Stopwatch.new(_island.ground, 20)
	}
	for watch: Stopwatch in watches.values():
		root.add_child(watch)
	print('\nMain-thread ms a frame, with the "%s" rules.' % Island.option("rules", "island"))
	print("Busy frames are those in which the node did any work.\n")
	var titles: Array[String] = ["node", "density", "pieces", "frames", "busy", "mean"]
	print(ROW % (titles + ["busy mean", "busy 99%", "worst"]))
	for density: float in Island.option("densities", "1").split_floats(","):
		_island.scatter.density = density
		await _time_flight(watches)
	for watch: Stopwatch in watches.values():
		watch.queue_free()
	root.size = size
	_camera.cull_mask = 1
	_camera.environment = null


func _time_flight(watches: Dictionary[String, Stopwatch]) -> void:
	var frames: int = roundi(Route.LEG_LENGTH / Route.SPEED * FRAMES_PER_SECOND)
	var pieces: int = 0
	_island.leader.flying = true
	_fly_to(Route.LEGS[0], 0.0)
	await _settle()
	for watch: Stopwatch in watches.values():
		watch.clear()
	var start_msec: int = Time.get_ticks_msec()
	for leg: Vector3 in Route.LEGS:
		for frame: int in frames:
			_fly_to(leg, Route.LEG_LENGTH * frame / frames)
			await process_frame
		pieces += _island.scatter.get_stats().pieces
	var seconds: float = (Time.get_ticks_msec() - start_msec) / 1000.0

	for title: String in watches:
		var all: PackedFloat64Array = watches[title].all_ms
		var busy: PackedFloat64Array = watches[title].busy_ms
		var held: String = str(pieces / Route.LEGS.size()) if title == "scatter" else "-"
		var cells: Array = [title, _island.scatter.density, held, all.size(), busy.size()]
		var times: Array[float] = [Stopwatch.mean(all), Stopwatch.mean(busy)]
		times.append_array([Stopwatch.percentile(busy, 0.99), Stopwatch.percentile(all, 1.0)])
		print(ROW % (cells + times.map(func(ms: float) -> String: return "%.3f" % ms)))
	print("flown at %.0f frames a second" % (frames * Route.LEGS.size() / seconds))


func _fly_to(leg: Vector3, distance: float) -> void:
	var place: Vector2 = Vector2(leg.x, leg.y) + Route.direction(leg.z) * distance
	_look_from(place, Route.ALTITUDE, leg.z)
	_island.leader.position = _camera.position + _camera.basis.z * 4.0


func _look_from(place: Vector2, altitude: float, bearing: float) -> void:
	var height: float = maxf(_island.leader.ground_at(place), 0.0) + altitude
	_camera.position = Vector3(place.x, height, place.y)
	_camera.rotation_degrees = Vector3(-minf(altitude * 0.3, 7.0), bearing, 0.0)


func _settle() -> void:
	while not (_island.scatter.is_settled() and _island.ground.is_settled()):
		await process_frame


func _take_pictures(folder: String, software: bool) -> void:
	_island.scatter.density = 1.0
	_island.leader.flying = false
	print("")
	for title: String in Route.VIEWS:
		var view: Vector4 = Route.VIEWS[title]
		_look_from(Vector2(view.x, view.y), view.z, view.w)
		_island.leader.heading = deg_to_rad(view.w)
		_island.leader.put_at(Vector2(view.x, view.y) + Route.direction(view.w) * 7.0)
		root.disable_3d = software
		await create_timer(1.5).timeout
		await _settle()
		root.disable_3d = false
		for _frame: int in 3:
			await RenderingServer.frame_post_draw
		var path: String = folder.path_join(title + ".png")
		if root.get_texture().get_image().save_png(path) == OK:
			print("Saved ", path)
