@tool
extends Node
## Puts the 3D view's camera above the ground when a scene or a terrain is first shown, and flies
## it up and down.

const StrewnContext: GDScript = preload("../context.gd")

## Metres above the ground, and degrees below level.
const HEIGHT: float = 7.0
const PITCH: float = 6.0
const HIGH_HEIGHT: float = 120.0
const HIGH_PITCH: float = 55.0
## From near the ground, the view rises over the place that is this far ahead.
const AHEAD: float = 40.0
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


## Whether the camera is far above the ground, or off the terrain.
static func is_high(context: StrewnContext) -> bool:
	var eye: Vector3 = EditorInterface.get_editor_viewport_3d(0).get_camera_3d().global_position
	var below: Variant = context.bridge.call("ground_at", context.ground_node(), eye)
	return below == null or eye.y - below.y > HIGH_HEIGHT / 3.0


## A view down on what is ahead, or if the view is high already, one from beside what it looks at.
static func toggled_view(context: StrewnContext) -> Transform3D:
	var view: SubViewport = EditorInterface.get_editor_viewport_3d(0)
	var camera: Camera3D = view.get_camera_3d()
	var node: Node3D = context.ground_node()
	var lands: bool = is_high(context)
	var turn: Basis = Basis(Vector3.UP, camera.global_rotation.y)
	var goal: Variant = (
		context.ground_under(camera, view.size / 2.0)
		if lands
		else context.bridge.call("ground_at", node, camera.global_position - turn.z * AHEAD)
	)
	var pitch: float = deg_to_rad(PITCH if lands else HIGH_PITCH)
	var back: float = AHEAD if lands else HIGH_HEIGHT / tan(pitch)
	var eye: Vector3 = (goal if goal != null else node.global_position) + turn.z * back
	var ground: Variant = context.bridge.call("ground_at", node, eye)
	var least: float = ground.y + HEIGHT if ground != null else -INF
	eye.y = least if lands and ground != null else maxf(eye.y + HIGH_HEIGHT, least)
	return Transform3D(turn * Basis(Vector3.LEFT, pitch), eye)


static func toggle_height(context: StrewnContext) -> void:
	var camera: Camera3D = EditorInterface.get_editor_viewport_3d(0).get_camera_3d()
	camera.global_transform = toggled_view(context)
