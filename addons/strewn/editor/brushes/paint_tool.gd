@tool
extends "tool.gd"
## The brush.

const StrewnStroke: GDScript = preload("stroke.gd")
const StrewnTarget: GDScript = preload("paint_target.gd")
const StrewnTargets: GDScript = preload("paint_targets.gd")

const MODES: Dictionary = {
	"In": "Paint it in, up to the Value.",
	"Out": "Paint it out, also where its rules would put it.",
}
const BORDER_RADIUS: float = 60.0

var _list: OptionButton = StrewnWidgets.list(self, 170)
var _modes: ButtonGroup = StrewnWidgets.modes(self, MODES)
var _radius: SpinBox = StrewnWidgets.spin_box(self, "Radius", Vector3(0.25, 512, 0.25), 12.0)
var _value: SpinBox = StrewnWidgets.spin_box(self, "Value", Vector3(0, 1, 0.05), 1.0)
var _strength: SpinBox = StrewnWidgets.spin_box(self, "Strength", Vector3(0.05, 1, 0.05), 1.0)
var _targets: Array[StrewnTarget] = []
## The title of the target that was picked. The first is used while there is none of that title.
var _chosen: String = ""
var _stroke: StrewnStroke


func _ready() -> void:
	_list.name = "Target"
	_list.tooltip_text = "What is painted."
	_list.item_selected.connect(func(index: int) -> void: _chosen = _list.get_item_text(index))
	context.entry_changed.connect(func() -> void: _chosen = "")


func hint() -> String:
	return "Drag over the ground. In adds it, Out removes it, and Shift takes your paint off."


func choose_border(region: StrewnWorld3D) -> void:
	_chosen = StrewnTargets.border_title(region)
	_radius.value = BORDER_RADIUS


func update() -> Array:
	var old: Array = _targets.map(func(own: StrewnTarget) -> String: return own.title)
	_targets = StrewnTargets.all(context)
	var titles: Array = _targets.map(func(own: StrewnTarget) -> String: return own.title)
	if titles != old:
		_list.clear()
		for title: String in titles:
			_list.add_item(title)
	if _targets.is_empty():
		return []
	var index: int = maxi(titles.find(_chosen), 0)
	if _list.selected != index:
		_list.select(index)
	var target: StrewnTarget = _targets[index]
	if target.coverage or target.holders[0] is StrewnWorld3D:
		return target.coverage
	# Ground and grass show where they are by themselves.
	var is_cover: bool = target.map_name.begins_with(StrewnTarget.BRUSH + "gr")
	return [] if is_cover else [target.holders[0], target.map_name]


func hover(camera: Camera3D, event: InputEventMouse) -> void:
	overlay.show_ring(context.ground_under(camera, event.position), _radius.value)


func press(camera: Camera3D, event: InputEventMouse) -> void:
	update()
	if _targets.is_empty():
		return
	_stroke = StrewnStroke.new()
	var problem: String = _stroke.begin(context.bridge, _targets[_list.selected])
	said.emit(problem if problem else hint())
	if problem:
		_stroke = null
	drag(camera, event)


func drag(camera: Camera3D, event: InputEventMouse) -> void:
	var point: Variant = context.ground_under(camera, event.position)
	overlay.show_ring(point, _radius.value)
	if _stroke != null:
		var is_out: bool = (_modes.get_pressed_button() as Button).text == "Out"
		var value: float = NAN if event.shift_pressed else 0.0 if is_out else _value.value
		_stroke.go_to(point, _radius.value, value, _strength.value)


func release() -> void:
	if _stroke != null:
		_stroke.commit()
		_stroke = null
