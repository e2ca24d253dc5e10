extends "sheets.gd"
## Pictures of the ruins lab, from the air, from the ground and from below.

const Lab: GDScript = preload("res://labs/ruins.gd")

const WIDE: Vector2i = Vector2i(1280, 720)
const TILE: Vector2i = Vector2i(720, 440)
const SUNWARD: Vector2 = Vector2(-1.0, 0.07)
## For each kind that is shown from the ground: the eye's distance, and the height it looks at.
const SUBJECTS: Dictionary[String, Vector2] = {
	"colossus": Vector2(250.0, 115.0),
	"arcade": Vector2(470.0, 110.0),
	"tower": Vector2(330.0, 170.0),
	"hoop": Vector2(300.0, 120.0),
	"dome": Vector2(270.0, 100.0),
	"viaduct": Vector2(260.0, 110.0),
}

var _view: SubViewport
var _lab: Lab


func sheets() -> Dictionary[String, Callable]:
	return {"ruins_air": _air, "ruins_ground": _ground, "ruins_below": _below}


func _open(preset: int) -> void:
	_view = SubViewport.new()
	_view.own_world_3d = true
	_view.msaa_3d = Viewport.MSAA_4X
	_view.render_target_update_mode = SubViewport.UPDATE_DISABLED
	_lab = (load("res://labs/ruins.tscn") as PackedScene).instantiate()
	var world: StrewnRuins = (_lab.get_node("Ruins") as StrewnRuins3D).ruins
	world.preset = preset
	world.world_seed = _seed
	_view.add_child(_lab)
	_studio.get_parent().add_child(_view)
	_lab.set_physics_process(false)
	_lab.ruins.frame_budget_ms = 100.0
	_lab.scatter.frame_budget_ms = 100.0
	(_lab.get_node("Place") as Label).hide()
	RenderingServer.directional_shadow_atlas_set_size(8192, true)


func _take(from: Vector3, target: Vector3, size: Vector2i, fov_degrees: float = 62.0) -> Image:
	var camera: Camera3D = _view.get_camera_3d()
	camera.look_at_from_position(from, target)
	camera.fov = fov_degrees
	_view.size = size
	await _studio.get_tree().process_frame
	while not (_lab.ruins.is_settled() and _lab.scatter.is_settled()):
		await _studio.get_tree().process_frame
	_view.render_target_update_mode = SubViewport.UPDATE_ONCE
	await RenderingServer.frame_post_draw
	return _view.get_texture().get_image()


func _close(tiles: Array[Image], columns: int) -> Image:
	_view.free()
	return Studio.sheet(tiles, columns)


func _air() -> Image:
	_open(StrewnRuins.PRESET_DEFAULT)
	_lab.ruins.detail_distance = 700.0
	return _close([await _take(Vector3(-60, 300, 1060), Vector3(60, 150, 230), WIDE, 54.0)], 1)


## How many of some points between two are in or near a solid.
func _blocked(from: Vector3, to: Vector3) -> int:
	var count: int = 0
	for step: int in 50:
		var at: Vector3 = from.lerp(to, step / 75.0)
		count += int(not _lab.ruins.get_record_at(at).is_empty())
	return count


func _trees_near(place: Vector2) -> int:
	var pieces: Array = _lab.scatter.get_pieces_in_rect(Rect2(place, Vector2.ZERO).grow(35.0))
	return pieces.filter(func(piece: Dictionary) -> bool: return piece.blocking).size()


## The open ground from which `target` is best seen, and how well. It prefers the side of `front`.
func _vantage(target: Vector3, distance: float, front: Vector2) -> Vector4:
	var best: Vector4 = Vector4(0.0, 0.0, 0.0, -INF)
	for degrees: int in range(0, 360, 12):
		var way: Vector2 = Vector2.from_angle(deg_to_rad(degrees))
		var place: Vector2 = Vector2(target.x, target.z) + way * distance
		var from: Vector3 = Vector3(place.x, _lab.ruins.ruins.get_height(place) + 3.0, place.y)
		if from.y > 0.0:
			var aside: Vector3 = Vector3(way.y, -0.4, -way.x) * distance * 0.3
			var score: float = way.dot(front) * 6.0 + way.dot(SUNWARD) * 4.0
			score -= _blocked(from, target) * 2.0 + _trees_near(place)
			score -= (
				_blocked(from, target + aside) + _blocked(from, target + aside * Vector3(-1, 1, -1))
			)
			best = Vector4(from.x, from.y, from.z, score) if score > best.w else best
	return best


## Where the front of a feature is: towards what it has shed, or for a king away from his avenue.
func _front(record: Dictionary) -> Vector2:
	var way: Vector3 = Vector3.ZERO
	for other: Dictionary in _lab.features("rubble") + _lab.features("avenue"):
		if other.get("parent") == record.id:
			way += Lab.foot(other) - Lab.foot(record)
		elif other.kind == "avenue" and other.id < record.id and record.kind == "colossus":
			way = Lab.foot(record) - Lab.foot(other)
	return Vector2(way.x, way.z).normalized() * (2.0 if record.kind == "colossus" else 1.0)


func _ground() -> Image:
	_open(StrewnRuins.PRESET_DEFAULT)
	while not _lab.ruins.is_settled():
		await _studio.get_tree().process_frame
	var tiles: Array[Image] = []
	for kind: String in SUBJECTS:
		var best: Vector4 = Vector4(0.0, 300.0, 0.0, -INF)
		var seen: Vector3 = Vector3.ONE
		for record: Dictionary in _lab.features(kind).slice(0, 6):
			var target: Vector3 = Lab.foot(record)
			target.y = SUBJECTS[kind].y
			var own: Vector4 = _vantage(target, SUBJECTS[kind].x, _front(record))
			if own.w > best.w:
				best = own
				seen = target
		tiles.append(await _take(Vector3(best.x, best.y, best.z), seen, TILE))
	return _close(tiles, 2)


func _below() -> Image:
	_open(StrewnRuins.PRESET_UNDERGROUND)
	_lab.ruins.detail_distance = 120.0
	var plan: Dictionary = _lab.ruins.ruins.get_plan()
	var way: Array[Vector3] = _lab.visitor.route
	var eye: Vector3 = Vector3.UP * 1.7
	var hall: Vector3 = Lab.foot(_lab.features("reactor_hall")[0])
	var cistern: Vector3 = Lab.foot(_lab.features("cistern")[0])
	var has_cells: Callable = func(own: Dictionary) -> bool: return "anomalies" in own
	var cells: Dictionary = plan.sites.filter(has_cells)[0]
	var odd: Vector3 = Lab.point(cells.anomalies[0].position)
	var freight: Array = plan.routes[0].path
	var quarters: Vector3 = Lab.foot(_lab.features("quarters")[0])
	var views: Array[Array] = [
		[way[60].lerp(way[68], 0.36), way[60].lerp(way[68], 0.9) + Vector3.DOWN * 24.0],
		[way[-2].lerp(way[-1], 0.62) + eye, hall + Vector3(6.0, 27.0, 6.0)],
		[Lab.point(freight[1]) + eye, Lab.point(freight[2]) + eye * 3.0],
		[cistern + eye, cistern + Vector3(40.0, 16.0, 12.0)],
		[odd + eye + Vector3(-4.0, 0.0, -1.0), odd + Vector3(20.0, 6.0, 6.0)],
		[quarters + eye, quarters + eye + Vector3(9.0, -0.5, 1.0)],
	]
	var tiles: Array[Image] = []
	for view: Array in views:
		tiles.append(await _take(view[0], view[1], TILE, 74.0))
	return _close(tiles, 2)
