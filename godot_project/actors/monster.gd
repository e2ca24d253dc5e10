extends "res://actors/walker.gd"
## Wanders near the party. At 2 m it is the widest body, and the rules' 2.4 m gap lets it through.

const SPEED: float = 2.2
## One who is left this far behind turns up near the party again.
const LOST_DISTANCE: float = 220.0

var party: Node3D

var _random: RandomNumberGenerator = RandomNumberGenerator.new()
var _way: Vector3 = Vector3.ZERO
var _seconds_to_turn: float = 0.0


func _init() -> void:
	color = Color(0.42, 0.2, 0.22)
	radius = 1.0
	height = 2.6
	horned = true


func _ready() -> void:
	super()
	_random.seed = get_index()
	_turn_up()


func _physics_process(delta: float) -> void:
	if Vector2(position.x, position.z).distance_to(_party_place()) > LOST_DISTANCE:
		_turn_up()
	_seconds_to_turn -= delta * (8.0 if is_on_wall() else 1.0)
	if _seconds_to_turn <= 0.0:
		_seconds_to_turn = _random.randf_range(3.0, 8.0)
		_way = Vector3.FORWARD.rotated(Vector3.UP, _random.randf() * TAU)
	walk(_way * SPEED, delta)


func _party_place() -> Vector2:
	return Vector2(party.position.x, party.position.z)


func _turn_up() -> void:
	var offset: Vector2 = (
		Vector2.from_angle(_random.randf() * TAU) * _random.randf_range(30.0, 120.0)
	)
	put_at(_party_place() + offset)
