extends Node3D
## Measures what a scatter costs on this machine, and works out what each of its layers may cost.
##
## Add it to a scene and set `scatter`, or run it by itself on the demo island. After `--` on the
## command line, `--trial-NAME=VALUE` sets any property but `scatter` and `legs`.

## Gives what is saved as JSON. It is empty if the trial could not be run.
signal finished(results: Dictionary)

const StrewnBudget: GDScript = preload("budget.gd")
const StrewnCensus: GDScript = preload("census.gd")
const StrewnFlight: GDScript = preload("flight.gd")
const StrewnOptions: GDScript = preload("options.gd")
const StrewnReport: GDScript = preload("report.gd")
const StrewnRoute: GDScript = preload("route.gd")
const StrewnScenery: GDScript = preload("scenery.gd")
const StrewnScreen: GDScript = preload("panel.gd")
const StrewnStopwatch: GDScript = preload("stopwatch.gd")
const StrewnUnitCosts: GDScript = preload("unit_costs.gd")

## The version of the JSON.
const FORMAT: int = 1
const EYE_HEIGHT: float = 1.7

## The scatter to measure, in its own scene and light. With none, the trial makes one.
@export var scatter: StrewnScatter3D
## The rules of the scatter that it makes. With none, it has the island's.
@export var rules: StrewnRules
## The ground of the scatter that it makes. With none, it has the island.
@export var terrain: Resource
## The route is flown with scatter off, and at each of these. The budget is for the first.
@export var densities: PackedFloat64Array = [1.0, 2.0, 4.0]
## Each leg as (X, Z, bearing): its start in the scatter's own space, and degrees anticlockwise from
## -Z. With none, the island has its own, and any other ground is searched for its densest and its
## highest place.
@export var legs: Array[Vector3] = []
## How far each leg is flown. One that the trial finds is at most 0.7 of the ground's shorter side.
@export_range(10.0, 10000.0, 1.0, "suffix:m") var leg_length: float = 500.0
## Draw calls and triangles are counted this often along each leg.
@export_range(10.0, 10000.0, 1.0, "suffix:m") var count_every: float = 25.0
## Where `trial.json` and `trial.md` are saved.
@export var folder: String = "user://strewn_trial"
## Whether the game ends when the trial does.
@export var quits: bool = false

@export_group("Assumptions")
## The frames a second that the game must keep up.
@export_range(10, 1000, 1, "suffix:Hz") var refresh_rate: int = 60
## How many times slower than this machine the weakest one is.
@export_range(0.1, 1000.0, 0.1) var slowdown: float = 8.0
## The share of that machine's frame that scatter may have.
@export_range(0.01, 1.0, 0.01) var share: float = 0.25

var _camera: Camera3D = Camera3D.new()
var _screen: StrewnScreen = StrewnScreen.new()
var _ground: StrewnGround3D
var _route: StrewnRoute
var _results: Dictionary = {format = FORMAT}
var _is_headless: bool = DisplayServer.get_name() == "headless"
var _is_software: bool = StrewnUnitCosts.is_software()
## What has been changed for the trial: each an object, a property and its old value.
var _borrowed: Array[Array] = []


func _init() -> void:
	_camera.set_perspective(65.0, 0.25, 24000.0)
	add_child(_camera, false, INTERNAL_MODE_BACK)
	add_child(_screen, false, INTERNAL_MODE_BACK)


func _ready() -> void:
	_run.call_deferred()


func _exit_tree() -> void:
	_give_back()


func _run() -> void:
	var problem: String = StrewnOptions.read(self, OS.get_cmdline_user_args())
	if not problem:
		problem = await _prepare()
	if not problem:
		await _measure()
		var report: StrewnReport = StrewnReport.new(_results)
		problem = report.save(folder)
		print(report.as_markdown())
		var place: String = ProjectSettings.globalize_path(folder)
		_screen.show_report(report.sections, problem if problem else "Saved in %s." % place)
	_give_back()
	if problem:
		push_error("Strewn's trial: " + problem)
		_screen.say(problem)
	if quits:
		get_tree().quit(1 if problem else 0)
	finished.emit(_results if _results.has("flights") else {})


## Sets the stage and the route, and gives what stops the trial, if anything does.
func _prepare() -> String:
	if scatter == null:
		_make_stage()
	_route = StrewnRoute.new(scatter)
	_route.length = leg_length
	_route.legs.assign(StrewnRoute.ISLAND if scatter.terrain is StrewnIsland and not legs else legs)
	if not scatter.is_inside_tree() or not scatter.get_terrain_rect().has_area():
		return "The scatter must be in the scene, with a terrain and rules that can be used."
	_borrow(scatter, "enabled", false)
	if not _route.legs:
		_screen.say("Looking for the densest and the highest ground")
		await _route.survey()
	return "" if _route.legs else "No ground was found. Set legs to where there is some."


func _make_stage() -> void:
	var here: String = (get_script() as Script).resource_path.get_base_dir()
	var stage: Node = (load(here.path_join("stage.tscn")) as PackedScene).instantiate()
	scatter = stage.get_node("Scatter")
	scatter.rules = rules if rules else load(here.get_base_dir().path_join("presets/island.tres"))
	scatter.terrain = terrain if terrain else StrewnIsland.new()
	_ground = stage.get_node("Ground")
	_ground.terrain = scatter.terrain
	_ground.add_collision_source(_camera)
	add_child(stage, false, INTERNAL_MODE_BACK)


func _measure() -> void:
	var window: Window = get_window()
	_results.machine = _machine()
	_results.assumptions = {refresh_rate = refresh_rate, slowdown = slowdown, share = share}
	_results.route = {
		length = _route.length, speed = StrewnRoute.SPEED, altitude = StrewnRoute.ALTITUDE
	}
	_results.route.legs = _route.legs.map(func(leg: Vector3) -> Array: return [leg.x, leg.y, leg.z])
	var vsync: DisplayServer.VSyncMode = DisplayServer.window_get_vsync_mode()
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	RenderingServer.viewport_set_measure_render_time(get_viewport().get_viewport_rid(), true)
	_borrow(Engine, "max_fps", refresh_rate)
	_borrow(scatter, "density", densities[0])
	_borrow(scatter, "process_mode", scatter.process_mode)
	_borrow(_camera, "current", true)
	scatter.add_collision_source(_camera)
	if _is_software:
		# A frame would take seconds. The scene is still culled, and its instances updated.
		_borrow(window, "size", Vector2i(128, maxi(roundi(128.0 / window.size.aspect()), 1)))
		_borrow(_camera, "environment", Environment.new())
		_borrow(_screen, "visible", false)
	await _fly()
	if not _is_headless:
		await _count()
		await _measure_scenery()
		await _work_out_budget()
	scatter.remove_collision_source(_camera)
	DisplayServer.window_set_vsync_mode(vsync)


func _machine() -> Dictionary:
	return {
		processor = OS.get_processor_name(),
		cores = OS.get_processor_count(),
		godot = Engine.get_version_info().string + (" debug" if OS.is_debug_build() else ""),
		renderer = RenderingServer.get_current_rendering_method(),
		adapter = RenderingServer.get_video_adapter_name(),
		size = "%d by %d" % [get_window().size.x, get_window().size.y],
		is_software = _is_software,
		is_headless = _is_headless,
	}


func _fly() -> void:
	var watch: StrewnStopwatch = StrewnStopwatch.new(scatter)
	var flight: StrewnFlight = StrewnFlight.new(scatter, _camera, _route, watch)
	var start: Transform3D = _route.view(_route.legs[0], 0.0)
	add_child(watch)
	flight.flown_frame.connect(_screen.graph.add)
	_camera.cull_mask = 0 if _is_software else 0xfffff
	_camera.global_transform = start
	await get_tree().process_frame
	scatter.enabled = true
	_results.start = await flight.arrive(start)
	_results.still_ms = await flight.stand()
	var flights: Array[Dictionary] = []
	for density: float in PackedFloat64Array([0.0]) + densities:
		var title: String = "density %s" % density if density else "scatter off"
		_screen.say("Flying with %s" % title)
		_screen.graph.mark(title)
		scatter.enabled = density > 0.0
		scatter.density = density if density else densities[0]
		# So that the first leg starts with a teleport, as the others do.
		await flight.arrive(_route.view(_route.legs[-1], _route.length))
		flights.append({density = density}.merged(await flight.fly()))
		if _is_software or _is_headless:
			flights[-1].erase("gpu_ms")
			flights[-1].series.erase("gpu_ms")
	_screen.say("Checking the timer")
	scatter.density = densities[0]
	_results.timer = await flight.check_timer()
	_results.flights = flights
	_camera.cull_mask = 0xfffff
	watch.free()


func _count() -> void:
	var census: StrewnCensus = StrewnCensus.new(scatter, _camera)
	var views: Array[Dictionary] = []
	census.stride = count_every
	_borrow(Engine, "max_fps", 0)
	_borrow(get_tree(), "paused", get_tree().paused)
	_borrow(scatter, "frame_budget_ms", 16.0)
	if _is_software:
		_borrow(scatter, "material_override", StrewnCensus.blank())
	if _ground and _is_software:
		_ground.visible = false
		_ground.process_mode = PROCESS_MODE_DISABLED
	for index: int in range(densities.size(), 0, -1):
		var flown: Dictionary = _results.flights[index]
		_screen.say("Counting at density %s" % flown.density)
		scatter.density = flown.density
		flown.views = await census.walk(_route)
		for title: String in ["draw_calls", "triangles"]:
			flown[title] = flown.views.map(func(view: Dictionary) -> int: return view[title]).max()
	for view: Dictionary in _worst_of_each_leg(_results.flights[1].views):
		await census.go_to(_route.view(_route.legs[view.leg], view.distance))
		views.append(view.merged(await census.count_in_detail(), true))
	_results.views = views


## It stands under the first of the worst views, since grass is drawn only from near the ground.
func _measure_scenery() -> void:
	_screen.say("Measuring the rest of the scenery")
	var view: Dictionary = _results.views[0]
	_camera.global_transform = _route.view(_route.legs[view.leg], view.distance)
	_camera.global_position.y -= StrewnRoute.ALTITUDE - EYE_HEIGHT
	if _ground:
		_dress_stage()
	var scenery: StrewnScenery = StrewnScenery.new(scatter, _camera, _borrow)
	scenery.frames = 0 if _is_software else scenery.frames
	_results.scenery = await scenery.measure()


## Gives the trial's own ground its textures, grass and sea, which the flights go without.
func _dress_stage() -> void:
	var addon: String = (get_script() as Script).resource_path.get_base_dir().get_base_dir()
	var world: StrewnWorld3D = StrewnWorld3D.new()
	world.terrain = scatter.terrain
	world.world_seed = scatter.world_seed
	world.sea_material = load(addon.path_join("worlds/water.tres"))
	world.add_child(StrewnGrass3D.new())
	_ground.add_sibling(world)
	_ground.reparent(world)
	_ground.textured = true
	_ground.visible = true
	_ground.process_mode = PROCESS_MODE_INHERIT


## The views with the most draw calls, and with the most triangles.
func _worst_of_each_leg(views: Array[Dictionary]) -> Array[Dictionary]:
	var worst: Array[Dictionary] = []
	for leg: int in _route.legs.size():
		var own: Array[Dictionary] = views.filter(
			func(view: Dictionary) -> bool: return view.leg == leg
		)
		for title: String in ["draw_calls", "triangles"]:
			own.sort_custom(func(a: Dictionary, b: Dictionary) -> bool: return a[title] > b[title])
			if not own[0] in worst:
				worst.append(own[0])
	return worst


func _work_out_budget() -> void:
	_screen.say("Measuring unit costs")
	var bench: StrewnUnitCosts = StrewnUnitCosts.new()
	bench.size = get_window().size
	bench.effort = 0.02 if _is_software else 1.0
	add_child(bench)
	_borrow(get_viewport(), "disable_3d", true)
	var costs: Dictionary = await bench.measure()
	_results.props = await bench.measure_props()
	bench.free()
	# Some drivers give no times.
	var figures: Array = [costs.draw_call_us, costs.million_triangles_ms] + costs.cards_ms.values()
	_results.measured_unit_costs = costs
	_results.unit_costs = (
		StrewnUnitCosts.PUBLISHED if _is_software or figures.min() <= 0.0 else costs
	)
	_results.allowance = StrewnBudget.allowance(_results.unit_costs, _results.assumptions)
	var ranges: Dictionary = {}
	for layer: StrewnLayer in scatter.rules.layers:
		if layer:
			ranges[layer.name] = minf(layer.view_distance, scatter.ring_ranges[-1])
	_results.classes = StrewnBudget.table(_results.views, _results.allowance, ranges)


## Sets a property until the trial ends.
func _borrow(object: Object, property: StringName, value: Variant) -> void:
	_borrowed.push_front([object, property, object.get(property)])
	object.set(property, value)


func _give_back() -> void:
	for loan: Array in _borrowed:
		if is_instance_valid(loan[0]):
			(loan[0] as Object).set(loan[1], loan[2])
	_borrowed.clear()
	if _route and _route.legs and _ground:
		_camera.make_current()
