@tool
extends RefCounted
## The panel's edits of a list of layers, rules, materials or grass rules. Each can be undone, and
## gives the entry that is to be selected after it.

const StrewnAction: GDScript = preload("../action.gd")
const StrewnEntry: GDScript = preload("entry.gd")


## Puts `resource` in the list under `parent`, under a name that no other there has.
static func insert(parent: StrewnEntry, index: int, resource: Resource) -> StrewnEntry:
	var elements: Array = parent.elements().duplicate()
	var name_of: Callable = func(own: Resource) -> Variant: return own.get("name") if own else null
	var names: Array = elements.map(name_of)
	var wanted: Variant = resource.get("name")
	var number: int = 1
	while wanted and resource.get("name") in names:
		number += 1
		resource.set("name", "%s_%d" % [wanted, number])
	# A first grass rule takes the place of the built-in meadow.
	if resource is StrewnGrassRule and elements.is_empty():
		elements.append(StrewnGrassRule.new())
		index = 1
	elements.insert(index, resource)
	_set_elements(StrewnAction.new("Add Rule"), parent, elements).commit()
	return parent.child(index)


static func move(entry: StrewnEntry, to: int) -> StrewnEntry:
	var elements: Array = entry.parent().elements().duplicate()
	if to < 0 or to >= elements.size() or to == entry.indices[-1]:
		return entry
	elements.insert(to, elements.pop_at(entry.indices[-1]))
	_set_elements(StrewnAction.new("Move Rule"), entry.parent(), elements).commit()
	return entry.parent().child(to)


static func delete(entry: StrewnEntry) -> StrewnEntry:
	var action: StrewnAction = StrewnAction.new("Delete Rule")
	if entry.node is StrewnScatter3D:
		_drop_hand_edits(action, entry)
	var elements: Array = entry.parent().elements().duplicate()
	elements.remove_at(entry.indices[-1])
	_set_elements(action, entry.parent(), elements).commit()
	return entry.parent()


## Mutes or unmutes a rule, or every rule under `entry`.
static func mute(entry: StrewnEntry, is_muted: bool) -> StrewnEntry:
	var action: StrewnAction = StrewnAction.new("Mute" if is_muted else "Unmute")
	for rule: Resource in rules_under(entry):
		action.set_value(rule, "enabled", not is_muted)
	action.commit()
	return entry


## The entry's own rule, or else all that are under it.
static func rules_under(entry: StrewnEntry) -> Array:
	if not entry.indices.is_empty() and not entry.is_layer():
		return [] if entry.resource() == null else [entry.resource()]
	var found: Array = []
	for index: int in entry.elements().size():
		found.append_array(rules_under(entry.child(index)))
	return found


static func _set_elements(
	action: StrewnAction, parent: StrewnEntry, elements: Array
) -> StrewnAction:
	var list: Array = parent.list()
	action.set_value(list[0], list[1], elements)
	if list[0] is StrewnLayer:
		action.keep(list[0], "removed_rule_count")
	return action


## A later rule may get the same key, and must not inherit this one's paint and pieces.
static func _drop_hand_edits(action: StrewnAction, entry: StrewnEntry) -> void:
	var keys: Vector2i = entry.keys()
	var is_kept: Callable = func(map: Variant) -> bool:
		var title: String = map.name if map is StrewnMap else ""
		var is_its_rule: bool = keys.y == 0 and title.begins_with("brush/rule/%d/" % keys.x)
		return title != entry.brush_map() and not is_its_rule
	var scatter: StrewnScatter3D = entry.node
	var placed: Dictionary = scatter.placed_pieces.duplicate()
	for id: int in scatter.placed_pieces:
		if placed[id].layer == keys.x and keys.y in [0, placed[id].rule]:
			placed.erase(id)
	action.set_value(scatter, "maps", scatter.maps.filter(is_kept))
	action.set_value(scatter, "placed_pieces", placed)
