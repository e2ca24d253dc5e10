extends SceneTree
## Times erosion, routing, a settlement, and dragging a point of a short road and of a long one.

const Stopwatch: GDScript = preload("res://addons/strewn/trial/stopwatch.gd")

const ROUNDS: int = 5
const DRAGS: int = 21


func _initialize() -> void:
	OS.low_processor_usage_mode_sleep_usec = 1000
	_run.call_deferred()


func _run() -> void:
	root.add_child(Camera3D.new())
	var land: StrewnLandscape = StrewnLandscape.new()
	land.source = StrewnIsland.new()
	# A seed that the disk cache has not seen.
	land.seed = int(Time.get_unix_time_from_system())
	_report("\nEroding the 10 km island", await _time(_until.bind(land.is_built)))
	land.lake_density = 0.4
	_report("The same from the disk cache", await _time(_until.bind(land.is_built)))
	var ground: StrewnScatter3D = _scatter(land)
	var road: StrewnRoad3D = StrewnRoad3D.new()
	root.add_child(road)
	var route: Callable = road.route.bind(Vector3(-1500, 0, 2000), Vector3(500, 0, 2000))
	_report("Routing 2 km, with the first read of its ground", await _time(route))
	_report("The same again", await _time(route))
	var village: StrewnSettlement3D = StrewnSettlement3D.new()
	village.position = road.curve.get_point_position(0)
	root.add_child(village)
	_report("A village on it, with its props", await _time(_until.bind(village.is_built)))
	for node: Node in [village, road, ground]:
		node.free()
	await _compare_drags()
	quit()


func _compare_drags() -> void:
	var short: PackedFloat64Array = []
	var long: PackedFloat64Array = []
	for _round: int in ROUNDS:
		short.append(await _drag(200))
		long.append(await _drag(20000))
	var times: Array[float] = [Stopwatch.percentile(short, 0.5), Stopwatch.percentile(long, 0.5)]
	_report("Dragging a point of a 200 m road, on the main thread", times[0])
	_report("The same on a 20 km road, which is %.2f times that" % (times[1] / times[0]), times[1])


## The main thread's time from one edit until all has settled. The road has a point every 50 m.
func _drag(metres: int) -> float:
	var terrain: StrewnHeightmap = StrewnHeightmap.new()
	terrain.image = Image.create_empty(513, 513, false, Image.FORMAT_RF)
	terrain.size = Vector2(21000, 21000)
	var scatter: StrewnScatter3D = _scatter(terrain)
	var road: StrewnRoad3D = StrewnRoad3D.new()
	road.curve = Curve3D.new()
	for x: int in range(-metres >> 1, (metres >> 1) + 1, 50):
		road.curve.add_point(Vector3(x, 0, 0), Vector3.LEFT * 15.0, Vector3.RIGHT * 15.0)
	root.add_child(road)
	var times: PackedFloat64Array = []
	for step: int in DRAGS:
		var start: int = Time.get_ticks_usec()
		road.curve.set_point_position(road.curve.point_count >> 1, Vector3(0, 0, step + 1))
		scatter.get_ground_height(Vector2.ZERO)
		var msec: float = (Time.get_ticks_usec() - start) / 1000.0
		while not (scatter.is_settled() and road.is_built()):
			await process_frame
			msec += scatter.get_stats().main_thread_ms
		times.append(msec)
	road.free()
	scatter.free()
	return Stopwatch.percentile(times, 0.5)


func _scatter(terrain: Resource) -> StrewnScatter3D:
	var scatter: StrewnScatter3D = StrewnScatter3D.new()
	scatter.terrain = terrain
	scatter.rules = load("res://addons/strewn/presets/trial.tres")
	scatter.frame_budget_ms = 1000.0
	root.add_child(scatter)
	return scatter


func _until(is_done: Callable) -> void:
	while not is_done.call():
		await process_frame


func _time(work: Callable) -> float:
	var start: int = Time.get_ticks_usec()
	await work.call()
	return (Time.get_ticks_usec() - start) / 1000.0


func _report(title: String, msec: float) -> void:
	print("%s: %.2f ms" % [title, msec])
