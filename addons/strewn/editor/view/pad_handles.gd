@tool
extends EditorNode3DGizmoPlugin
## Handles of pads and settlements. Those on the edge resize one, and the middle one slides it
## over the ground.

const StrewnAction: GDScript = preload("../action.gd")
const StrewnContext: GDScript = preload("../context.gd")

## Where each handle is, as a share of the node's reach. The first is the middle one.
const PLACES: PackedVector3Array = [
	Vector3.ZERO, Vector3.RIGHT, Vector3.LEFT, Vector3.BACK, Vector3.FORWARD
]
const RING_POINTS: int = 48
const SETTLEMENT_RADII: Vector2 = Vector2(10, 250)

var _context: StrewnContext


func _init(context: StrewnContext = null) -> void:
	_context = context
	create_handle_material("handles")
	create_material("outline", Color(1.0, 0.6, 0.2), false, true)


func _get_gizmo_name() -> String:
	return "StrewnPad3D and StrewnSettlement3D"


func _has_gizmo(node: Node3D) -> bool:
	return node is StrewnPad3D or node is StrewnSettlement3D


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var node: Node3D = gizmo.get_node_3d()
	var reach: Vector2 = node.size / 2.0 if node is StrewnPad3D else Vector2.ONE * node.radius
	var handles: PackedVector3Array = []
	for place: Vector3 in PLACES:
		handles.append(place * Vector3(reach.x, 0.0, reach.y))
	gizmo.add_handles(handles, get_material("handles", gizmo), [])
	if node is StrewnSettlement3D:
		var lines: PackedVector3Array = []
		for end: int in RING_POINTS * 2:
			lines.append(handles[1].rotated(Vector3.UP, TAU * ceilf(end / 2.0) / RING_POINTS))
		gizmo.add_lines(lines, get_material("outline", gizmo))


func _get_handle_name(gizmo: EditorNode3DGizmo, id: int, _secondary: bool) -> String:
	return _property(gizmo.get_node_3d(), id).capitalize()


func _get_handle_value(gizmo: EditorNode3DGizmo, id: int, _secondary: bool) -> Variant:
	return gizmo.get_node_3d().get(_property(gizmo.get_node_3d(), id))


func _set_handle(
	gizmo: EditorNode3DGizmo, id: int, _secondary: bool, camera: Camera3D, pointer: Vector2
) -> void:
	var node: Node3D = gizmo.get_node_3d()
	var level: Plane = Plane(Vector3.UP, node.global_position)
	var point: Variant = (
		_context.bridge.call("ground_under", node, camera, pointer)
		if id == 0
		else level.intersects_ray(
			camera.project_ray_origin(pointer), camera.project_ray_normal(pointer)
		)
	)
	if point == null or is_zero_approx(node.global_basis.determinant()):
		return
	var reach: float = snappedf(node.to_local(point).dot(PLACES[id]), 0.25)
	if id == 0:
		node.global_position = point
	elif node is StrewnPad3D:
		node.size[0 if PLACES[id].x != 0.0 else 1] = clampf(reach * 2.0, 1.0, 1000.0)
	else:
		node.radius = clampf(reach, SETTLEMENT_RADII.x, SETTLEMENT_RADII.y)
	node.update_gizmos()


func _commit_handle(
	gizmo: EditorNode3DGizmo, id: int, _secondary: bool, before: Variant, cancel: bool
) -> void:
	var node: Node3D = gizmo.get_node_3d()
	var property: String = _property(node, id)
	if cancel:
		node.set(property, before)
		return
	var action: StrewnAction = StrewnAction.new("Set " + property.capitalize())
	action.change(node, property, before, node.get(property))
	action.commit()


func _property(node: Node3D, id: int) -> String:
	return "position" if id == 0 else "size" if node is StrewnPad3D else "radius"
