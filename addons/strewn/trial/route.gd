extends RefCounted
## The legs that the trial flies. Each is a start in X and Z and a bearing in degrees, in the
## scatter's own space. A teleport joins one to the next.

const SPEED: float = 30.0
## Above the ground: over the crowns, and low enough for clutter and collision to matter.
const ALTITUDE: float = 18.0

## Through the densest forest, over the summit, inland from the sea, and into the meat.
const ISLAND: Array[Vector3] = [
	Vector3(3800.0, 1050.0, 0.0),
	Vector3(2220.0, -930.0, 0.0),
	Vector3(-1750.0, 3190.0, -42.0),
	Vector3(1150.0, 2250.0, -40.0),
]
## Places along each side of the ground that a survey looks at.
const SURVEY: int = 24
## Metres across each place.
const PLOT: float = 48.0

var legs: Array[Vector3] = []
var length: float = 500.0

var _scatter: StrewnScatter3D
var _last_height: float = 0.0


func _init(scatter: StrewnScatter3D) -> void:
	_scatter = scatter


## The level direction of a bearing, which is anticlockwise from -Z.
static func direction(bearing: float) -> Vector2:
	return Vector2.UP.rotated(-deg_to_rad(bearing))


## Sets two legs, through the place with the most blocking pieces and over the highest, each on its
## way to the middle. There are none if no ground is found.
func survey() -> void:
	var area: Rect2 = _scatter.get_terrain_rect()
	length = minf(length, area.size[area.size.min_axis_index()] * 0.7)
	# Each is X, Z and a score.
	var best: Array[Vector3] = [Vector3(0, 0, -INF), Vector3(0, 0, -INF)]
	for index: int in SURVEY * SURVEY:
		var share: Vector2 = Vector2(index % SURVEY, floorf(float(index) / SURVEY))
		var cell: Vector2 = area.size / SURVEY
		var place: Vector2 = _ground_in(Rect2(area.position + cell * share, cell))
		var height: float = _scatter.get_ground_height(place)
		if is_nan(height):
			continue
		var middle: Vector3 = _scatter.to_global(Vector3(place.x, height, place.y))
		var plot: Rect2 = Rect2(middle.x, middle.z, 0.0, 0.0).grow(PLOT / 2.0)
		var crowd: float = 0.0
		for piece: Dictionary in _scatter.get_pieces_in_rect(plot):
			crowd += 1.0 if piece.blocking else 0.001
		var scores: Array[float] = [crowd, height]
		for kind: int in 2:
			if scores[kind] > best[kind].z:
				best[kind] = Vector3(place.x, place.y, scores[kind])
		if index % SURVEY == 0:
			await _scatter.get_tree().process_frame
	for found: Vector3 in best.filter(func(own: Vector3) -> bool: return own.z > -INF):
		var place: Vector2 = Vector2(found.x, found.y)
		var bearing: float = -rad_to_deg(Vector2.UP.angle_to(area.get_center() - place))
		var start: Vector2 = place - direction(bearing) * length * 0.3
		start = start.clamp(area.position, area.end)
		legs.append(Vector3(start.x, start.y, bearing))


## Where the camera is, globally, after that many metres of `leg`.
func view(leg: Vector3, distance: float) -> Transform3D:
	var place: Vector2 = Vector2(leg.x, leg.y) + direction(leg.z) * distance
	var height: float = _scatter.get_ground_height(place)
	_last_height = _last_height if is_nan(height) else height
	var turn: Basis = Basis.from_euler(Vector3(deg_to_rad(-5.4), deg_to_rad(leg.z), 0.0))
	var own: Transform3D = Transform3D(turn, Vector3(place.x, _last_height + ALTITUDE, place.y))
	return (_scatter.global_transform * own).orthonormalized()


## A place in `cell` that has ground, if one is found. A cell can be wider than a Terrain3D's
## region, so the middles of its quarters are tried after its own.
func _ground_in(cell: Rect2) -> Vector2:
	for quarter: Vector2 in [
		Vector2.ZERO, Vector2(-1, -1), Vector2(1, -1), Vector2(-1, 1), Vector2.ONE
	]:
		var place: Vector2 = cell.get_center() + cell.size * quarter / 4.0
		if not is_nan(_scatter.get_ground_height(place)):
			return place
	return cell.get_center()
