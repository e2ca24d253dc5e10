@tool
extends ConfirmationDialog
## Offers to copy rules into the scene before they are edited, if they are the addon's or another
## scene's. The inspector is given a draft of such rules, so their file is never changed.

## A node has been given its copy, or a draft has been dropped.
signal replaced

const StrewnAction: GDScript = preload("../action.gd")
const StrewnAddonFolder: GDScript = preload("../addon_folder.gd")
const StrewnEntry: GDScript = preload("entry.gd")

## The node that has a draft, what it held when that was made, and the draft.
var _node: Node
var _original: Variant
var _draft: Variant
var _is_draft_edited: bool = false
## What waits for the answer.
var _then: Callable


func _init() -> void:
	name = "StrewnCopyOffer"
	title = "Make a Copy?"
	ok_button_text = "Make a Copy"
	dialog_autowrap = true
	confirmed.connect(_accept)
	canceled.connect(_drop_draft)


func _process(_delta: float) -> void:
	# A drag of a slider is left to end.
	if _is_draft_edited and not Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT):
		_is_draft_edited = false
		if is_instance_valid(_node) and _node.is_inside_tree() and not visible:
			edit(_node, Callable())


## The file that `resource` is in, if the edited scene should not change that. Otherwise nothing.
func foreign_file(resource: Resource) -> String:
	var file: String = resource.resource_path.get_slice("::", 0)
	var root: Node = EditorInterface.get_edited_scene_root()
	if root != null and file == root.scene_file_path:
		return ""
	return file if file.begins_with(StrewnAddonFolder.path("")) or file.ends_with("scn") else ""


## The same for the rules of a scatter, a ground or a grass node.
func foreign_file_of(node: Node) -> String:
	for resource: Resource in resources_in(node.get(StrewnEntry.property_of(node))):
		if foreign_file(resource):
			return foreign_file(resource)
	return ""


## Every Strewn resource in `value`, at any depth.
func resources_in(value: Variant) -> Array:
	var found: Dictionary = {}
	var pending: Array = [value]
	while pending:
		var next: Variant = pending.pop_back()
		if next is Array:
			pending.append_array(next)
		elif _is_ours(next) and not found.has(next):
			found[next] = true
			pending.append_array(_holding_properties(next).map(next.get))
	return found.keys()


## Calls `then` once the node's rules may be edited, which may be never.
func edit(node: Node, then: Callable) -> void:
	if not foreign_file_of(node):
		if then.is_valid():
			then.call()
		return
	_draft_for(node)
	_then = then
	dialog_text = (
		(
			"These rules are in %s, which an update or another scene may change.\n\n"
			+ "Make a copy of them in this scene, and edit that?"
		)
		% foreign_file_of(node).trim_prefix("res://")
	)
	popup_centered(Vector2(420, 0) * EditorInterface.get_editor_scale())


## Gives the node its copy without asking.
func make_copy(node: Node) -> void:
	_draft_for(node)
	_accept()


## The resource of `entry` that the inspector is to show.
func inspected(entry: StrewnEntry) -> Resource:
	if not foreign_file_of(entry.node):
		return entry.resource()
	return entry.resource_in(_draft_for(entry.node))


## What the node holds, and its draft if it has one.
func values_of(node: Node) -> Array:
	return [node.get(StrewnEntry.property_of(node)), _draft if node == _node else null]


## A copy of `value` that shares no Strewn resource with it, apart from users' own files.
func deep_copy(value: Variant, copies: Dictionary = {}) -> Variant:
	if value is Array:
		return value.map(func(element: Variant) -> Variant: return deep_copy(element, copies))
	if not _is_ours(value) or not (value.is_built_in() or foreign_file(value)):
		return value
	if not copies.has(value):
		copies[value] = value.duplicate()
		for property: String in _holding_properties(value):
			copies[value].set(property, deep_copy(value.get(property), copies))
	return copies[value]


func _is_ours(value: Variant) -> bool:
	return value is Resource and value.get_class().begins_with("Strewn")


## Those of a resource's properties that may hold other Strewn resources.
func _holding_properties(resource: Resource) -> Array:
	var all: Array = [
		"layers", "rules", "variants", "custom_kind", "custom_family", "custom_species"
	]
	return all.filter(func(property: String) -> bool: return property in resource)


func _draft_for(node: Node) -> Variant:
	var value: Variant = node.get(StrewnEntry.property_of(node))
	if node != _node or typeof(value) != typeof(_original) or value != _original:
		_forget_draft()
		_node = node
		_original = value
		_draft = deep_copy(value)
		for resource: Resource in resources_in(_draft):
			resource.changed.connect(_notice_edit)
	return _draft


func _notice_edit() -> void:
	_is_draft_edited = true


func _forget_draft() -> void:
	for resource: Resource in resources_in(_draft):
		if resource.changed.is_connected(_notice_edit):
			resource.changed.disconnect(_notice_edit)
	_node = null
	_original = null
	_draft = null
	_then = Callable()
	_is_draft_edited = false


func _drop_draft() -> void:
	_forget_draft()
	replaced.emit()


func _accept() -> void:
	var node: Variant = _node
	var copy: Variant = _draft
	var then: Callable = _then
	_forget_draft()
	if is_instance_valid(node) and node.is_inside_tree():
		var action: StrewnAction = StrewnAction.new("Copy Rules")
		action.set_value(node, StrewnEntry.property_of(node), copy)
		action.commit()
		replaced.emit()
		if then.is_valid():
			then.call()
