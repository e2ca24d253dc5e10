extends Node
## Plays the example game by its keys. With `chop` after `--` it fells a tree and saves, and without
## it loads. Either way it prints a digest of the pieces round the player.

var game: Node3D = load("res://example/woodcutter.tscn").instantiate()


func _ready() -> void:
	var scatter: StrewnScatter3D = game.get_node("Scatter")
	add_child(game)
	var trees: Array = _near(scatter).filter(
		func(piece: Dictionary) -> bool: return piece.name == "birch"
	)
	var tree: Dictionary = trees[0]
	_check(scatter.get_pieces_in_rect(Rect2(-2, -2, 4, 4)).is_empty(), "the road is clear")
	_check(absf(scatter.terrain.get_height(Vector2.ZERO) - 38.0) < 0.003, "heights have 16 bits")
	if "chop" in OS.get_cmdline_user_args():
		game.put_player_at(Vector2(tree.transform.origin.x, tree.transform.origin.z + 1.2))
		await _walk()
		_check(game.player.position.z > tree.transform.origin.z, "the trunk stops the player")
		await _press(KEY_SPACE)
		await _walk()
		_check(game.player.is_on_floor(), "the player stands on the ground")
		await _press(KEY_F5)
	else:
		await _press(KEY_F9)
	_check(scatter.get_piece(tree.id).is_empty(), "the tree is gone")
	if not scatter.is_settled():
		await scatter.settled
	print("digest ", var_to_bytes(_near(scatter)).hex_encode().sha256_text())
	get_tree().quit()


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
