extends "res://tests/suite.gd"
## With physics on a thread of its own, where the space can be asked only during a tick.

signal ticked

var in_next_tick = []


func _physics_process(_delta):
	if in_next_tick:
		in_next_tick.pop_back().call()
		ticked.emit()


func test_make_solid_works_before_it_returns():
	check(ProjectSettings.get_setting("physics/3d/run_on_separate_thread"), "physics has a thread")
	var scatter = scatter_of(ground(6000.0), rules_of(StrewnStandIn.KIND_ROCK, 8.0))
	var drawn = with(StrewnGround3D.new(), {terrain = scatter.terrain, collision_layer = 2})
	add_child(drawn)
	for step in 20:
		var piece = near(scatter, 20.0, Vector2(step * 140.0, 0))[0]
		var teleport = func():
			var pivot = piece.transform.origin
			scatter.make_solid(pivot, 30.0)
			equal(ray_on(piece).get("collider"), scatter, "the hit on a piece")
			drawn.make_solid(pivot, 30.0)
			var hit = ray(pivot + Vector3.UP * 9.0, pivot + Vector3.DOWN * 9.0, 2)
			equal(hit.get("collider"), drawn, "the hit on the ground")
		in_next_tick.append(teleport)
		await ticked
	await frames(1)
	# Godot can hang at exit if its physics thread is still busy, so that is left with nothing to do.
	scatter.free()
	drawn.free()
	await ticks(3)
	OS.delay_msec(100)
