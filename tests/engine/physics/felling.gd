extends "res://tests/suite.gd"
## Pieces from `take_piece`, let loose on hills.


func hillside(variants, changes = {}):
	var hills = ground(400.0, func(at): return 5.0 * sin(at.x / 23.0) + 4.0 * cos(at.y / 17.0), 101)
	var rules = rules_of(0, 34.0, changes.merged({variants = variants, tilt = 3.0, sink = 0.5}))
	var floor_node = with(StrewnGround3D.new(), {terrain = hills})
	add_child(floor_node)
	floor_node.make_solid(Vector3.ZERO, 200.0)
	return with(scatter_of(hills, rules), {drawn = false})


func let_loose(scatter):
	var bodies = near(scatter, 90.0).map(func(piece): return scatter.take_piece(piece.id))
	check(bodies.size() > 15, "there are %d" % bodies.size())
	for body in bodies:
		# Each falls alone.
		body.collision_layer = 0
		add_child(body)
		body.freeze = false
	return bodies


func above_the_ground(scatter, body):
	var at = body.global_transform * body.center_of_mass
	return at.y - scatter.get_ground_height(Vector2(at.x, at.z))


func test_trees_topple_pushed_or_not_and_lie_on_the_ground():
	var model = with(StrewnModel.new(), {source = nested_tree()})
	var hulled = with(StrewnModel.new(), {source = nested_tree(), collision = 2, scale = 2.0})
	var trees = (
		[hulled] + [plant("broad_tree"), plant("spruce"), plant("birch"), plant("palm"), model]
	)
	var scatter = hillside(trees + [stand_in(StrewnStandIn.KIND_TREE)])
	var bodies = let_loose(scatter)
	var starts = bodies.map(func(body): return body.position)
	for body in bodies.slice(0, 8):
		body.apply_impulse(Vector3(1.2 * body.mass, 0, 0), Vector3(0, 4, 0))
	await ticks(720)
	for index in bodies.size():
		var body = bodies[index]
		var height = above_the_ground(scatter, body)
		check(
			body.mass > 50.0 and body.basis.y.y < 0.6, "%s kg lies: %s" % [body.mass, body.basis.y]
		)
		check(height > 0.0 and height < 2.0, "it is %s m above the ground" % height)
		check(body.position.distance_to(starts[index]) < 12.0, "it stays near its stump")
		check(body.linear_velocity.length() < 0.5, "it rests: %s" % body.linear_velocity)


func test_rocks_props_and_shrubs_stay_on_the_ground():
	var scatter = hillside(
		[rock("boulder"), rock("slab"), prop("crate"), plant("fern"), prop("hide_frame")]
	)
	var bodies = let_loose(scatter)
	await ticks(180)
	for body in bodies:
		var height = above_the_ground(scatter, body)
		check(height > 0.0 and height < 2.0, "%s kg is %s m above the ground" % [body.mass, height])


func test_a_piece_in_a_cellar_keeps_its_whole_shape():
	var scatter = hillside([prop("crate")], {chance = 0.0})
	var body = scatter.take_piece(
		scatter.plant_piece("", "", Transform3D().translated(Vector3.DOWN * 30.0))
	)
	var shape = body.get_node("Shape0")
	var heights = Array(shape.shape.points).map(func(point): return point.y + shape.position.y)
	check(absf(heights.min()) < 0.01 and heights.max() > 0.5, "it spans %s" % [heights])
	body.free()


func test_taken_pieces_share_their_uploads_and_a_shrub_blocks_nothing():
	var scatter = hillside([plant("fern")], {tint_from = Color.RED})
	var meshes = []
	for piece in near(scatter, 50.0).slice(0, 2):
		var body = scatter.take_piece(piece.id)
		meshes.append(body.get_node("Look/Lod0").mesh)
		equal([body.collision_layer, body.collision_mask], [0, 1], "its layers")
		body.free()
	equal(meshes[0], meshes[1], "the mesh")
