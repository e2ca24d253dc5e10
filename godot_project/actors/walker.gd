extends CharacterBody3D
## A body that walks on the island. Its origin is between its feet.

const Figure: GDScript = preload("res://actors/figure.gd")

const GRAVITY: float = 22.0
## Walkers wade no deeper than this.
const WADING_HEIGHT: float = -1.0

## It stands on this node's ground.
@export var scatter: StrewnScatter3D
@export var color: Color = Color(0.22, 0.33, 0.55)
@export var radius: float = 0.35
@export var height: float = 1.8
@export var horned: bool = false

var _figure: Figure = Figure.new()


func _ready() -> void:
	# Walkers are stopped by the scenery, which is in layer 1, and not by each other.
	collision_layer = 2
	floor_max_angle = deg_to_rad(52.0)
	floor_snap_length = 0.4
	var capsule: CapsuleShape3D = CapsuleShape3D.new()
	capsule.radius = radius
	capsule.height = height
	var shape: CollisionShape3D = CollisionShape3D.new()
	shape.shape = capsule
	shape.position.y = height / 2.0
	add_child(shape)
	add_child(_figure)
	_figure.build(color, radius, height, horned)


## The lowest that a walker can be at a place.
func ground_at(place: Vector2) -> float:
	var ground: float = scatter.get_ground_height(place)
	return WADING_HEIGHT if is_nan(ground) else maxf(ground, WADING_HEIGHT)


## Stands it on the ground at a place.
func put_at(place: Vector2) -> void:
	position = Vector3(place.x, ground_at(place), place.y)
	velocity = Vector3.ZERO


## Whether it can jump.
func is_grounded() -> bool:
	return is_on_floor() or position.y <= ground_at(Vector2(position.x, position.z))


## Walks for one tick at a level velocity.
func walk(level: Vector3, delta: float) -> void:
	move(Vector3(level.x, velocity.y - GRAVITY * delta, level.z))


## Moves for one tick. It stays above the ground even in the few frames before that is solid.
func move(wanted: Vector3) -> void:
	velocity = wanted
	move_and_slide()
	var ground: float = ground_at(Vector2(position.x, position.z))
	if position.y < ground:
		position.y = ground
		velocity.y = maxf(velocity.y, 0.0)
	_figure.stride(Vector2(wanted.x, wanted.z) * get_physics_process_delta_time())
