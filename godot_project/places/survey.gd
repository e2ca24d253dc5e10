extends RefCounted
## Finds sites on the island, by asking a scatter about its ground.

const COMPASS: int = 8

var _scatter: StrewnScatter3D
var _random: RandomNumberGenerator = RandomNumberGenerator.new()


func _init(scatter: StrewnScatter3D) -> void:
	_scatter = scatter
	_random.seed = scatter.world_seed


## The point on the ground at a place.
func point(at: Vector2) -> Vector3:
	return Vector3(at.x, _scatter.get_ground_height(at), at.y)


## The most that the ground within `radius` differs from that at `at`. It is INF beside water.
func roughness(at: Vector2, radius: float) -> float:
	var middle: float = point(at).y
	var most: float = 0.0
	for index: int in COMPASS * 2 + 1:
		var ring: float = ceilf(float(index) / COMPASS) / 2.0
		var other: Vector2 = at + Vector2.from_angle(index * TAU / COMPASS + ring) * radius * ring
		if not point(other).y > 2.0 or _scatter.get_map_value("water_distance", other) < 0.4:
			return INF
		most = maxf(most, absf(point(other).y - middle))
	return most


## A low, level shore on the south coast.
func harbour() -> Vector2:
	var shores: Array[Vector2] = []
	for degrees: int in range(40, 140):
		var seaward: Vector2 = Vector2.from_angle(deg_to_rad(degrees))
		var radius: float = 5000.0
		while radius > 0.0 and not point(seaward * radius).y > 0.3:
			radius -= 12.0
		shores.append(seaward * (radius - 36.0))
	var score: Callable = func(at: Vector2) -> float:
		var inland: Vector2 = -at.normalized()
		var hinterland: float = roughness(at + inland * 60.0, 40.0)
		var offing: float = maxf(point(at - inland * 90.0).y, -2.5)
		var relief: float = minf(point(at + inland * 500.0).y, 60.0)
		return relief * 0.08 - absf(point(at).y - 3.5) - hinterland - offing * 3.0
	return _best(shores, score)


## The best of some places that are `distance` from `from`, give or take a quarter, and within
## `spread` radians of `toward`. `score` takes a place and gives a float.
func next_site(
	from: Vector2, toward: Vector2, spread: float, distance: float, score: Callable
) -> Vector2:
	var places: Array[Vector2] = []
	for _index: int in 160:
		var way: Vector2 = toward.normalized().rotated(_random.randf_range(-spread, spread))
		places.append(from + way * distance * _random.randf_range(0.75, 1.25))
	var rated: Callable = func(at: Vector2) -> float: return score.call(at) - _detour(from, at)
	return _best(places, rated)


## Scores level, open ground, and more so near water.
func for_houses(at: Vector2, radius: float) -> float:
	var water: float = 0.0
	for index: int in COMPASS * 2:
		var other: Vector2 = at + Vector2.from_angle(index * PI / COMPASS) * (radius + 45.0)
		water = maxf(water, 1.0 - _scatter.get_map_value("water_distance", other))
	return water * 3.0 - roughness(at, radius) - _scatter.get_map_value("forest_edge", at) * 8.0


## Scores a level, open hilltop.
func for_a_fort(at: Vector2) -> float:
	var rise: float = 0.0
	for index: int in COMPASS:
		rise += point(at).y - point(at + Vector2.from_angle(index * TAU / COMPASS) * 200.0).y
	var woods: float = _scatter.get_map_value("forest_edge", at)
	return rise / COMPASS * 0.4 - roughness(at, 45.0) - woods * 8.0


## Whether neither ground nor forest lies between an eye and a target.
func can_see(eye: Vector3, target: Vector3) -> bool:
	for step: int in 24:
		var at: Vector3 = eye.lerp(target, step / 26.0)
		var place: Vector2 = Vector2(at.x, at.z)
		if point(place).y + 14.0 * float(_scatter.get_map_value("canopy", place) > 0.3) > at.y:
			return false
	return true


## A penalty for the lakes and the climb between two places.
func _detour(from: Vector2, to: Vector2) -> float:
	var wet: float = 0.0
	for step: int in 20:
		wet += _scatter.get_map_value("water", from.lerp(to, step / 20.0))
	return maxf(wet - 1.0, 0.0) * 20.0 + absf(point(from).y - point(to).y) * 0.03


func _best(places: Array[Vector2], score: Callable) -> Vector2:
	var scores: Array = places.map(score)
	return places[scores.find(scores.max())]
