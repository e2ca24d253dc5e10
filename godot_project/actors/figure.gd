extends Node3D
## A hooded traveller with a pack and a staff, or a horned brute. It faces -Z.

const SKIN: Color = Color(0.66, 0.5, 0.4)
const LEATHER: Color = Color(0.27, 0.2, 0.14)
const WOOL: Color = Color(0.36, 0.33, 0.27)
const BONE: Color = Color(0.72, 0.68, 0.56)
const SIDES: int = 20
## Outlines from the top down, each point a radius, a height and a shift to the back.
const HOOD: Array[Vector3] = [
	Vector3(0.0, 1.81, 0.06),
	Vector3(0.08, 1.78, 0.04),
	Vector3(0.125, 1.7, 0.03),
	Vector3(0.13, 1.6, 0.035),
	Vector3(0.11, 1.52, 0.03),
	Vector3(0.23, 1.44, 0.01),
	Vector3(0.29, 1.3, 0.01),
	Vector3(0.3, 1.2, 0.02),
]
const COAT: Array[Vector3] = [
	Vector3(0.1, 1.48, 0.0),
	Vector3(0.2, 1.38, 0.0),
	Vector3(0.18, 1.12, 0.0),
	Vector3(0.16, 1.02, 0.0),
	Vector3(0.22, 0.85, 0.01),
	Vector3(0.28, 0.5, 0.05),
]
const LEG: Array[Vector3] = [
	Vector3(0.09, 0.0, 0.0),
	Vector3(0.065, -0.42, -0.02),
	Vector3(0.075, -0.5, 0.0),
	Vector3(0.052, -0.78, 0.02),
	Vector3(0.085, -0.86, -0.04),
	Vector3(0.085, -0.9, -0.04),
]
const ARM: Array[Vector3] = [
	Vector3(0.06, 0.0, 0.0),
	Vector3(0.058, -0.28, 0.03),
	Vector3(0.04, -0.5, -0.06),
	Vector3(0.045, -0.57, -0.09),
	Vector3(0.0, -0.63, -0.1),
]
## From -1 to 1 high, to be scaled.
const LUMP: Array[Vector3] = [
	Vector3(0.0, 1.0, 0.0),
	Vector3(0.7, 0.85, 0.0),
	Vector3(1.0, 0.3, 0.0),
	Vector3(1.0, -0.4, 0.0),
	Vector3(0.7, -0.9, 0.0),
	Vector3(0.0, -1.0, 0.0),
]
const HORN: Array[Vector3] = [
	Vector3(0.0, 0.3, 0.16), Vector3(0.022, 0.24, 0.05), Vector3(0.04, 0.0, 0.0)
]
const STRIDE_RADIANS_PER_METRE: float = 2.2

## Left leg, right arm, right leg, left arm: the first two swing together.
var _limbs: Array[Node3D] = []
var _phase: float = 0.0


func build(color: Color, radius: float, height: float, horned: bool) -> void:
	# The parts are measured for a figure of radius 0.35 m and height 1.8 m.
	scale = Vector3(radius / 0.35, height / 1.8, radius / 0.35)
	var cloth: Color = color.lerp(WOOL, 0.35)
	_add(self, HOOD, cloth, 0.07)
	_add(self, COAT, cloth.lerp(LEATHER, 0.5), 0.08).scale.z = 0.85
	_add_lump(
		self, Vector3(0.0, 1.65, -0.045), Vector3(0.08, 0.1, 0.085), cloth if horned else SKIN
	)
	for side: float in [-1.0, 1.0]:
		_limbs.append(_add(self, LEG, LEATHER, 0.03))
		_limbs[-1].position = Vector3(0.1 * side, 0.9, 0.0)
		_limbs.append(_add(self, ARM, cloth.darkened(0.2), 0.05))
		_limbs[-1].position = Vector3(-0.22 * side, 1.38, 0.0)
		_limbs[-1].rotation.z = -0.12 * side
		if horned:
			var horn: Node3D = _add(self, HORN, BONE, 0.0)
			horn.position = Vector3(0.08 * side, 1.72, 0.0)
			horn.rotation.z = -0.7 * side
	if not horned:
		_add_lump(self, Vector3(0.0, 1.17, 0.27), Vector3(0.18, 0.21, 0.12), LEATHER.lightened(0.1))
		var blanket: Node3D = _add_lump(
			self, Vector3(0.0, 1.43, 0.27), Vector3(0.075, 0.27, 0.075), WOOL
		)
		blanket.rotation.z = PI / 2.0
		_add_lump(_limbs[1], Vector3(0.0, -0.42, -0.12), Vector3(0.017, 0.9, 0.017), LEATHER)


## Turns towards a step in X and Z, and swings its limbs by that much.
func stride(step: Vector2) -> void:
	var moving: bool = step.length() > 0.002
	if moving:
		rotation.y = lerp_angle(rotation.y, atan2(-step.x, -step.y), 0.2)
		_phase += minf(step.length() * STRIDE_RADIANS_PER_METRE, 0.3)
	for index: int in _limbs.size():
		var swing: float = sin(_phase) * (0.6 if index < 2 else -0.6) if moving else 0.0
		_limbs[index].rotation.x = lerpf(_limbs[index].rotation.x, swing, 0.3)


func _add_lump(parent: Node3D, at: Vector3, half_size: Vector3, color: Color) -> Node3D:
	var lump: Node3D = _add(parent, LUMP, color, 0.0)
	lump.position = at
	lump.scale = half_size
	return lump


## Turns an outline about Y, with `folds` that deepen towards its hem.
func _add(parent: Node3D, outline: Array[Vector3], color: Color, folds: float) -> Node3D:
	var surface: SurfaceTool = SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for row: int in outline.size():
		var ring: Vector3 = outline[row]
		for side: int in SIDES:
			var angle: float = TAU * side / SIDES
			var fold: float = sin(angle * 7.0 + sin(angle * 3.0)) * folds * row / outline.size()
			var out: Vector2 = Vector2.from_angle(angle) * ring.x * (1.0 + fold)
			surface.set_color(color.darkened(0.1 - fold * 2.0))
			surface.add_vertex(Vector3(out.x, ring.y, out.y + ring.z))
	for corner: int in (outline.size() - 1) * SIDES:
		var next: int = corner + 1 - (SIDES if (corner + 1) % SIDES == 0 else 0)
		for index: int in [corner, corner + SIDES, next, next, corner + SIDES, next + SIDES]:
			surface.add_index(index)
	surface.generate_normals()
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	material.metallic_specular = 0.1
	var part: MeshInstance3D = MeshInstance3D.new()
	part.mesh = surface.commit()
	part.material_override = material
	parent.add_child(part)
	return part
