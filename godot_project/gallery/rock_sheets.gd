extends "sheets.gd"
## The contact sheets of the rock kit.

const NoiseBall: GDScript = preload("noise_ball.gd")

const TILE: Vector2i = Vector2i(400, 300)
const WIDE: Vector2i = Vector2i(532, 360)
## Squat, tall and slabby.
const PROPORTIONS: Array[Vector3] = [
	Vector3(2.2, 1.4, 1.8), Vector3(1.6, 2.1, 1.4), Vector3(3.0, 0.9, 2.2)
]
## The family that each piece is shown in, if it is not sandstone.
const SHOWN_IN: Dictionary[String, String] = {
	"boulder": "granite",
	"litter": "granite",
	"slab": "limestone",
	"columns": "plug_basalt",
	"outcrop": "granite",
	"stack": "limestone",
	"sea_arch": "limestone",
	"buttress": "granite",
	"tunnel": "granite",
}


func sheets() -> Dictionary[String, Callable]:
	var all: Dictionary[String, Callable] = {
		"rock_pieces": _pieces.bind(true),
		"rock_families": _families.bind(true),
		"rock_field": _field,
		"rock_noise_ball": _noise_ball,
		"rock_distances": _distances,
		"rock_levels": _levels,
		"rock_slope": _slope,
	}
	for family: String in StrewnRock.get_family_names():
		all["stone_" + family] = _stone.bind(family)
	all["blind_kinds"] = _pieces.bind(false)
	all["blind_stones"] = _families.bind(false)
	return all


func _build(
	piece: String, family: String, number: int, size: Vector3 = Vector3.ZERO
) -> StrewnPiece:
	var rock: StrewnRock = StrewnRock.new()
	rock.piece = piece
	rock.family = SHOWN_IN.get(piece, "sandstone") if family.is_empty() else family
	rock.seed = _seed + number
	rock.size = size
	return rock.build()


func _framed(piece: StrewnPiece, label: String, tile: Vector2i = TILE) -> Studio.Shot:
	var shot: Studio.Shot = Studio.Shot.new().frame(piece.bounds, tile.aspect())
	shot.label = label
	shot.rise_degrees = 24.0 if piece.bounds.end.y < 1.0 else 9.0
	return shot


func _pieces(labelled: bool) -> Image:
	var tiles: Array[Image] = []
	for kind: String in _ordered(StrewnRock.get_piece_names(), labelled):
		var piece: StrewnPiece = _build(kind, "", 0)
		var label: String = kind if labelled else str(tiles.size() + 1)
		tiles.append(await _studio.take(_node(piece), _framed(piece, label), TILE))
	return Studio.sheet(tiles, 4)


func _families(labelled: bool) -> Image:
	var tiles: Array[Image] = []
	for family: String in _ordered(StrewnRock.get_family_names(), labelled):
		var outcrop: StrewnPiece = _build("outcrop", family, 1)
		var group: Node3D = _node(outcrop)
		var boulder: Node3D = _node(_build("boulder", family, 1))
		boulder.position = Vector3(2.2, 0.0, 4.6)
		group.add_child(boulder)
		var shot: Studio.Shot = _framed(
			outcrop, family if labelled else str(tiles.size() + 1), WIDE
		)
		shot.target.y = 0.9
		shot.distance = 12.0
		shot.figure = Vector2(-2.0, 4.0)
		tiles.append(await _studio.take(group, shot, WIDE))
	return Studio.sheet(tiles, 3)


## Every piece in one stone.
func _stone(family: String) -> Image:
	var tiles: Array[Image] = []
	for kind: String in ["boulder", "boulder"] + Array(StrewnRock.get_piece_names()):
		var size: Vector3 = PROPORTIONS[tiles.size()] if tiles.size() < 3 else Vector3.ZERO
		var piece: StrewnPiece = _build(kind, family, tiles.size(), size)
		tiles.append(await _studio.take(_node(piece), _framed(piece, kind), TILE))
	return Studio.sheet(tiles, 4)


## Fourteen boulders from three pieces, turned, tipped and scaled.
func _field() -> Image:
	var pieces: Array[StrewnPiece] = []
	for size: Vector3 in PROPORTIONS:
		pieces.append(_build("boulder", "granite", pieces.size(), size))
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = _seed + 5
	var field: Node3D = Node3D.new()
	for index: int in 14:
		var piece: StrewnPiece = pieces[index % 3]
		var boulder: Node3D = _node(piece)
		# A slabby one is only turned over.
		var quarters: int = index % 2 * 2 if index % 3 == 2 else index % 4
		var tip: Basis = Basis(Vector3.RIGHT, PI / 2.0 * quarters + random.randf_range(-0.2, 0.2))
		var turn: Basis = Basis(Vector3.UP, random.randf() * TAU) * random.randf_range(0.5, 1.25)
		var tipped: AABB = Transform3D(tip) * piece.bounds
		var middle: Vector3 = tipped.get_center() - Vector3.UP * tipped.size.y * 0.2
		var place: Vector2 = Vector2.from_angle(index * 2.4) * 2.1 * sqrt(index + 0.4)
		boulder.transform = (
			Transform3D(turn, Vector3(place.x * 1.15, 0.0, place.y)) * Transform3D(tip, -middle)
		)
		field.add_child(boulder)
	var shot: Studio.Shot = Studio.Shot.new()
	shot.target = Vector3(0.0, 0.0, 1.2)
	shot.distance = 16.0
	shot.rise_degrees = 24.0
	shot.figure = Vector2(3.4, 4.4)
	return await _studio.take(field, shot, Vector2i(1500, 720))


func _noise_ball() -> Image:
	var tiles: Array[Image] = []
	for lamp: bool in [false, true]:
		var pair: Node3D = Node3D.new()
		pair.add_child(NoiseBall.make(PROPORTIONS[0], StrewnRockFamily.new().color))
		pair.add_child(_node(_build("boulder", "granite", 0)))
		(pair.get_child(0) as Node3D).position.x = -1.5
		(pair.get_child(1) as Node3D).position.x = 1.5
		var shot: Studio.Shot = Studio.Shot.new()
		shot.label = "a noise ball and a boulder, at 12 m"
		shot.target.y = 0.6
		shot.distance = 12.0
		shot.bearing_degrees = 0.0
		shot.rise_degrees = 6.0
		shot.fov_degrees = 18.0
		shot.lamp = lamp
		tiles.append(await _studio.take(pair, shot, Vector2i(760, 420)))
	return Studio.sheet(tiles, 2)


## At a game's field of view, with each level where it would show.
func _distances() -> Image:
	var tiles: Array[Image] = []
	for kind: String in ["boulder", "outcrop", "arch"]:
		var piece: StrewnPiece = _build(kind, "", 0)
		for metres: float in [2.0, 5.0, 12.0, 60.0]:
			var shot: Studio.Shot = _framed(piece, "%s at %d m" % [kind, metres])
			shot.target = Vector3(-piece.bounds.size.x * 0.3, 1.6, 0.0)
			if kind == "boulder":
				shot.target = Vector3(0.0, 0.7, 0.0)
			shot.distance = metres + piece.bounds.size.z * 0.25
			tiles.append(await _studio.take(piece.instantiate(), shot, TILE))
	return Studio.sheet(tiles, 4)


func _levels() -> Image:
	var tiles: Array[Image] = []
	for kind: String in ["boulder", "columns", "stack", "sea_arch"]:
		var piece: StrewnPiece = _build(kind, "", 0)
		for level: int in piece.meshes.size():
			var shot: Studio.Shot = _framed(piece, "%d triangles" % piece.triangles[level])
			tiles.append(await _studio.take(_node(piece, level), shot, TILE))
	return Studio.sheet(tiles, 3)


## On a slope of 30 degrees, and then from above and behind.
func _slope() -> Image:
	var tiles: Array[Image] = []
	for behind: bool in [false, true]:
		for kind: String in ["columns", "outcrop", "spire", "arch"]:
			var piece: StrewnPiece = _build(kind, "", 0)
			var shot: Studio.Shot = _framed(piece, kind)
			shot.distance *= 1.3
			shot.target.y *= 0.6
			shot.slope_degrees = 0.0 if behind else 30.0
			shot.bearing_degrees = 215.0 if behind else 25.0
			shot.rise_degrees = 45.0 if behind else 5.0
			tiles.append(await _studio.take(_node(piece), shot, TILE))
	return Studio.sheet(tiles, 4)
