@tool
extends VBoxContainer
## The Strewn panel: the worlds to start from, and then the scene's rules and the buttons that edit
## them.

## A world has been added inside another, and shows nowhere until its border is painted.
signal region_added(region: StrewnWorld3D)

const StrewnAction: GDScript = preload("../action.gd")
const StrewnAddonFolder: GDScript = preload("../addon_folder.gd")
const StrewnContext: GDScript = preload("../context.gd")
const StrewnWidgets: GDScript = preload("../widgets.gd")
const StrewnAddMenu: GDScript = preload("add_menu.gd")
const StrewnEntry: GDScript = preload("entry.gd")
const StrewnRuleEdits: GDScript = preload("rule_edits.gd")
const StrewnRuleTree: GDScript = preload("rule_tree.gd")
const StrewnWorldPicker: GDScript = preload("world_picker.gd")

const REFRESH_SECONDS: float = 0.5
const LEAST_HEIGHT: int = 220

var _context: StrewnContext
var _row: HBoxContainer = HBoxContainer.new()
var _menu: StrewnAddMenu
## Those that need a selected rule.
var _buttons: Array[Button] = []
var _status: Label = Label.new()
var _tint: Button
var _copy: Button
var _tree: StrewnRuleTree
var _picker: StrewnWorldPicker
## What the last edit did, or why it failed.
var _notice: String = ""
## The entry was selected by a click on its name. After an edit, a tint would hide the result.
var _is_clicked: bool = false
var _seconds: float = INF


func _init(context: StrewnContext = null) -> void:
	_context = context
	name = "StrewnPanel"
	custom_minimum_size.y = StrewnWidgets.scaled(LEAST_HEIGHT)
	_menu = StrewnAddMenu.new(context)
	_menu.added.connect(
		func(entry: StrewnEntry) -> void:
			_select(entry)
			_notice = "Added %s. The inspector has its settings." % entry.title()
	)
	_menu.failed.connect(func(problem: String) -> void: _notice = problem)
	_menu.world_picked.connect(_add_world)
	_row.add_child(_menu)
	_add_button("Duplicate", "Duplicate", _duplicate)
	_add_button("Move Up", "MoveUp", _move.bind(-1))
	_add_button("Move Down", "MoveDown", _move.bind(1))
	_add_button("Delete", "Remove", StrewnRuleEdits.delete)
	_status.size_flags_horizontal = SIZE_EXPAND_FILL
	_status.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	_status.mouse_filter = MOUSE_FILTER_PASS
	_row.add_child(_status)
	_tint = StrewnWidgets.button(_row, "Tint", "Tint the view where the selected rule can grow.")
	_tint.toggle_mode = true
	_tint.button_pressed = true
	_copy = StrewnWidgets.button(_row, "Make a Copy", "Copy these rules into the scene, to edit.")
	_copy.theme_type_variation = ""
	_copy.pressed.connect(func() -> void: _context.copies.make_copy(_context.entry.node))
	_tree = StrewnRuleTree.new(context)
	_tree.item_selected.connect(
		func() -> void: _select.call_deferred(_tree.selected_entry(), not _tree.is_on_a_box())
	)
	_tree.nothing_selected.connect(_select.bind(null))
	_tree.muted.connect(
		func(entry: StrewnEntry, is_on: bool) -> void:
			_edit(entry, StrewnRuleEdits.mute.bind(is_on))
	)
	_tree.moved.connect(
		func(entry: StrewnEntry, to: int) -> void: _edit(entry, StrewnRuleEdits.move.bind(to))
	)
	_tree.dropped.connect(_menu.add_resources)
	_picker = StrewnWorldPicker.new()
	_picker.picked.connect(_add_world)
	for control: Control in [_row, _tree, _picker]:
		add_child(control)
	_context.copies.replaced.connect(func() -> void: _select(_context.entry))


func _ready() -> void:
	EditorInterface.get_selection().selection_changed.connect(_follow_selection)


func _process(delta: float) -> void:
	_context.is_entry_tinted = is_visible_in_tree() and _tint.button_pressed and _is_clicked
	_seconds += delta
	if is_visible_in_tree() and _seconds > REFRESH_SECONDS:
		_refresh()


func _add_button(text: String, icon: StringName, edit: Callable) -> void:
	var button: Button = StrewnWidgets.button(_row, "", text)
	button.name = text
	button.icon = StrewnWidgets.icon(icon)
	button.pressed.connect(func() -> void: _edit(_context.entry, edit))
	_buttons.append(button)


func _refresh() -> void:
	_seconds = 0.0
	var entry: StrewnEntry = _context.entry
	_picker.visible = _context.nodes(StrewnRuleTree.CLASSES).is_empty()
	_tree.visible = not _picker.visible
	_menu.visible = _tree.visible
	_tint.visible = entry != null and not entry.indices.is_empty() and _is_clicked
	_tree.refresh()
	for button: Button in _buttons:
		button.visible = _tree.visible
		button.disabled = entry == null or entry.indices.is_empty()
	var file: String = _context.copies.foreign_file_of(entry.node) if entry != null else ""
	_copy.visible = not file.is_empty()
	_status.text = "Drag a model or a piece onto the list to scatter it."
	if _notice:
		_status.text = _notice
	elif _picker.visible:
		_status.text = "Click on a world to start from."
	elif _tint.visible and _tint.button_pressed:
		_status.text = "Pink is where it can grow."
	_status.tooltip_text = _status.text


func _select(entry: StrewnEntry, is_clicked: bool = false) -> void:
	_is_clicked = is_clicked
	_notice = ""
	_context.entry = entry
	_tree.show_entry()
	_refresh()
	if _context.entry == null:
		return
	if entry.indices.is_empty():
		StrewnAction.make_editable(entry.node)
		EditorInterface.edit_node(entry.node)
	else:
		EditorInterface.inspect_object(_context.copies.inspected(entry), "", true)


## Selecting a node takes the entry's place, as it does in the inspector.
func _follow_selection() -> void:
	var selected: Array[Node] = EditorInterface.get_selection().get_selected_nodes()
	var entry: StrewnEntry = _context.entry
	if entry != null and selected and not (entry.indices.is_empty() and entry.node in selected):
		_select(null)


## `edit` takes the entry, and gives the one to select.
func _edit(entry: StrewnEntry, edit: Callable) -> void:
	if entry != null:
		_context.copies.edit(entry.node, func() -> void: _select(edit.call(entry)))


func _duplicate(entry: StrewnEntry) -> StrewnEntry:
	var copy: Resource = _context.copies.deep_copy(entry.resource().duplicate())
	if "key" in copy:
		copy.set("key", 0)
	return StrewnRuleEdits.insert(entry.parent(), entry.indices[-1] + 1, copy)


func _move(entry: StrewnEntry, step: int) -> StrewnEntry:
	return StrewnRuleEdits.move(entry, entry.indices[-1] + step)


func _add_world(title: String) -> void:
	if _context.root() == null and EditorInterface.has_method("add_root_node"):
		var root: Node3D = Node3D.new()
		root.name = "Main"
		EditorInterface.call("add_root_node", root)
	if _context.root() == null:
		_notice = "Make a 3D Scene first."
		return
	var hosts: Array[Node] = _context.nodes(["StrewnWorld3D"])
	var scene: PackedScene = load(StrewnAddonFolder.path("worlds/%s.tscn" % title.to_lower()))
	var world: Node = scene.instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)
	var action: StrewnAction = StrewnAction.new("Add " + title)
	action.add_node(hosts[0] if hosts else _context.root(), world)
	action.commit()
	EditorInterface.set_main_screen_editor("3D")
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(world)
	_select(null)
	if hosts:
		region_added.emit(world)
