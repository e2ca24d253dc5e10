@tool
extends Node3D
## The part of the interface of Terrain3D 1.0 or 1.1 that the adapter and its tests use.

var vertex_spacing = 1.0
var region_size = 64
var free_editor_textures = true
var data = Data.new(self)
var assets = Assets.new()
var material


class Settings:
	var world_background = 1
	var _shader_parameters = {}

	func get_world_background():
		return world_background

	func set_shader_param(uniform, value):
		_shader_parameters[uniform] = value


class Settings10:
	extends Settings
	var auto_shader = false

	func get_auto_shader():
		return auto_shader


class Settings11:
	extends Settings
	var auto_shader_enabled = false

	func get_auto_shader_enabled():
		return auto_shader_enabled


class Asset:
	var name = "New Texture"
	var albedo_texture

	func get_name():
		return name

	func get_albedo_texture():
		return albedo_texture


class Assets:
	var textures = []

	func set_texture(id, asset):
		textures.insert(id, asset)

	func get_texture_list():
		return textures


class Region:
	var heights
	var controls

	func _init(size):
		heights = Image.create_empty(size, size, false, Image.FORMAT_RF)
		controls = Image.create_empty(size, size, false, Image.FORMAT_RF)

	func get_height_map():
		return heights

	func get_control_map():
		return controls


class Data:
	signal height_maps_changed
	signal control_maps_changed
	signal maps_edited(area)

	var terrain
	var regions = {}

	func _init(owner):
		terrain = owner

	func add_region_blank(location):
		regions[location] = Region.new(terrain.region_size)
		update_maps()

	func remove_regionl(location):
		regions.erase(location)
		update_maps()

	func get_region(location):
		return regions.get(location)

	func get_region_locations():
		return regions.keys()

	func update_maps():
		height_maps_changed.emit()
		control_maps_changed.emit()


func _init(version = "1.0"):
	material = Settings10.new() if version == "1.0" else Settings11.new()


func get_assets():
	return assets


func get_data():
	return data


func get_material():
	return material


func get_vertex_spacing():
	return vertex_spacing


func get_region_size():
	return region_size
