@tool
extends RefCounted
## Makes the controls that several tools have, at the editor's scale.

const StrewnAddonFolder: GDScript = preload("addon_folder.gd")


static func scaled(pixels: float) -> int:
	return roundi(pixels * EditorInterface.get_editor_scale())


static func icon(title: StringName) -> Texture2D:
	return EditorInterface.get_editor_theme().get_icon(title, "EditorIcons")


## The icon of one of the addon's objects. Null until the editor has imported it.
static func class_icon(object: Object) -> Texture2D:
	var path: String = StrewnAddonFolder.path("icons/%s.svg" % object.get_class())
	return load(path) if ResourceLoader.exists(path) else null


## The values of one of a class's properties that the inspector offers.
static func choices(type: StringName, property: String) -> PackedStringArray:
	for listed: Dictionary in ClassDB.class_get_property_list(type, true):
		if listed.name == property:
			return str(listed.hint_string).split(",")
	return []


static func button(parent: Control, text: String, tip: String) -> Button:
	var made: Button = Button.new()
	made.text = text
	made.tooltip_text = tip
	made.theme_type_variation = "FlatButton"
	made.focus_mode = Control.FOCUS_NONE
	var accent: Color = EditorInterface.get_editor_theme().get_color("accent_color", "Editor")
	for state: String in ["font_pressed_color", "font_hover_pressed_color"]:
		made.add_theme_color_override(state, accent)
	parent.add_child(made)
	return made


## Adds a button for each key of `tips`, of which one is always down.
static func modes(parent: Control, tips: Dictionary) -> ButtonGroup:
	var group: ButtonGroup = ButtonGroup.new()
	for text: String in tips:
		var made: Button = button(parent, text, tips[text])
		made.toggle_mode = true
		made.button_group = group
		made.button_pressed = text == tips.keys()[0]
	return group


## `limits` has the least value, the most and the step.
static func spin_box(parent: Control, title: String, limits: Vector3, first: float) -> SpinBox:
	var made: SpinBox = SpinBox.new()
	made.name = title
	made.prefix = title
	made.min_value = snappedf(limits.x, 0.001)
	made.max_value = limits.y
	made.step = snappedf(limits.z, 0.001)
	made.value = first
	made.custom_minimum_size.x = scaled(128)
	parent.add_child(made)
	return made


## A list that a long name does not widen, since that would push the docks aside.
static func list(parent: Control, width: float) -> OptionButton:
	var made: OptionButton = OptionButton.new()
	made.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	made.fit_to_longest_item = false
	made.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	made.custom_minimum_size.x = scaled(width)
	parent.add_child(made)
	return made
