extends Node3D
## A wood through the year. Arrows walk, Space fells or picks, M mows, K saves and L loads.

const SAVE: String = "user://living_world.save"
## In seconds. Trees grow back in a year, and herbs in a month.
const YEAR: float = 120.0
const HERBS: Array[String] = ["fern", "bracken", "mushrooms", "poppy", "lupin"]
const STRIDE: float = 2.2
## How bright a footstep is on each material, from 0 to 1.
const TONES: Dictionary[String, float] = {"turf": 0.1, "dirt": 0.25, "gravel": 0.7, "rock": 0.9}

var herbs: int = 0
var underfoot: String = ""
var _last_step: Vector3

@onready var world: StrewnWorld3D = $World
@onready var ground: StrewnGround3D = $World/Ground
@onready var grass: StrewnGrass3D = $World/Grass
@onready var scatter: StrewnScatter3D = $World/Scatter
@onready var season: StrewnSeason = $World/Season
@onready var player: CharacterBody3D = $Player
@onready var chaser: Node3D = $Chaser
@onready var agent: NavigationAgent3D = $Chaser/Agent


func _ready() -> void:
	for layer: StrewnLayer in scatter.rules.layers:
		for rule: StrewnRule in layer.rules:
			rule.regrow_time = YEAR if rule.remains else YEAR / 12.0 * float(rule.name in HERBS)
	world.add_collision_source(player)
	($Navigation as StrewnNavigation3D).add_agent(player)
	var start: Vector3 = ($Road as Node3D).position
	($Ruin as Node3D).position = on_ground(start + Vector3(6.0, 0.0, -14.0))
	put_player_at(start)


func _physics_process(delta: float) -> void:
	scatter.clock += delta
	season.year = 0.4 + scatter.clock / YEAR
	var cold: float = cos(season.year * TAU)
	season.snow = smoothstep(0.6, 0.9, cold)
	season.wetness = smoothstep(0.25, 0.0, absf(cold - 0.45))
	agent.target_position = player.position
	if agent.distance_to_target() > 3.0:
		chaser.position = chaser.position.move_toward(agent.get_next_path_position(), 4.0 * delta)
	if player.is_on_floor() and player.position.distance_to(_last_step) > STRIDE:
		step()
	var month: int = floori(fposmod(season.year, 1.0) * 12.0) + 1
	($Status as Label).text = "Month %d. Herbs: %d. Underfoot: %s." % [month, herbs, underfoot]


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and not event.is_echo():
		match (event as InputEventKey).keycode:
			KEY_SPACE:
				harvest()
			KEY_M:
				world.mow(player.position, 3.0)
			KEY_K:
				save_game()
			KEY_L:
				load_game()


func on_ground(at: Vector3) -> Vector3:
	return Vector3(at.x, scatter.get_ground_height(Vector2(at.x, at.z)), at.z)


func put_player_at(at: Vector3) -> void:
	player.position = on_ground(at) + Vector3.UP * 1.2
	chaser.position = on_ground(at + Vector3.BACK * 12.0)
	world.make_solid(player.position, 5.0)


## Plays a burst of noise, which is duller on soft ground.
func step() -> void:
	_last_step = player.position
	var place: Vector2 = Vector2(player.position.x, player.position.z)
	underfoot = "snow" if season.snow > 0.5 else ground.get_material_at(place)
	var sound: AudioStreamWAV = AudioStreamWAV.new()
	var samples: PackedByteArray = []
	var level: float = 0.0
	for index: int in 4000:
		level = lerpf(level, randf_range(-120.0, 120.0), TONES.get(underfoot, 0.35))
		samples.append(roundi(level * (1.0 - index / 4000.0) ** 2) & 255)
	sound.data = samples
	($Player/Steps as AudioStreamPlayer).stream = sound
	($Player/Steps as AudioStreamPlayer).play()


## Fells the tree ahead, which leaves a stump, or else picks the nearest herb.
func harvest() -> void:
	var ahead: Vector3 = player.position - player.basis.z * 4.0
	var piece: Dictionary = scatter.cast_ray(player.position, ahead).get("piece", {})
	if piece.get("layer") == "trees" and not piece.name in ["boulder", "cut_stump"]:
		var tree: RigidBody3D = scatter.take_piece(piece.id)
		add_child(tree)
		var fallen: Basis = tree.basis.rotated(player.basis.x, -1.5)
		var fall: Tween = tree.create_tween().set_trans(Tween.TRANS_CUBIC).set_ease(Tween.EASE_IN)
		fall.tween_property(tree, "quaternion", fallen.get_rotation_quaternion(), 1.5)
		fall.tween_callback(tree.queue_free).set_delay(3.0)
		return
	for herb: String in HERBS:
		piece = scatter.get_nearest_piece(player.position, 2.5, herb)
		if piece and scatter.remove_piece(piece.id):
			herbs += 1
			return


func save_game() -> void:
	var file: FileAccess = FileAccess.open(SAVE + ".new", FileAccess.WRITE)
	var changes: Array[PackedByteArray] = [scatter.save_changes(), grass.save_changes()]
	file.store_var([player.position, herbs, scatter.clock, changes])
	file.close()
	DirAccess.rename_absolute(SAVE + ".new", SAVE)


func load_game() -> void:
	if FileAccess.file_exists(SAVE):
		var saved: Array = FileAccess.open(SAVE, FileAccess.READ).get_var()
		if scatter.load_changes(saved[3][0]) == OK and grass.load_changes(saved[3][1]) == OK:
			herbs = saved[1]
			scatter.clock = saved[2]
			put_player_at(saved[0])
