@tool
extends Tree
## Lists the scene's layers, rules, ground materials and grass, with what each costs in the 3D view.

## A mute box has been clicked on.
signal muted(entry: StrewnEntry, is_muted: bool)
## An entry has been dragged to another index of its list.
signal moved(entry: StrewnEntry, to: int)
## Resources have been dropped on an entry, or with null, below the last.
signal dropped(entry: StrewnEntry, resources: Array)

const StrewnContext: GDScript = preload("../context.gd")
const StrewnEntry: GDScript = preload("entry.gd")
const StrewnNewRules: GDScript = preload("new_rules.gd")
const StrewnRuleEdits: GDScript = preload("rule_edits.gd")
const StrewnThumbnailCache: GDScript = preload("thumbnails.gd")
const StrewnWidgets: GDScript = preload("../widgets.gd")

## In the order of their rows.
const CLASSES: PackedStringArray = ["StrewnScatter3D", "StrewnGround3D", "StrewnGrass3D"]
## Each column's title and width.
const COLUMNS: Dictionary = {
	"Rule": 120, "Pieces": 70, "Draw calls": 84, "Triangles": 84, "Solo": 44, "Mute": 48
}
const SOLO_COLUMN: int = 4
const MUTE_COLUMN: int = 5
const THUMBNAIL_SIDE: int = 28

var _context: StrewnContext
var _thumbnails: StrewnThumbnailCache = StrewnThumbnailCache.new()
## Each entry's item, by the entry's id.
var _items: Dictionary = {}
var _solo: StrewnEntry
## The rules that the solo hides.
var _hidden: Array = []


func _init(context: StrewnContext = null) -> void:
	_context = context
	name = "StrewnRuleTree"
	columns = COLUMNS.size()
	column_titles_visible = true
	hide_root = true
	select_mode = SELECT_ROW
	allow_reselect = true
	scroll_horizontal_enabled = false
	auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	size_flags_vertical = SIZE_EXPAND_FILL
	add_theme_constant_override("v_separation", 0)
	add_theme_constant_override("inner_item_margin_top", 0)
	add_theme_constant_override("inner_item_margin_bottom", 0)
	for column: int in columns:
		set_column_title(column, COLUMNS.keys()[column])
		set_column_expand(column, column == 0)
		set_column_custom_minimum_width(column, StrewnWidgets.scaled(COLUMNS.values()[column]))
	set_column_clip_content(0, true)
	item_edited.connect(_tick)
	_context.scene_changed.connect(_start_over)


func _exit_tree() -> void:
	_start_over()


func _notification(what: int) -> void:
	if what == NOTIFICATION_DRAG_END:
		drop_mode_flags = DROP_MODE_DISABLED


func selected_entry() -> StrewnEntry:
	return _entry_of(get_selected())


## Whether the pointer is over the Solo or the Mute column.
func is_on_a_box() -> bool:
	return get_column_at_position(get_local_mouse_position()) >= SOLO_COLUMN


## Brings every row up to date with the scene.
func refresh() -> void:
	var entries: Array[StrewnEntry] = []
	for type: String in CLASSES:
		for node: Node in _context.nodes([type]):
			_gather(StrewnEntry.new(node), entries)
	if entries.map(func(own: StrewnEntry) -> String: return own.id()) != _items.keys():
		_rebuild(entries)
	_apply_solo()
	var toward: Vector3 = -EditorInterface.get_editor_viewport_3d(0).get_camera_3d().global_basis.z
	var costs: Dictionary = {}
	for entry: StrewnEntry in entries:
		if entry.indices.is_empty() and entry.node is StrewnScatter3D:
			costs = _context.bridge.call("costs", entry.node, toward)
		elif entry.indices.is_empty():
			var cost: Vector2i = _context.bridge.call("cost", entry.node, toward)
			costs = {Vector2i.ZERO: [0, cost.x, cost.y]}
		_fill(_items[entry.id()], entry, costs)


## Selects the row of the context's entry, and scrolls to it.
func show_entry() -> void:
	var is_new: bool = _context.entry != null and not _items.has(_context.entry.id())
	refresh()
	var item: TreeItem = _items.get(_context.entry.id()) if _context.entry else null
	set_block_signals(true)
	deselect_all()
	if item != null:
		item.get_parent().uncollapse_tree()
		item.select(0)
		scroll_to_item(item, is_new)
	set_block_signals(false)


func _get_drag_data(at: Vector2) -> Variant:
	var entry: StrewnEntry = _entry_of(get_item_at_position(at))
	if entry == null or entry.indices.is_empty():
		return null
	var label: Label = Label.new()
	label.text = entry.title()
	set_drag_preview(label)
	return {type = "strewn_entry", entry = entry}


func _can_drop_data(at: Vector2, data: Variant) -> bool:
	var type: Variant = data.get("type") if data is Dictionary else null
	var entry: StrewnEntry = _entry_of(get_item_at_position(at))
	drop_mode_flags = DROP_MODE_INBETWEEN if type == "strewn_entry" else DROP_MODE_ON_ITEM
	if type == "strewn_entry":
		var is_listed: bool = entry != null and not entry.indices.is_empty()
		return is_listed and entry.parent().id() == data.entry.parent().id()
	var types: Array = [data.resource.get_class()] if type == "resource" else []
	for file: String in data.files if type == "files" else []:
		types.append(EditorInterface.get_resource_filesystem().get_file_type(file))
	if entry != null and entry.node is StrewnGround3D and types.any(_is_texture):
		return true
	return types.any(StrewnNewRules.takes)


func _drop_data(at: Vector2, data: Variant) -> void:
	var entry: StrewnEntry = _entry_of(get_item_at_position(at))
	if data.type == "strewn_entry":
		var before: int = entry.indices[-1] + int(get_drop_section_at_position(at) > 0)
		moved.emit(data.entry, before - int(before > data.entry.indices[-1]))
	elif data.type == "resource":
		dropped.emit(entry, [data.resource])
	else:
		dropped.emit(entry, Array(data.files).filter(ResourceLoader.exists).map(load))


func _is_texture(type: String) -> bool:
	return ClassDB.is_parent_class(type, "Texture2D")


func _entry_of(item: TreeItem) -> StrewnEntry:
	var entry: StrewnEntry = item.get_metadata(0) if item != null else null
	return entry if entry != null and entry.is_valid() else null


func _gather(entry: StrewnEntry, entries: Array[StrewnEntry]) -> void:
	if entry.is_valid():
		entries.append(entry)
		for index: int in entry.elements().size():
			_gather(entry.child(index), entries)


func _rebuild(entries: Array[StrewnEntry]) -> void:
	var folded: Dictionary = {}
	for id: String in _items:
		folded[id] = _items[id].collapsed
	_items.clear()
	clear()
	create_item()
	for entry: StrewnEntry in entries:
		var item: TreeItem = create_item(_items[entry.parent().id()] if entry.indices else null)
		_items[entry.id()] = item
		item.set_metadata(0, entry)
		item.set_icon_max_width(0, StrewnWidgets.scaled(THUMBNAIL_SIDE))
		item.collapsed = folded.get(entry.id(), entry.is_layer())
		for column: int in [1, 2, 3]:
			item.set_text_alignment(column, HORIZONTAL_ALIGNMENT_RIGHT)
		for column: int in [SOLO_COLUMN, MUTE_COLUMN] if entry.indices else []:
			item.set_cell_mode(column, TreeItem.CELL_MODE_CHECK)
			item.set_editable(column, true)
		item.set_tooltip_text(1, "Pieces that are loaded round the view.")
		item.set_tooltip_text(2, "In this view, with shadows. Rules may share a draw call.")
		item.set_tooltip_text(3, "In this view, with shadows.")
		for column: int in [2, 3] if entry.indices and entry.node is not StrewnScatter3D else []:
			item.set_text(column, "shared")
			item.set_tooltip_text(column, "It adds none: its node draws all its kinds together.")
		item.set_tooltip_text(SOLO_COLUMN, "Draw only this. It is not saved.")
		item.set_tooltip_text(MUTE_COLUMN, "Leave this out, also in the game.")


func _fill(item: TreeItem, entry: StrewnEntry, costs: Dictionary) -> void:
	item.set_text(0, entry.title())
	var is_node: bool = entry.indices.is_empty()
	item.set_icon(0, _thumbnails.of(entry.node) if is_node else _thumbnails.of(entry.resource()))
	if is_node or entry.node is StrewnScatter3D:
		for column: int in [1, 2, 3] if entry.node is StrewnScatter3D else [2, 3]:
			var count: int = 0
			for keys: Vector2i in costs.keys() if is_node else [entry.keys()]:
				if costs.has(keys) and (keys.y == 0 or not is_node):
					count += costs[keys][column - 1]
			item.set_text(column, _grouped(count))
	if not is_node:
		var rules: Array = StrewnRuleEdits.rules_under(entry)
		var is_off: Callable = func(rule: Resource) -> bool: return not rule.get("enabled")
		item.set_checked(MUTE_COLUMN, not rules.is_empty() and rules.all(is_off))
		item.set_checked(SOLO_COLUMN, _solo != null and _solo.id() == entry.id())


func _grouped(count: int) -> String:
	return str(count) if count < 1000 else "%s,%03d" % [_grouped(floori(count / 1e3)), count % 1000]


func _tick() -> void:
	var entry: StrewnEntry = _entry_of(get_edited())
	var is_on: bool = get_edited().is_checked(get_edited_column())
	if entry != null and get_edited_column() == MUTE_COLUMN:
		muted.emit.call_deferred(entry, is_on)
	else:
		_solo = entry if is_on else null
		refresh.call_deferred()


func _apply_solo() -> void:
	var wanted: Array = []
	if _solo != null and _solo.is_valid():
		var shown: Array = StrewnRuleEdits.rules_under(_solo)
		for node: Node in _context.nodes([_solo.node.get_class()]):
			wanted.append_array(StrewnRuleEdits.rules_under(StrewnEntry.new(node)))
		wanted = wanted.filter(func(rule: Resource) -> bool: return rule not in shown)
	if wanted != _hidden:
		for rule: Resource in _hidden + wanted:
			rule.set("visible", rule not in wanted)
		_hidden = wanted


func _start_over() -> void:
	_solo = null
	_apply_solo()
	_thumbnails.clear()
