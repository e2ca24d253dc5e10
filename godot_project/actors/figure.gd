extends Node3D
## A plain figure made of cones: legs, a cloak, arms and a head. It faces -Z.

const SKIN: Color = Color(0.8, 0.62, 0.5)
const LEATHER: Color = Color(0.26, 0.2, 0.15)
const BONE: Color = Color(0.8, 0.76, 0.64)
const STRIDE_RADIANS_PER_METRE: float = 2.2

## Left leg, right arm, right leg, left arm: the first two swing together.
var _limbs: Array[Node3D] = []
var _phase: float = 0.0


func build(color: Color, radius: float, height: float, horned: bool) -> void:
	# The parts are measured for a figure of radius 0.35 m and height 1.8 m.
	scale = Vector3(radius / 0.35, height / 1.8, radius / 0.35)
	_hang(Vector3(0.0, 1.46, 0.0), Vector3(0.17, 0.3, 0.86), color)
	_hang(Vector3(0.0, 1.68, -0.02), Vector3(0.12, 0.1, 0.22), color if horned else SKIN)
	for side: float in [-1.0, 1.0]:
		_limbs.append(_hang(Vector3(0.11 * side, 0.75, 0.0), Vector3(0.09, 0.06, 0.78), LEATHER))
		_limbs.append(_hang(Vector3(-0.24 * side, 1.4, 0.0), Vector3(0.07, 0.05, 0.6), color * 0.8))
		_limbs[-1].rotation.z = -0.18 * side
		if horned:
			_hang(Vector3(0.16 * side, 2.0, 0.0), Vector3(0.0, 0.04, 0.4), BONE).rotation.z = (
				-0.2 * side
			)
	if not horned:
		_hang(Vector3(0.0, 1.92, 0.0), Vector3(0.0, 0.2, 0.28), color * 0.8)


## Turns towards a step in X and Z, and swings its limbs by that much.
func stride(step: Vector2) -> void:
	var moving: bool = step.length() > 0.002
	if moving:
		rotation.y = lerp_angle(rotation.y, atan2(-step.x, -step.y), 0.2)
		_phase += minf(step.length() * STRIDE_RADIANS_PER_METRE, 0.3)
	for index: int in _limbs.size():
		var swing: float = sin(_phase) * (0.6 if index < 2 else -0.6) if moving else 0.0
		_limbs[index].rotation.x = lerpf(_limbs[index].rotation.x, swing, 0.3)


## Hangs a cone from a joint. `size` is its top radius, its bottom radius and its length.
func _hang(at: Vector3, size: Vector3, color: Color) -> Node3D:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = color
	var mesh: CylinderMesh = CylinderMesh.new()
	mesh.top_radius = size.x
	mesh.bottom_radius = size.y
	mesh.height = size.z
	mesh.radial_segments = 8
	mesh.rings = 0
	mesh.material = material
	var cone: MeshInstance3D = MeshInstance3D.new()
	cone.mesh = mesh
	cone.position.y = -size.z / 2.0
	var joint: Node3D = Node3D.new()
	joint.position = at
	joint.add_child(cone)
	add_child(joint)
	return joint
