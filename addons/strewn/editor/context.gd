@tool
extends Node
## What the tools share: the edited scene's Strewn nodes, and the entry that the panel has selected.

## Another scene is being edited.
signal scene_changed
signal entry_changed

const StrewnEntry: GDScript = preload("panel/entry.gd")
const StrewnPresetCopies: GDScript = preload("panel/preset_copies.gd")

## The library's StrewnEditorBridge.
var bridge: Object
var copies: StrewnPresetCopies = StrewnPresetCopies.new()
## Null while the panel has nothing selected.
var entry: StrewnEntry:
	get:
		return entry if entry != null and entry.is_valid() else null
	set(value):
		entry = value
		entry_changed.emit()
## Whether the panel wants the view tinted where its entry can grow.
var is_entry_tinted: bool = false

var _root_id: int = 0
var _nodes: Array[Node] = []
## What `nodes` has given since the scene last changed, by its argument.
var _found: Dictionary = {}
var _is_outdated: bool = true


func _ready() -> void:
	add_child(copies)
	get_tree().node_added.connect(_notice)
	get_tree().node_removed.connect(_notice)


func _process(_delta: float) -> void:
	var id: int = root().get_instance_id() if root() != null else 0
	if id != _root_id:
		_root_id = id
		_is_outdated = true
		entry = null
		scene_changed.emit()


func root() -> Node:
	return EditorInterface.get_edited_scene_root()


## The scene's Strewn nodes of any of those classes, in the order of the scene tree.
func nodes(classes: PackedStringArray) -> Array[Node]:
	if _is_outdated:
		_is_outdated = false
		_nodes.clear()
		_found.clear()
		_collect(root())
	if not _found.has(classes):
		_found[classes] = _nodes.filter(
			func(node: Node) -> bool: return node.get_class() in classes
		)
	return _found[classes]


## The scatters that the tools act on: the selected ones, or else all.
func scatters() -> Array[Node]:
	var all: Array[Node] = nodes(["StrewnScatter3D"])
	var selected: Array[Node] = EditorInterface.get_selection().get_selected_nodes()
	var chosen: Array[Node] = all.filter(func(node: Node) -> bool: return node in selected)
	return all if chosen.is_empty() else chosen


## The node whose ground the pointer is put on. Null if the scene has none.
func ground_node() -> Node3D:
	var all: Array[Node] = scatters() + nodes(["StrewnGround3D"])
	return null if all.is_empty() else all[0]


## The global point of the ground under the pointer, or null.
func ground_under(camera: Camera3D, pointer: Vector2) -> Variant:
	var node: Node3D = ground_node()
	return null if node == null else bridge.call("ground_under", node, camera, pointer)


func _collect(node: Node) -> void:
	if node != null and node.is_inside_tree():
		if node.get_class().begins_with("Strewn"):
			_nodes.append(node)
		for child: Node in node.get_children():
			_collect(child)


func _notice(node: Node) -> void:
	_is_outdated = _is_outdated or node.get_class().begins_with("Strewn")
