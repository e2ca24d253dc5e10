@tool
extends RefCounted
## Something that the brush can paint: a map of some scatters, or a world's border.

## A map whose name starts with this acts on rules by that name alone.
const BRUSH: String = "brush/"
## By how a brush map's name starts, how those of its rivals do.
const RIVALS: Dictionary = {"ground/": "ground/", "grass/": "grass/", "clear": "rule/"}
const BORDER_TEXEL_SIZE: float = 4.0

var title: String
var map_name: String
## The scatters that hold its map, or the world whose border it is.
var holders: Array[Node]
## What the overlay tints while it is chosen. If this is empty, that is the map itself.
var coverage: Array = []


func _init(text: String = "", map: String = "", nodes: Array = []) -> void:
	title = text
	map_name = map
	holders.assign(nodes)


## A scatter's maps, without any empty element.
static func maps_of(scatter: Node) -> Array:
	return scatter.get("maps").filter(func(map: Variant) -> bool: return map is StrewnMap)


## Null until it has been painted.
func find_map() -> StrewnMap:
	for holder: Node in holders:
		if holder is StrewnWorld3D:
			return holder.border
		for map: StrewnMap in maps_of(holder):
			if map.name == map_name:
				return map
	return null


func new_map() -> StrewnMap:
	var map: StrewnMap = StrewnMap.new()
	map.paint = StrewnPaint.new()
	if holders[0] is StrewnWorld3D:
		map.paint.texel_size = BORDER_TEXEL_SIZE
	else:
		map.name = map_name
	return map


## Gives `map` to each holder that lacks it. Returns each change, as the arguments of an action's.
func attach(map: StrewnMap) -> Array[Array]:
	var changes: Array[Array] = []
	var is_it: Callable = func(own: StrewnMap) -> bool: return own.name == map_name
	for holder: Node in holders:
		if holder is StrewnWorld3D:
			if holder.border != map:
				changes.append([holder, &"border", holder.border, map])
		elif not maps_of(holder).any(is_it):
			changes.append([holder, &"maps", holder.get("maps"), holder.get("maps") + [map]])
	for change: Array in changes:
		change[0].set(change[1], change[3])
	return changes


## The maps whose paint a stroke of this one takes off, so that the last stroke wins.
func rivals() -> Array:
	var found: Array = []
	for own: String in RIVALS:
		for holder: Node in holders if map_name.begins_with(BRUSH + own) else []:
			for map: StrewnMap in maps_of(holder) if holder is StrewnScatter3D else []:
				if map.name.begins_with(BRUSH + RIVALS[own]) and map.name != map_name and map.paint:
					found.append(map)
	return found
