extends RefCounted
## Each ground material and each kind of grass, on level ground under the morning sky.

const Studio: GDScript = preload("studio.gd")

const TILE: Vector2i = Vector2i(318, 212)
const COLUMNS: int = 4

var _root: Node


func _init(root: Node) -> void:
	_root = root


func sheets() -> Dictionary[String, Callable]:
	return {"ground_materials": _materials, "grass_kinds": _grass}


func _materials() -> Image:
	var world: StrewnWorld3D = _stage(Vector3(0.0, 1.6, 0.0), -52.0)
	var material: StrewnGroundMaterial = StrewnGroundMaterial.new()
	var tiles: Array[Image] = []
	world.get_node("Grass").free()
	(world.get_node("Ground") as StrewnGround3D).materials = [material]
	for kind: String in _choices(material, "kind"):
		material.kind = kind
		var is_rock: bool = kind == "rock"
		for family: String in (
			_choices(material, "family") if is_rock else PackedStringArray([kind])
		):
			material.family = family if is_rock else "granite"
			tiles.append(await _take(world, family))
	world.get_parent().free()
	return Studio.sheet(tiles, COLUMNS)


func _grass() -> Image:
	var world: StrewnWorld3D = _stage(Vector3(0.0, 1.5, 0.0), -24.0)
	var rule: StrewnGrassRule = StrewnGrassRule.new()
	var tiles: Array[Image] = []
	(world.get_node("Grass") as StrewnGrass3D).rules = [rule]
	(world.get_node("Ground") as StrewnGround3D).materials = []
	for kind: String in _choices(rule, "kind"):
		rule.kind = kind
		tiles.append(await _take(world, kind))
	world.get_parent().free()
	return Studio.sheet(tiles, COLUMNS)


func _choices(object: Object, property: String) -> PackedStringArray:
	var is_it: Callable = func(own: Dictionary) -> bool: return own.name == property
	return (object.get_property_list().filter(is_it)[0].hint_string as String).split(",")


func _stage(eye: Vector3, pitch_degrees: float) -> StrewnWorld3D:
	var view: SubViewport = SubViewport.new()
	var camera: Camera3D = Camera3D.new()
	var terrain: StrewnHeightmap = StrewnHeightmap.new()
	var world: StrewnWorld3D = load("res://addons/strewn/worlds/woodland.tscn").instantiate()
	view.size = TILE
	view.own_world_3d = true
	view.msaa_3d = Viewport.MSAA_4X
	camera.position = eye
	camera.rotation_degrees.x = pitch_degrees
	camera.fov = 50.0
	terrain.image = Image.create_empty(2, 2, false, Image.FORMAT_RF)
	terrain.size = Vector2(200.0, 200.0)
	world.terrain = terrain
	world.get_node("Scatter").free()
	for child: Node in [Label.new(), camera, world]:
		view.add_child(child)
	_root.add_child(view)
	return world


func _take(world: StrewnWorld3D, title: String) -> Image:
	var view: SubViewport = world.get_parent()
	var label: Label = view.get_child(0)
	label.text = " " + title
	label.add_theme_constant_override("outline_size", 5)
	(world.get_node("Sky/Sun") as StrewnSun3D).cloud_shadows = 0.0
	await world.settled
	view.render_target_update_mode = SubViewport.UPDATE_ONCE
	await RenderingServer.frame_post_draw
	return view.get_texture().get_image()
