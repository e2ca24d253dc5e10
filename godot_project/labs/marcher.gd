extends Node3D
## A unit that follows a path. It waits at a door that will open, and attacks one that will not.

const Figure: GDScript = preload("res://actors/figure.gd")

const SPEED: float = 5.0
const DAMAGE_A_SECOND: float = 60.0

var player: int = 0
var goal: Vector2i
var walls: StrewnWalls3D
## How many times it has asked for a path.
var searches: int = 0

var _path: Array[Vector2i] = []
var _blows: float = 0.0
var _figure: Figure = Figure.new()


func _ready() -> void:
	var color: Color = Color(0.2, 0.33, 0.6) if player == 0 else Color(0.6, 0.15, 0.12)
	_figure.build(color, 0.35, 1.8, player != 0)
	add_child(_figure)
	walls.add_unit(self, player)


func _physics_process(delta: float) -> void:
	var tile: Vector2i = walls.get_tile_at(position)
	if tile == goal:
		queue_free()
		return
	if _path.is_empty():
		_plan(tile)
	var next: Vector2i = _path[0]
	if next == tile or walls.path_grid.is_open(next):
		_walk(walls.get_tile_position(next), delta)
	elif not walls.path_grid.is_passable(next, player):
		_attack(next, delta)


## With no way in, it makes straight for its goal.
func _plan(tile: Vector2i) -> void:
	searches += 1
	_path = walls.path_grid.find_path(tile, goal, player)
	if _path.is_empty():
		_path = StrewnWalls3D.get_line(tile, goal)


func _walk(to: Vector3, delta: float) -> void:
	if position.distance_to(to) > 0.01:
		look_at(to)
	position = position.move_toward(to, SPEED * delta)
	_figure.stride(Vector2.UP * SPEED * delta)
	if position.is_equal_approx(to):
		_path.pop_front()


func _attack(tile: Vector2i, delta: float) -> void:
	_blows += delta
	if _blows >= 1.0:
		_blows = 0.0
		_path.clear()
		if player != 0:
			walls.damage(tile, roundi(DAMAGE_A_SECOND))
