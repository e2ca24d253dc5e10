extends Node
## Plays the example game by its keys. With `chop` after `--` it fells a tree and saves, and without
## it loads. Either way it prints a digest of the pieces round the player.

var game: Node3D = load("res://woodcutter.tscn").instantiate()


class Slope:
	extends StrewnScriptTerrain
	var has_come: bool = false

	func _sample_height(position: Vector2) -> float:
		return position.x * 0.1 if has_come else NAN


func _ready() -> void:
	var scatter: StrewnScatter3D = game.get_node("Scatter")
	add_child(game)
	var trees: Array = _near(scatter).filter(
		func(piece: Dictionary) -> bool: return piece.name == "birch"
	)
	var tree: Dictionary = trees[0]
	_check(scatter.get_pieces_in_rect(Rect2(-2, -2, 4, 4)).is_empty(), "the road is clear")
	_check(absf(scatter.terrain.get_height(Vector2.ZERO) - 38.0) < 0.003, "heights have 16 bits")
	_check(_middle_height("res://named.png") > 0.0, "a heightmap that a script names is there")
	if "chop" in OS.get_cmdline_user_args():
		var place: Vector2 = Vector2(tree.transform.origin.x, tree.transform.origin.z + 1.2)
		game.put_player_at(place)
		await _walk()
		_check(game.player.position.z > tree.transform.origin.z, "the trunk stops the player")
		# It may have slid some way round the trunk.
		game.put_player_at(place)
		await _press(KEY_SPACE)
		await _walk()
		_check(game.player.is_on_floor(), "the player stands on the ground")
		await _press(KEY_K)
	else:
		await _press(KEY_L)
	_check(scatter.get_piece(tree.id).is_empty(), "the tree is gone")
	if not scatter.is_settled():
		await scatter.settled
	var is_server: bool = OS.has_feature("dedicated_server")
	_check((scatter.get_stats().batches == 0) == is_server, "all but a server draw")
	_check(scatter.get_stats().shapes > 0, "pieces are solid")
	var worlds: Array = [_near(scatter), await _late_world(scatter.rules)]
	print("digest ", var_to_bytes(worlds).hex_encode().sha256_text())
	get_tree().quit()


## A world with saved paint, on ground from a script. In an export, the ground is ten frames late.
func _late_world(rules: StrewnRules) -> Array:
	var is_first: bool = "chop" in OS.get_cmdline_user_args()
	if is_first:
		var paint: StrewnPaint = StrewnPaint.new()
		paint.paint(Vector2(9, 9), 30.0, 1.0)
		ResourceSaver.save(paint, "res://paint.res")
	var map: StrewnMap = StrewnMap.new()
	map.name = "meat"
	map.paint = load("res://paint.res")
	var slope: Slope = Slope.new()
	var scatter: StrewnScatter3D = StrewnScatter3D.new()
	scatter.drawn = false
	scatter.terrain = slope
	scatter.rules = rules
	scatter.maps = [map]
	add_child(scatter)
	for _frame: int in 0 if is_first else 10:
		await get_tree().process_frame
		_near(scatter)
	slope.has_come = true
	slope.invalidate(Rect2(-512, -512, 1024, 1024))
	var pieces: Array = _near(scatter)
	_check(pieces.any(func(piece: Dictionary) -> bool: return piece.meat > 1.0), "paint is read")
	return pieces


func _middle_height(path: String) -> float:
	var terrain: StrewnHeightmap = StrewnHeightmap.new()
	terrain.file = path
	return terrain.get_height(Vector2.ZERO)


func _near(scatter: StrewnScatter3D) -> Array:
	return scatter.get_pieces_in_rect(Rect2(-150, -150, 300, 300))


func _check(condition: bool, what: String) -> void:
	if not condition:
		push_error("not so: " + what)


func _walk() -> void:
	Input.action_press("ui_up")
	await get_tree().create_timer(0.4, true, true).timeout
	Input.action_release("ui_up")


func _press(keycode: Key) -> void:
	var event: InputEventKey = InputEventKey.new()
	event.keycode = keycode
	event.pressed = true
	get_viewport().push_input(event)
	await get_tree().physics_frame
