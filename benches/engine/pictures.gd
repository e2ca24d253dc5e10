extends SceneTree
## Takes pictures of the island, with no figures.
##
## Options, after `--`: `--pictures=FOLDER`, `--rules=PRESET`, `--sky=SKY`, `--views=A,B` for only
## those, `--qualities=low,high`, and `--random=SEED`, which adds two places on land.

const Island: GDScript = preload("res://island.gd")

const QUALITIES: PackedStringArray = ["low", "medium", "high", "ultra"]
const EYE_HEIGHT: float = 1.7
## X, Z, height above the ground, bearing and pitch.
const VIEWS: Dictionary[String, Array] = {
	"meadow": [578.0, 2922.0, EYE_HEIGHT, 32.0, 2.0],
	"forest": [1400.0, 3290.0, EYE_HEIGHT, 65.0, -2.0],
	"edge": [1492.0, 3440.0, EYE_HEIGHT, 10.0, 3.0],
	"shore": [300.0, 2290.0, EYE_HEIGHT, 10.0, -2.0],
	"village": [842.0, 3299.0, EYE_HEIGHT, 138.0, 2.0],
	"mountainside": [-1050.0, -880.0, EYE_HEIGHT, 5.0, 4.0],
	"vista": [-700.0, 900.0, 70.0, 15.0, -2.0],
	"air": [-1500.0, 4600.0, 1100.0, -15.0, -18.0],
}


func _initialize() -> void:
	DirAccess.make_dir_recursive_absolute(Island.option("pictures", "user://"))
	_run.call_deferred()


func _run() -> void:
	var island: Island = load("res://island.tscn").instantiate()
	root.add_child(island)
	island.get_node("Overlay").queue_free()
	root.disable_3d = true
	await island.started
	var eye: Camera3D = root.get_camera_3d()
	var camera: Camera3D = Camera3D.new()
	camera.set_perspective(eye.fov, eye.near, eye.far)
	island.add_child(camera)
	camera.make_current()
	for body: Node in island.get_children().filter(is_instance_of.bind(CharacterBody3D)):
		body.queue_free()
	island.scatter.frame_budget_ms = 50.0
	var views: Dictionary[String, Array] = _views(island.scatter)
	for title: String in views:
		var view: Array = views[title]
		var ground: float = island.scatter.get_ground_height(Vector2(view[0], view[1]))
		camera.position = Vector3(view[0], maxf(ground, 0.0) + view[2], view[1])
		camera.rotation_degrees = Vector3(view[4], view[3], 0.0)
		for quality: String in Island.option("qualities", "high").split(",", false):
			island.world.quality_preset = QUALITIES.find(quality)
			# On a software renderer, each frame would take seconds.
			root.disable_3d = true
			await process_frame
			while not (island.world.is_settled() and island.places.is_built()):
				await process_frame
			root.disable_3d = false
			await _record(title if quality == "high" else title + "_" + quality, island)
	quit()


func _record(title: String, _island: Island) -> void:
	for _frame: int in 2:
		await RenderingServer.frame_post_draw
	var path: String = Island.option("pictures", "user://").path_join(title + ".png")
	if root.get_texture().get_image().save_png(path) == OK:
		var calls: float = Performance.get_monitor(Performance.RENDER_TOTAL_DRAW_CALLS_IN_FRAME)
		var triangles: float = Performance.get_monitor(Performance.RENDER_TOTAL_PRIMITIVES_IN_FRAME)
		var bytes: float = Performance.get_monitor(Performance.RENDER_TEXTURE_MEM_USED)
		var costs: Array = [path, calls, triangles, bytes / 1e6]
		print("Saved %s, with %d draw calls, %d triangles and %d MB of textures" % costs)


func _views(scatter: StrewnScatter3D) -> Dictionary[String, Array]:
	var views: Dictionary[String, Array] = {}
	for title: String in Island.option("views", ",".join(VIEWS.keys())).split(",", false):
		views[title] = VIEWS[title]
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = Island.option("random", "0").to_int()
	var count: int = views.size() + (2 if Island.option("random", "") else 0)
	while views.size() < count:
		var at: Vector2 = Vector2(random.randf(), random.randf()) * 9000.0 - Vector2(4500.0, 4500.0)
		if _can_stand_at(scatter, at):
			var bearing: float = random.randf() * 360.0
			views["random_%d" % (count - views.size())] = [at.x, at.y, EYE_HEIGHT, bearing, -2.0]
	return views


func _can_stand_at(scatter: StrewnScatter3D, at: Vector2) -> bool:
	var is_in_the_way: Callable = func(piece: Dictionary) -> bool:
		var pivot: Vector3 = piece.transform.origin
		return piece.blocking and at.distance_to(Vector2(pivot.x, pivot.z)) < piece.radius + 0.5
	var pieces: Array = scatter.get_pieces_in_rect(Rect2(at, Vector2.ZERO).grow(30.0))
	var is_dry: bool = (
		scatter.get_ground_height(at) > 0.5 and scatter.get_map_value("water", at) == 0
	)
	var rise: Callable = func(way: Vector2) -> float:
		return scatter.get_ground_height(at + way) - scatter.get_ground_height(at - way)
	var is_walkable: bool = (
		Vector2(rise.call(Vector2.RIGHT), rise.call(Vector2.DOWN)).length() < 2.0
	)
	return is_dry and is_walkable and not pieces.any(is_in_the_way)
