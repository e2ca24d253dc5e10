extends SceneTree
## Draws each shipped world from where a new user first sees it, and prints what each quality preset
## costs there.
##
## Options, after `--`: `--worlds=A,B`, `--views=A,B` and `--qualities=A,B` for only those, and
## `--pictures=FOLDER`.

const Island: GDScript = preload("res://island.gd")
const Pictures: GDScript = preload("res://benches/pictures.gd")

const WORLDS: String = "woodland,alpine,desert,wetland"
## X, Z, height above the ground, bearing and pitch. The first is the editor's.
const VIEWS: Dictionary[String, Array] = {
	"first": [0.0, 3.0, 7.0, 0.0, -6.0],
	"walk": [0.0, 3.0, 1.7, 0.0, 0.0],
	"side": [-260.0, -140.0, 1.7, -70.0, 0.0],
	"air": [0.0, 500.0, 220.0, 0.0, -14.0],
}

var _camera: Camera3D = Camera3D.new()


func _initialize() -> void:
	_run.call_deferred()


func _run() -> void:
	_camera.set_perspective(65.0, 0.1, 24000.0)
	root.add_child(_camera)
	var qualities: PackedStringArray = _listed("qualities", ",".join(Pictures.QUALITIES))
	print("\n| World | View | Draw calls and triangles: %s |" % " | ".join(qualities))
	for title: String in _listed("worlds", WORLDS):
		var world: StrewnWorld3D = load("res://addons/strewn/worlds/%s.tscn" % title).instantiate()
		root.add_child(world)
		world.get_node("Scatter").frame_budget_ms = 50.0
		for view: String in _listed("views", ",".join(VIEWS.keys())):
			var at: Array = VIEWS[view]
			var ground: float = world.terrain.get_height(Vector2(at[0], at[1]))
			_camera.position = Vector3(at[0], ground + at[2], at[1])
			_camera.rotation_degrees = Vector3(at[4], at[3], 0.0)
			var row: PackedStringArray = [title, view]
			for quality: String in qualities:
				world.quality_preset = Pictures.QUALITIES.find(quality)
				row.append(await _draw(world, "_".join([title, view, quality])))
			print("| %s |" % " | ".join(row))
		world.free()
	quit()


func _listed(option: String, all: String) -> PackedStringArray:
	return Island.option(option, all).split(",", false)


func _draw(world: StrewnWorld3D, title: String) -> String:
	# On a software renderer, each frame would take seconds.
	root.disable_3d = true
	await process_frame
	while not world.is_settled():
		await process_frame
	root.disable_3d = false
	for _frame: int in 2:
		await RenderingServer.frame_post_draw
	if Island.option("pictures", ""):
		root.get_texture().get_image().save_png(
			Island.option("pictures", "").path_join(title + ".png")
		)
	var calls: float = Performance.get_monitor(Performance.RENDER_TOTAL_DRAW_CALLS_IN_FRAME)
	var triangles: float = Performance.get_monitor(Performance.RENDER_TOTAL_PRIMITIVES_IN_FRAME)
	return "%d, %.2f M" % [calls, triangles / 1e6]
