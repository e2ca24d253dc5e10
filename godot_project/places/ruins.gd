extends Node3D
## A small world of ruins, sunk into the island so that its own desert is buried.

const RuinsLab: GDScript = preload("res://labs/ruins.gd")
const OVERGROWTH: StrewnRules = preload("res://addons/strewn/presets/overgrowth.tres")

const CONFIG: Dictionary = {"size": 400, "voxel": 2, "underground": false, "seed": 3}
## They stand in an arc where the highway ends.
const PROPS: Array[String] = [
	"broken_column", "stone_head", "obelisk", "archway", "colonnade", "broken_wall"
]

## Where the highway ends.
var approach: Vector3
var structures: StrewnRuins3D = StrewnRuins3D.new()
var _props: StrewnStaticBatch3D = StrewnStaticBatch3D.new()
var _growths: Array[StrewnMeshScatter3D] = []


func _init() -> void:
	structures.ruins = StrewnRuins.new()
	structures.ruins.source = JSON.stringify(CONFIG)
	add_child(structures)


## Puts it at a point, to be come at from another.
func build(at: Vector3, from: Vector3, scatter: StrewnScatter3D) -> void:
	var half: int = CONFIG.size / 2
	var lowest: float = INF
	for z: int in range(-half, half + 1, 10):
		for x: int in range(-half, half + 1, 10):
			var desert: float = structures.ruins.get_height(Vector2(x, z))
			if not is_nan(desert):
				var ground: float = scatter.get_ground_height(Vector2(at.x + x, at.z + z))
				lowest = minf(lowest, ground - desert)
	position = Vector3(at.x, lowest - 3.0, at.z)
	_grow_on(structures, _giant_ivy())
	var tower: AABB = _nearest_tower(from)
	var foot: Vector3 = Vector3(tower.get_center().x, from.y, tower.get_center().z)
	approach = foot.move_toward(from, Vector2(tower.size.x, tower.size.z).length() / 2.0 + 20.0)
	for index: int in PROPS.size():
		var piece: StrewnPiece3D = StrewnPiece3D.new()
		var offset: Vector3 = (foot - approach).normalized().rotated(Vector3.UP, index * 0.6 - 1.5)
		var place: Vector3 = approach + offset * 13.0
		piece.recipe = StrewnProp.new()
		piece.recipe.set("piece", PROPS[index])
		place.y = scatter.get_ground_height(Vector2(place.x, place.z)) - 0.2
		piece.transform = Transform3D(Basis.looking_at(offset), place - position)
		_props.add_child(piece)
	add_child(_props)
	_grow_on(_props, OVERGROWTH)
	var clearing: StrewnKeepOut3D = StrewnKeepOut3D.new()
	clearing.shape = StrewnKeepOut3D.SHAPE_CIRCLE
	clearing.radius = half * 0.9
	clearing.softness = half * 0.5
	clearing.layers = ["trees", "outcrops"]
	add_child(clearing)


func is_built() -> bool:
	var is_grown: Callable = func(own: StrewnMeshScatter3D) -> bool: return own.is_settled()
	return structures.is_settled() and _props.is_built() and _growths.all(is_grown)


func _grow_on(host: Node3D, rules: StrewnRules) -> void:
	var growth: StrewnMeshScatter3D = StrewnMeshScatter3D.new()
	growth.rules = rules
	host.add_child(growth)
	_growths.append(growth)


## The preset's, at the scale of a tower.
func _giant_ivy() -> StrewnRules:
	var rule: StrewnRule = OVERGROWTH.layers[0].rules[0].duplicate()
	rule.maps = {}
	rule.climb = 60.0
	rule.patch_size = 24.0
	rule.patch_cover = 0.85
	rule.scale_max = 1.9
	rule.scale_min = 1.2
	var layer: StrewnLayer = OVERGROWTH.layers[0].duplicate()
	layer.rules = [rule]
	layer.spacing = 1.3
	layer.view_distance = 360.0
	layer.thin_distance = 360.0
	var rules: StrewnRules = OVERGROWTH.duplicate()
	rules.layers = [layer]
	return rules


func _nearest_tower(to: Vector3) -> AABB:
	var nearest: AABB = AABB(Vector3.INF, Vector3.ZERO)
	for id: int in structures.ruins.get_feature_count():
		var record: Dictionary = structures.ruins.get_record(id)
		if record.kind == "tower":
			var bounds: AABB = AABB(position + RuinsLab.point(record.bounds[0]), Vector3.ZERO)
			bounds = bounds.expand(position + RuinsLab.point(record.bounds[1]))
			if bounds.position.distance_to(to) < nearest.position.distance_to(to):
				nearest = bounds
	return nearest
