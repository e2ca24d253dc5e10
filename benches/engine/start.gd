extends SceneTree
## Times a start on the island, until it is solid and all within 128 m is drawn. After `--`, `cold`
## empties the disk cache first, and `plain` leaves out the ground's textures and the grass.

const Route: GDScript = preload("res://addons/strewn/trial/route.gd")

const NEAR: float = 128.0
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
	var camera: Camera3D = Camera3D.new()
	camera.set_perspective(65.0, 0.25, 24000.0)
	var ground: StrewnGround3D = StrewnGround3D.new()
	ground.terrain = StrewnIsland.new()
	var scatter: StrewnScatter3D = StrewnScatter3D.new()
	scatter.terrain = ground.terrain
	scatter.rules = load("res://addons/strewn/presets/island.tres")
	scatter.world_seed = 7
	var nodes: Array[Node] = [ground, scatter]
	if "plain" in OS.get_cmdline_user_args():
		ground.set("textured", false)
	else:
		nodes.append(ClassDB.instantiate("StrewnGrass3D"))
		nodes[-1].set("terrain", ground.terrain)
	root.add_child(camera)
	for node: Node in nodes:
		root.add_child(node)
	ground.add_collision_source(camera)
	scatter.add_collision_source(camera)
	camera.global_transform = Route.new(scatter).view(Route.ISLAND[0], 0.0)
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
	return _is_settled(node) or stats.is_solid and stats.drawn_distance >= NEAR


func _is_settled(node: Node) -> bool:
	return node.call("is_settled")
