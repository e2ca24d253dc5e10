extends SceneTree
## Makes the files of the game in `shipping.gd`, as a user's tools would. With `files` after `--` it
## writes what Godot imports. With `scenes` it saves the scenes that use those.

const Shipping: GDScript = preload("res://shipping.gd")
const POST: String = "v -1 0 -1\nv 1 0 -1\nv 0 0 1\nv 0 6 0\nf 1 2 3\nf 2 1 4\nf 3 2 4\nf 1 3 4\n"
const SLOPE: String = "v -60 0 -60\nv 60 9 -60\nv 60 4 60\nv -60 2 60\nf 1 3 2\nf 1 4 3\n"
const WORLD: String = "actors:\n  - {name: Player, position: [10, 0, 110]}\n"
## What Godot sets by itself for a texture that is used in 3D.
const FOR_3D: String = "compress/mode=2\nmipmaps/generate=true\n"


func _initialize() -> void:
	if "files" in OS.get_cmdline_user_args():
		_write_heights()
		_write_images()
		_write_models()
	else:
		_save_scenes()
	quit()


func _write(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


func _import_as(path: String, importer: String, settings: String = "") -> void:
	_write(path + ".import", '[remap]\nimporter="%s"\n[params]\n%s' % [importer, settings])


func _write_heights() -> void:
	for path: String in ["named.r32", "built.r16", "excluded.r16"]:
		var file: FileAccess = FileAccess.open(path, FileAccess.WRITE)
		for pixel: int in 33 * 33:
			var share: float = (pixel % 33) / 32.0
			if path.ends_with("r32"):
				file.store_float(share)
			else:
				file.store_16(roundi(share * 65535.0))
	for path: String in ["by_uid.png", "as_image.png", "excluded.png"]:
		DirAccess.copy_absolute("res://addons/strewn/example/hills.png", "res://" + path)
	_import_as("as_image.png", "image")
	_write("named.yaml", WORLD)
	_write("built.yaml", "size: 300\nstructures: false\nunderground: false\n")
	_write("private.yml", "services:\n  database: {password: secret}\n")


func _write_images() -> void:
	for title: String in Shipping.MAPS:
		Shipping.pixels_of(title).save_png(title + ".png")
	Shipping.pixels_of("large_art").save_png("large_art.png")
	var picture: Image = StrewnPlant.get_built_in_picture()
	picture.clear_mipmaps()
	picture.resize(256, 256)
	picture.save_png("picture.png")
	var bands: Image = Image.create_empty(256, 96, false, Image.FORMAT_RGBA8)
	for x: int in 256:
		bands.fill_rect(Rect2i(x, 16, 1, 64), Color.WHITE.darkened(0.7 if x % 64 < 32 else 0.1))
	bands.save_png("bands.png")
	for title: String in ["large_in_shader", "large_in_level", "large_art", "picture", "bands"]:
		_import_as(title + ".png", "texture", FOR_3D)
	_import_as("shrunk.png", "texture", FOR_3D + "process/size_limit=16\n")


func _write_models() -> void:
	_write("post.obj", POST)
	_write("slope.obj", SLOPE)
	var materials: Array[Material] = [StandardMaterial3D.new(), StandardMaterial3D.new()]
	var hut: Node3D = Node3D.new()
	for index: int in 3:
		var part: MeshInstance3D = _add(hut, MeshInstance3D.new(), "Part%d" % index)
		part.mesh = BoxMesh.new()
		part.mesh.material = materials[index % 2]
		part.position = Vector3(index * 0.7, 0.5, 0)
	var state: GLTFState = GLTFState.new()
	GLTFDocument.new().append_from_scene(hut, state)
	GLTFDocument.new().write_to_filesystem(state, "res://hut.glb")
	hut.free()


func _add(root: Node, child: Node, title: String) -> Node:
	child.name = title
	root.add_child(child)
	child.owner = root
	return child


func _save(root: Node, path: String) -> PackedScene:
	var scene: PackedScene = PackedScene.new()
	root.name = path.get_file().get_basename()
	scene.pack(root)
	root.free()
	ResourceSaver.save(scene, path)
	return load(path)


## An imported mesh, a shape, and more parts with one material than a model may have materials.
func _save_tree() -> PackedScene:
	var tree: StaticBody3D = StaticBody3D.new()
	_add(tree, MeshInstance3D.new(), "Trunk").mesh = load("res://post.obj")
	_add(tree, CollisionShape3D.new(), "Shape").shape = CylinderShape3D.new()
	var leaves: StandardMaterial3D = StandardMaterial3D.new()
	leaves.albedo_texture = load("res://large_art.png")
	for index: int in 70:
		var leaf: MeshInstance3D = _add(tree, MeshInstance3D.new(), "Leaf%d" % index)
		leaf.mesh = PrismMesh.new()
		leaf.material_override = leaves
		leaf.position = Vector3(sin(index), 4.0, cos(index))
	return _save(tree, "res://tree.tscn")


func _save_scenes() -> void:
	var level: Node3D = Node3D.new()
	var ground: MeshInstance3D = _add(level, MeshInstance3D.new(), "Ground")
	ground.mesh = load("res://slope.obj")
	ground.material_override = ShaderMaterial.new()
	ground.material_override.shader = Shader.new()
	ground.material_override.shader.code = "shader_type spatial; uniform sampler2D splat;"
	ground.material_override.set_shader_parameter("splat", load("res://large_in_shader.png"))
	var chart: Texture2D = load("res://large_in_level.png")
	_add(level, Sprite3D.new(), "Chart").texture = chart
	_add(level, StrewnInteriors3D.new(), "Interiors").file = "res://named.yaml"

	var plant: StrewnPlant = StrewnPlant.new()
	plant.picture = load("res://picture.png")
	var prop: StrewnProp = StrewnProp.new()
	prop.trim_sheet = StrewnTrimSheet.new()
	prop.trim_sheet.bands = load("res://bands.png")
	prop.trim_sheet.strips = ["rope"]
	var tree: StrewnModel = Shipping.model_of(_save_tree(), StrewnModel.COLLISION_HULL)
	var gradient: GradientTexture2D = GradientTexture2D.new()
	gradient.gradient = Gradient.new()
	var on_mesh: StrewnMeshTerrain = StrewnMeshTerrain.new()
	on_mesh.node = "../Ground"
	var import_settings: ConfigFile = ConfigFile.new()
	import_settings.load("res://by_uid.png.import")
	var png_uid: String = import_settings.get_value("remap", "uid")
	var raw_uid: String = FileAccess.get_file_as_string("res://named.r32.uid").strip_edges()
	for row: Array in [
		["OnMesh", on_mesh, [tree, plant, prop], chart],
		["OnPng", Shipping.heightmap_of(png_uid), [tree], gradient],
		["OnRaw", Shipping.heightmap_of(raw_uid), [tree], load("res://splat.png")],
	]:
		_add(level, Shipping.scatter_of(row[1], row[2], row[3]), row[0])
	level.get_node("OnRaw").set_meta("unused", Shipping.heightmap_of("res://excluded.png"))
	_save(level, "res://level.scn")
