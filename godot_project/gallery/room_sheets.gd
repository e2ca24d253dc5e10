extends "sheets.gd"
## The contact sheets of rooms, and of their material.

const TILE: Vector2i = Vector2i(530, 360)
## For each design: what the camera indoors looks at, and its distance, bearing and rise.
const INDOORS: Dictionary[String, Array] = {
	"hangar": [Vector3(-3.0, 4.0, -4.0), Vector3(17.0, 35.0, -6.0)],
	"office": [Vector3(0.0, 1.2, -1.0), Vector3(6.2, 42.0, 9.0)],
	"well": [Vector3(0.0, 3.0, 0.0), Vector3(9.3, 25.0, -6.0)],
	"refinery": [Vector3(0.0, 5.0, 0.0), Vector3(11.5, -35.0, -15.0)],
	"home": [Vector3(0.0, 1.3, -1.0), Vector3(4.4, -15.0, 4.0)],
	"shop": [Vector3(0.5, 1.3, -1.0), Vector3(4.8, -42.0, 6.0)],
}


func sheets() -> Dictionary[String, Callable]:
	return {
		"rooms_inside": _rooms.bind(true),
		"rooms_outside": _rooms.bind(false),
		"rooms_panels": _panels
	}


func _built(design: StrewnRoomDesign) -> StrewnRooms3D:
	var rooms: StrewnRooms3D = StrewnRooms3D.new()
	rooms.design = design
	rooms.position.y = 0.05
	_studio.add_child(rooms)
	await rooms.built
	await _studio.get_tree().process_frame
	_studio.remove_child(rooms)
	return rooms


func _rooms(indoors: bool) -> Image:
	var tiles: Array[Image] = []
	for title: String in StrewnRoomDesign.get_design_names():
		var rooms: StrewnRooms3D = await _built(StrewnRoomDesign.from_name(title))
		var bounds: AABB = rooms.get_bounds()
		var shot: Studio.Shot = Studio.Shot.new().frame(bounds, TILE.aspect())
		shot.label = title
		shot.target.x = bounds.get_center().x
		shot.figure = Vector2(0.0, bounds.end.z + 1.0)
		shot.bearing_degrees = -28.0
		if indoors:
			var view: Vector3 = INDOORS[title][1]
			shot.target = INDOORS[title][0]
			shot.distance = view.x
			shot.bearing_degrees = view.y
			shot.rise_degrees = view.z
			shot.fov_degrees = 66.0
			shot.figure = Vector2(-4.0, 3.0) if view.x > 8.0 else Vector2.INF
		tiles.append(await _studio.take(rooms, shot, TILE))
	return Studio.sheet(tiles, 3)


func _panels() -> Image:
	var tiles: Array[Image] = []
	var wall: String = '{"components": [{"operation": "add", "size": [500, 700, 1]}]}'
	for metres: float in [1.0, 3.0, 10.0, 30.0, 120.0, 460.0]:
		var shot: Studio.Shot = Studio.Shot.new()
		shot.label = "%d m" % metres
		shot.target = Vector3(1.0, 172.0, 0.55)
		shot.distance = metres
		shot.bearing_degrees = 0.0
		shot.rise_degrees = 0.0
		tiles.append(await _studio.take(await _built(StrewnRoomDesign.from_json(wall)), shot, TILE))
	return Studio.sheet(tiles, 3)
