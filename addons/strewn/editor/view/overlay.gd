@tool
extends MeshInstance3D
## Tints the 3D view where a rule can grow or a map is painted, and draws the brush's ring.

const StrewnContext: GDScript = preload("../context.gd")

## The finest samples are this share of the camera's height apart, in powers of two.
const STEP_PER_METRE: float = 1.0 / 24.0
## The samples are taken again when the view has moved by this many of them.
const SAMPLES_PER_MOVE: float = 16.0

var _context: StrewnContext
var _material: ShaderMaterial = ShaderMaterial.new()
var _subject: Array = []
var _space: Transform3D
var _has_ring: bool = false


func _init(context: StrewnContext = null) -> void:
	name = "StrewnOverlay"
	_context = context
	mesh = QuadMesh.new()
	_material.shader = preload("overlay.gdshader")
	_material.render_priority = Material.RENDER_PRIORITY_MAX
	_material.set_shader_parameter("to_local", _space)
	material_override = _material
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	gi_mode = GI_MODE_DISABLED
	ignore_occlusion_culling = true
	custom_aabb = AABB(Vector3.ONE * -1e6, Vector3.ONE * 2e6)
	hide()


## Draws a ring round a global point, or with null, none.
func show_ring(point: Variant, radius: float = 1.0) -> void:
	_has_ring = point != null
	var ring: Vector3 = Vector3(point.x, point.z, radius) if _has_ring else Vector3.ZERO
	_material.set_shader_parameter("ring", ring)


## Call in each frame. `subject` is a node and what the bridge samples of it, or is empty.
func update(subject: Array) -> void:
	if subject != _subject:
		_subject = subject
		_context.bridge.call("clear_coverage")
		_material.set_shader_parameter("sample_step", 0.0)
	visible = _has_ring or not subject.is_empty()
	if not subject.is_empty():
		_sample(subject[0], subject[1])


func _sample(node: Node3D, what: Variant) -> void:
	if is_zero_approx(node.global_basis.determinant()):
		return
	var view: SubViewport = EditorInterface.get_editor_viewport_3d(0)
	var camera: Camera3D = view.get_camera_3d()
	var ground: Variant = _context.bridge.call("ground_at", node, camera.global_position)
	var height: float = camera.global_position.y - (ground.y if ground != null else 0.0)
	if camera.projection == Camera3D.PROJECTION_ORTHOGONAL:
		height = camera.size
	var step: float = nearest_po2(maxi(roundi(height * STEP_PER_METRE), 1))
	var ahead: Vector3 = node.to_local(camera.global_position - camera.global_basis.z * step * 40.0)
	var centre: Vector2 = Vector2(ahead.x, ahead.z).snappedf(step * SAMPLES_PER_MOVE)
	var samples: Dictionary = _context.bridge.call("poll_coverage", node, what, centre, step)
	# Setting a parameter makes the editor redraw.
	if _space != node.global_transform:
		_space = node.global_transform
		_material.set_shader_parameter("to_local", _space.affine_inverse())
	if not samples.is_empty():
		_material.set_shader_parameter("coverage", ImageTexture.create_from_image(samples.image))
		_material.set_shader_parameter("centre", samples.centre)
		_material.set_shader_parameter("sample_step", samples.step)
