extends RefCounted
## The uneroded island's scatter and ground, solid round a camera. What 0.1 lacks is set by name, so
## that a benchmark can compare the two.

var camera: Camera3D = Camera3D.new()
var ground: StrewnGround3D = StrewnGround3D.new()
var scatter: StrewnScatter3D = StrewnScatter3D.new()
## Null without grass.
var grass: Node


func _init(parent: Node, is_textured: bool, has_grass: bool) -> void:
	camera.set_perspective(65.0, 0.25, 24000.0)
	ground.terrain = StrewnIsland.new()
	ground.set("textured", is_textured)
	scatter.terrain = ground.terrain
	scatter.rules = load("res://addons/strewn/presets/island.tres")
	scatter.world_seed = 7
	for node: Node in [camera, ground, scatter]:
		parent.add_child(node)
	ground.add_collision_source(camera)
	scatter.add_collision_source(camera)
	if has_grass:
		grass = ClassDB.instantiate("StrewnGrass3D")
		grass.set("terrain", ground.terrain)
		parent.add_child(grass)
