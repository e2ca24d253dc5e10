extends "res://tests/suite.gd"
## What blocks and what does not.


func walker_at(place):
	var body = CharacterBody3D.new()
	var shape = CollisionShape3D.new()
	shape.shape = with(CapsuleShape3D.new(), {radius = 0.35, height = 1.8})
	shape.position.y = 0.95
	body.add_child(shape)
	body.position = place
	body.collision_layer = 0
	body.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING
	add_child(body)
	return body


## Walks from 8 m away straight through a lone piece, and gives how far short of it the walk ended.
func walk_at(kind, variant, from = Vector3.BACK):
	var scatter = lone(kind, variant)
	var body = walker_at(from * 8.0)
	scatter.add_collision_source(body)
	await settle(scatter)
	for _tick in 160:
		body.velocity = -from * 6.0
		await ticks(1)
		if body.move_and_slide():
			equal(body.get_last_slide_collision().get_collider(), scatter, "the collider")
			break
	var short = body.position.dot(from)
	body.free()
	scatter.free()
	return short


func test_trunks_and_rocks_block():
	for variant in 3:
		var trunk = await walk_at(StrewnStandIn.KIND_TREE, variant)
		check(trunk > 0.45 and trunk < 0.9, "a trunk stops a walker at its bark: %s" % trunk)
		var rock = await walk_at(StrewnStandIn.KIND_ROCK, variant)
		check(rock > 0.7 and rock < 1.8, "a rock stops a walker at its face: %s" % rock)


func test_shrubs_and_clutter_do_not():
	for kind in [StrewnStandIn.KIND_SHRUB, StrewnStandIn.KIND_CLUTTER]:
		for variant in 3:
			check(await walk_at(kind, variant) < -7.9, "the walker goes through")


func test_hut_walls_block_and_doorways_do_not():
	for variant in 2:
		for side in [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD]:
			check(await walk_at(StrewnStandIn.KIND_HUT, variant, side) > 2.8, "a wall stops it")
		var inside = await walk_at(StrewnStandIn.KIND_HUT, variant)
		check(inside < -2.0 and inside > -3.0, "it goes in to the back wall: %s" % inside)


func test_bodies_are_only_near_sources():
	var scatter = scatter_of(ground(3000.0), rules_of(StrewnStandIn.KIND_ROCK, 6.0))
	await settle(scatter)
	equal(scatter.get_stats().bodies, 0, "the number of bodies with no source")
	var party = walker_at(Vector3.ZERO)
	var monster = walker_at(Vector3(-992, 0, 32))
	scatter.add_collision_source(party)
	scatter.add_collision_source(monster, 5.0)
	await settle(scatter)
	equal(scatter.get_stats().bodies, 4 + 1, "the number of bodies")
	for piece in near(scatter, 28.0) + near(scatter, 5.0, Vector2(-992, 32)):
		var hit = ray_on(piece)
		equal(scatter.get_piece_at_hit(hit.rid, hit.shape), piece, "the piece that is hit")
	check(ray_on(near(scatter, 9.0, Vector2(200, 0))[0]).is_empty(), "farther ones are not solid")
	monster.free()
	await settle(scatter)
	equal(scatter.get_stats().bodies, 4, "the number of bodies after a source is freed")
	scatter.remove_collision_source(party)
	await settle(scatter)
	equal(scatter.get_stats().bodies, 0, "the number of bodies after the last is removed")


func test_layers_and_masks_apply_at_once():
	var scatter = lone(StrewnStandIn.KIND_ROCK)
	scatter.add_collision_source(camera)
	await settle(scatter)
	var piece = near(scatter, 1.0)[0]
	with(scatter, {collision_layer = 1 << 31, collision_mask = 6})
	check(ray_on(piece, 1).is_empty(), "it has left layer 1")
	equal(PhysicsServer3D.body_get_collision_mask(ray_on(piece, 1 << 31).rid), 6, "its mask")
	scatter.enabled = false
	await settle(scatter)
	check(ray_on(piece, 1 << 31).is_empty(), "it is not solid while it is off")


func test_a_thousand_tilted_scaled_pieces_are_hit_within_two_centimetres():
	var variants = [0, 1, 2].map(func(variant): return stand_in(StrewnStandIn.KIND_ROCK, variant))
	var look = {variants = variants, tilt = 40.0, scale_min = 0.3, scale_max = 3.0, sink = 1.0}
	var scatter = scatter_of(ground(1000.0), rules_of(StrewnStandIn.KIND_ROCK, 12.0, look))
	scatter.rules.gap = 4.0
	scatter.add_collision_source(camera, 400.0)
	await settle(scatter)
	var pieces = near(scatter, 260.0)
	check(pieces.size() >= 1000, "there are a thousand")
	var worst = 0.0
	for piece in pieces:
		var hit = ray_on(piece)
		var corners = PhysicsServer3D.shape_get_data(
			PhysicsServer3D.body_get_shape(hit.rid, hit.shape)
		)
		var corner = piece.transform * corners[piece.id / 128 % corners.size()]
		var pivot = piece.transform.origin
		# A ray exactly through a corner can slip between the faces.
		var aside = Vector3(0.0007, 0.0011, 0.0005)
		hit = ray(corner + pivot.direction_to(corner) * 0.5 + aside, pivot + aside)
		worst = maxf(worst, hit.position.distance_to(corner))
	check(worst < 0.02, "the worst hit is %s m out" % worst)


func test_the_ground_is_solid_at_its_own_height():
	# Rough, with oblong quads, and so small that collision reaches its edges.
	var oblong = ground(100.0, func(at): return sin(at.x * 0.9) * cos(at.y * 0.7), 45)
	oblong.size = Vector2(90, 140)
	var tiny = ground(90.0, func(at): return at.x * at.y / 900.0, 2)
	for way in [
		[StrewnIsland.new(), Vector2(-1300, -1500)], [oblong, Vector2(4, 20)], [tiny, Vector2.ZERO]
	]:
		var drawn = with(StrewnGround3D.new(), {terrain = way[0], view_distance = 100.0})
		add_child(drawn)
		camera.position = Vector3(way[1].x, 0, way[1].y)
		drawn.add_collision_source(camera)
		await settle(drawn)
		for index in range(1, 300):
			var at = way[1] + Vector2.from_angle(index) * index * 40.0 / 300.0
			var hit = ray(Vector3(at.x, 900, at.y), Vector3(at.x, -50, at.y))
			var error = hit.position.y - drawn.terrain.get_height(at)
			# Jolt keeps a height in 8 bits of its block's range, which shows on this steep ground.
			check(absf(error) < 0.04, "the height at %s is %s m out" % [at, error])
		equal(ray(Vector3(-900, 900, -1500), Vector3(-900, -50, -1500)), {}, "a hit far away")
		var walker = walker_at(camera.position + Vector3.UP * (way[0].get_height(way[1]) + 3.0))
		var fall = walker.move_and_collide(Vector3.DOWN * 3.5)
		check(fall != null and fall.get_travel().length() > 2.3, "a body lands on it")
		drawn.free()


func test_recolouring_the_ground_keeps_its_bodies():
	var drawn = with(StrewnGround3D.new(), {terrain = ground(100.0)})
	add_child(drawn)
	drawn.add_collision_source(camera)
	await settle(drawn)
	var body = ray(Vector3(1, 1, 2), Vector3(1, -1, 2)).rid
	with(drawn, {cliff_slope = 20.0, base_color = Color.RED, view_distance = 900.0})
	await settle(drawn)
	equal(ray(Vector3(1, 1, 2), Vector3(1, -1, 2)).rid, body, "the body")
