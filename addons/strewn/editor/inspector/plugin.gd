@tool
extends EditorInspectorPlugin
## Offers a rule's biomes, maps and other rules as lists, and a copy of rules that are the addon's.

const StrewnContext: GDScript = preload("../context.gd")
const StrewnEntry: GDScript = preload("../panel/entry.gd")
const StrewnRuleEdits: GDScript = preload("../panel/rule_edits.gd")
const StrewnRuleTree: GDScript = preload("../panel/rule_tree.gd")
const StrewnWidgets: GDScript = preload("../widgets.gd")
const StrewnNameList: GDScript = preload("name_list.gd")
const StrewnRangeList: GDScript = preload("range_list.gd")

const CLASSES: PackedStringArray = [
	"StrewnRules", "StrewnLayer", "StrewnRule", "StrewnGroundMaterial", "StrewnGrassRule"
]
const MOST_NEAR_METRES: float = 64.0

var _context: StrewnContext
## The node that has the resource that is being listed. With none, Godot's own fields are left.
var _node: Node


func _init(context: StrewnContext = null) -> void:
	_context = context


func _can_handle(object: Object) -> bool:
	return object.get_class() in CLASSES


func _parse_begin(object: Object) -> void:
	_node = _node_with(object)
	var file: String = _context.copies.foreign_file(object)
	if file:
		add_custom_control(_notice(file, _node))


func _parse_property(
	object: Object,
	_type: Variant.Type,
	property: String,
	_hint: PropertyHint,
	_hint_string: String,
	_usage: int,
	_wide: bool
) -> bool:
	if property not in ["biomes", "maps", "near", "scale_map", "tint_map", "remains", "grows_on"]:
		return false
	# The inspector of a nested resource may have been listed since this one began.
	_node = _node_with(object)
	if _node == null:
		return false
	var names: Callable = _names.bind(_node.get_instance_id(), property)
	if property in ["maps", "near"]:
		var most: float = MOST_NEAR_METRES if property == "near" else 1.0
		add_property_editor(property, StrewnRangeList.new(names, most))
	else:
		add_property_editor(property, StrewnNameList.new(names))
	return true


func _node_with(resource: Resource) -> Node:
	for node: Node in _context.nodes(StrewnRuleTree.CLASSES):
		if resource in _context.copies.resources_in(_context.copies.values_of(node)):
			return node
	return null


func _names(node_id: int, property: String) -> PackedStringArray:
	var node: Node = instance_from_id(node_id)
	if node == null:
		return []
	var names: Dictionary = {}
	if property in ["near", "remains", "grows_on"]:
		for rule: Resource in StrewnRuleEdits.rules_under(StrewnEntry.new(node)):
			names[rule.get("name")] = true
	else:
		for title: String in _context.bridge.call("names", node, property == "biomes"):
			names[title] = true
	return names.keys().filter(func(own: String) -> bool: return own and "brush/" not in own)


func _notice(file: String, node: Node) -> Control:
	var column: VBoxContainer = VBoxContainer.new()
	var label: Label = Label.new()
	label.text = "This is in %s, which an update may replace. Edit a copy." % file.get_file()
	label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	label.custom_minimum_size.x = StrewnWidgets.scaled(100)
	label.modulate = EditorInterface.get_editor_theme().get_color("warning_color", "Editor")
	column.add_child(label)
	if node != null:
		var button: Button = StrewnWidgets.button(column, "Make a Copy", "Copy it into the scene.")
		button.theme_type_variation = ""
		button.pressed.connect(_context.copies.make_copy.bind(node), CONNECT_DEFERRED)
	return column
