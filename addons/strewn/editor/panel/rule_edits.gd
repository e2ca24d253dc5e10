@tool
extends RefCounted
## The panel's edits of a list of layers, rules, materials or grass rules. Each can be undone, and
## gives the entry that is to be selected after it.

const StrewnAction: GDScript = preload("../action.gd")
const StrewnEntry: GDScript = preload("entry.gd")


## Puts `resource` in the list under `parent`, under a name that no other there has.
static func insert(parent: StrewnEntry, index: int, resource: Resource) -> StrewnEntry:
	var elements: Array = parent.elements().duplicate()
	var names: Array = range(elements.size()).map(parent.child).map(_title_of)
	var wanted: Variant = resource.get("name") if resource.get("name") else resource.get("kind")
	var number: int = 1
	while wanted and "name" in resource and _numbered(wanted, number) in names:
		number += 1
		resource.set("name", _numbered(wanted, number))
	# A first grass rule takes the place of the built-in meadow.
	if resource is StrewnGrassRule and elements.is_empty():
		elements.append(StrewnGrassRule.new())
		index = 1
	var action: StrewnAction = StrewnAction.new("Add Rule")
	_drop_orphans(action, parent, elements)
	elements.insert(index, resource)
	_set_elements(action, parent, elements).commit()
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
	var elements: Array = entry.parent().elements().duplicate()
	elements.remove_at(entry.indices[-1])
	_drop_orphans(action, entry.parent(), elements)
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


static func _title_of(entry: StrewnEntry) -> String:
	return entry.title() if entry.is_valid() else ""


static func _numbered(title: String, number: int) -> String:
	return title if number == 1 else "%s_%d" % [title, number]


## Drops the paint and the placed pieces of whatever is under `parent` but not among `elements`.
## A later rule may get the same key, and must not inherit them.
static func _drop_orphans(action: StrewnAction, parent: StrewnEntry, elements: Array) -> void:
	var scatter: StrewnScatter3D = parent.node as StrewnScatter3D
	if scatter == null:
		return
	var kept: Array = elements.map(func(own: Resource) -> int: return own.key if own else 0)
	var is_orphan: Callable = func(layer: int, rule: int) -> bool:
		if parent.indices.is_empty():
			return layer not in kept
		return layer == parent.keys().x and rule != 0 and rule not in kept
	var is_kept: Callable = func(map: Variant) -> bool:
		var parts: PackedStringArray = (map.name if map is StrewnMap else "").split("/")
		var is_keyed: bool = (
			parts.size() > 2 and parts[0] == "brush" and parts[1] in ["layer", "rule"]
		)
		return not (is_keyed and is_orphan.call(int(parts[2]), int("".join(parts.slice(3)))))
	var placed: Dictionary = scatter.placed_pieces.duplicate()
	for id: int in scatter.placed_pieces:
		if is_orphan.call(placed[id].layer, placed[id].rule):
			placed.erase(id)
	if placed != scatter.placed_pieces or not scatter.maps.all(is_kept):
		action.set_value(scatter, "maps", scatter.maps.filter(is_kept))
		action.set_value(scatter, "placed_pieces", placed)
