@tool
extends "tool.gd"
## Places, moves, turns and erases pieces, in a scatter's `placed_pieces` and `erased_pieces`.

const MODES: Dictionary = {
	"Place": "Select a rule in the Strewn panel, and click to place one. Drag to turn it.",
	"Move": "Drag a piece over the ground.",
	"Turn": "Drag a piece left or right to turn it.",
	"Erase": "Click on a piece to erase it.",
}
## The id of a piece that is placed by hand is under this.
const ID_LIMIT: int = 1 << 27
const RADIANS_PER_PIXEL: float = 0.012

var _modes: ButtonGroup = StrewnWidgets.modes(self, MODES)
## What is being edited, with the two properties as they were before the drag.
var _scatter: StrewnScatter3D
var _placed_before: Dictionary
var _erased_before: PackedInt64Array
## The id and the fields of the piece that is being dragged, and the pointer at the start.
var _id: int
var _piece: Dictionary
var _pointer: Vector2
## From where its pivot is on the screen to the pointer.
var _grip: Vector2


func _init() -> void:
	_modes.pressed.connect(func(_button: BaseButton) -> void: said.emit(hint()))


func hint() -> String:
	return MODES[_mode()]


func hover(camera: Camera3D, event: InputEventMouse) -> void:
	if _mode() == "Place":
		super(camera, event)
	elif event.button_mask == 0:
		var hit: Dictionary = _pick(camera, event)
		mark(camera, hit.piece.transform.origin if hit else null)


func press(camera: Camera3D, event: InputEventMouse) -> void:
	_pointer = event.position
	_piece = {}
	said.emit(hint())
	if _mode() == "Place":
		_place(context.ground_under(camera, event.position))
		return
	var hit: Dictionary = _pick(camera, event)
	if hit.is_empty():
		said.emit("There is no piece there.")
	elif _mode() == "Erase":
		_begin(hit.scatter, hit.piece.id)
		_remove()
		overlay.show_ring(null)
	else:
		_grip = event.position - camera.unproject_position(hit.piece.transform.origin)
		_take(hit.scatter, hit.piece)


func drag(camera: Camera3D, event: InputEventMouse) -> void:
	if _piece.is_empty() or not is_instance_valid(_scatter) or event.position == _pointer:
		return
	var pose: Transform3D = _piece.transform
	if _mode() == "Move":
		var point: Variant = context.ground_under(camera, event.position - _grip)
		if point == null:
			return
		mark(camera, point)
		var local: Vector3 = _scatter.to_local(point)
		pose.origin = Vector3(local.x, pose.origin.y, local.z)
	else:
		var pixels: float = (event.position.x - _pointer.x) / EditorInterface.get_editor_scale()
		pose.basis = pose.basis.rotated(Vector3.UP, pixels * RADIANS_PER_PIXEL)
	# A scattered piece is replaced by one that is placed by hand.
	if _id >= ID_LIMIT:
		_remove()
		_id = _new_id()
	_put(_piece.merged({transform = pose}, true))


func release() -> void:
	if not is_instance_valid(_scatter):
		return
	if _scatter.placed_pieces != _placed_before or _scatter.erased_pieces != _erased_before:
		var action: StrewnAction = StrewnAction.new(_mode() + " Piece")
		action.change(_scatter, "placed_pieces", _placed_before, _scatter.placed_pieces)
		action.change(_scatter, "erased_pieces", _erased_before, _scatter.erased_pieces)
		action.commit()
	_scatter = null


func _mode() -> String:
	return (_modes.get_pressed_button() as Button).text


## The nearest `piece` under the pointer, with its `scatter`. Empty if there is none.
func _pick(camera: Camera3D, event: InputEventMouse) -> Dictionary:
	var ends: PackedVector3Array = ray(camera, event)
	var found: Dictionary = {}
	# A ray would wait for the erosion.
	var terrain: Resource = context.ground_node().get("terrain")
	if terrain == null or terrain is StrewnLandscape and not terrain.is_built():
		return found
	for scatter: StrewnScatter3D in context.scatters():
		var hit: Dictionary = scatter.cast_ray(ends[0], ends[1], "*") if scatter.rules else {}
		if hit:
			ends[1] = hit.position
			found = {scatter = scatter, piece = hit.piece} if hit.piece else found
	return found


func _begin(scatter: StrewnScatter3D, id: int) -> void:
	_scatter = scatter
	_placed_before = scatter.placed_pieces.duplicate()
	_erased_before = scatter.erased_pieces.duplicate()
	_id = id if id != 0 else _new_id()


## Players' saves name pieces by id, so that of an erased one is not given again in turn.
func _new_id() -> int:
	var id: int = randi_range(1, ID_LIMIT - 1)
	return _new_id() if _scatter.placed_pieces.has(id) else id


func _place(point: Variant) -> void:
	var rule: StrewnRule = context.entry.resource() as StrewnRule if context.entry else null
	if rule == null or point == null or rule.variants.is_empty() or not rule.enabled:
		var advice: String = "First select a rule that is not muted in the Strewn panel, below."
		said.emit(NO_GROUND if point == null else advice)
		return
	_begin(context.entry.node as StrewnScatter3D, 0)
	var grown: float = lerpf(rule.scale_min, rule.scale_max, randf_range(0.4, 0.8))
	var turn: Basis = Basis(Vector3.UP, randf() * TAU).scaled(Vector3.ONE * grown)
	var keys: Vector2i = context.entry.keys()
	_piece = {
		layer = keys.x,
		rule = keys.y,
		variant = randi() % rule.variants.size(),
		transform = Transform3D(turn, _scatter.to_local(point) * Vector3(1, 0, 1)),
	}
	_put(_piece)
	if _scatter.get_piece(_id).is_empty():
		_remove()
		_piece = {}
		said.emit("A group, such as a camp, is placed from the Pieces dock.")


func _take(scatter: StrewnScatter3D, piece: Dictionary) -> void:
	var keys: Vector3i = context.bridge.call("keys_of", scatter, piece.id)
	if keys.y == 0:
		said.emit("This is part of a group, such as a camp. It can only be erased.")
		return
	_begin(scatter, piece.id)
	var pose: Transform3D = scatter.global_transform.affine_inverse() * piece.transform
	pose.origin.y -= scatter.get_ground_height(Vector2(pose.origin.x, pose.origin.z))
	_piece = {layer = keys.x, rule = keys.y, variant = keys.z, transform = pose}


func _put(fields: Dictionary) -> void:
	_scatter.placed_pieces = _scatter.placed_pieces.merged({_id: fields}, true)


func _remove() -> void:
	var placed: Dictionary = _scatter.placed_pieces.duplicate()
	if placed.erase(_id):
		_scatter.placed_pieces = placed
	else:
		_scatter.erased_pieces = _scatter.erased_pieces + PackedInt64Array([_id])
