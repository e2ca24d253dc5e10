@tool
extends Node3D
## The part of Terrain3D's interface that the adapter and its tests use.

var vertex_spacing = 1.0
var region_size = 64
var data = Data.new(self)
var material = Settings.new()


class Settings:
	var auto_shader = false
	var _shader_parameters = {}

	func get_auto_shader():
		return auto_shader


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


func get_data():
	return data


func get_material():
	return material


func get_vertex_spacing():
	return vertex_spacing


func get_region_size():
	return region_size
