extends SceneTree
## Times 100,000 pieces from nothing to drawn with the budget lifted, and weighs them.
##
## They are balls of 300 triangles, turned, tilted and scaled, over 510 m square of hills. After
## `--`, `impostors` also waits until the far ones are impostors.

const SIDE: int = 513
const PIECES: int = 100_000


func _initialize() -> void:
	# Headless, Godot would idle for 6.9 ms in each frame.
	OS.low_processor_usage_mode_sleep_usec = 1000
	_run.call_deferred()


func _run() -> void:
	root.add_child(Camera3D.new())
	var scatter: StrewnScatter3D = StrewnScatter3D.new()
	scatter.enabled = false
	scatter.impostors = "impostors" in OS.get_cmdline_user_args()
	scatter.frame_budget_ms = 1000.0
	scatter.worker_count = OS.get_processor_count()
	scatter.terrain = _hills()
	scatter.rules = _rules()
	root.add_child(scatter)
	await scatter.settled
	var before: float = resident_mb()
	var start_usec: int = Time.get_ticks_usec()
	scatter.enabled = true
	await scatter.settled
	var took: float = (Time.get_ticks_usec() - start_usec) / 1000.0
	var stats: Dictionary = scatter.get_stats()
	var figures: Array = [stats.pieces, stats.batches, took, resident_mb() - before]
	print("\n%d pieces in %d batches: %.1f ms, and %.1f MiB more resident memory" % figures)
	quit()


func _hills() -> StrewnHeightmap:
	var noise: FastNoiseLite = FastNoiseLite.new()
	noise.frequency = 0.006
	var terrain: StrewnHeightmap = StrewnHeightmap.new()
	var image: Image = Image.create_empty(SIDE, SIDE, false, Image.FORMAT_RF)
	for z: int in SIDE:
		for x: int in SIDE:
			image.set_pixel(x, z, Color(25.0 * noise.get_noise_2d(x, z), 0.0, 0.0))
	terrain.image = image
	terrain.size = Vector2(SIDE - 1, SIDE - 1)
	return terrain


func _rules() -> StrewnRules:
	var ball: SphereMesh = SphereMesh.new()
	ball.radial_segments = 15
	ball.rings = 9
	# So small that the spacing rule takes none away.
	ball.radius = 0.02
	ball.height = 0.04
	var model: StrewnModel = StrewnModel.new()
	model.source = ball
	model.collision = StrewnModel.COLLISION_NONE
	var rule: StrewnRule = StrewnRule.new()
	rule.variants = [model]
	rule.chance = 1.0
	rule.tilt = 10.0
	var layer: StrewnLayer = StrewnLayer.new()
	layer.rules = [rule]
	layer.spacing = (SIDE - 2.0) / sqrt(PIECES)
	layer.view_distance = 500.0
	var rules: StrewnRules = StrewnRules.new()
	rules.layers = [layer]
	return rules


## NAN where the system does not say.
static func resident_mb() -> float:
	var status: FileAccess = FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line: String = status.get_line()
		if line.begins_with("VmRSS"):
			return line.to_int() / 1024.0
	return NAN
