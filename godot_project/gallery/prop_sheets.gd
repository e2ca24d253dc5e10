extends "sheets.gd"
## The contact sheets of props and fences.

const TILE: Vector2i = Vector2i(318, 290)
const WIDE: Vector2i = Vector2i(530, 380)


func sheets() -> Dictionary[String, Callable]:
	var all: Dictionary[String, Callable] = {
		"prop_biomes": _biomes,
		"prop_levels": _levels,
		"prop_close": _close,
		"prop_fences": _fences,
		"prop_sheet": _sheet,
	}
	for theme: String in StrewnProp.get_theme_names():
		all["props_" + theme] = _theme.bind(StrewnProp.get_piece_names(theme), true)
	all.blind_props = _theme.bind(StrewnProp.get_piece_names(), false)
	return all


func _piece(title: String, biome: String = "temperate") -> StrewnPiece:
	var prop: StrewnProp = StrewnProp.new()
	prop.piece = title
	prop.biome = biome
	prop.seed = _seed
	return prop.build()


func _framed(piece: StrewnPiece, label: String, tile: Vector2i) -> Studio.Shot:
	var bounds: AABB = piece.meshes[0].get_aabb()
	var shot: Studio.Shot = Studio.Shot.new()
	bounds = bounds.intersection(AABB(Vector3(-99.0, 0.0, -99.0), Vector3.ONE * 200.0))
	shot.label = label
	shot.target = bounds.get_center()
	shot.fov_degrees = 28.0
	shot.rise_degrees = 30.0 if bounds.size.y * 2.5 < bounds.size.length() else 16.0
	shot.bearing_degrees = -32.0
	var turn: Vector3 = Vector3(-shot.rise_degrees, shot.bearing_degrees, 0.0) * PI / 180.0
	var back: Basis = Basis.from_euler(turn).inverse()
	var slope: Vector2 = Vector2(tile.aspect(), 1.0) * tan(deg_to_rad(14.0)) * 0.88
	shot.distance = 0.0
	for vertex: Vector3 in piece.meshes[0].get_faces():
		var seen: Vector3 = back * (vertex.max(Vector3(-INF, 0.0, -INF)) - shot.target)
		var needs: Vector2 = Vector2(seen.x, seen.y).abs() / slope
		shot.distance = maxf(shot.distance, seen.z + maxf(needs.x, needs.y))
	if bounds.size.y > 3.5:
		shot.figure = Vector2(bounds.position.x * 0.5, bounds.end.z + 0.3)
	return shot


func _theme(names: PackedStringArray, labelled: bool) -> Image:
	var tiles: Array[Image] = []
	var tile: Vector2i = WIDE if names.size() < 9 else TILE
	for title: String in _ordered(names, labelled):
		var piece: StrewnPiece = _piece(title)
		var shot: Studio.Shot = _framed(piece, title if labelled else str(tiles.size() + 1), tile)
		tiles.append(await _studio.take(_node(piece), shot, tile))
	return Studio.sheet(tiles, 3 if tile == WIDE else 5)


func _biomes() -> Image:
	var tiles: Array[Image] = []
	var tile: Vector2i = Vector2i(226, 230)
	for title: String in ["well", "stone_hut"]:
		for biome: String in StrewnProp.get_biome_names():
			var piece: StrewnPiece = _piece(title, biome)
			tiles.append(await _studio.take(_node(piece), _framed(piece, biome, tile), tile))
	return Studio.sheet(tiles, StrewnProp.get_biome_names().size())


func _levels() -> Image:
	var tiles: Array[Image] = []
	var tile: Vector2i = Vector2i(264, 250)
	for title: String in ["barrel", "cart", "cottage", "colonnade"]:
		var piece: StrewnPiece = _piece(title)
		for level: int in piece.meshes.size():
			var shot: Studio.Shot = _framed(piece, "%d triangles" % piece.triangles[level], tile)
			tiles.append(await _studio.take(_node(piece, level), shot, tile))
	return Studio.sheet(tiles, 6)


func _close() -> Image:
	var tiles: Array[Image] = []
	var tile: Vector2i = Vector2i(530, 500)
	for title: String in ["barrel", "crate", "well", "cottage", "chest", "cook_fire"]:
		var piece: StrewnPiece = _piece(title)
		var shot: Studio.Shot = _framed(piece, "", tile)
		shot.lamp = tiles.size() > 3
		if title == "cottage":
			shot.target = Vector3(0.6, 1.7, 2.2)
			shot.distance = 9.0
			shot.rise_degrees = 3.0
		tiles.append(await _studio.take(_node(piece), shot, tile))
	return Studio.sheet(tiles, 3)


func _fences() -> Image:
	var tiles: Array[Image] = []
	for style: String in StrewnFence3D.get_style_names():
		var fence: StrewnFence3D = StrewnFence3D.new()
		fence.style = style
		fence.seed = _seed
		fence.curve = Curve3D.new()
		var shot: Studio.Shot = Studio.Shot.new()
		shot.label = style
		shot.slope_degrees = 9.0
		shot.distance = 8.5
		shot.bearing_degrees = -15.0
		for at: Vector2 in [
			Vector2(-3.2, -4.0), Vector2(-2.4, 0.8), Vector2(2.6, 1.2), Vector2(5, -4)
		]:
			fence.curve.add_point(Vector3(at.x, -at.x * tan(deg_to_rad(9.0)), at.y))
		_studio.add_child(fence)
		await fence.built
		await _studio.get_tree().process_frame
		_studio.remove_child(fence)
		tiles.append(await _studio.take(fence, shot, WIDE))
	return Studio.sheet(tiles, 3)


func _sheet() -> Image:
	var picture: Image = StrewnTrimSheet.new().get_image()
	picture.clear_mipmaps()
	picture.resize(1024, 1024, Image.INTERPOLATE_LANCZOS)
	return picture
