extends "res://tests/suite.gd"
## The engine quits while workers are busy. A hang, a crash or a leak shows in how the run ends.


func test_quitting_mid_build():
	keep = true
	var scatter = scatter_of(StrewnIsland.new(), preset("island"))
	scatter.density = 4.0
	var drawn = with(StrewnGround3D.new(), {terrain = scatter.terrain})
	add_child(drawn)
	for node in [scatter, drawn]:
		node.add_collision_source(camera)
	while scatter.get_stats().batches == 0:
		await frames(1)
	scatter.world_seed += 1
	StrewnRock.new().build_async()
	add_child(with(StrewnPiece3D.new(), {recipe = rock("bridge", {texture_size = 1024})}))
	await frames(2)
	while scatter.get_stats().cells_pending == 0:
		scatter.world_seed += 1
		await frames(1)
	check(not scatter.is_settled(), "cells are being built")
