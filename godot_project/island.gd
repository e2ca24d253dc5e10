extends Node3D
## The demo: builds the island's places, adds the party and the monsters, and has three switches.

## The places are there, and the party can walk.
signal started

const Companion: GDScript = preload("res://actors/companion.gd")
const Leader: GDScript = preload("res://actors/leader.gd")
const Monster: GDScript = preload("res://actors/monster.gd")
const Places: GDScript = preload("res://places/places.gd")

const MONSTERS: int = 4
## A monster needs only the ground under it.
const MONSTER_COLLISION_RADIUS: float = 6.0
const DENSITIES: Array[float] = [1.0, 2.0, 4.0]
const COMPANIONS: Dictionary[Vector3, Color] = {
	Vector3(-2.0, 0.0, 0.6): Color(0.62, 0.44, 0.18),
	Vector3(2.2, 0.0, 0.9): Color(0.5, 0.22, 0.24),
}

@onready var world: StrewnWorld3D = $World
@onready var scatter: StrewnScatter3D = $World/Scatter
@onready var places: Places = $World/Places
@onready var leader: Leader = $Leader


## The value of `--NAME=VALUE` after `--` on the command line.
static func option(option_name: String, fallback: String) -> String:
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % option_name):
			return argument.split("=", true, 1)[1]
	return fallback


func _ready() -> void:
	var preset: String = option("rules", "")
	if preset:
		scatter.rules = load("res://addons/strewn/presets/%s.tres" % preset)
	world.sky = load("res://addons/strewn/skies/%s.tscn" % option("sky", "morning"))
	var land: StrewnLandscape = world.terrain
	land.source.set("island_seed", option("island", str(land.source.get("island_seed"))).to_int())
	while not land.is_built():
		await get_tree().process_frame
	await places.build(scatter)
	_add_actors()
	started.emit()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("toggle_scatter"):
		scatter.enabled = not scatter.enabled
	elif event.is_action_pressed("cycle_debug_view"):
		scatter.debug_view = (scatter.debug_view + 1) % (StrewnScatter3D.DEBUG_VIEW_COLLISION + 1)
	elif event.is_action_pressed("cycle_density"):
		scatter.density = DENSITIES[(DENSITIES.find(scatter.density) + 1) % DENSITIES.size()]


func _add_actors() -> void:
	var start: Vector3 = places.start()
	leader.put_at(Vector2(start.x, start.z))
	leader.heading = atan2(start.x - places.sites.fort.x, start.z - places.sites.fort.z)
	leader.process_mode = PROCESS_MODE_INHERIT
	world.add_collision_source(leader)
	places.ruins.structures.add_collision_source(leader)
	places.fort.walls.add_unit(leader, 0)
	for station: Vector3 in COMPANIONS:
		var companion: Companion = Companion.new()
		companion.scatter = scatter
		companion.leader = leader
		companion.station = station
		companion.color = COMPANIONS[station]
		companion.position = leader.position + station
		add_child(companion)
	for _index: int in MONSTERS:
		var monster: Monster = Monster.new()
		monster.scatter = scatter
		monster.party = leader
		add_child(monster)
		monster.add_to_group("monsters")
		world.add_collision_source(monster, MONSTER_COLLISION_RADIUS)
