@tool
extends HFlowContainer
## What the pointer does in the 3D view while one of the toolbar's buttons is down. Its children are
## its settings.

## Has text for below the view.
signal said(text: String)
## Asks to be put down.
signal finished

const StrewnAction: GDScript = preload("../action.gd")
const StrewnContext: GDScript = preload("../context.gd")
const StrewnOverlay: GDScript = preload("../view/overlay.gd")
const StrewnWidgets: GDScript = preload("../widgets.gd")

## How far from the camera the pointer's ray looks, in metres.
const REACH: float = 4000.0
const NO_GROUND: String = "There is no ground there."

var context: StrewnContext
var overlay: StrewnOverlay


## How it is used.
func hint() -> String:
	return ""


## Called in each frame. It gives what the overlay is to tint.
func update() -> Array:
	return []


func hover(camera: Camera3D, event: InputEventMouse) -> void:
	mark(camera, context.ground_under(camera, event.position))


func press(_camera: Camera3D, _event: InputEventMouse) -> void:
	pass


func drag(_camera: Camera3D, _event: InputEventMouse) -> void:
	pass


func release() -> void:
	pass


func put_down() -> void:
	pass


## Draws a small ring round a global point, or with null, none.
func mark(camera: Camera3D, point: Variant) -> void:
	var is_flat: bool = camera.projection == Camera3D.PROJECTION_ORTHOGONAL or point == null
	var span: float = camera.size if is_flat else camera.global_position.distance_to(point)
	overlay.show_ring(point, maxf(span * 0.025, 0.3))


## The global ends of the pointer's ray.
func ray(camera: Camera3D, event: InputEventMouse) -> PackedVector3Array:
	var from: Vector3 = camera.project_ray_origin(event.position)
	return [from, from + camera.project_ray_normal(event.position) * REACH]


## Adds `node` to the scene's root at a global `point`, with undo.
func add_to_scene(node: Node3D, point: Vector3) -> void:
	var root: Node3D = context.root() as Node3D
	node.position = root.to_local(point) if root != null else point
	var action: StrewnAction = StrewnAction.new("Add " + node.name)
	action.add_node(context.root(), node)
	action.commit()
