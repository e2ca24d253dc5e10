@tool
extends "res://tests/suite.gd"
## What the Terrain3D suites share. They use Terrain3D itself if the project has it, else a double.

enum Background { NONE, FLAT, NOISE }

const Double = preload("res://tests/doubles/terrain3d.gd")
const HOLE = 4
const AUTO = 1
const SQUARE = [Vector2i(-1, -1), Vector2i(0, -1), Vector2i(-1, 0), Vector2i(0, 0)]

var is_real = ClassDB.class_exists("Terrain3D")
## The version that `terrain_of` makes.
var version = versions()[0]


## The installed version, or both of the double's.
func versions():
	if not ClassDB.class_exists("Terrain3D"):
		return ["1.0", "1.1"]
	var terrain = ClassDB.instantiate("Terrain3D")
	var own = terrain.get_version().left(3)
	terrain.free()
	return [own]


func hills(at):
	return 6.0 + at.x * 0.05 + 2.0 * sin(at.x / 9.0) * cos(at.y / 11.0)


## Ground whose quads are far from flat, so that their diagonals matter.
func bumps(at):
	return 5.0 + 0.6 * sin(at.x * 1.3) * sin(at.y * 1.1)


## The height of Terrain3D's triangles through a function's vertices.
func drawn_height(height, at, spacing = 1.0):
	var first = (at / spacing).floor()
	var within = at / spacing - first
	var side = first + (Vector2(1, 0) if within.x > within.y else Vector2(0, 1))
	var heights = [first, side, first + Vector2.ONE].map(
		func(own): return height.call(own * spacing)
	)
	return (
		heights[0]
		+ (heights[1] - heights[0]) * maxf(within.x, within.y)
		+ (heights[2] - heights[1]) * minf(within.x, within.y)
	)


func paint(base, overlay = 0, blend = 0):
	return base << 27 | overlay << 22 | blend << 14


## `control` gives the bits at a place.
func sculpt(terrain, location, height, control = func(_at): return 0):
	var heights = PackedFloat32Array()
	var controls = PackedInt32Array()
	for z in 64:
		for x in 64:
			var at = Vector2(location * 64 + Vector2i(x, z)) * terrain.vertex_spacing
			heights.append(height.call(at))
			controls.append(control.call(at))
	var region = terrain.data.get_region(location)
	region.get_height_map().set_data(64, 64, false, Image.FORMAT_RF, heights.to_byte_array())
	region.get_control_map().set_data(64, 64, false, Image.FORMAT_RF, controls.to_byte_array())


## With no world background, so that its heights are drawn as they are stored.
func terrain_of(spacing, locations = SQUARE, control = func(_at): return 0, height = hills):
	var terrain = ClassDB.instantiate("Terrain3D") if is_real else Double.new(version)
	terrain.free_editor_textures = false
	if is_real:
		# Its shader reads past an array beyond its grid of regions, which crashes a software renderer.
		terrain.mesh_lods = 1
	add_child(terrain)
	with(terrain, {region_size = 64, vertex_spacing = spacing})
	terrain.material.world_background = Background.NONE
	for location in locations:
		terrain.data.add_region_blank(location)
		sculpt(terrain, location, height, control)
	terrain.data.update_maps()
	return terrain


func albedo(color):
	var image = Image.create_empty(256, 256, true, Image.FORMAT_RGBA8)
	image.fill(color)
	return ImageTexture.create_from_image(image)


## Gives it a texture for each name, whose albedo is that colour. Alpha is the texture's height.
func add_textures(terrain, colors):
	for title in colors:
		var asset = ClassDB.instantiate("Terrain3DTextureAsset") if is_real else Double.Asset.new()
		with(asset, {albedo_texture = albedo(colors[title]), name = title})
		var assets = terrain.assets
		var setter = "set_texture" if assets.has_method("set_texture") else "set_texture_asset"
		assets.call(setter, assets.get_texture_list().size(), asset)


func enable_auto_shader(terrain):
	with(terrain.material, {"auto_shader" if version == "1.0" else "auto_shader_enabled": true})


## With no renderer Terrain3D ignores set_shader_param, so the value is stored as a scene stores it.
func set_uniform(terrain, uniform, value):
	terrain.material.set_shader_param(uniform, value)
	if DisplayServer.get_name() == "headless":
		terrain.material.get("_shader_parameters")[uniform] = value


func clutter(changes = {}, spacing = 1.5):
	var rules = rules_of(StrewnStandIn.KIND_CLUTTER, spacing, changes)
	rules.layers[0].view_distance = minf(400.0, spacing * 500.0)
	return scatter_of(StrewnTerrain3DAdapter.new(), rules)


func places(scatter, reach = 500.0):
	return near(scatter, reach).map(func(piece): return ground_point(piece))
