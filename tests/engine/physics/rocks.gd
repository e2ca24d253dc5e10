extends "res://tests/suite.gd"
## What rocks stop and what they let through.

const STEP = Vector3.FORWARD * 0.25


func body_of(shape, place):
	var body = CharacterBody3D.new()
	body.add_child(with(CollisionShape3D.new(), {shape = shape}))
	with(body, {position = place, collision_layer = 0})
	add_child(body)
	return body


func test_every_arch_passes_a_wide_body_and_its_legs_and_crown_do_not():
	var wide = with(BoxShape3D.new(), {size = Vector3(2.38, 2.58, 1.0)})
	var body = body_of(wide, Vector3.ZERO)
	for kind in StrewnRock.get_piece_names().slice(7):
		var node = await piece_node(rock(kind))
		await ticks(2)
		for passage in node.get_piece().passages:
			var start = Vector3(passage.get_center().x, 1.3, 15.0)
			for way in [
				[Vector3.ZERO, false],
				[Vector3.LEFT * (passage.size.x * 0.5 + 1.2), true],
				[Vector3.UP * (passage.size.y * 1.5), true],
			]:
				var stopped = range(120).any(
					func(step):
						var from = Transform3D(Basis(), start + way[0] + STEP * step)
						return body.test_move(from, STEP)
				)
				equal(stopped, way[1], "whether %s stops it at %s" % [kind, way[0]])
		node.free()


func test_a_scattered_slab_stops_a_walker_and_can_be_stood_on():
	var scatter = lone(0)
	scatter.rules.layers[0].rules[0].variants = [rock("slab")]
	var walker = body_of(with(CylinderShape3D.new(), {radius = 0.35, height = 1.8}), Vector3.ZERO)
	scatter.add_collision_source(walker)
	await settle(scatter)
	walker.position = Vector3(0.0, 0.91, 5.0)
	walker.move_and_collide(Vector3.FORWARD * 5.0)
	check(absf(walker.position.z - 1.99) < 0.05, "it stops at the edge: %s" % walker.position)
	walker.position = Vector3(0.5, 2.0, 0.5)
	for _tick in 40:
		walker.velocity = Vector3.DOWN * 4.0
		await ticks(1)
		walker.move_and_slide()
	check(walker.is_on_floor(), "it stands")
	check(absf(walker.position.y - 1.13) < 0.03, "it is on top: %s" % walker.position)


func test_tipped_boulders_are_solid_where_they_are_drawn():
	var boulder = rock("boulder")
	var scatter = scatter_of(ground(60.0), rules_of(0, 6.0, {variants = [boulder], tip = 1.0}))
	scatter.add_collision_source(camera)
	await settle(scatter)
	var corners = boulder.build().meshes[0].get_faces()
	for piece in near(scatter, 20.0):
		var drawn = Array(piece.transform * corners).map(func(corner): return corner.y).max()
		var middle = piece.transform * Vector3(0.0, 0.4, 0.0)
		var hit = ray(middle + Vector3.UP * 9.0, middle)
		check(hit and absf(hit.position.y - drawn) < 0.5, "%s is by %s" % [hit, drawn])
