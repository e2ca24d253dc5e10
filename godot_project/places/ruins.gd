extends Node3D
## A small world of ruins, sunk into the island so that its own desert is buried.

const CONFIG: Dictionary = {"size": 400, "voxel": 2, "underground": false, "seed": 3}

## Where the highway ends.
var approach: Vector3
var structures: StrewnRuins3D = StrewnRuins3D.new()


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
	approach = at.move_toward(from, half * 1.1)
	var clearing: StrewnKeepOut3D = StrewnKeepOut3D.new()
	clearing.shape = StrewnKeepOut3D.SHAPE_CIRCLE
	clearing.radius = half * 0.9
	clearing.softness = half * 0.5
	clearing.layers = ["trees", "outcrops"]
	add_child(clearing)


func is_built() -> bool:
	return structures.is_settled()
