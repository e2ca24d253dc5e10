@tool
extends EditorProperty
## Picks one name from a list for a String, or any number of them for a PackedStringArray.

## Gives the names to pick from.
var _names: Callable
var _menu: MenuButton = MenuButton.new()


func _init(names: Callable = Callable()) -> void:
	_names = names
	_menu.flat = false
	_menu.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	_menu.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_menu.about_to_popup.connect(_list)
	_menu.get_popup().index_pressed.connect(_pick)
	add_child(_menu)
	add_focusable(_menu)


func _update_property() -> void:
	var blank: String = "None" if _value() is String else "Any"
	_menu.text = ", ".join(_picked()) if _picked() else blank


func _set_read_only(is_locked: bool) -> void:
	_menu.disabled = is_locked


func _value() -> Variant:
	return get_edited_object().get(get_edited_property())


func _picked() -> Array:
	var all: Array = [_value()] if _value() is String else Array(_value())
	return all.filter(func(own: String) -> bool: return not own.is_empty())


func _list() -> void:
	var popup: PopupMenu = _menu.get_popup()
	var names: Array = _names.call()
	popup.clear()
	for title: String in (
		names + _picked().filter(func(own: String) -> bool: return own not in names)
	):
		popup.add_check_item(title)
		popup.set_item_checked(-1, title in _picked())
	if popup.item_count == 0:
		popup.add_item("There are none here")
		popup.set_item_disabled(0, true)


func _pick(index: int) -> void:
	var title: String = _menu.get_popup().get_item_text(index)
	var picked: Array = _picked()
	if title in picked:
		picked.erase(title)
	else:
		picked.append(title)
	if _value() is String:
		emit_changed(get_edited_property(), title if title in picked else "")
	else:
		emit_changed(get_edited_property(), PackedStringArray(picked))
