extends SceneTree
## Times each job twice: as it is, and with ten times as much of one thing.
##
## Ten times the work may take 12 times as long, and ten times the unrelated state 1.5 times.
## Words after `--` choose rows, by the names of their methods.

const Stopwatch: GDScript = preload("res://addons/strewn/trial/stopwatch.gd")
const Jobs: GDScript = preload("scaling_jobs.gd")

const ROUNDS: int = 5
const WORK: float = 12.0
const UNRELATED: float = 1.5

## Each row has a title, a limit, the method that times the job, and the smaller amount.
const ROWS: Array[Array] = [
	["A first build, by pieces a site", WORK, &"build_by_pieces", 1],
	["A first build, by rules", WORK, &"build_by_rules", 10],
	["A first build, by keep-outs in view", WORK, &"build_by_keep_outs", 100],
	["A first build, by the world's width in km", UNRELATED, &"build_by_width", 10],
	["A ray, by far keep-outs", UNRELATED, &"ray_by_keep_outs", 1000],
	["A ray, by far keep-outs with a parent each", UNRELATED, &"ray_by_parents", 1000],
	["Moving a keep-out, by other keep-outs", UNRELATED, &"move_keep_out", 1000],
	["Moving a road's point, by its length in km", UNRELATED, &"move_road_point", 2],
	["A 4 m invalidate, by a heightmap's megapixels", UNRELATED, &"invalidate_heightmap", 2],
	["A 4 m invalidate, by a script's square km", UNRELATED, &"invalidate_script", 400],
	["A paint stroke, by other painted patches", UNRELATED, &"paint", 1000],
	["Planting, by earlier planted pieces", UNRELATED, &"plant_by_earlier", 5000],
	["Planting, by pieces planted", WORK, &"plant_many", 1000],
	["Removing, by earlier removals", UNRELATED, &"remove_by_earlier", 5000],
	["Refusing a query, by pieces over the limit", UNRELATED, &"refuse_query", 500000],
	["A tier change's longest frame, by walls", UNRELATED, &"wall_tier_frame", 650],
	["A tier change, by walls", WORK, &"wall_tier", 650],
	["Building rooms, by components", WORK, &"build_rooms", 120],
	["contains_body, by far components", UNRELATED, &"contains_body", 120],
	["Settling, by collision sources", WORK, &"settle_sources", 200],
]


func _initialize() -> void:
	OS.low_processor_usage_mode_sleep_usec = 1000
	_run.call_deferred()


func _run() -> void:
	root.add_child(Camera3D.new())
	var words: Array = OS.get_cmdline_user_args()
	print("\n%-48s %7s %10s %10s %6s %6s" % ["Job", "Amount", "ms", "ms at 10x", "Ratio", "Limit"])
	for row: Array in ROWS:
		if words.is_empty() or words.any(func(word: String) -> bool: return word in row[2]):
			await _report(row[0], row[1], row[2], row[3])
	quit()


func _report(title: String, limit: float, job: StringName, amount: int) -> void:
	var small: PackedFloat64Array = []
	var large: PackedFloat64Array = []
	for _round: int in ROUNDS:
		small.append(await _time(job, amount))
		large.append(await _time(job, amount * 10))
	var usual: float = Stopwatch.percentile(small, 0.5) / 1000.0
	var scaled: float = Stopwatch.percentile(large, 0.5) / 1000.0
	var cells: Array = [title, amount, usual, scaled, scaled / usual, limit]
	var verdict: String = "  OVER" if scaled / usual > limit else ""
	print("%-48s %7d %10.3f %10.3f %6.2f %6.1f" % cells, verdict)


func _time(job: StringName, amount: int) -> float:
	var jobs: Node3D = Jobs.new()
	root.add_child(jobs)
	var usec: float = await jobs.call(job, amount)
	await process_frame
	jobs.free()
	return usec
