extends SceneTree
## Times dressing the same square kilometre from each kind of ground that needs no other addon.

const Stopwatch: GDScript = preload("res://addons/strewn/trial/stopwatch.gd")

const SIZE: float = 1024.0


class Level:
	extends StrewnScriptTerrain
	var noise: FastNoiseLite = FastNoiseLite.new()

	func _sample_height(position: Vector2) -> float:
		return noise.get_noise_2dv(position * 0.1)


func _initialize() -> void:
	Engine.max_fps = 60
	_run.call_deferred()


func _run() -> void:
	var heightmap: StrewnHeightmap = StrewnHeightmap.new()
	heightmap.image = Image.create_empty(513, 513, false, Image.FORMAT_RF)
	var meshes: StrewnMeshTerrain = StrewnMeshTerrain.new()
	meshes.node = ^"../Land"
	root.add_child(_land())
	root.add_child(Camera3D.new())
	print("\nDressing a square kilometre")
	var grounds: Dictionary = {heightmap = heightmap, meshes = meshes, script = Level.new()}
	for title: String in grounds:
		var scatter: StrewnScatter3D = StrewnScatter3D.new()
		scatter.terrain = grounds[title]
		scatter.rules = load("res://addons/strewn/presets/trial.tres")
		var times: PackedFloat64Array = []
		root.add_child(scatter)
		while not scatter.is_settled():
			await process_frame
			times.append(scatter.get_stats().main_thread_ms)
		var figures: Array = [title, times.size(), Stopwatch.mean(times), Array(times).max()]
		print("%9s: %4d frames; mean %.2f ms, worst %.2f" % figures)
		scatter.queue_free()
	quit()


## 64 meshes of 8,192 triangles.
func _land() -> Node3D:
	var land: Node3D = Node3D.new()
	land.name = "Land"
	for number: int in 64:
		var plane: PlaneMesh = PlaneMesh.new()
		plane.size = Vector2.ONE * SIZE / 8.0
		plane.subdivide_width = 63
		plane.subdivide_depth = 63
		var mesh: ArrayMesh = ArrayMesh.new()
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, plane.get_mesh_arrays())
		var part: MeshInstance3D = MeshInstance3D.new()
		part.mesh = mesh
		part.position = Vector3((number & 7) - 3.5, 0.0, (number >> 3) - 3.5) * SIZE / 8.0
		land.add_child(part)
	return land
