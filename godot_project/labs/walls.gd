extends Node3D
## The wall lab: any style and tier, in eleven layouts, with friends and foes to send at it.

const Layouts: GDScript = preload("wall_layouts.gd")
const Marcher: GDScript = preload("marcher.gd")

const MAP: Vector2i = Vector2i(48, 48)
const MIDDLE: Vector2i = Vector2i(24, 24)
const SECONDS_TO_BUILD: float = 4.0

var walls: StrewnWalls3D = StrewnWalls3D.new()
## By their names.
var choices: Dictionary[String, OptionButton] = {}

var _size: Vector2i
## Where the drag began, or nothing.
var _start: Array[Vector2i] = []
## The progress of each tile that is being built.
var _rising: Dictionary[Vector2i, float] = {}

@onready var _pivot: Node3D = $Pivot
@onready var _camera: Camera3D = $Pivot/Camera
@onready var _bar: Container = $Controls/Bar


func _ready() -> void:
	walls.path_grid = StrewnPathGrid.new()
	walls.path_grid.resize(MAP)
	walls.position = -walls.get_tile_position(MIDDLE)
	add_child(walls)
	_add_choice("style", StrewnWallPiece.get_style_names(), _restyle)
	_add_choice("tier", ["tier 1", "tier 2", "tier 3"], _restyle)
	_add_choice("layout", Layouts.ALL.keys(), lay_out)
	_add_choice("gates", ["automatic", "locked", "held open"], _command_gates)
	_add_button("Build", build)
	_add_button("Knock down", knock_down)
	_add_button("Send friends", send.bind(0))
	_add_button("Send foes", send.bind(1))
	choices.tier.select(1)
	choices.layout.select(Layouts.ALL.size() - 1)
	lay_out()


func _process(delta: float) -> void:
	for tile: Vector2i in _rising.keys():
		_rising[tile] += delta / SECONDS_TO_BUILD
		if not walls.set_progress(tile, clampf(_rising[tile], 0.0, 1.0)) or _rising[tile] >= 1.0:
			_rising.erase(tile)


func _unhandled_input(event: InputEvent) -> void:
	var mouse: InputEventMouse = event as InputEventMouse
	if not mouse:
		return
	if mouse is InputEventMouseMotion and mouse.button_mask & MOUSE_BUTTON_MASK_MIDDLE:
		_pivot.rotation.y -= (mouse as InputEventMouseMotion).relative.x * 0.01
	var from: Vector3 = _camera.project_ray_origin(mouse.position)
	var hit: Variant = Plane.PLANE_XZ.intersects_ray(
		from, _camera.project_ray_normal(mouse.position)
	)
	if hit is Vector3:
		var point: Vector3 = hit
		var tile: Vector2i = walls.get_tile_at(point).clamp(Vector2i.ZERO, MAP - Vector2i.ONE)
		if mouse is InputEventMouseButton:
			_click(mouse as InputEventMouseButton, tile)
		walls.show_preview(StrewnWalls3D.get_line(_start[0], tile) if _start else [])


func lay_out() -> void:
	walls.state = PackedByteArray()
	_rising.clear()
	_size = Layouts.build(walls, choices.layout.text, MIDDLE)
	_camera.position.z = 16.0 + _size.length() * 1.4
	_restyle()
	_command_gates()


## Raises the layout again from the ground, from west to east.
func build() -> void:
	lay_out()
	for tile: Vector2i in walls.get_tiles():
		_rising[tile] = (MIDDLE.x - _size.x * 0.5 - tile.x) * 0.05


func knock_down() -> void:
	for tile: Vector2i in walls.get_tiles():
		walls.destroy(tile)


## Sends three of a player's units from the south to the middle, or past it if it is built on.
func send(player: int) -> void:
	var goal: Vector2i = MIDDLE
	while walls.get_tile(goal):
		goal += Vector2i(1, -1)
	for offset: int in [-1, 0, 1]:
		var marcher: Marcher = Marcher.new()
		marcher.player = player
		marcher.goal = goal
		marcher.walls = walls
		var behind: int = ceili(_size.y * 0.5) + 4 + absi(offset)
		marcher.position = walls.get_tile_position(MIDDLE + Vector2i(offset, behind))
		add_child(marcher)


func _click(button: InputEventMouseButton, tile: Vector2i) -> void:
	match [button.button_index, button.pressed]:
		[MOUSE_BUTTON_LEFT, true]:
			_start = [tile]
		[MOUSE_BUTTON_LEFT, false] when _start:
			for own: Vector2i in StrewnWalls3D.get_line(_start[0], tile):
				if walls.add_walls([own], 0, 0.0) > 0:
					_rising[own] = 0.0
			_start.clear()
		[MOUSE_BUTTON_RIGHT, true]:
			walls.destroy(tile)
		[MOUSE_BUTTON_WHEEL_UP, true]:
			_camera.position.z = maxf(_camera.position.z * 0.9, 4.0)
		[MOUSE_BUTTON_WHEEL_DOWN, true]:
			_camera.position.z = minf(_camera.position.z / 0.9, 150.0)


func _restyle() -> void:
	walls.style = choices.style.text
	walls.set_tier(0, choices.tier.selected + 1)


func _command_gates() -> void:
	for tile: Vector2i in walls.get_tiles():
		walls.set_gate_mode(tile, choices.gates.selected)


func _add_choice(title: String, items: PackedStringArray, chosen: Callable) -> void:
	choices[title] = OptionButton.new()
	for item: String in items:
		choices[title].add_item(item)
	choices[title].item_selected.connect(chosen.unbind(1))
	_bar.add_child(choices[title])


func _add_button(title: String, pressed: Callable) -> void:
	var button: Button = Button.new()
	button.text = title
	button.pressed.connect(pressed)
	_bar.add_child(button)
