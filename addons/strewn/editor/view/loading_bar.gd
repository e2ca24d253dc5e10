@tool
extends Node
## A progress bar over the 3D view, while the scene's nodes have long work to do.

const StrewnContext: GDScript = preload("../context.gd")
const StrewnWidgets: GDScript = preload("../widgets.gd")

const CLASSES: PackedStringArray = [
	"StrewnScatter3D",
	"StrewnGround3D",
	"StrewnGrass3D",
	"StrewnRuins3D",
	"StrewnSettlement3D",
	"StrewnRoad3D"
]
## Work that takes fewer seconds than this shows no bar.
const DELAY: float = 0.5

var _context: StrewnContext
var _bar: ProgressBar = ProgressBar.new()
var _label: Label = Label.new()
var _seconds: float = 0.0


func _init(context: StrewnContext = null) -> void:
	_context = context
	_bar.name = "StrewnProgress"
	_bar.max_value = 1.0
	_bar.step = 0.001
	_bar.show_percentage = false
	_bar.mouse_filter = Control.MOUSE_FILTER_IGNORE
	_bar.size = Vector2(StrewnWidgets.scaled(220), StrewnWidgets.scaled(28))
	_bar.hide()
	_label.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	_label.vertical_alignment = VERTICAL_ALIGNMENT_CENTER
	_label.set_anchors_preset(Control.PRESET_FULL_RECT)
	_bar.add_child(_label)


func _ready() -> void:
	EditorInterface.get_editor_viewport_3d(0).get_parent().add_child(_bar)


func _exit_tree() -> void:
	if is_instance_valid(_bar):
		_bar.queue_free()


func _process(delta: float) -> void:
	var all: Array[Node] = _context.nodes(CLASSES).filter(
		func(node: Node) -> bool: return node.can_process()
	)
	var left: float = 0.0
	var count: int = 0
	for node: Node in all:
		var done: float = _context.bridge.call("progress", node)
		left += 1.0 - done
		# Idle roads and settlements would start the bar near its end.
		count += int(done < 1.0 or node.has_method("get_progress"))
	left /= maxi(count, 1)
	_seconds = _seconds + delta if left > 0.0 else 0.0
	_bar.visible = _seconds > DELAY
	if _bar.visible:
		_bar.value = 1.0 - left
		_label.text = "Building the world: %d%%" % floori(100.0 - left * 100.0)
		var spare: float = _bar.get_parent_area_size().x - _bar.size.x
		_bar.position = Vector2(spare / 2.0, StrewnWidgets.scaled(10))
