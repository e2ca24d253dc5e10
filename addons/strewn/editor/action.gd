@tool
extends RefCounted
## One step of the edited scene's history. It is undone with the scene, whichever files it changes.

var _history: EditorUndoRedoManager = EditorInterface.get_editor_undo_redo()
var _root: Node = EditorInterface.get_edited_scene_root()


func _init(title: String = "") -> void:
	_history.create_action(title, UndoRedo.MERGE_DISABLE, _root)
	_history.force_fixed_history()


## Turns on Editable Children wherever the scene needs it to save a change to `node`.
static func make_editable(node: Node) -> void:
	var root: Node = EditorInterface.get_edited_scene_root()
	var instance: Node = node.owner
	while node != root and instance != null and instance != root:
		root.set_editable_instance(instance, true)
		instance = instance.owner


func set_value(object: Object, property: StringName, value: Variant) -> void:
	change(object, property, object.get(property), value)


## For a property that a drag has already changed.
func change(object: Object, property: StringName, before: Variant, after: Variant) -> void:
	if object is Node:
		make_editable(object)
	_history.add_do_property(object, property, after)
	_history.add_undo_property(object, property, before)


## An undo gives the property the value that it has now.
func keep(object: Object, property: StringName) -> void:
	_history.add_undo_property(object, property, object.get(property))


func call_with(object: Object, method: StringName, before: Variant, after: Variant) -> void:
	_history.add_do_method(object, method, after)
	_history.add_undo_method(object, method, before)


func add_node(parent: Node, node: Node) -> void:
	make_editable(parent)
	_history.add_do_method(parent, "add_child", node, true)
	_history.add_do_property(node, "owner", _root)
	_history.add_do_reference(node)
	_history.add_undo_method(parent, "remove_child", node)


func commit() -> void:
	_history.commit_action()
