extends SceneTree
## What seasons, tramplers, growth on meshes and navigation cost the main thread.

const Stopwatch: GDScript = preload("res://addons/strewn/trial/stopwatch.gd")
const WOODLAND: PackedScene = preload("res://addons/strewn/worlds/woodland.tscn")
const OVERGROWTH: StrewnRules = preload("res://addons/strewn/presets/overgrowth.tres")

const FRAMES: int = 600

var _world: StrewnWorld3D = WOODLAND.instantiate()
var _scatter: StrewnScatter3D = _world.get_node("Scatter")
var _camera: Camera3D = Camera3D.new()


func _initialize() -> void:
	OS.low_processor_usage_mode_sleep_usec = 1000
	_run.call_deferred()


func _run() -> void:
	root.add_child(_camera)
	_world.terrain = StrewnIsland.new()
	root.add_child(_world)
	_camera.position = Vector3(1400, _scatter.get_ground_height(Vector2(1400, 3290)) + 1.0, 3290)
	await _world.settled
	var season: StrewnSeason = _world.get_node("Season")
	await _report("At rest", func(_frame: int) -> void: pass)
	var tween: Callable = func(frame: int) -> void:
		season.year = float(frame) / FRAMES
		season.snow = season.year
		season.wetness = season.year
	await _report("Tweening the year, the snow and the rain", tween)
	for count: int in [1, 64, 640]:
		await _trample(count)
	for rings: int in [224, 708]:
		await _grow(rings)
	await _navigate()
	quit()


## Calls `step` in each frame, for FRAMES frames or until it gives true.
func _report(title: String, step: Callable) -> void:
	var times: PackedFloat64Array = []
	var start: int = Time.get_ticks_usec()
	var stopwatch: Stopwatch = Stopwatch.new(_scatter)
	root.add_child(stopwatch)
	await process_frame
	var is_done: Variant = null
	while not is_done and (is_done != null or times.size() < FRAMES):
		is_done = step.call(times.size())
		await process_frame
		times.append(stopwatch.cpu_ms)
	var seconds: float = (Time.get_ticks_usec() - start) / 1e6
	var cells: Array = [title, Stopwatch.mean(times), Stopwatch.percentile(times, 1.0), seconds]
	print("%-44s mean %.3f ms a frame, worst %.2f ms, for %.2f s" % cells)
	stopwatch.queue_free()


func _trample(count: int) -> void:
	var crowd: Node3D = Node3D.new()
	root.add_child(crowd)
	crowd.position = _camera.position
	for index: int in count:
		var trampler: StrewnTrampler3D = StrewnTrampler3D.new()
		trampler.reach = 100.0
		trampler.position = Vector3(3.0 + index % 16, 10, 0).rotated(Vector3.UP, index * 2.4)
		crowd.add_child(trampler)
	await _report("%d tramplers" % count, func(_frame: int) -> void: crowd.rotate_y(0.005))
	crowd.queue_free()


func _grow(rings: int) -> void:
	var sphere: SphereMesh = SphereMesh.new()
	sphere.radius = 30.0
	sphere.height = 60.0
	sphere.rings = rings
	sphere.radial_segments = rings
	var host: MeshInstance3D = MeshInstance3D.new()
	host.mesh = sphere
	host.position = _camera.position
	root.add_child(host)
	var growth: StrewnMeshScatter3D = StrewnMeshScatter3D.new()
	growth.rules = OVERGROWTH
	host.add_child(growth)
	var is_grown: Callable = func(_frame: int) -> bool: return growth.is_settled()
	await _report("Growing on %d triangles" % (rings * (rings + 1) * 2), is_grown)
	host.queue_free()


func _navigate() -> void:
	var navigation: StrewnNavigation3D = StrewnNavigation3D.new()
	root.add_child(navigation)
	navigation.add_agent(_camera)
	await _report("Baking navigation", func(_frame: int) -> bool: return navigation.is_settled())
	var bakes: int = navigation.get_stats().bakes
	var trees: Array[Dictionary] = _scatter.get_pieces_in_rect(Rect2(1380, 3270, 40, 40), "trees")
	_scatter.remove_piece(trees[0].id)
	var is_baked: Callable = func(_frame: int) -> bool:
		return navigation.get_stats().bakes > bakes and navigation.is_settled()
	await _report("Baking it again for a felled tree", is_baked)
