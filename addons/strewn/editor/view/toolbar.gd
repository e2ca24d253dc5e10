@tool
extends HBoxContainer
## The buttons above the 3D view, and the chosen tool's settings and text at its foot.

const StrewnContext: GDScript = preload("../context.gd")
const StrewnWidgets: GDScript = preload("../widgets.gd")
const StrewnCurveTool: GDScript = preload("../brushes/curve_tool.gd")
const StrewnNodeTool: GDScript = preload("../brushes/node_tool.gd")
const StrewnPaintTool: GDScript = preload("../brushes/paint_tool.gd")
const StrewnPieceTool: GDScript = preload("../brushes/piece_tool.gd")
const StrewnTool: GDScript = preload("../brushes/tool.gd")
const StrewnWhyTool: GDScript = preload("../brushes/why_tool.gd")
const StrewnOverlay: GDScript = preload("overlay.gd")
const StrewnViewLift: GDScript = preload("view_lift.gd")
const StrewnWalkLauncher: GDScript = preload("walk_launcher.gd")

const NEED_A_SCATTER: PackedStringArray = ["Paint", "Edit Pieces", "Why?"]
## The most lines of text that show at once.
const MOST_LINES: int = 8
## The most of the 3D view's height that the text takes.
const MOST_SHARE: float = 0.4

var footer: PanelContainer = PanelContainer.new()
var overlay: StrewnOverlay

var _context: StrewnContext
var _group: ButtonGroup = ButtonGroup.new()
## Each button's tool.
var _tools: Dictionary = {}
var _tool: StrewnTool
var _paint: StrewnPaintTool
var _write: Button
var _column: VBoxContainer = VBoxContainer.new()
var _text: RichTextLabel = RichTextLabel.new()
var _is_dragging: bool = false


func _init(context: StrewnContext = null) -> void:
	name = "StrewnTools"
	_context = context
	overlay = StrewnOverlay.new(context)
	_paint = StrewnPaintTool.new()
	_group.allow_unpress = true
	add_theme_constant_override("separation", 0)
	var walk: Button = StrewnWidgets.button(self, "Walk", "Walk in this scene, from the view.")
	walk.icon = StrewnWidgets.icon("Play")
	walk.pressed.connect(func() -> void: StrewnWalkLauncher.launch(_context))
	var above: Button = StrewnWidgets.button(self, "Above", "Look from above, or come down again.")
	above.pressed.connect(func() -> void: StrewnViewLift.toggle_height(_context))
	_add("Paint", "Paint clearings, rules, ground, grass and borders.", _paint)
	_add("Edit Pieces", "Place, move, turn and erase single pieces.", StrewnPieceTool.new())
	_add("Road", "Draw a road.", StrewnCurveTool.new("Road"))
	_add("River", "Draw a river.", StrewnCurveTool.new("River"))
	_add("Village", "Add a village, a farm, a camp or a harbour.", StrewnNodeTool.new("Village"))
	_add("Pad", "Level a piece of ground, to build on.", StrewnNodeTool.new("Pad"))
	_add("Why?", "See what each rule did at a place.", StrewnWhyTool.new())
	var tip: String = "Cut and fill the Terrain3D for every road, river and pad. It can be undone."
	_write = StrewnWidgets.button(self, "Write Heights", tip)
	_write.pressed.connect(func() -> void: _context.bridge.call("write_heights", _to_reshape()))
	footer.name = "StrewnToolSettings"
	_text.name = "StrewnReasons"
	_text.selection_enabled = true
	_text.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_column.add_child(_text)
	footer.add_child(_column)
	var backdrop: StyleBoxFlat = StyleBoxFlat.new()
	backdrop.bg_color = EditorInterface.get_editor_theme().get_color("base_color", "Editor")
	footer.add_theme_stylebox_override("panel", backdrop)
	footer.set_anchors_preset(PRESET_BOTTOM_WIDE)
	footer.grow_vertical = GROW_DIRECTION_BEGIN
	_context.scene_changed.connect(_put_down)


func _process(_delta: float) -> void:
	visible = _is_wanted()
	var has_scatter: bool = not _context.scatters().is_empty()
	for button: Button in _tools:
		button.visible = has_scatter or button.text not in NEED_A_SCATTER
		if button.button_pressed and not (visible and button.visible):
			_put_down()
	_choose(_tools.get(_group.get_pressed_button()))
	_write.visible = visible and _to_reshape() != null
	footer.visible = _tool != null
	var subject: Array = []
	if _context.entry != null and _context.is_entry_tinted:
		subject = _context.entry.coverage()
	if _tool != null:
		subject = _tool.update()
		var lines: int = clampi(_text.get_line_count(), 1, MOST_LINES)
		var room: float = footer.get_parent_area_size().y * MOST_SHARE
		_text.custom_minimum_size.y = floorf(minf(StrewnWidgets.scaled(lines * 22 + 10), room))
	overlay.update(subject)


## A shortcut, such as Undo or Next Tab, must not come in the middle of a drag.
func _input(event: InputEvent) -> void:
	if _is_dragging and event is InputEventKey and event.is_command_or_control_pressed():
		get_viewport().set_input_as_handled()


## Returns whether it used the event.
func input(camera: Camera3D, event: InputEvent) -> bool:
	_choose(_tools.get(_group.get_pressed_button()))
	var key: InputEventKey = event as InputEventKey
	var mouse: InputEventMouse = event as InputEventMouse
	if _tool != null and key != null and key.pressed and key.keycode in [KEY_ESCAPE, KEY_ENTER]:
		_put_down()
		return true
	if _tool == null or mouse == null or _context.ground_node() == null:
		return false
	var button: InputEventMouseButton = mouse as InputEventMouseButton
	var is_left: bool = button != null and button.button_index == MOUSE_BUTTON_LEFT
	var is_held: bool = button.pressed if is_left else mouse.button_mask & MOUSE_BUTTON_MASK_LEFT
	var was_dragging: bool = _is_dragging
	if is_left or not is_held:
		_end_drag()
	# With Alt, the left button steers the view.
	if is_left and is_held and not mouse.alt_pressed:
		_is_dragging = true
		_tool.press(camera, mouse)
	elif _is_dragging:
		_tool.drag(camera, mouse)
	elif _tool != null:
		_tool.hover(camera, mouse)
	return _is_dragging or was_dragging


## Takes up the brush, set to paint where `region` is.
func paint_border(region: StrewnWorld3D) -> void:
	var button: Button = _tools.find_key(_paint)
	button.button_pressed = true
	_paint.choose_border(region)


func _add(text: String, tip: String, tool: StrewnTool) -> void:
	var button: Button = StrewnWidgets.button(self, text, tip)
	button.toggle_mode = true
	button.button_group = _group
	_tools[button] = tool
	tool.context = _context
	tool.overlay = overlay
	# Markup is off, so users' names stay text.
	tool.said.connect(_text.set_text)
	tool.finished.connect(_put_down)
	tool.hide()
	_column.add_child(tool)


## False while only nodes that the tools have nothing to do with are selected.
func _is_wanted() -> bool:
	var ground: Node3D = _context.ground_node()
	var selected: Array[Node] = EditorInterface.get_selection().get_selected_nodes()
	var is_related: Callable = func(node: Node) -> bool:
		var is_ours: bool = node.get_class().begins_with("Strewn") and node is not StrewnWalls3D
		return is_ours or node.is_ancestor_of(ground)
	return ground != null and (selected.is_empty() or selected.any(is_related))


func _to_reshape() -> Node:
	for scatter: Node in _context.scatters():
		if _context.bridge.call("can_write_heights", scatter):
			return scatter
	return null


func _end_drag() -> void:
	if _is_dragging:
		_is_dragging = false
		_tool.release()


func _put_down() -> void:
	if _group.get_pressed_button() != null:
		_group.get_pressed_button().button_pressed = false
	_choose(null)


func _choose(tool: StrewnTool) -> void:
	if tool == _tool:
		return
	_end_drag()
	var old: StrewnTool = _tool
	_tool = tool
	overlay.show_ring(null)
	if old != null:
		old.hide()
		old.put_down()
	if tool != null:
		_hide_gizmos()
		tool.visible = tool.get_child_count() > 0
		tool.said.emit(tool.hint())


## A selected node's gizmo would cover the work. A scatter stays selected, since the tools then act
## on it alone, and so does any node while the inspector shows a rule.
func _hide_gizmos() -> void:
	var selection: EditorSelection = EditorInterface.get_selection()
	if _context.entry == null and not selection.get_selected_nodes().any(_context.scatters().has):
		selection.clear()
