extends SceneTree
## Times a start on the island, until it is solid and all within 128 m is drawn. After `--`, `cold`
## empties the disk cache first, and `plain` leaves out the ground's textures and the grass.

const Flight: GDScript = preload("res://addons/strewn/trial/flight.gd")
const Route: GDScript = preload("res://addons/strewn/trial/route.gd")
const Stage: GDScript = preload("island_stage.gd")

const CACHE: String = "user://strewn_cache"


func _initialize() -> void:
	Engine.max_fps = 60
	root.disable_3d = true
	if "cold" in OS.get_cmdline_user_args() and DirAccess.dir_exists_absolute(CACHE):
		for file: String in DirAccess.get_files_at(CACHE):
			DirAccess.remove_absolute(CACHE.path_join(file))
	_run.call_deferred()


func _run() -> void:
	var start_msec: int = Time.get_ticks_msec()
	var is_dressed: bool = not "plain" in OS.get_cmdline_user_args()
	var stage: Stage = Stage.new(root, is_dressed, is_dressed)
	# The range that they have in 0.1, so that both versions place the same pieces.
	var trees: StrewnLayer = stage.scatter.rules.layers[1]
	trees.view_distance = 2048.0
	trees.thin_distance = 700.0
	trees.far_share = 0.5
	var nodes: Array = [stage.ground, stage.scatter] + ([stage.grass] if is_dressed else [])
	stage.camera.global_transform = Route.new(stage.scatter).view(Route.ISLAND[0], 0.0)
	var seconds: PackedFloat64Array = []
	for is_done: Callable in [_is_playable, _is_settled]:
		await process_frame
		while not nodes.all(is_done):
			await process_frame
		seconds.append((Time.get_ticks_msec() - start_msec) / 1000.0)
	print("\nPlayable within 128 m after %.2f s, and all drawn after %.2f s" % Array(seconds))
	quit()


func _is_playable(node: Node) -> bool:
	var stats: Dictionary = node.call("get_stats")
	return _is_settled(node) or stats.is_solid and stats.drawn_distance >= Flight.NEAR


func _is_settled(node: Node) -> bool:
	return node.call("is_settled")
