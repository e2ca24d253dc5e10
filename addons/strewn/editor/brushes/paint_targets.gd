@tool
extends RefCounted
## Lists what the brush can paint in the edited scene.

const StrewnContext: GDScript = preload("../context.gd")
const StrewnEntry: GDScript = preload("../panel/entry.gd")
const StrewnTarget: GDScript = preload("paint_target.gd")
const StrewnWidgets: GDScript = preload("../widgets.gd")


## The panel's entry comes first, and then the scatters' own maps.
static func all(context: StrewnContext) -> Array[StrewnTarget]:
	var found: Array[StrewnTarget] = []
	var scatters: Array[Node] = context.scatters()
	if scatters.is_empty():
		return found
	if context.entry != null and context.entry.resource() != null:
		found.append(_of_entry(context, context.entry))
	for scatter: Node in scatters:
		for map: StrewnMap in StrewnTarget.maps_of(scatter):
			if map.name and not map.name.begins_with(StrewnTarget.BRUSH):
				var holder: String = " of %s" % context.root().get_path_to(scatter)
				var title: String = "Map: " + map.name + (holder if scatters.size() > 1 else "")
				found.append(StrewnTarget.new(title, map.name, [scatter]))
	var on_this_ground: Array[Node] = context.nodes(["StrewnScatter3D"]).filter(
		func(own: Node) -> bool: return own.get("terrain") == scatters[0].get("terrain")
	)
	found.append(StrewnTarget.new("Clearing", StrewnTarget.BRUSH + "clear", on_this_ground))
	var regions: Array[Node] = context.nodes(["StrewnWorld3D"]).filter(is_region)
	for region: Node in regions:
		found.append(_of_border(region))
	for node: Node in context.nodes(["StrewnGround3D"]).slice(0, 1):
		for kind: String in StrewnWidgets.choices("StrewnGroundMaterial", "kind"):
			found.append(_of_cover(context, node, kind))
	for node: Node in context.nodes(["StrewnGrass3D"]).slice(0, 1):
		for kind: String in Array(StrewnWidgets.choices("StrewnGrassRule", "kind")) + ["none"]:
			found.append(_of_cover(context, node, kind))
	return found


static func is_region(world: Node) -> bool:
	return world is StrewnWorld3D and world.get_parent() is StrewnWorld3D


static func border_title(region: Node) -> String:
	return "World: " + region.name


static func _of_entry(context: StrewnContext, entry: StrewnEntry) -> StrewnTarget:
	var target: StrewnTarget
	if entry.node is not StrewnScatter3D:
		target = _of_cover(context, entry.node, entry.title())
	elif entry.is_layer():
		target = StrewnTarget.new("Clearing in " + entry.title(), entry.brush_map(), [entry.node])
		return target
	else:
		target = StrewnTarget.new("", entry.brush_map(), [entry.node])
	target.title = "Selected: " + entry.title()
	target.coverage = entry.coverage()
	return target


static func _of_border(region: Node) -> StrewnTarget:
	var target: StrewnTarget = StrewnTarget.new(border_title(region), region.name, [region])
	for child: Node in region.get_children():
		if child is StrewnScatter3D:
			target.coverage = [child, StrewnTarget.BRUSH + "only"]
	return target


## The ground and the grass read the maps of the first scatter on their terrain.
static func _of_cover(context: StrewnContext, node: Node, kind: String) -> StrewnTarget:
	var family: String = "ground" if node is StrewnGround3D else "grass"
	var scatters: Array[Node] = context.nodes(["StrewnScatter3D"])
	var sharing: Array[Node] = scatters.filter(
		func(own: Node) -> bool: return own.get("terrain") == node.get("terrain")
	)
	return StrewnTarget.new(
		"%s: %s" % [family.capitalize(), kind.replace("_", " ")],
		"%s%s/%s" % [StrewnTarget.BRUSH, family, kind],
		(sharing + scatters).slice(0, 1)
	)
