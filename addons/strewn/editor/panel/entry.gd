@tool
extends RefCounted
## A row of the panel: a node, or one of its layers, rules, materials or grass rules.
##
## It holds indices and not the resource, so that it still holds once a preset has been copied.

var node: Node3D
## None for the node, one for an element of its list, and two for a rule of a layer.
var indices: PackedInt32Array


func _init(holder: Node3D = null, path: PackedInt32Array = []) -> void:
	node = holder
	indices = path


## The property of a scatter, a ground or a grass node that has its rules.
static func property_of(holder: Node) -> StringName:
	return &"materials" if holder is StrewnGround3D else &"rules"


## The elements of what that property holds, or of a layer.
static func elements_of(value: Variant) -> Array:
	if value is StrewnRules:
		return value.layers
	return value.rules if value is StrewnLayer else value if value is Array else []


func is_valid() -> bool:
	if not is_instance_valid(node) or not node.is_inside_tree():
		return false
	return indices.is_empty() or resource() != null


## Null for a node.
func resource() -> Resource:
	return null if indices.is_empty() else resource_in(node.get(property_of(node)))


## The same, in a copy of what the node holds.
func resource_in(value: Variant) -> Resource:
	for index: int in indices:
		var elements: Array = elements_of(value)
		value = elements[index] if index < elements.size() else null
	return value if value is Resource else null


func is_layer() -> bool:
	return resource() is StrewnLayer


## What is listed under it.
func elements() -> Array:
	return elements_of(node.get(property_of(node)) if indices.is_empty() else resource())


func child(index: int) -> RefCounted:
	return get_script().new(node, indices + PackedInt32Array([index]))


func parent() -> RefCounted:
	return get_script().new(node, indices.slice(0, -1))


## The object and the property that hold its elements.
func list() -> Array:
	if node is not StrewnScatter3D:
		return [node, property_of(node)]
	return [node.get("rules"), &"layers"] if indices.is_empty() else [resource(), &"rules"]


## Tells it from other entries, as a key.
func id() -> String:
	return "%d%s" % [node.get_instance_id(), indices]


func title() -> String:
	if indices.is_empty():
		var is_in_world: bool = node.get_parent() is StrewnWorld3D
		return "%s / %s" % [node.get_parent().name, node.name] if is_in_world else str(node.name)
	var custom: Resource = resource().get("custom_kind")
	if custom != null:
		return custom.resource_name if custom.resource_name else "custom"
	for property: String in ["name", "kind"]:
		if resource().get(property):
			return resource().get(property)
	return "Unnamed %d" % indices[-1]


## The keys of a scatter's layer and rule. The second is 0 for a layer.
func keys() -> Vector2i:
	var layer: StrewnLayer = resource() if is_layer() else parent().resource()
	return Vector2i(layer.key, 0 if is_layer() else resource().key)


## The name of the map that paints a scatter's rule in and out, or clears a layer.
func brush_map() -> String:
	var own: Vector2i = keys()
	return "brush/layer/%d" % own.x if is_layer() else "brush/rule/%d/%d" % [own.x, own.y]


## What the overlay tints for it.
func coverage() -> Array:
	if indices.is_empty():
		return []
	return [node, keys() if node is StrewnScatter3D else title()]
