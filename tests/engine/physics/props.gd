extends "res://tests/suite.gd"
## Walking into huts, and fences over the ground.


func walker():
	var body = with(CharacterBody3D.new(), {collision_layer = 2})
	var shape = with(CollisionShape3D.new(), {position = Vector3.UP * 0.9})
	shape.shape = with(CapsuleShape3D.new(), {radius = 0.35, height = 1.8})
	body.add_child(shape)
	add_child(body)
	return body


func is_stopped(body, from, way):
	return body.test_move(Transform3D(Basis(), from + Vector3.UP * 0.15), way)


func fence_along(points, changes = {}):
	var fence = with(with(StrewnFence3D.new(), {curve = curve_through(points)}), changes)
	add_child(fence)
	await built(fence)
	await ticks(2)
	return fence


func test_a_hut_is_entered_by_its_door_and_not_through_its_walls():
	var body = walker()
	for title in ["cottage", "stone_hut", "log_cabin", "round_hut"]:
		var node = await piece_node(prop(title))
		await ticks(2)
		check(
			not is_stopped(body, Vector3.BACK * 6.0, Vector3.FORWARD * 5.5), title + " is entered"
		)
		for degrees in range(40, 321, 20):
			var way = Vector3.BACK.rotated(Vector3.UP, deg_to_rad(degrees)) * 6.0
			check(is_stopped(body, way, -way), "%s has a wall at %d degrees" % [title, degrees])
		node.free()


func test_every_fence_stands_on_a_hill_and_stops_a_walker_all_along():
	var terrain = ground(64.0, func(at): return at.x * 0.3 + sin(at.y * 0.3))
	add_child(with(StrewnGround3D.new(), {terrain = terrain, collision_layer = 0}))
	var body = walker()
	var corners = [Vector3(-9, 20, 0), Vector3(9, 20, 0), Vector3(9, 20, 12)]
	for style in StrewnFence3D.get_style_names():
		var fence = await fence_along(corners, {style = style})
		var posts = Array(fence.get_posts())
		for post in posts:
			check(absf(post.y - terrain.get_height(Vector2(post.x, post.z))) < 0.01, "it stands")
		for at in corners:
			check(
				posts.any(func(post): return post.is_equal_approx(Vector3(at.x, post.y, at.z))),
				style
			)
		for step in 36:
			var from = Vector3(step * 0.5 - 9.0, 0.0, -1.5)
			from.y = terrain.get_height(Vector2(from.x, 0.0))
			check(is_stopped(body, from, Vector3.BACK * 3.0), "%s is closed at %s" % [style, from])
		check(not is_stopped(body, Vector3(-11, -3.3, -1.5), Vector3.BACK * 3.0), "it has an end")
		fence.free()


func test_a_fence_follows_edits_of_its_curve_its_place_and_its_ground():
	var land = with(StrewnGround3D.new(), {terrain = ground(64.0, func(at): return at.x * 0.5)})
	add_child(land)
	var fence = await fence_along([Vector3.ZERO, Vector3(8, 0, 0)], {collision_layer = 4})
	var end = func(): return fence.to_global(fence.get_posts()[-1]).snappedf(0.01)
	equal(end.call(), Vector3(8, 4, 0), "its end")
	check(ray(Vector3(4, 2.6, -2), Vector3(4, 2.6, 2), 4), "it is on its layer")
	fence.curve.set_point_position(1, Vector3(12, 0, 0))
	await fence.built
	equal(end.call(), Vector3(12, 6, 0), "its end after an edit")
	fence.position.x = 2.0
	await fence.built
	equal(end.call(), Vector3(14, 7, 0), "its end after a move")
	land.terrain = ground(64.0, func(_at): return 3.0)
	await fence.built
	equal(end.call(), Vector3(14, 3, 0), "its end on new ground")
	fence.follow_ground = false
	await fence.built
	equal(end.call(), Vector3(14, 0, 0), "its end on the curve")
	await frames(1)


func test_a_spoiled_fence_says_why_and_the_last_good_one_stays():
	var fence = await fence_along([Vector3.ZERO, Vector3(8, 0, 0)])
	var posts = fence.get_posts()
	for bad in [
		["curve", curve_through([Vector3.ZERO, Vector3(1e6, 0, 0)]), "at most 5000 m"],
		["source", '{"length": }', "source cannot be used"],
		["ground", ^"../Nowhere", "where there is no node"],
		["palette", {wod = Color.RED}, "wod"],
	]:
		var before = fence.get(bad[0])
		expect_error(bad[2])
		fence.set(bad[0], bad[1])
		await frames(4)
		equal([fence.is_built(), fence.get_posts()], [false, posts], "the fence")
		fence.set(bad[0], before)
		await built(fence)
