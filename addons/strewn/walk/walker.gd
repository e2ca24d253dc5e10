extends CharacterBody3D
## A first-person player for trying a world. It stands itself on the ground, and needs no input map.

## Emitted once, when it stands on the ground and the world round it is there.
signal loaded

const WALK_SPEED: float = 4.5
const RUN_SPEED: float = 14.0
const JUMP_SPEED: float = 6.5
const GRAVITY: float = 20.0
const RADIANS_PER_PIXEL: float = 0.0025
## The arrow keys turn it by this many radians a second.
const TURN_SPEED: float = 1.8
## It starts this far inside the terrain's edge, at the least.
const MARGIN: float = 8.0
## It starts at least this many metres from a wall or a trunk, if there is such a place near.
const ROOM: float = 3.0
## The share of the loading bar that is left while houses or bridges are being built.
const LAST_SHARE: float = 0.05
## It waits this many seconds for those, since one that has an error is never built.
const MOST_WAIT: float = 20.0

## The scene's scatters and grounds.
var _nodes: Array[Node] = []
## Its settlements and roads, which build their houses and bridges by themselves.
var _builders: Array[Node] = []
var _waited: float = 0.0
var _has_landed: bool = false

@onready var _camera: Camera3D = $Camera
@onready var _loading: ProgressBar = $Screen/Loading


func _ready() -> void:
	_camera.make_current()
	# A half-built world is not worth its frames.
	get_viewport().disable_3d = true
	_join_world.call_deferred()


func _exit_tree() -> void:
	if _loading.visible:
		get_viewport().disable_3d = false


func _physics_process(delta: float) -> void:
	if _loading.visible:
		_follow_loading(delta)
	if not _has_landed:
		_land()
		return
	rotate_y(_axis(KEY_RIGHT, KEY_LEFT) * TURN_SPEED * delta)
	var way: Vector3 = Vector3(_axis(KEY_A, KEY_D), 0.0, _axis(KEY_W, KEY_S))
	way.z += _axis(KEY_UP, KEY_DOWN)
	var speed: float = RUN_SPEED if Input.is_physical_key_pressed(KEY_SHIFT) else WALK_SPEED
	var jumps: bool = is_on_floor() and Input.is_physical_key_pressed(KEY_SPACE)
	var rise: float = JUMP_SPEED if jumps else velocity.y - GRAVITY * delta
	velocity = global_basis * way.normalized() * speed + Vector3.UP * rise
	move_and_slide()
	# It has fallen off the edge, or the ground has no collision.
	_has_landed = velocity.y > -GRAVITY * 4.0


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed():
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event is InputEventKey and event.physical_keycode == KEY_ESCAPE:
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		var turn: Vector2 = -event.screen_relative * RADIANS_PER_PIXEL
		rotate_y(turn.x)
		_camera.rotation.x = clampf(_camera.rotation.x + turn.y, -1.5, 1.5)


func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))


func _join_world() -> void:
	for type: String in ["StrewnScatter3D", "StrewnGround3D"]:
		_nodes.append_array(get_tree().root.find_children("*", type, true, false))
	for type: String in ["StrewnSettlement3D", "StrewnRoad3D"]:
		_builders.append_array(get_tree().root.find_children("*", type, true, false))
	var is_running: Callable = func(node: Node) -> bool: return node.can_process()
	_nodes = _nodes.filter(is_running)
	_builders = _builders.filter(is_running)
	for node: Node in _nodes:
		node.call("add_collision_source", self)
	_has_landed = _nodes.is_empty()


func _follow_loading(delta: float) -> void:
	var left: float = 0.0
	for node: Node in _nodes.filter(is_instance_valid):
		left += (1.0 - node.call("get_progress")) / _nodes.size()
	_waited += delta if left == 0.0 else 0.0
	for node: Node in _builders.filter(is_instance_valid) if _waited < MOST_WAIT else []:
		left = left if node.call("is_built") else maxf(left, LAST_SHARE)
	_loading.value = 1.0 - left
	if left == 0.0 and _has_landed:
		_step_aside()
		_loading.hide()
		get_viewport().disable_3d = false
		loaded.emit()


## Moves it outward along a spiral, until nothing is close round its head.
func _step_aside() -> void:
	var start: Vector3 = global_position
	var query: PhysicsShapeQueryParameters3D = PhysicsShapeQueryParameters3D.new()
	var disc: CylinderShape3D = CylinderShape3D.new()
	disc.radius = ROOM
	disc.height = 0.2
	query.shape = disc
	query.exclude = [get_rid()]
	for step: int in 16 if _nodes else 0:
		global_position = start + Vector3.BACK.rotated(Vector3.UP, step * 2.4) * step
		_land()
		query.transform = _camera.global_transform
		if get_world_3d().direct_space_state.intersect_shape(query, 1).is_empty():
			return


## Stands it on the ground below or above it, once that can be read without waiting.
func _land() -> void:
	var first: Node3D = _nodes[0] if _nodes and is_instance_valid(_nodes[0]) else null
	var terrain: Resource = first.get("terrain") if first != null else null
	_has_landed = terrain == null
	if terrain == null or terrain is StrewnLandscape and not terrain.is_built():
		return
	var local: Vector3 = first.to_local(global_position)
	var place: Vector2 = Vector2(local.x, local.z)
	var height: float = NAN
	if first is StrewnScatter3D:
		var area: Rect2 = first.get_terrain_rect()
		area = area.grow(-minf(MARGIN, minf(area.size.x, area.size.y) / 2.0))
		place = place.clamp(area.position, area.end)
		height = first.get_ground_height(place)
	elif terrain.has_method("get_height"):
		height = terrain.call("get_height", place)
	if not is_nan(height):
		global_position = first.to_global(Vector3(place.x, height + 0.2, place.y))
	for node: Node in _nodes.filter(is_instance_valid):
		node.call("make_solid", global_position, 8.0)
	velocity = Vector3.ZERO
	_has_landed = true
