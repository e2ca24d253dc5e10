@tool
extends "tool.gd"
## Draws a road or a river through the points of the ground that are clicked on.

## A handle's length, as a share of the way to the neighbouring point.
const HANDLE_SHARE: float = 0.3
## A click nearer than this many metres to the last point adds none, as in a double click.
const LEAST_STEP: float = 1.0

var _title: String
var _width: SpinBox
var _surface: OptionButton
## The first point, until there is a second.
var _start: Variant = null
## What is being drawn. An undo may have taken it out of the scene, or freed it.
var _path: Path3D


func _init(title: String = "Road") -> void:
	_title = title
	_width = StrewnWidgets.spin_box(self, "Width", Vector3(1, 64, 0.5), 4 if title == "Road" else 8)
	if title == "Road":
		_surface = StrewnWidgets.list(self, 110)
		for text: String in ["Trail", "Track", "Cobbles"]:
			_surface.add_item(text)
		_surface.select(StrewnRoad3D.SURFACE_TRACK)


func hint() -> String:
	return "Click on the ground for each point of the %s. Esc finishes it." % _title.to_lower()


func hover(camera: Camera3D, event: InputEventMouse) -> void:
	if _start == null and not _is_drawing():
		super(camera, event)


func press(camera: Camera3D, event: InputEventMouse) -> void:
	var point: Variant = context.ground_under(camera, event.position)
	said.emit(NO_GROUND if point == null else hint())
	if point == null:
		return
	mark(camera, point)
	if _is_drawing():
		_extend(point)
	elif _start == null:
		_start = point
		said.emit("It starts at the ring. Click on its next point.")
	elif point.distance_to(_start) > LEAST_STEP:
		_begin(point)


func put_down() -> void:
	_path = null
	_start = null


func _is_drawing() -> bool:
	return is_instance_valid(_path) and _path.is_inside_tree()


func _begin(second: Vector3) -> void:
	_path = StrewnRoad3D.new() if _surface != null else StrewnRiver3D.new()
	_path.name = _title
	_path.set("width", _width.value)
	if _surface != null:
		_path.set("surface", _surface.selected)
	var root: Node3D = context.root() as Node3D
	var offset: Vector3 = root.to_local(second) - root.to_local(_start) if root else second - _start
	_path.curve = _smooth([Vector3.ZERO, offset])
	add_to_scene(_path, _start)
	_start = null


func _extend(point: Vector3) -> void:
	var points: PackedVector3Array = []
	for index: int in _path.curve.point_count:
		points.append(_path.curve.get_point_position(index))
	# The ground there may have been cut or filled since the last click.
	if (points[-1] - _path.to_local(point)).slide(Vector3.UP).length() > LEAST_STEP:
		points.append(_path.to_local(point))
		var action: StrewnAction = StrewnAction.new("Extend " + _title)
		action.set_value(_path, "curve", _smooth(points))
		action.commit()


func _smooth(points: PackedVector3Array) -> Curve3D:
	var curve: Curve3D = Curve3D.new()
	# Strewn reads the points, so the engine need not bake the curve finely.
	curve.bake_interval = 2.0
	for index: int in points.size():
		var back: Vector3 = points[maxi(index - 1, 0)] - points[index]
		var on: Vector3 = points[mini(index + 1, points.size() - 1)] - points[index]
		var tangent: Vector3 = (on.normalized() - back.normalized()).normalized() * HANDLE_SHARE
		curve.add_point(points[index], -tangent * back.length(), tangent * on.length())
	return curve
