extends CharacterBody3D
## Walks by the keys and the mouse, or by itself along `route`.

const SPEED: float = 9.0

## The places that it has yet to walk to.
var route: Array[Vector3] = []


func _physics_process(delta: float) -> void:
	var keys: Vector2 = Input.get_vector("move_left", "move_right", "move_forward", "move_back")
	var way: Vector3 = basis * Vector3(keys.x, 0.0, keys.y)
	if keys:
		route.clear()
	elif route:
		way = ((route[0] - position) * Vector3(1.0, 0.0, 1.0)).limit_length()
		rotation.y = lerp_angle(rotation.y, atan2(-way.x, -way.z), delta * 4.0)
		if way.length() < 0.3:
			route.pop_front()
	velocity = way * SPEED + Vector3.UP * (velocity.y - 9.8 * delta)
	move_and_slide()


func _unhandled_input(event: InputEvent) -> void:
	var motion: InputEventMouseMotion = event as InputEventMouseMotion
	if motion and motion.button_mask:
		var eye: Camera3D = $Camera
		rotation.y -= motion.relative.x * 0.005
		eye.rotation.x = clampf(eye.rotation.x - motion.relative.y * 0.005, -1.4, 1.4)
