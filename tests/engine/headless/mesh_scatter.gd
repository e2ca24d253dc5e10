extends "res://tests/suite.gd"
## StrewnMeshScatter3D, and rules that grow on other pieces.


func moss(changes = {}, spacing = 1.0):
	var plain = {variants = [plant("ivy")], slope_max = 180.0, stance = StrewnRule.STANCE_LYING}
	return rules_of(0, spacing, plain.merged(changes, true))


func growing_on(host, rules = moss()):
	var node = with(StrewnMeshScatter3D.new(), {rules = rules})
	host.add_child(node)
	if not host.is_inside_tree():
		add_child(host)
	return node


func cube(side, properties = {}):
	var mesh = with(BoxMesh.new(), {size = Vector3.ONE * side})
	return with(with(MeshInstance3D.new(), {mesh = mesh}), properties)


func origins(node):
	return node.get_pieces().map(func(own): return own.transform.origin)


func test_it_covers_every_side_in_world_metres_and_follows_its_parent():
	var host = cube(0.1, {scale = Vector3(100, 200, 100), rotation = Vector3(-PI / 2, 0, 0)})
	var node = growing_on(host)
	await node.settled
	var pieces = node.get_pieces()
	check(absi(pieces.size() - 1000) < 90, "it has %d on 1,000 square metres" % pieces.size())
	equal(node.get_stats().pieces, pieces.size(), "the pieces that are drawn")
	for piece in pieces:
		var at = piece.transform.origin / Vector3(5, 5, 10)
		check(absf(at.dot(piece.transform.basis.y) - 1.0) < 0.01, "%s lies on it" % piece.transform)
	var cells = node.get_stats().cells_built
	var move = Transform3D(Basis(Vector3.FORWARD, 0.4), Vector3(3, 2, 0))
	host.transform = move * host.transform
	await settle(node)
	var moved = node.get_pieces()[7]
	check(moved.transform.is_equal_approx(move * pieces[7].transform), "it has moved with it")
	equal([moved.id, node.get_stats().cells_built], [pieces[7].id, cells], "its id, and the cells")


func test_it_reads_compressed_mirrored_and_coloured_meshes():
	var arrays = with(BoxMesh.new(), {size = Vector3(10, 10, 10)}).get_mesh_arrays()
	var paint = func(at): return Color.RED if at.x > 0.0 else Color.BLACK
	arrays[Mesh.ARRAY_COLOR] = PackedColorArray(Array(arrays[Mesh.ARRAY_VERTEX]).map(paint))
	for flags in [0, Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES]:
		var mesh = ArrayMesh.new()
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, flags)
		var host = with(MeshInstance3D.new(), {mesh = mesh, scale = Vector3(-1, 1, 1)})
		var found = origins(
			growing_on(host, moss({slope_max = 10.0, maps = {red = Vector2(0.5, 1)}}))
		)
		var is_right = func(at): return at.x < 0.1 and absf(at.y - 5.0) < 0.01
		check(found.size() > 30 and found.all(is_right), "it has %s" % [found.slice(0, 4)])


func test_it_waits_for_a_piece_ruins_and_csg_and_follows_their_edits():
	var piece = with(StrewnPiece3D.new(), {recipe = rock("boulder")})
	var group = Node3D.new()
	group.add_child(piece)
	add_child(with(StrewnKeepOut3D.new(), {layers = ["trees"]}))
	var node = growing_on(group, moss({}, 0.5))
	await node.settled
	var before = origins(node).size()
	piece.recipe.size = Vector3(8, 6, 8)
	await piece.built
	await frames(1)
	await settle(node)
	check(before > 20 and origins(node).size() > before * 4, "it has grown with the rock")
	var carved = growing_on(with(CSGBox3D.new(), {size = Vector3(5, 5, 5)}))
	await carved.settled
	check(origins(carved).size() > 100, "it is on the CSG box")
	var ruins = ruins_of({size = 100})
	var found = growing_on(ruins, moss({slope_max = 20.0}, 4.0)).get_pieces(Rect2(-20, -20, 40, 40))
	var gap = func(own): return own.transform.origin.y - ruins.ruins.get_height(ground_point(own))
	check(found.size() > 30 and found.all(func(own): return absf(gap.call(own)) < 1.0), "on ruins")
	await frames(1)


func test_ivy_starts_at_the_terrain_and_blocking_pieces_are_solid():
	add_child(with(StrewnGround3D.new(), {terrain = ground(100.0, func(_at): return 4.0)}))
	var heights = origins(growing_on(cube(30.0), moss({climb = 6.0}))).map(func(at): return at.y)
	check(
		heights.min() > 3.6 and heights.max() in [clampf(heights.max(), 7, 10)], str(heights.max())
	)
	var rocks = growing_on(
		cube(30.0, {position = Vector3.UP * 50}), rules_of(1, 8.0, {slope_max = 9})
	)
	rocks.add_collision_source(camera)
	await settle(rocks)
	check(rocks.get_pieces().all(ray_on) and rocks.get_pieces().size() > 3, "its rocks are solid")
	var before = rocks.get_pieces()
	rocks.rules.layers[0].rules[0].chance = 0.0
	await settle(rocks)
	check(not before.any(ray_on), "they go with their rule")


func test_with_local_up_it_is_the_same_wherever_its_parent_is():
	add_child(with(StrewnGround3D.new(), {terrain = ground(100.0)}))
	var ids = []
	for pose in [{}, {position = Vector3(9, 5, 0), rotation = Vector3(0, 1, 0)}]:
		var node = with(growing_on(cube(8.0, pose), moss({climb = 6.0})), {local_up = true})
		ids.append(node.get_pieces().map(func(own): return own.id))
	check(ids[0].size() > 20 and ids[0] == ids[1], "they have %d and %d" % ids.map(len))


func test_a_parent_with_no_mesh_or_a_huge_one_is_an_error_and_it_still_settles():
	expect_error("Its parent has no triangles")
	await growing_on(Node3D.new()).settled
	expect_error("too large")
	var node = growing_on(cube(1e7))
	await node.settled
	equal(node.get_pieces(), [], "its pieces")
	await frames(1)


func test_children_are_drawn_on_their_hosts_and_go_with_them():
	var rules = rules_of(1, 10.0, {name = "boulder"})
	rules.layers += [with(moss({grows_on = "boulder"}, 0.5).layers[0], {key = 2})]
	var scatter = scatter_of(ground(30.0), rules)
	await settle(scatter)
	var hosts = near(scatter, 15.0)
	check(scatter.get_stats().pieces > hosts.size() * 5, "the boulders have children")
	for host in hosts:
		scatter.remove_piece(host.id)
	await settle(scatter)
	equal(scatter.get_stats().pieces, 0, "the pieces with no boulders")
