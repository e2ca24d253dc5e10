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
## The metadata in which paint has the path of the scene that last painted it.
const SCENE: StringName = &"_strewn_scene"

var _bridge: Object
var _space: Transform3D
var _map: StrewnMap
var _rivals: Array
## The properties that it has set, as the arguments of an action's `change`.
var _changes: Array[Array]
## The state of each map's paint before the stroke.
var _before: Dictionary = {}
var _last: Variant = null


## Returns why `target` cannot be painted, or nothing.
func begin(bridge: Object, target: StrewnTarget) -> String:
	var holder: Node3D = target.holders[0]
	_map = target.find_map() if target.find_map() != null else target.new_map()
	if _other_scene(_map):
		return "This map is part of %s. Open that scene to paint it." % _other_scene(_map)
	_rivals = target.rivals().filter(func(map: StrewnMap) -> bool: return not _other_scene(map))
	for map: StrewnMap in _rivals + [_map]:
		var problem: String = _give_own_paint(map, map.name if map.name else target.map_name)
		if problem:
			return problem
		_before[map] = bridge.call("state_of", map.paint)
	_bridge = bridge
	_space = holder.global_transform
	_changes = target.attach(_map)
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
		for rival: StrewnMap in _rivals:
			rival.paint.erase(_last, reach, strength * value, SOFTNESS)


func commit() -> void:
	var action: StrewnAction = StrewnAction.new("Paint")
	for change: Array in _changes:
		if is_instance_valid(change[0]):
			action.change(change[0], change[1], change[2], change[3])
	for map: StrewnMap in _before:
		# This marks the map as edited. The map keeps its paint file after an undo.
		action.set_value(map, "paint", map.paint)
		action.call_with(map.paint, "_restore", _before[map], _bridge.call("state_of", map.paint))
	action.commit()


## The scene that `map` is part of, unless that is the edited one.
func _other_scene(map: StrewnMap) -> String:
	var home: String = map.resource_path.get_slice("::", 0)
	var scene: String = EditorInterface.get_edited_scene_root().scene_file_path
	return home if home != scene and home.ends_with("scn") else ""


## Gives `map` paint in a file beside the scene. Returns why it cannot, or nothing.
func _give_own_paint(map: StrewnMap, title: String) -> String:
	var scene: String = EditorInterface.get_edited_scene_root().scene_file_path
	var paint: StrewnPaint = map.paint if map.paint != null else StrewnPaint.new()
	var painter: String = paint.get_meta(SCENE, scene)
	# A copy of a scene must not paint on the original's file.
	if painter != scene and map.is_built_in() and FileAccess.file_exists(painter):
		paint = paint.duplicate()
	# A scene with no file yet keeps its paint inside.
	if scene:
		paint.set_meta(SCENE, scene)
	if scene and paint.is_built_in():
		var path: String = _free_path(scene.get_basename(), title)
		var error: Error = ResourceSaver.save(paint, path, ResourceSaver.FLAG_COMPRESS)
		if error != OK:
			return "The paint cannot be saved as %s: %s." % [path, error_string(error)]
		paint.take_over_path(path)
	map.paint = paint
	return ""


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
