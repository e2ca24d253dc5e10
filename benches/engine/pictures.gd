extends SceneTree
## Takes pictures of the island. Options, after `--`: `--pictures=FOLDER` and `--rules=PRESET`.

const Island: GDScript = preload("res://island.gd")
const Route: GDScript = preload("res://addons/strewn/trial/route.gd")

## X, Z, height above the ground and bearing.
const VIEWS: Dictionary[String, Vector4] = {
	"highland": Vector4(-1050.0, -880.0, 34.0, 5.0),
	"camp": Vector4(-2505.0, 1846.0, 3.2, -62.0),
	"village": Vector4(-2958.0, 1619.0, 3.2, -108.0),
	"forest": Vector4(-400.0, 700.0, 2.2, 20.0),
	"grove": Vector4(-2380.0, 1780.0, 2.2, -50.0),
	"coast": Vector4(955.0, 3942.0, 2.2, -22.0),
	"volcano": Vector4(2700.0, -1490.0, 4.0, -5.0),
	"meat": Vector4(1500.0, 1900.0, 30.0, -15.0),
}


func _initialize() -> void:
	_run.call_deferred()


func _run() -> void:
	var island: Island = load("res://island.tscn").instantiate()
	root.add_child(island)
	island.get_node("Overlay").queue_free()
	var eye: Camera3D = root.get_camera_3d()
	var camera: Camera3D = Camera3D.new()
	camera.set_perspective(eye.fov, eye.near, eye.far)
	island.add_child(camera)
	camera.make_current()
	for title: String in VIEWS:
		var view: Vector4 = VIEWS[title]
		var place: Vector2 = Vector2(view.x, view.y)
		camera.position = Vector3(
			view.x, maxf(island.leader.ground_at(place), 0.0) + view.z, view.y
		)
		camera.rotation_degrees = Vector3(-minf(view.z * 0.3, 7.0), view.w, 0.0)
		island.leader.heading = deg_to_rad(view.w)
		island.leader.put_at(place + Route.direction(view.w) * 7.0)
		# On a software renderer, each frame would take seconds.
		root.disable_3d = true
		await create_timer(1.5).timeout
		while not (island.scatter.is_settled() and island.ground.is_settled()):
			await process_frame
		root.disable_3d = false
		for _frame: int in 3:
			await RenderingServer.frame_post_draw
		var path: String = Island.option("pictures", "user://").path_join(title + ".png")
		if root.get_texture().get_image().save_png(path) == OK:
			print("Saved ", path)
	quit()
