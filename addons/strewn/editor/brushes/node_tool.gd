@tool
extends "tool.gd"
## Adds a settlement or a pad where the ground is clicked on.

## By the settlement's `kind`.
const KINDS: PackedStringArray = ["Camp", "Farm", "Village", "Harbour"]
const RADII: PackedFloat32Array = [20.0, 50.0, 60.0, 60.0]
const PAD_SIDE: float = 16.0

## Null for a pad.
var _kind: OptionButton
var _added: Node3D


func _init(title: String = "Pad") -> void:
	if title in KINDS:
		_kind = StrewnWidgets.list(self, 110)
		for text: String in KINDS:
			_kind.add_item(text)
		_kind.select(KINDS.find(title))


func hint() -> String:
	if _kind == null:
		return "Click on the ground to level it there. The pad's handles then move and resize it."
	return "Click on level ground. A settlement grows along any road that passes through its ring."


func hover(camera: Camera3D, event: InputEventMouse) -> void:
	var radius: float = PAD_SIDE / 2.0 if _kind == null else RADII[_kind.selected]
	overlay.show_ring(context.ground_under(camera, event.position), radius)


func press(camera: Camera3D, event: InputEventMouse) -> void:
	var point: Variant = context.ground_under(camera, event.position)
	if point == null:
		said.emit(NO_GROUND)
		return
	if _kind == null:
		_added = StrewnPad3D.new()
		_added.name = "Pad"
		_added.set("size", Vector2.ONE * PAD_SIDE)
	else:
		_added = StrewnSettlement3D.new()
		_added.name = KINDS[_kind.selected]
		_added.set("kind", _kind.selected)
		_added.set("radius", RADII[_kind.selected])
		# It builds in the style of the world that it is in.
		var world: Node = context.ground_node().get_parent()
		_added.set("biome", world.get_meta("settlement_biome", "temperate"))
	add_to_scene(_added, point)


func release() -> void:
	if is_instance_valid(_added):
		EditorInterface.get_selection().clear()
		EditorInterface.get_selection().add_node(_added)
		_added = null
		finished.emit()
