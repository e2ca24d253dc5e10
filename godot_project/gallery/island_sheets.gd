extends RefCounted
## Pictures of the seasons, and of what grows on meshes, on the demo island.

const Island: GDScript = preload("res://island.gd")
const OVERGROWTH: StrewnRules = preload("res://addons/strewn/presets/overgrowth.tres")

const SIZE: Vector2i = Vector2i(1280, 720)
## The year and the snow.
const SEASONS: Array[Vector2] = [
	Vector2(0.3, 0.0), Vector2(0.5, 0.0), Vector2(0.78, 0.0), Vector2(0.0, 0.7)
]
## Each rock's piece, size and position.
const CAVE: Array[Array] = [
	["tunnel", Vector3(24.0, 12.0, 22.0), Vector3(0.0, -0.4, -12.0)],
	["slab", Vector3(12.0, 0.5, 11.0), Vector3(0.0, 0.0, -4.0)],
	["slab", Vector3(12.0, 0.7, 11.0), Vector3(0.0, 0.0, -11.0)],
	["slab", Vector3(12.0, 0.8, 11.0), Vector3(0.0, 0.1, -18.0)],
	["boulder", Vector3(2.6, 1.8, 2.4), Vector3(-2.4, 0.2, -8.0)],
	["outcrop", Vector3(14.0, 10.0, 9.0), Vector3(6.0, 0.0, -28.0)],
]

var _root: Window
var _view: SubViewport
var _island: Island
var _camera: Camera3D


func _init(root: Window) -> void:
	_root = root


func sheets() -> Dictionary[String, Callable]:
	return {"island_seasons": _seasons, "island_ivy": _ivy, "island_cave": _cave}


func _seasons() -> Image:
	await _stand_at(Vector2(1492.0, 3440.0), 10.0, 3.0)
	var season: StrewnSeason = StrewnSeason.new()
	_island.add_child(season)
	var sheet: Image = Image.create_empty(SIZE.x * 2, SIZE.y * 2, false, Image.FORMAT_RGB8)
	for index: int in SEASONS.size():
		season.year = SEASONS[index].x
		season.snow = SEASONS[index].y
		var corner: Vector2i = Vector2i(index & 1, index >> 1) * SIZE
		sheet.blit_rect(await _take(), Rect2i(Vector2i.ZERO, SIZE), corner)
	season.free()
	sheet.resize(1344, 756, Image.INTERPOLATE_LANCZOS)
	return sheet


func _ivy() -> Image:
	await _stand_at(Vector2(-535.0, 2305.0), 85.0, 17.0)
	return await _take()


func _cave() -> Image:
	await _stand_at(Vector2(1400.0, 3290.0), 65.0, 3.0)
	var cave: Node3D = Node3D.new()
	cave.position = _camera.position + Vector3.DOWN * 1.9 + _camera.basis.z * 5.0
	cave.rotation.y = _camera.rotation.y
	for part: Array in CAVE:
		var rock: StrewnRock = StrewnRock.new()
		rock.piece = part[0]
		rock.size = part[1]
		var piece: StrewnPiece3D = StrewnPiece3D.new()
		piece.recipe = rock
		piece.position = part[2]
		cave.add_child(piece)
	var pad: StrewnPad3D = StrewnPad3D.new()
	pad.size = Vector2(18.0, 26.0)
	pad.position.z = -10.0
	cave.add_child(pad)
	var gloom: ReflectionProbe = ReflectionProbe.new()
	gloom.size = Vector3(16.0, 16.0, 24.0)
	gloom.position.z = -10.0
	gloom.ambient_mode = ReflectionProbe.AMBIENT_COLOR
	gloom.ambient_color = Color(0.62, 0.68, 0.7)
	gloom.cull_mask = 0
	cave.add_child(gloom)
	var growth: StrewnMeshScatter3D = StrewnMeshScatter3D.new()
	growth.rules = OVERGROWTH
	cave.add_child(growth)
	_island.add_child(cave)
	await growth.settled
	var picture: Image = await _take()
	cave.queue_free()
	return picture


## The angles are in degrees.
func _stand_at(at: Vector2, bearing: float, pitch: float) -> void:
	if not _view:
		_view = SubViewport.new()
		_view.size = SIZE
		_view.own_world_3d = true
		_view.msaa_3d = Viewport.MSAA_4X
		_island = (load("res://island.tscn") as PackedScene).instantiate()
		_view.add_child(_island)
		_root.add_child(_view)
		_island.get_node("Overlay").queue_free()
		await _island.started
		_island.scatter.frame_budget_ms = 50.0
		_camera = _view.get_camera_3d().duplicate(0)
		_island.add_child(_camera)
		_camera.make_current()
	_camera.position = Vector3(at.x, _island.scatter.get_ground_height(at) + 1.7, at.y)
	_camera.rotation_degrees = Vector3(pitch, bearing, 0.0)


func _take() -> Image:
	# On a software renderer, each frame would take seconds.
	_view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	_view.disable_3d = true
	await _root.get_tree().process_frame
	while not (_island.world.is_settled() and _island.places.is_built()):
		await _root.get_tree().process_frame
	_view.disable_3d = false
	for _frame: int in 2:
		await RenderingServer.frame_post_draw
	_view.disable_3d = true
	var picture: Image = _view.get_texture().get_image()
	picture.convert(Image.FORMAT_RGB8)
	return picture
