@tool
extends Node
## Puts the 3D view's camera above the ground when a scene or a terrain is first shown.

const StrewnContext: GDScript = preload("../context.gd")

## Metres above the ground, and degrees below level.
const HEIGHT: float = 7.0
const PITCH: float = 6.0
## A new scene's camera is nearer than this to the origin, and sees only grass.
const NEW_VIEW_DISTANCE: float = 5.0

var _context: StrewnContext
## The instance id of the terrain that the camera was last checked against.
var _checked: int = 0


func _init(context: StrewnContext = null) -> void:
	_context = context


func _process(_delta: float) -> void:
	var node: Node3D = _context.ground_node()
	var terrain: Resource = node.get("terrain") if node != null else null
	if terrain == null:
		_checked = 0
	if terrain == null or terrain.get_instance_id() == _checked:
		return
	var camera: Camera3D = EditorInterface.get_editor_viewport_3d(0).get_camera_3d()
	var ground: Variant = _context.bridge.call("ground_at", node, camera.global_position)
	if ground == null:
		return
	_checked = terrain.get_instance_id()
	var is_new: bool = camera.global_position.length() < NEW_VIEW_DISTANCE
	if camera.global_position.y < ground.y or is_new and node.get_parent() is StrewnWorld3D:
		var turn: Basis = Basis.from_euler(Vector3(deg_to_rad(-PITCH), 0.0, 0.0))
		camera.global_transform = Transform3D(turn, ground + Vector3.UP * HEIGHT)
