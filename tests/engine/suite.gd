@tool
extends Node3D
## What every suite has. Each test gets a new one, which is freed with its children afterwards.

## Only a hang takes this long, even on one busy core.
const SETTLE_MSEC = 300000

var checks = 0
var failures = 0
## Leaves the suite in the tree when the test ends.
var keep = false
var camera = Camera3D.new()


func _init():
	add_child(camera)


func check(condition, what):
	checks += 1
	if not condition:
		failures += 1
		if failures < 10:
			print("  not so: ", what)
	return condition


func equal(value, expected, what):
	return check(value == expected, "%s is %s, not %s" % [what, value, expected])


## The log must have one error with this text in it. Any other error fails the run.
func expect_error(text):
	print("EXPECT ERROR: ", text)


func frames(count):
	for _frame in count:
		await get_tree().process_frame


func ticks(count):
	for _tick in count:
		await get_tree().physics_frame


func until(condition, what):
	var deadline = Time.get_ticks_msec() + SETTLE_MSEC
	while not condition.call():
		if Time.get_ticks_msec() > deadline:
			return check(false, what)
		# Frames with nothing to draw would otherwise leave the workers no core.
		OS.delay_msec(1)
		await get_tree().process_frame


func settle(node):
	await until(node.is_settled, "%s settles" % node)
	await ticks(2)


func built(node):
	await until(node.is_built, "%s is built" % node)


func preset(title):
	var path = "res://addons/strewn/presets/%s.tres" % title
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)


func with(object, properties):
	for property in properties:
		check(property in object, "%s has %s" % [object, property])
		object.set(property, properties[property])
	return object


## Ground of `size` metres, with heights from a function of X and Z.
func ground(size, height = func(_at): return 0.0, pixels = 33):
	var image = Image.create_empty(pixels, pixels, false, Image.FORMAT_RF)
	for z in pixels:
		for x in pixels:
			var at = (Vector2(x, z) / (pixels - 1) - Vector2(0.5, 0.5)) * size
			image.set_pixel(x, z, Color(height.call(at), 0, 0))
	var terrain = StrewnHeightmap.new()
	terrain.image = image
	terrain.size = Vector2(size, size)
	return terrain


func stand_in(kind, variant = 0):
	var recipe = StrewnStandIn.new()
	recipe.kind = kind
	recipe.variant = variant
	return recipe


## With small maps, which are quick to bake.
func rock(kind, changes = {}):
	return with(with(StrewnRock.new(), {piece = kind, texture_size = 64}), changes)


func plant(species, changes = {}):
	return with(with(StrewnPlant.new(), {species = species}), changes)


func prop(kind, changes = {}):
	return with(with(StrewnProp.new(), {piece = kind}), changes)


## A world of ruins that is only land, unless `config` says more.
func ruins_of(config = {}):
	var plain = {size = 300, voxel = 2, structures = false, underground = false}
	var world = with(StrewnRuins.new(), {source = JSON.stringify(plain.merged(config, true))})
	return with(StrewnRuins3D.new(), {ruins = world, frame_budget_ms = 100.0})


func plane(size):
	var level = with(MeshInstance3D.new(), {name = "Level", mesh = PlaneMesh.new()})
	level.mesh.size = Vector2(size, size)
	add_child(level)
	return level


func curve_through(points):
	var curve = Curve3D.new()
	for point in points:
		curve.add_point(point)
	return curve


func texture(side, color = Color.RED):
	var image = Image.create_empty(side, side, false, Image.FORMAT_RGBA8)
	image.fill(color)
	return ImageTexture.create_from_image(image)


## A trunk with a shape, and two crowns with one textured material, the second mirrored.
func nested_tree():
	var root = StaticBody3D.new()
	var holes = texture(8, Color.GREEN).get_image()
	holes.fill_rect(Rect2i(0, 0, 2, 8), Color.TRANSPARENT)
	var leaves = with(StandardMaterial3D.new(), {uv1_scale = Vector3(3, 1, 1), roughness = 0.6})
	leaves.albedo_texture = ImageTexture.create_from_image(holes)
	var bark = with(ORMMaterial3D.new(), {albedo_color = Color.SADDLE_BROWN})
	bark.orm_texture = texture(8, Color(1, 0.8, 0))
	var post = with(CylinderMesh.new(), {top_radius = 0.2, bottom_radius = 0.3, material = bark})
	var trunk = with(MeshInstance3D.new(), {mesh = post, position = Vector3.UP})
	var crown = with(MeshInstance3D.new(), {mesh = SphereMesh.new(), material_override = leaves})
	with(
		crown,
		{position = Vector3(0, 2, 0), scale = Vector3(3, 2.4, 2), rotation = Vector3(0, 1, 0)}
	)
	var bough = with(MeshInstance3D.new(), {mesh = crown.mesh, material_override = leaves})
	with(bough, {position = Vector3(0.4, 0.3, 0), scale = Vector3(-0.5, -0.5, -0.5)})
	var shape = with(CollisionShape3D.new(), {position = Vector3.UP})
	shape.shape = with(CylinderShape3D.new(), {radius = 0.3})
	for pair in [[root, trunk], [trunk, crown], [crown, bough], [root, shape]]:
		pair[0].add_child(pair[1])
		pair[1].owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


## One level of a built piece, and what casts its shadow, at every distance.
func level_node(piece, level):
	var node = piece.instantiate()
	for part in node.get_children():
		if part is MeshInstance3D and part.name.ends_with(str(level)):
			part.visibility_range_begin = 0.0
			part.visibility_range_end = 0.0
		else:
			part.free()
	return node


func piece_node(recipe):
	var node = with(StrewnPiece3D.new(), {recipe = recipe})
	add_child(node)
	await built(node)
	return node


## One layer with one rule, which fills every site with upright pieces of scale 1.
func rules_of(kind, spacing, changes = {}):
	var rule = StrewnRule.new()
	var plain = {chance = 1.0, scale_min = 1.0, scale_max = 1.0, tilt = 0.0, sink = 0.0}
	plain.variants = [stand_in(kind)]
	plain.merge(changes, true)
	for property in plain:
		rule.set(property, plain[property])
	var layer = StrewnLayer.new()
	layer.spacing = spacing
	layer.view_distance = minf(500.0, spacing * 500.0)
	layer.rules = [rule]
	var rules = StrewnRules.new()
	rules.layers = [layer]
	return rules


func scatter_of(terrain, rules, parent = self):
	var scatter = StrewnScatter3D.new()
	scatter.terrain = terrain
	scatter.rules = rules
	scatter.frame_budget_ms = 100.0
	if parent:
		parent.add_child(scatter)
	return scatter


func near(scatter, reach, centre = Vector2.ZERO):
	return scatter.get_pieces_in_rect(Rect2(centre, Vector2.ZERO).grow(reach))


func digest(scatter):
	return var_to_bytes(near(scatter, 100.0)).hex_encode().sha256_text()


func ground_point(piece):
	return Vector2(piece.transform.origin.x, piece.transform.origin.z)


## A scatter with exactly one piece, which is put at the origin, facing +Z, on level ground.
func lone(kind, variant = 0):
	var rules = rules_of(kind, 48.0, {variants = [stand_in(kind, variant)]})
	var scatter = scatter_of(ground(40.0), rules)
	while near(scatter, 100.0).size() != 1 or near(scatter, 10.0).is_empty():
		scatter.world_seed += 1
	scatter.transform = near(scatter, 100.0)[0].transform.affine_inverse()
	return scatter


func ray(from, to, mask = 1, world = get_world_3d()):
	var query = PhysicsRayQueryParameters3D.create(from, to, mask)
	return world.direct_space_state.intersect_ray(query)


## What a ray straight down on a piece hits.
func ray_on(piece, mask = 1, world = get_world_3d()):
	var pivot = piece.transform.origin
	return ray(pivot + Vector3.UP * 30.0, pivot, mask, world)
