extends "res://tests/suite.gd"
## Sets every property of every class, in a working scene, to NaN, infinity, zero, a negative and a
## huge value. Each is refused with a reason, or is taken and then used, with no panic, no hang and
## no error but Strewn's own.

const Surface = preload("res://tests/surface.gd")
const NUMBERS = [NAN, INF, -INF, 0.0, -1.0, -1e30, 1e30]


class Listener:
	extends Logger
	var heard = []

	func _log_error(_function, file, _line, code, rationale, _notify, _type, _traces):
		if file.replace("\\", "/").begins_with("rust/godot"):
			heard.append((code + rationale).get_slice("\n", 0))


var listener = Listener.new()


func spoiled(type, number):
	var whole = int(clampf(number, -2e9, 2e9)) if not is_nan(number) else 0
	var two = Vector2(number, number)
	var three = Vector3(number, number, number)
	var color = Color(number, number, number, number)
	var values = [
		whole if absf(number) != 1e30 else whole << 32,
		number,
		str(number),
		NodePath(str(number)),
		two,
		Vector2i.ONE * whole,
		three,
		Vector3i.ONE * whole,
		Vector4i.ONE * whole,
		color,
		Rect2(two, two),
		[number, Vector2i.ONE * whole],
		{"wood": number, "meat": two, "forest": color},
		PackedByteArray([whole]),
		PackedFloat32Array([number, number]),
		PackedStringArray([str(number)]),
		PackedVector2Array([two, Vector2(9, 0), Vector2(0, 9)]),
		PackedVector3Array([three]),
		PackedColorArray([color]),
	]
	return values.filter(func(value): return typeof(value) == type)


func small_scatter():
	var scatter = scatter_of(ground(40.0), rules_of(StrewnStandIn.KIND_ROCK, 6.0))
	scatter.add_collision_source(camera)
	return scatter


## A ground or a grass node that uses a material, a kind or a rule.
func cover_with(resource):
	if resource is StrewnGroundMaterial:
		return with(StrewnGround3D.new(), {view_distance = 50.0, materials = [resource]})
	if resource is StrewnGrassKind:
		resource = with(StrewnGrassRule.new(), {custom_kind = resource})
	return with(StrewnGrass3D.new(), {rules = [resource]})


## Puts a resource where it is used, and gives what holds it.
func holder_of(resource):
	var title = resource.get_class().trim_prefix("Strewn")
	var settings = {
		Heightmap = {image = ground(40.0).image, size = Vector2(40, 40)},
		Layer = {rules = rules_of(StrewnStandIn.KIND_ROCK, 6.0).layers[0].rules},
		Map = {name = "meat", image = texture(4)},
		Model = {source = BoxMesh.new()},
		Plant = {species = "sapling"},
		Rock = {piece = "litter", texture_size = 64},
		Ruins = {source = "size: 100"},
		Rule = {variants = [stand_in(StrewnStandIn.KIND_ROCK)]},
		Rules = {layers = rules_of(StrewnStandIn.KIND_ROCK, 6.0).layers},
		TileDressing = {props = [prop("barrel")], size = Vector2i(8, 8)},
	}
	with(resource, settings.get(title, {}))
	match title:
		"Species":
			return plant("oak", {custom_species = resource})
		"RockFamily":
			return rock("litter", {custom_family = resource})
		"GroundMaterial", "GrassKind", "GrassRule":
			return placed(with(cover_with(resource), {terrain = ground(20.0)}))
		"TrimSheet":
			return prop("crate", {trim_sheet = resource})
		"RoomComponent", "RoomDesign":
			var design = resource if title == "RoomDesign" else StrewnRoomDesign.new()
			design.components = [resource if design != resource else StrewnRoomComponent.new()]
			return placed(with(StrewnRooms3D.new(), {design = design}))
	return (
		resource
		if resource.has_method("build") or title == "TileDressing"
		else scatter_with(resource)
	)


func scatter_with(resource):
	var scatter = small_scatter()
	if resource is StrewnRules:
		scatter.rules = resource
	elif resource is StrewnLayer:
		scatter.rules.layers = [resource]
	elif resource is StrewnRule:
		scatter.rules.layers[0].rules = [resource]
	elif resource is StrewnMap:
		scatter.maps = [resource]
	elif resource is StrewnPaint:
		resource.paint(Vector2.ZERO, 9.0, 1.0)
		scatter.maps = [with(StrewnMap.new(), {name = "meat", paint = resource})]
	else:
		if resource is StrewnMeshTerrain:
			resource.node = placed(with(MeshInstance3D.new(), {mesh = PlaneMesh.new()})).get_path()
		scatter.rules.layers[0].view_distance = 30.0
		scatter.terrain = resource
	return scatter


func placed(node):
	add_child(node)
	return node


## The same for a node.
func user_of(node):
	var scatter = small_scatter()
	var settings = {
		Fence3D = {curve = curve_through([Vector3.ZERO, Vector3(9, 0, 0)])},
		Grass3D = {terrain = scatter.terrain},
		Ground3D = {terrain = scatter.terrain},
		Interiors3D = {source = "structures: [{name: A, interiors: [{name: B, design: well}]}]"},
		KeepOut3D =
		{shape = StrewnKeepOut3D.SHAPE_POLYGON, polygon = [Vector2.ONE, Vector2.UP, Vector2.LEFT]},
		Piece3D = {recipe = prop("crate")},
		Rooms3D = {design = StrewnRoomDesign.from_name("well")},
		Ruins3D =
		{ruins = with(StrewnRuins.new(), {source = "size: 100"}), frame_budget_ms = 100.0},
		Scatter3D = {terrain = scatter.terrain, rules = scatter.rules, frame_budget_ms = 100.0},
	}
	placed(with(node, settings.get(node.get_class().trim_prefix("Strewn"), {})))
	if node is StrewnWalls3D:
		node.add_walls([Vector2i.ZERO, Vector2i.RIGHT])
	if node.has_method("add_collision_source"):
		node.add_collision_source(camera)
	return scatter if node is StrewnKeepOut3D else node


func use(user):
	await frames(2)
	for method in ["build", "dress"].filter(user.has_method):
		user.call(method)
	for method in ["is_settled", "is_built"].filter(user.has_method):
		await until(func(): return user.call(method) or listener.heard, "%s ends its work" % user)
	if user is StrewnScatter3D:
		near(user, 10.0)


func heard():
	var errors = listener.heard
	listener.heard = []
	for error in errors:
		if error.begins_with("Strewn"):
			expect_error(error)
	return "\n".join(errors)


func try(object, user, property, value):
	var before = object.get(property.name)
	var what = "%s.%s = %s" % [object.get_class(), property.name, var_to_str(value)]
	if var_to_bytes(before) == var_to_bytes(value):
		return
	object.set(property.name, value)
	var said = heard()
	if var_to_bytes(object.get(property.name)) == var_to_bytes(before):
		var is_layers = (
			property.hint in [PROPERTY_HINT_LAYERS_3D_PHYSICS, PROPERTY_HINT_LAYERS_3D_RENDER]
		)
		check(said != "" or is_layers, what + " is refused with a reason")
		return
	await use(user)
	said += heard()
	var is_text = property.type in [TYPE_STRING, TYPE_NODE_PATH, TYPE_PACKED_STRING_ARRAY]
	var kept = var_to_str(object.get(property.name))
	check(is_text or said or not ("nan" in kept or "inf" in kept), what + " is reported or clamped")
	object.set(property.name, before)
	await use(user)
	heard()


func test_every_property_takes_or_refuses_every_extreme():
	OS.add_logger(listener)
	for title in Surface.classes():
		var object = ClassDB.instantiate(title)
		var user = object
		if object is Node or object is Resource:
			user = user_of(object) if object is Node else holder_of(object)
		await use(user)
		heard()
		for property in ClassDB.class_get_property_list(title, true):
			for number in (
				NUMBERS if ClassDB.class_get_property_setter(title, property.name) else []
			):
				for value in spoiled(property.type, number):
					await try(object, user, property, value)
		for child in get_children().slice(1):
			child.free()
	OS.remove_logger(listener)
	heard()
