extends SceneTree
## Times a first build with the budget lifted, and again with ten times as much of one thing.

const Stopwatch: GDScript = preload("res://addons/strewn/trial/stopwatch.gd")

const ROUNDS: int = 7
const USUAL: Dictionary = {pieces = 1, rules = 10, keep_outs = 100, kilometres = 10}


class Plain:
	extends StrewnScriptTerrain

	func _sample_height(_position: Vector2) -> float:
		return 0.0


func _initialize() -> void:
	OS.low_processor_usage_mode_sleep_usec = 1000
	_run.call_deferred()


func _run() -> void:
	root.add_child(Camera3D.new())
	print("\nWith ten times the")
	for what: String in USUAL:
		var ratios: PackedFloat64Array = []
		for _round: int in ROUNDS:
			var usual: float = await _time(USUAL)
			ratios.append(await _time(USUAL.merged({what: USUAL[what] * 10}, true)) / usual)
		print("%10s, it takes %.2f times as long" % [what, Stopwatch.percentile(ratios, 0.5)])
	quit()


## From making the scatter until it has settled.
func _time(amounts: Dictionary) -> float:
	var world: Node3D = Node3D.new()
	var luck: RandomNumberGenerator = RandomNumberGenerator.new()
	luck.seed = 1
	for _index: int in amounts.keep_outs:
		var keep_out: StrewnKeepOut3D = StrewnKeepOut3D.new()
		keep_out.position = Vector3(luck.randf_range(-500, 500), 0, luck.randf_range(-500, 500))
		world.add_child(keep_out)
	var terrain: Plain = Plain.new()
	terrain.size = Vector2.ONE * 1000.0 * amounts.kilometres
	terrain.spacing = 8.0
	var scatter: StrewnScatter3D = StrewnScatter3D.new()
	scatter.frame_budget_ms = 1000.0
	scatter.terrain = terrain
	scatter.rules = _rules(amounts)
	world.add_child(scatter)
	var start_usec: int = Time.get_ticks_usec()
	root.add_child(world)
	await scatter.settled
	var took: float = Time.get_ticks_usec() - start_usec
	await process_frame
	world.free()
	return took


## However many rules there are, they fill about as many sites between them.
func _rules(amounts: Dictionary) -> StrewnRules:
	var tuft: StrewnStandIn = StrewnStandIn.new()
	tuft.kind = StrewnStandIn.KIND_CLUTTER
	var layer: StrewnLayer = StrewnLayer.new()
	layer.spacing = 4.0 / sqrt(amounts.pieces)
	layer.view_distance = 500.0
	var all: Array = []
	for index: int in amounts.rules:
		var rule: StrewnRule = StrewnRule.new()
		rule.variants = [tuft]
		rule.chance = 2.0 / amounts.rules
		rule.patch_cover = 0.5
		rule.patch_seed = index
		all.append(rule)
	layer.rules = all
	var rules: StrewnRules = StrewnRules.new()
	rules.layers = [layer]
	return rules
