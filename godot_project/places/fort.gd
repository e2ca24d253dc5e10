extends StrewnStaticBatch3D
## A walled fort with a gate, round a hall that can be entered.

const GATEHOUSE: JSON = preload("gatehouse.json")
const GREAT_TOWER: JSON = preload("great_tower.json")
const HALL: JSON = preload("hall.json")
const KEEP: JSON = preload("keep.json")
const ROOF: JSON = preload("roof.json")
const TOWER: JSON = preload("tower.json")
const PALETTE: Dictionary = {
	"stone": Color("756e60"), "roof": Color("464a50"), "dye": Color("5c2c26")
}
## Tiles from the middle to a wall.
const HALF: int = 10
## Each prop in the yard, with its X and Z and its turn in degrees.
const PROPS: Array[Array] = [
	["well", -7.0, 9.0, 0.0],
	["shed", -15.0, 9.0, 90.0],
	["wagon", 14.0, -14.0, 20.0],
	["weapon_rack", 9.0, -6.0, -90.0],
	["training_dummy", 13.0, -7.0, -60.0],
	["banner", -2.4, 1.2, 0.0],
	["banner", 2.4, 1.2, 0.0],
	["brazier", -2.5, -10.0, 0.0],
	["throne", 0.0, -13.5, 0.0],
	["table", 2.2, -7.0, 90.0],
	["bench", 3.3, -7.0, -90.0],
]
## The same for those beside the road to the gate, which stand on the hillside.
const ROADSIDE: Array[Array] = [
	["banner", -2.7, 28.0, 0.0],
	["banner", 2.7, 28.0, 0.0],
	["lamp_post", 2.5, 41.0, 180.0],
	["lamp_post", -2.5, 34.0, 0.0],
	["signpost", -2.9, 45.5, 25.0],
	["cart", 6.4, 43.2, 285.0],
	["hay_bales", 9.6, 42.6, 20.0],
]

## Where the road from the gate meets the highway.
var approach: Vector3
var walls: StrewnWalls3D = StrewnWalls3D.new()
var hall: StrewnRooms3D = StrewnRooms3D.new()


func _init() -> void:
	add_child(walls)


## Builds it at a point, with its gate toward another.
func build(at: Vector3, toward: Vector3) -> void:
	position = at
	rotation.y = atan2(toward.x - at.x, toward.z - at.z)
	_build_walls()
	hall.design = StrewnRoomDesign.from_json(JSON.stringify(HALL.data))
	hall.position = Vector3(0.0, 0.02, -8.0)
	add_child(hall)
	for prop: Array in PROPS:
		_add_prop("piece", prop[0], Vector3(prop[1], 0.0, prop[2])).rotation_degrees.y = prop[3]
	_add_prop("source", JSON.stringify(ROOF.data), hall.position + Vector3.UP * 6.48)
	_add_prop("source", JSON.stringify(KEEP.data), Vector3(-12.0, 0.0, -6.0))
	_add_prop("source", JSON.stringify(GREAT_TOWER.data), Vector3(12.0, 0.0, 6.0))
	_add_prop("source", JSON.stringify(GATEHOUSE.data), Vector3.BACK * HALF * 2.0)
	for corner: int in 4:
		var tile: Vector2i = Vector2i(corner % 2, corner >> 1) * HALF * 2 - Vector2i(HALF, HALF)
		_add_prop("source", JSON.stringify(TOWER.data), to_local(walls.get_tile_position(tile)))
	var drive: StrewnRoad3D = StrewnRoad3D.new()
	drive.surface = StrewnRoad3D.SURFACE_COBBLES
	drive.width = 3.2
	drive.curve = Curve3D.new()
	drive.curve.add_point(Vector3.ZERO)
	drive.curve.add_point(Vector3.BACK * 52.0)
	add_child(drive)
	approach = transform * drive.curve.get_point_position(1)


## Lines the road to the gate. Call it once the roads have shaped the ground.
func dress_road(scatter: StrewnScatter3D) -> void:
	for prop: Array in ROADSIDE:
		var at: Vector3 = transform * Vector3(prop[1], 0.0, prop[2])
		at.y = scatter.get_ground_height(Vector2(at.x, at.z)) - 0.04
		_add_prop("piece", prop[0], to_local(at)).rotation_degrees.y = prop[3]
	for side: float in [-1.0, 1.0]:
		var fence: StrewnFence3D = StrewnFence3D.new()
		fence.style = "dry_stone" if side < 0.0 else "split_rail"
		fence.curve = Curve3D.new()
		for at: Vector2 in [Vector2(3.6, 27.0), Vector2(3.4, 40.0), Vector2(9.0, 41.0)]:
			fence.curve.add_point(Vector3(at.x * side, 0.0, at.y))
		add_child(fence)


func is_complete() -> bool:
	return is_built() and walls.is_built() and hall.is_built()


func _add_prop(property: String, value: String, at: Vector3) -> StrewnPiece3D:
	var piece: StrewnPiece3D = StrewnPiece3D.new()
	piece.recipe = StrewnProp.new()
	piece.recipe.set(property, value)
	piece.recipe.set("palette", PALETTE)
	piece.position = at
	add_child(piece)
	return piece


func _build_walls() -> void:
	walls.style = "human"
	walls.level_ground = true
	walls.palette = PALETTE
	# The middle of the doorway is then on the fort's own Z axis.
	walls.position = Vector3(-2.0, 0.0, -1.0)
	walls.set_tier(0, 3)
	var corner: Vector2i = Vector2i(HALF, HALF)
	for _side: int in 4:
		var next: Vector2i = Vector2i(-corner.y, corner.x)
		walls.add_walls(StrewnWalls3D.get_line(corner, next), 0)
		corner = next
	walls.add_gate(Vector2i(-1, HALF), false, 0)
