extends Node3D
## A wood with a road through it. Space fells the tree ahead, K saves and L loads.

const SAVE: String = "user://woodcutter.save"
const REACH: float = 4.0
const TREES: Array[String] = [
	"birch", "broad_tree", "conifer", "copse", "lone_tree", "oak", "pine", "spruce"
]

@onready var ground: StrewnGround3D = find_child("Ground")
@onready var scatter: StrewnScatter3D = find_child("Scatter")
@onready var player: CharacterBody3D = $Player


func _ready() -> void:
	ground.add_collision_source(player)
	scatter.add_collision_source(player)
	put_player_at(Vector2.ZERO)


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and not event.is_echo():
		match (event as InputEventKey).keycode:
			KEY_SPACE:
				chop()
			KEY_K:
				save_game()
			KEY_L:
				load_game()


func put_player_at(place: Vector2) -> void:
	player.position = Vector3(place.x, ground.terrain.get_height(place) + 1.2, place.y)
	ground.make_solid(player.position, 5.0)
	scatter.make_solid(player.position, 5.0)


func chop() -> void:
	var hit: Dictionary = scatter.cast_ray(
		player.position, player.position - player.basis.z * REACH
	)
	var piece: Dictionary = hit.get("piece", {})
	if piece.get("name") in TREES:
		var tree: RigidBody3D = scatter.take_piece(piece.id)
		add_child(tree)
		var fallen: Basis = tree.basis.rotated(player.basis.x, -1.5)
		var fall: Tween = create_tween().set_trans(Tween.TRANS_CUBIC).set_ease(Tween.EASE_IN)
		fall.tween_property(tree, "quaternion", fallen.get_rotation_quaternion(), 1.5)
		fall.tween_callback(tree.queue_free).set_delay(3.0)


func save_game() -> void:
	var file: FileAccess = FileAccess.open(SAVE + ".new", FileAccess.WRITE)
	file.store_var([Vector2(player.position.x, player.position.z), scatter.save_changes()])
	file.close()
	DirAccess.rename_absolute(SAVE + ".new", SAVE)


func load_game() -> void:
	if FileAccess.file_exists(SAVE):
		var saved: Array = FileAccess.open(SAVE, FileAccess.READ).get_var()
		if scatter.load_changes(saved[1]) == OK:
			put_player_at(saved[0])
