@tool
extends EditorProperty
## Edits a Dictionary of ranges, whose keys are picked from a list.

const StrewnWidgets: GDScript = preload("../widgets.gd")

## Gives the names to pick from.
var _names: Callable
var _most: float
var _menu: MenuButton = MenuButton.new()
var _rows: VBoxContainer = VBoxContainer.new()
## The sliders for the two ends of each key's range.
var _sliders: Dictionary = {}


func _init(names: Callable = Callable(), most: float = 1.0) -> void:
	_names = names
	_most = most
	_menu.text = "Add..."
	_menu.flat = false
	_menu.get_popup().auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_menu.about_to_popup.connect(_list)
	_menu.get_popup().index_pressed.connect(_add)
	add_child(_menu)
	add_focusable(_menu)
	add_child(_rows)
	set_bottom_editor(_rows)


func _update_property() -> void:
	if _ranges().keys() != _sliders.keys():
		_sliders.clear()
		for row: Node in _rows.get_children():
			row.queue_free()
		for key: Variant in _ranges():
			_add_row(key)
	for key: Variant in _sliders:
		for end: int in 2:
			if typeof(_ranges()[key]) in [TYPE_VECTOR2, TYPE_VECTOR2I]:
				_sliders[key][end].set_value_no_signal(_ranges()[key][end])


func _set_read_only(is_locked: bool) -> void:
	_menu.disabled = is_locked


func _ranges() -> Dictionary:
	return get_edited_object().get(get_edited_property())


func _add_row(key: Variant) -> void:
	var heading: HBoxContainer = HBoxContainer.new()
	var title: Label = Label.new()
	title.text = str(key)
	title.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	title.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	title.size_flags_horizontal = SIZE_EXPAND_FILL
	heading.add_child(title)
	var remove: Button = StrewnWidgets.button(heading, "", "Remove it.")
	remove.icon = StrewnWidgets.icon("Remove")
	remove.disabled = read_only
	remove.pressed.connect(_remove.bind(key))
	var ends: HBoxContainer = HBoxContainer.new()
	_sliders[key] = []
	for end: int in 2:
		var slider: EditorSpinSlider = EditorSpinSlider.new()
		slider.label = ["from", "to"][end]
		slider.max_value = _most
		slider.step = 0.01
		slider.read_only = read_only
		slider.size_flags_horizontal = SIZE_EXPAND_FILL
		slider.value_changed.connect(_slide.bind(key, end))
		ends.add_child(slider)
		_sliders[key].append(slider)
	_rows.add_child(heading)
	_rows.add_child(ends)


func _list() -> void:
	_menu.get_popup().clear()
	for title: String in _names.call():
		if not _ranges().has(title):
			_menu.get_popup().add_item(title)


func _add(index: int) -> void:
	var first: Vector2 = Vector2(0.5, 1.0) if _most == 1.0 else Vector2(0.0, 4.0)
	_put(_menu.get_popup().get_item_text(index), first)


## One end pushes the other along, so that the range is never backward.
func _slide(value: float, key: Variant, end: int) -> void:
	var other: float = _sliders[key][1 - end].value
	_put(
		key, Vector2(value, maxf(value, other)) if end == 0 else Vector2(minf(value, other), value)
	)


func _put(key: Variant, ends: Vector2) -> void:
	emit_changed(get_edited_property(), _ranges().merged({key: ends}, true))


func _remove(key: Variant) -> void:
	var ranges: Dictionary = _ranges().duplicate()
	ranges.erase(key)
	emit_changed(get_edited_property(), ranges)
