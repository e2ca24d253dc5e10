extends Node3D
## Puts a harbour, villages, a fort and the ruins on the island, and joins them with roads.

const Fort: GDScript = preload("fort.gd")
const Ruins: GDScript = preload("ruins.gd")
const Survey: GDScript = preload("survey.gd")
const BIRDS: PackedScene = preload("res://addons/strewn/worlds/birds.tscn")

## Where each place is, by its name.
var sites: Dictionary[String, Vector3] = {}
## The roads that lead from the harbour to the ruins, in order.
var highway: Array[StrewnRoad3D] = []
var fort: Fort = Fort.new()
var ruins: Ruins = Ruins.new()

var _survey: Survey


func _init() -> void:
	add_child(fort)
	add_child(ruins)


## Await it. The roads are routed first, so that the settlements grow along them.
func build(scatter: StrewnScatter3D) -> void:
	_survey = Survey.new(scatter)
	_find_sites()
	fort.build(sites.fort, sites.village)
	ruins.build(sites.ruins, sites.hamlet, scatter)
	var stops: Array[Vector3] = [
		sites.harbour, sites.village, fort.approach, sites.hamlet, ruins.approach
	]
	for index: int in stops.size() - 1:
		highway.append(await _road(stops[index], stops[index + 1], StrewnRoad3D.SURFACE_TRACK))
	for title: String in ["farm", "camp"]:
		await _road(_on_highway(sites[title]), sites[title], StrewnRoad3D.SURFACE_TRAIL)
	fort.dress_road(scatter)
	_settle("harbour", StrewnSettlement3D.KIND_HARBOUR, 65.0)
	_settle("village", StrewnSettlement3D.KIND_VILLAGE, 70.0)
	_settle("hamlet", StrewnSettlement3D.KIND_VILLAGE, 50.0)
	_settle("farm", StrewnSettlement3D.KIND_FARM, 55.0)
	_settle("camp", StrewnSettlement3D.KIND_CAMP, 24.0)
	for title: String in sites:
		var birds: Node3D = BIRDS.instantiate()
		birds.position = sites[title] + Vector3.UP * 22.0
		add_sibling(birds)


## Whether every settlement, bridge and wall is there.
func is_built() -> bool:
	var is_done: Callable = func(child: Node) -> bool: return child.call("is_built")
	return not highway.is_empty() and fort.is_complete() and get_children().all(is_done)


## The first place on the road from the village from which the fort is in view.
func start() -> Vector3:
	var road: Curve3D = highway[1].curve
	var spot: Vector3 = fort.approach
	for metres: int in range(int(road.get_baked_length()) - 20, 100, -10):
		var at: Vector3 = road.sample_baked(metres)
		at = _survey.point(Vector2(at.x, at.z))
		var is_near: bool = at.distance_to(sites.fort) < 130.0
		if is_near and _survey.can_see(at + Vector3.UP * 3.0, sites.fort + Vector3.UP * 15.0):
			spot = at
	return spot


func _find_sites() -> void:
	var houses: Callable = _survey.for_houses.bind(60.0)
	var level: Callable = func(at: Vector2) -> float: return -_survey.roughness(at, 220.0)
	var at: Dictionary[String, Vector2] = {"harbour": _survey.harbour()}
	var inland: Vector2 = -at.harbour
	at.village = _survey.next_site(at.harbour, inland, 1.1, 750.0, houses)
	at.fort = _survey.next_site(at.village, inland, 1.1, 560.0, _survey.for_a_fort)
	at.hamlet = _survey.next_site(at.fort, at.fort - at.village, 1.0, 600.0, houses)
	at.ruins = _survey.next_site(at.hamlet, at.hamlet - at.fort, 1.2, 900.0, level)
	var aside: Vector2 = (at.fort - at.harbour).orthogonal()
	at.farm = _survey.next_site(at.village, aside, 0.5, 330.0, houses)
	at.camp = _survey.next_site(at.fort, -aside, 0.5, 330.0, _survey.for_houses.bind(25.0))
	for title: String in at:
		sites[title] = _survey.point(at[title])


func _road(from: Vector3, to: Vector3, surface: int) -> StrewnRoad3D:
	var road: StrewnRoad3D = StrewnRoad3D.new()
	road.surface = surface
	road.width = 2.0 if surface == StrewnRoad3D.SURFACE_TRAIL else 3.6
	add_child(road)
	await road.route_async(from, to)
	return road


## The nearest point of the highway.
func _on_highway(to: Vector3) -> Vector3:
	var nearest: Vector3 = Vector3.INF
	for road: StrewnRoad3D in highway:
		var at: Vector3 = road.curve.get_closest_point(to)
		nearest = at if at.distance_to(to) < nearest.distance_to(to) else nearest
	return nearest


func _settle(title: String, kind: int, radius: float) -> void:
	var settlement: StrewnSettlement3D = StrewnSettlement3D.new()
	settlement.name = title.capitalize()
	settlement.kind = kind
	settlement.radius = radius
	settlement.seed = get_child_count()
	settlement.position = sites[title]
	add_child(settlement)
