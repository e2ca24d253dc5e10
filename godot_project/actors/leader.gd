extends "res://actors/walker.gd"
## The player: walks, jumps and flies, with a camera over the shoulder.

const WALK_SPEED: float = 5.0
const FLIGHT_SPEED: float = 30.0
const SPRINT_FACTOR: float = 2.2
const JUMP_SPEED: float = 8.0
const RADIANS_PER_PIXEL: float = 0.003
const CAMERA_DISTANCE: float = 6.0

## Which way the camera looks at first, anticlockwise from -Z.
@export_range(-180.0, 180.0, 0.1, "radians_as_degrees") var heading: float = 0.0

var flying: bool = false

var _pitch: float = -0.12

@onready var _camera: Camera3D = $Camera


func _unhandled_input(event: InputEvent) -> void:
	var motion: InputEventMouseMotion = event as InputEventMouseMotion
	if motion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		heading -= motion.relative.x * RADIANS_PER_PIXEL
		_pitch = clampf(_pitch - motion.relative.y * RADIANS_PER_PIXEL, -1.5, 1.2)
	elif event is InputEventMouseButton and event.is_pressed():
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event.is_action_pressed("toggle_flight"):
		flying = not flying


func _physics_process(delta: float) -> void:
	var stick: Vector2 = Input.get_vector("move_left", "move_right", "move_forward", "move_back")
	var ahead: Vector3 = Vector3(stick.x, 0.0, stick.y)
	var haste: float = SPRINT_FACTOR if Input.is_action_pressed("sprint") else 1.0
	var look: Basis = Basis.from_euler(Vector3(_pitch, heading, 0.0))
	if flying:
		move((look * ahead + Vector3.UP * Input.get_axis("descend", "jump")) * FLIGHT_SPEED * haste)
	else:
		if Input.is_action_pressed("jump") and is_grounded():
			velocity.y = JUMP_SPEED
		walk(ahead.rotated(Vector3.UP, heading) * WALK_SPEED * haste, delta)

	var eye: Vector3 = position + Vector3.UP * (height + 0.4) + look.z * CAMERA_DISTANCE
	eye.y = maxf(eye.y, maxf(ground_at(Vector2(eye.x, eye.z)), 0.0) + 0.5)
	_camera.transform = Transform3D(look, eye - position)
