extends Node
## A game with a user's own files, which `authoring.gd` makes. It prints a digest of each of its
## worlds, and reports any that is wrong. An export gets its preset's name after `--`.

## Four-channel maps. The large ones are too large to be exported unless something may read them.
const MAPS: Array[String] = ["splat", "shrunk", "large_opaque", "large_in_shader", "large_in_level"]
const AREA: Rect2 = Rect2(-50, -50, 100, 100)


static func pixels_of(title: String) -> Image:
	var side: int = 400 if title.begins_with("large") else 64
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = title.hash()
	var bytes: PackedByteArray = []
	for index: int in side * side * 4:
		bytes.append(random.randi() % 256)
		if index % 4 == 3:
			bytes[index] = 255 if title == "large_opaque" or index % 32 == 3 else 0
	return Image.create_from_data(side, side, false, Image.FORMAT_RGBA8, bytes)


static func heightmap_of(file: String) -> StrewnHeightmap:
	var terrain: StrewnHeightmap = StrewnHeightmap.new()
	terrain.file = file
	terrain.height_scale = 100.0
	return terrain


static func model_of(source: Resource, collision: int) -> StrewnModel:
	var model: StrewnModel = StrewnModel.new()
	model.source = source
	model.collision = collision
	return model


## Its pieces grow where the green of `image` is over a half.
static func scatter_of(terrain: Resource, variants: Array, image: Resource) -> StrewnScatter3D:
	var rule: StrewnRule = StrewnRule.new()
	rule.variants = variants
	rule.chance = 1.0
	rule.maps = {"wood": Vector2(0.5, 1.0)}
	var layer: StrewnLayer = StrewnLayer.new()
	layer.spacing = 6.0
	layer.rules = [rule]
	var rules: StrewnRules = StrewnRules.new()
	rules.layers = [layer]
	var map: StrewnMap = StrewnMap.new()
	map.name = "wood"
	map.image = image
	map.channel = 0 if image is GradientTexture2D else 1
	var scatter: StrewnScatter3D = StrewnScatter3D.new()
	scatter.terrain = terrain
	scatter.rules = rules
	scatter.maps = [map]
	scatter.drawn = false
	return scatter


func _ready() -> void:
	var preset: String = "".join(OS.get_cmdline_user_args())
	if preset == "all_but":
		_check_files({"named.r32": true, "built.r16": false, "built.yaml": false})
		_check_heights("res://by_uid.png", 38.0)
	else:
		await _play_level()
	if preset == "selection":
		_check_files({"built.r16": false, "built.yaml": false})
	if preset in ["selection", "all_but"]:
		_check_files({"excluded.r16": false, ".godot/strewn/sources/excluded.png": false})
	else:
		_make_worlds_by_script()
	if preset:
		_check_files({"private.yml": false, ".godot/strewn/sources/large_art.png": false})
	if preset == "server":
		_check(load("res://large_art.png") is PlaceholderTexture2D, "art is still stripped")
	elif preset == "all_but":
		await _check_impostors()
	get_tree().quit()


func _play_level() -> void:
	var level: Node = load("res://level.scn").instantiate()
	if OS.get_cmdline_user_args().has("selection"):
		# As in Godot 4.7, which exports no UID for a file that it did not pick itself.
		for title: String in ["OnPng", "OnRaw"]:
			var id: int = ResourceUID.text_to_id(level.get_node(title).terrain.file)
			if ResourceUID.has_id(id):
				ResourceUID.remove_id(id)
	add_child(level)
	await get_tree().process_frame
	for title: String in ["OnMesh", "OnPng", "OnRaw"]:
		print("digest ", title, " ", _digest(level.get_node(title)))
	_check(level.get_node("Interiors").get_actors().size() == 1, "the world file is read")


func _make_worlds_by_script() -> void:
	var ground: StrewnHeightmap = _check_heights("res://%s.r%d" % ["built", 16], 50.0)
	var from_image: StrewnHeightmap = heightmap_of("")
	from_image.image = load("res://as_image.png")
	_check(absf(from_image.get_height(Vector2.ZERO) - 38.0) < 0.003, "an Image keeps 16 bits")
	from_image.image.fill_rect(Rect2i(0, 0, 4, 4), Color.WHITE)
	from_image.invalidate(Rect2(-512, -512, 20, 20))
	_check(absf(from_image.get_height(Vector2.ZERO) - 38.0) < 0.003, "also once it is drawn on")
	_check(from_image.get_height(Vector2(-512, -512)) == 100.0, "what is drawn on it counts")

	var post: StrewnModel = model_of(load("res://post.obj"), StrewnModel.COLLISION_TRUNK)
	for title: String in MAPS:
		var imported: String = _digest(scatter_of(ground, [post], load("res://%s.png" % title)))
		_check(
			imported == _digest(scatter_of(ground, [post], pixels_of(title))), title + " is exact"
		)
		print("digest ", title, " ", imported)
	for path: String in ["res://tree.tscn", "res://hut.glb"]:
		var collision: int = StrewnModel.COLLISION_HULL if "glb" in path else 0
		var model: StrewnModel = model_of(load(path), collision)
		print("digest ", path, " ", _digest(scatter_of(ground, [model], pixels_of("splat"))))
	var ruins: StrewnRuins = StrewnRuins.new()
	ruins.file = "res://%s.yaml" % "built"
	_check(ruins.get_bounds().size.x < 400.0, "the config is read")
	print("digest ruins ", ruins.get_height(Vector2(20, 30)))


func _check_impostors() -> void:
	var camera: Camera3D = Camera3D.new()
	camera.position.y = 350.0
	add_child(camera)
	var ground: StrewnHeightmap = heightmap_of("res://by_uid.png")
	var scatter: StrewnScatter3D = scatter_of(ground, [StrewnPlant.new()], pixels_of("splat"))
	scatter.rules.layers[0].view_distance = 400.0
	scatter.drawn = true
	add_child(scatter)
	while not scatter.is_settled():
		await get_tree().process_frame
	var is_impostor: Callable = func(batch: Dictionary) -> bool: return batch.impostor
	_check(scatter.get_batches().any(is_impostor), "impostors are baked")


## Of its pieces and their collision.
func _digest(scatter: StrewnScatter3D) -> String:
	if not scatter.is_inside_tree():
		add_child(scatter)
	var pieces: Array = scatter.get_pieces_in_rect(AREA)
	var faces: PackedVector3Array = scatter.get_blocking_faces(AREA)
	_check(pieces.size() > 10 and faces.size() > 100, "%s has solid pieces" % scatter.name)
	return "%d %s" % [pieces.size(), var_to_bytes([pieces, faces]).hex_encode().sha256_text()]


func _check_heights(file: String, middle: float) -> StrewnHeightmap:
	var terrain: StrewnHeightmap = heightmap_of(file)
	_check(absf(terrain.get_height(Vector2.ZERO) - middle) < 0.003, file + " has its heights")
	print("digest ", file, " ", terrain.get_height(Vector2(7, 9)))
	return terrain


func _check_files(is_exported: Dictionary) -> void:
	for file: String in is_exported:
		var is_there: bool = FileAccess.file_exists("res://" + file)
		_check(is_there == is_exported[file], "%s is exported: %s" % [file, is_exported[file]])


func _check(condition: bool, what: String) -> void:
	if not condition:
		push_error("not so: " + what)
