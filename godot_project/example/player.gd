extends CharacterBody3D
## Walks and turns with the arrow keys.


func _physics_process(delta: float) -> void:
	rotate_y(Input.get_axis("ui_right", "ui_left") * 2.0 * delta)
	var step: Vector3 = basis.z * Input.get_axis("ui_up", "ui_down") * 6.0
	velocity = Vector3(step.x, velocity.y, step.z) + get_gravity() * delta
	move_and_slide()
