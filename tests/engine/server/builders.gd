extends "res://tests/suite.gd"
## With drawing off, walls, fences, rooms and pieces are solid, but have no mesh or lamp.


func test_they_are_solid_and_draw_nothing():
	var walls = StrewnWalls3D.new()
	walls.add_walls(StrewnWalls3D.get_line(Vector2i.ZERO, Vector2i(9, 0)))
	walls.add_gate(Vector2i(4, 0), false)
	walls.show_preview([Vector2i(0, 3)])
	var line = curve_through([Vector3(0, 0, 20), Vector3(12, 0, 20)])
	var fence = with(StrewnFence3D.new(), {curve = line, style = "dry_stone"})
	var rooms = with(StrewnRooms3D.new(), {copy_from = "home", position = Vector3(0, 0, 60)})
	var piece = with(StrewnPiece3D.new(), {recipe = rock("boulder"), position = Vector3(0, 0, 90)})
	for node in [walls, fence, rooms, piece]:
		add_child(node)
		await built(node)
	walls.destroy(Vector2i(1, 0))
	await built(walls)
	await ticks(2)
	var is_solid = func(at): return not ray(at + Vector3.UP * 30.0, at).is_empty()
	var points = [[1, 1], [12, 1], [5, 20], [0, 60], [0, 90], [3, 1]]
	equal(
		points.map(func(at): return is_solid.call(Vector3(at[0], 0, at[1]))),
		[true, true, true, true, true, false],
		"what is solid"
	)
	var visuals = find_children("*", "VisualInstance3D", true, false)
	equal(visuals.filter(func(node): return node.get_base().is_valid()), [], "what is drawn")
	equal([piece.get_piece().meshes, piece.get_piece().materials], [[], []], "the piece's graphics")
