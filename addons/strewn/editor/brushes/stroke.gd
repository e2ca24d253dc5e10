@tool
extends RefCounted
## One drag of the brush, which is one step of the editor's history.

const StrewnAction: GDScript = preload("../action.gd")
const StrewnTarget: GDScript = preload("paint_target.gd")

## The share of the radius between dabs, and the share over which a dab fades.
const STRIDE: float = 0.25
const SOFTNESS: float = 0.5
## A pointer that jumps farther than this many dabs has crossed a ridge, and leaves no line.
const MOST_DABS: float = 64.0
const MOST_TEXELS: float = 512.0

var _bridge: Object
var _space: Transform3D
var _map: StrewnMap
var _rivals: Array[StrewnPaint]
## The properties that it has set, as the arguments of an action's `change`.
var _changes: Array[Array]
## Each paint's state before the stroke.
var _before: Dictionary = {}
var _last: Variant = null


## Returns why `target` cannot be painted, or nothing.
func begin(bridge: Object, target: StrewnTarget) -> String:
	var scene: String = EditorInterface.get_edited_scene_root().scene_file_path
	var holder: Node3D = target.holders[0]
	_map = target.find_map() if target.find_map() != null else target.new_map()
	var home: String = _map.resource_path.get_slice("::", 0)
	if home != scene and home.ends_with("scn"):
		return "This map is part of %s. Open that scene to paint it." % home
	if _map.paint == null:
		_map.paint = StrewnPaint.new()
	# In a scene with no file yet, it is kept in the scene.
	if _map.paint.is_built_in() and scene:
		var path: String = _free_path(scene.get_basename(), target.map_name)
		var error: Error = ResourceSaver.save(_map.paint, path, ResourceSaver.FLAG_COMPRESS)
		if error != OK:
			return "The paint cannot be saved as %s: %s." % [path, error_string(error)]
		_map.paint.take_over_path(path)
	_bridge = bridge
	_space = holder.global_transform
	_rivals = target.rivals()
	_changes = target.attach(_map)
	for paint: StrewnPaint in _rivals + [_map.paint]:
		_before[paint] = bridge.call("state_of", paint)
	return ""


## Paints evenly from the last dab toward a global `point`, however fast the pointer moves. With
## null, the pointer has left the ground. A `value` of NAN takes paint off.
func go_to(point: Variant, radius: float, value: float, strength: float) -> void:
	if point == null or is_zero_approx(_space.basis.determinant()):
		_last = null
		return
	var local: Vector3 = _space.affine_inverse() * point
	var goal: Vector2 = Vector2(local.x, local.z)
	var reach: float = minf(radius / _space.basis.x.length(), _map.paint.texel_size * MOST_TEXELS)
	var stride: float = reach * STRIDE
	while _last == null or _last.distance_to(goal) >= stride:
		var is_near: bool = _last != null and _last.distance_to(goal) < stride * MOST_DABS
		_last = _last.move_toward(goal, stride) if is_near else goal
		if is_nan(value):
			_map.paint.erase(_last, reach, strength, SOFTNESS)
			continue
		_map.paint.paint(_last, reach, value, strength, SOFTNESS)
		for rival: StrewnPaint in _rivals:
			rival.erase(_last, reach, strength * value, SOFTNESS)


func commit() -> void:
	var action: StrewnAction = StrewnAction.new("Paint")
	for change: Array in _changes:
		if is_instance_valid(change[0]):
			action.change(change[0], change[1], change[2], change[3])
	# This marks the map as edited. The map keeps its paint file after an undo.
	action.set_value(_map, "paint", _map.paint)
	for paint: StrewnPaint in _before:
		action.call_with(paint, "_restore", _before[paint], _bridge.call("state_of", paint))
	action.commit()


## A path beside the scene that no file has.
func _free_path(scene: String, map_name: String) -> String:
	var unsafe: RegEx = RegEx.create_from_string("[^\\p{L}\\p{N}]")
	var ending: String = unsafe.sub(map_name.trim_prefix(StrewnTarget.BRUSH).left(64), "_", true)
	var path: String = "%s_%s.res" % [scene, ending]
	var number: int = 1
	while FileAccess.file_exists(path):
		number += 1
		path = "%s_%s_%d.res" % [scene, ending, number]
	return path
