@tool
extends MenuButton
## Adds rules, layers, ground materials and grass, from its menu or from what has been dropped.

signal added(entry: StrewnEntry)
signal failed(problem: String)
signal world_picked(title: String)

const StrewnAction: GDScript = preload("../action.gd")
const StrewnContext: GDScript = preload("../context.gd")
const StrewnWidgets: GDScript = preload("../widgets.gd")
const StrewnEntry: GDScript = preload("entry.gd")
const StrewnNewRules: GDScript = preload("new_rules.gd")
const StrewnRuleEdits: GDScript = preload("rule_edits.gd")
const StrewnWorldPicker: GDScript = preload("world_picker.gd")

## A new material or kind of grass covers this share of the ground, so that the rest still shows.
const FIRST_COVER: float = 0.2

var _context: StrewnContext


func _init(context: StrewnContext = null) -> void:
	_context = context
	name = "Add"
	text = "Add"
	icon = StrewnWidgets.icon("Add")
	flat = false
	get_popup().add_item("Your Own Model...", 0)
	_add_list("Plant", "StrewnPlant", "species")
	_add_list("Rock", "StrewnRock", "piece")
	_add_list("Prop", "StrewnProp", "piece")
	get_popup().add_item("Layer", 100)
	get_popup().add_separator()
	_add_list("Ground Material", "StrewnGroundMaterial", "kind")
	_add_list("Grass", "StrewnGrassRule", "kind")
	get_popup().add_separator()
	_add_submenu("Another World", StrewnWorldPicker.WORLDS, world_picked.emit)
	get_popup().id_pressed.connect(_pick)


## Makes a rule for each model or recipe, in the selected layer or else one that suits its size. On
## the ground, a texture makes a material.
func add_resources(entry: StrewnEntry, resources: Array) -> void:
	var on_ground: bool = entry != null and entry.node is StrewnGround3D
	var textures: Array = resources.filter(func(own: Resource) -> bool: return own is Texture2D)
	var sources: Array = resources.filter(
		func(own: Resource) -> bool: return own != null and StrewnNewRules.takes(own.get_class())
	)
	if on_ground and textures:
		var material: StrewnGroundMaterial = StrewnGroundMaterial.new()
		material.albedo_texture = textures[0]
		material.name = textures[0].resource_path.get_file().get_basename()
		_add_cover(material)
	elif sources:
		_edit(entry, "StrewnScatter3D", _add_rules.bind(sources))


func _add_submenu(title: String, names: PackedStringArray, then: Callable) -> void:
	var submenu: PopupMenu = PopupMenu.new()
	submenu.name = title
	submenu.max_size.y = StrewnWidgets.scaled(480)
	submenu.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	for own: String in names:
		submenu.add_item(own.replace("_", " "))
	submenu.index_pressed.connect(func(index: int) -> void: then.call(names[index]))
	get_popup().add_submenu_node_item(title, submenu)


func _add_list(title: String, type: StringName, property: String) -> void:
	var names: PackedStringArray = StrewnWidgets.choices(type, property)
	names.sort()
	var add: Callable = func(value: String) -> void:
		var resource: Resource = ClassDB.instantiate(type)
		resource.set(property, value)
		if property == "kind":
			_add_cover(resource)
		else:
			add_resources(_selected_node(), [resource])
	_add_submenu(title, names, add)


func _pick(id: int) -> void:
	if id == 0:
		EditorInterface.popup_quick_open(_add_file, ["PackedScene", "Mesh"])
	else:
		_edit(_selected_node(), "StrewnScatter3D", _add_layer)


func _add_file(path: String) -> void:
	if path:
		add_resources(_selected_node(), [load(path)])


func _selected_node() -> StrewnEntry:
	return StrewnEntry.new(_context.entry.node) if _context.entry != null else null


## Calls `then` with `entry` if its node is of that class, and otherwise with the first that is.
func _edit(entry: StrewnEntry, type: String, then: Callable) -> void:
	var nodes: Array[Node] = _context.nodes([type])
	if nodes.is_empty():
		failed.emit("The scene has no %s to add it to." % type)
		return
	var target: StrewnEntry = entry if entry and entry.node in nodes else StrewnEntry.new(nodes[0])
	_context.copies.edit(target.node, then.bind(target))


func _add_cover(cover: Resource) -> void:
	cover.set("patch_cover", FIRST_COVER)
	cover.set("patch_seed", randi_range(200, 9999))
	var add: Callable = func(entry: StrewnEntry) -> void:
		var list: StrewnEntry = StrewnEntry.new(entry.node)
		added.emit(StrewnRuleEdits.insert(list, list.elements().size(), cover))
	_edit(_context.entry, "StrewnGrass3D" if cover is StrewnGrassRule else "StrewnGround3D", add)


func _add_layer(entry: StrewnEntry) -> void:
	_give_rules(entry.node)
	var layer: StrewnLayer = StrewnLayer.new()
	layer.name = "layer"
	added.emit(StrewnRuleEdits.insert(entry, entry.elements().size(), layer))


func _add_rules(entry: StrewnEntry, sources: Array) -> void:
	var top: StrewnEntry = StrewnEntry.new(entry.node)
	var selected: StrewnEntry = _context.entry
	var is_chosen: bool = selected != null and selected.node == top.node and selected.is_layer()
	var chosen: int = selected.indices[0] if is_chosen else -1
	for source: Resource in sources:
		var made: StrewnNewRules = StrewnNewRules.new()
		var is_this_scene: bool = source.resource_path == _context.root().scene_file_path
		var problem: String = (
			"A scene cannot scatter itself."
			if is_this_scene and source is PackedScene
			else made.make(source)
		)
		if problem:
			failed.emit(problem)
			continue
		_give_rules(entry.node)
		if made.best_layer(top.elements()) < 0:
			_add_layer(top)
		var index: int = made.best_layer(top.elements()) if chosen < 0 else chosen
		var layer: StrewnEntry = top.child(index)
		added.emit(StrewnRuleEdits.insert(layer, layer.elements().size(), made.rule))


func _give_rules(scatter: Node) -> void:
	if scatter.get("rules") == null:
		var action: StrewnAction = StrewnAction.new("Add Rules")
		action.set_value(scatter, "rules", StrewnRules.create_default())
		action.commit()
