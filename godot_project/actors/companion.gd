extends "res://actors/walker.gd"
## Keeps near the leader, on foot or in the air.

const Leader: GDScript = preload("res://actors/leader.gd")
## One who falls this far behind, as behind a wall, catches up at once.
const LOST_DISTANCE: float = 35.0

var leader: Leader
## Where it likes to be, beside a leader who looks along -Z.
var station: Vector3


func _physics_process(delta: float) -> void:
	var way: Vector3 = leader.position + station.rotated(Vector3.UP, leader.heading) - position
	if way.length() > LOST_DISTANCE:
		position = leader.position
	elif leader.flying:
		move(way * 4.0)
	else:
		if is_grounded() and (is_on_wall() or leader.velocity.y > 6.0) and way.length() > 0.5:
			velocity.y = Leader.JUMP_SPEED
		walk(way * 3.0, delta)
