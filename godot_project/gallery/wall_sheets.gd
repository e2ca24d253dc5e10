extends "sheets.gd"
## The contact sheets of walls.

const TILE: Vector2i = Vector2i(530, 350)


func sheets() -> Dictionary[String, Callable]:
	var all: Dictionary[String, Callable] = {"wall_states": _states}
	var styles: PackedStringArray = StrewnWallPiece.get_style_names()
	for first: int in range(0, styles.size(), 3):
		all["walls_%d" % (first / 3.0 + 1)] = _looks.bind(styles.slice(first, first + 3))
	return all


func _walls(style: String, tier: int) -> StrewnWalls3D:
	var walls: StrewnWalls3D = StrewnWalls3D.new()
	walls.style = style
	walls.set_tier(0, tier)
	return walls


func _take(walls: StrewnWalls3D, shot: Studio.Shot, then: Callable = Callable()) -> Image:
	_studio.add_child(walls)
	await walls.built
	if then.is_valid():
		await then.call()
	await _studio.get_tree().process_frame
	_studio.remove_child(walls)
	walls.process_mode = Node.PROCESS_MODE_DISABLED
	return await _studio.take(walls, shot, TILE)


func _shot(label: String, distance: float) -> Studio.Shot:
	var shot: Studio.Shot = Studio.Shot.new()
	shot.label = label
	shot.target = Vector3(0.0, 3.0, 0.0)
	shot.distance = distance
	shot.fov_degrees = 28.0
	shot.bearing_degrees = -26.0
	shot.rise_degrees = 13.0
	shot.figure = Vector2(-4.0, 3.4)
	return shot


func _looks(styles: PackedStringArray) -> Image:
	var tiles: Array[Image] = []
	for style: String in styles:
		for tier: int in [1, 2, 3]:
			var walls: StrewnWalls3D = _walls(style, tier)
			walls.add_walls(StrewnWalls3D.get_line(Vector2i(4, 0), Vector2i(-4, -3)))
			walls.add_gate(Vector2i(-1, 0), false)
			tiles.append(await _take(walls, _shot("%s %d" % [style, tier], 29.0)))
	return Studio.sheet(tiles, 3)


func _states() -> Image:
	var tiles: Array[Image] = []
	var line: Array[Vector2i] = StrewnWalls3D.get_line(Vector2i(-4, 0), Vector2i(3, 0))
	for look: Array in [["dwarf", 2], ["goblin", 2]]:
		var rising: StrewnWalls3D = _walls(look[0], look[1])
		for tile: Vector2i in line:
			rising.add_walls([tile], 0, 1.0 - (tile.x + 4) / 8.0)
		tiles.append(await _take(rising, _shot("rising", 24.0)))
		for seconds: float in [0.55, 3.0]:
			var walls: StrewnWalls3D = _walls(look[0], look[1])
			walls.add_walls(line)
			var label: String = "falling" if seconds < 1.0 else "breached"
			tiles.append(await _take(walls, _shot(label, 24.0), _breach.bind(walls, seconds)))
	return Studio.sheet(tiles, 3)


func _breach(walls: StrewnWalls3D, seconds: float) -> void:
	walls.destroy(Vector2i(-1, 0))
	walls.destroy(Vector2i(0, 0))
	await walls.built
	await _studio.get_tree().create_timer(seconds).timeout
