extends MeshInstance3D
## Tells the water's shader how deep it is.

const ISLAND_SIZE: float = 10240.0
const SAMPLES: int = 256

@export var terrain: StrewnIsland

var _task: int = -1


func _ready() -> void:
	# Reading the whole island takes most of a second.
	_task = WorkerThreadPool.add_task(_sound)


func _exit_tree() -> void:
	if _task >= 0:
		WorkerThreadPool.wait_for_task_completion(_task)
		_task = -1


func _sound() -> void:
	var heights: Image = Image.create_empty(SAMPLES, SAMPLES, false, Image.FORMAT_RH)
	for z: int in SAMPLES:
		for x: int in SAMPLES:
			var share: Vector2 = Vector2(x + 0.5, z + 0.5) / SAMPLES - Vector2(0.5, 0.5)
			heights.set_pixel(x, z, Color(terrain.get_height(share * ISLAND_SIZE), 0.0, 0.0))
	_show_depths.call_deferred(heights)


func _show_depths(heights: Image) -> void:
	var water: ShaderMaterial = get_active_material(0)
	water.set_shader_parameter("ground", ImageTexture.create_from_image(heights))
	water.set_shader_parameter("ground_size", ISLAND_SIZE)
