extends "res://tests/suite.gd"
## What users' own models block, and which of them are refused.


func test_each_choice_of_collision():
	var recipe = with(StrewnModel.new(), {source = nested_tree()})
	var scatter = lone(0)
	scatter.rules.layers[0].rules[0].variants = [recipe]
	scatter.add_collision_source(camera)
	for choice in [
		[{collision = StrewnModel.COLLISION_OWN}, 0.3, false],
		[{scale = 1.3}, 0.39, false],
		[{collision = StrewnModel.COLLISION_TRUNK, scale = 1.0}, 0.3, false],
		[{collision = StrewnModel.COLLISION_HULL}, 0.6, true],
		[{collision = StrewnModel.COLLISION_NONE}, 0.0, false],
	]:
		with(recipe, choice[0])
		await settle(scatter)
		var bark = ray(Vector3(0, 0.7, 9), Vector3(0, 0.7, 0)).get("position", Vector3.ZERO).z
		check(absf(bark - choice[1]) <= choice[1] * 0.25, "%s is hit at %s" % [choice[0], bark])
		equal(not ray(Vector3(0, 3.4, 9), Vector3(0, 3.4, 0)).is_empty(), choice[2], "the crown")
		equal(near(scatter, 5.0)[0].blocking, choice[1] > 0.0, "blocking")


func test_a_wrong_model_builds_nothing_and_says_why():
	expect_error("source cannot be a Curve")
	with(StrewnModel.new(), {source = Curve.new()})
	for bad in [
		[{}, "has no source"],
		[{source = ArrayMesh.new()}, "has 0 triangles"],
		[{source = PackedScene.new()}, "has 0 triangles"],
		[{source = BoxMesh.new(), levels = [3]}, "levels[0] is 3"],
		[{source = nested_tree(), scale = 900.0}, "Lower its scale"],
	]:
		expect_error(bad[1])
		equal(with(StrewnModel.new(), bad[0]).build(), null, "the piece")


func test_a_model_can_be_edited_while_it_streams_and_shown_alone():
	var recipe = with(StrewnModel.new(), {source = BoxMesh.new(), collision = 2})
	var scatter = scatter_of(ground(300.0), rules_of(0, 6.0, {variants = [recipe]}))
	var node = await piece_node(recipe)
	for step in 8:
		recipe.source.size.y = 2.0 + step
		await frames(1)
	await settle(scatter)
	await built(node)
	equal(node.get_piece().meshes[0].get_aabb().size.y, 9.0, "its height")
	var body = scatter.take_piece(near(scatter, 20.0)[0].id)
	equal(body.get_node("Look/Lod0").mesh, node.get_piece().meshes[0], "its mesh")
	body.free()


func test_levels_are_made_of_a_model_with_hard_edges():
	var tool = SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	var parts = [[Vector3.ONE * 8.0, Vector3.ZERO]]
	for index in 60:
		parts.append([Vector3.ONE * 0.04, Vector3(index % 8 - 3.5, 4.02, index / 8 - 3.5)])
	for part in parts:
		tool.append_from(with(BoxMesh.new(), {size = part[0]}), 0, Transform3D(Basis(), part[1]))
	var piece = with(StrewnModel.new(), {source = tool.commit()}).build()
	check(piece.triangles[-1] < piece.triangles[0] * 0.35, "it has %s" % piece.triangles)
	check(
		piece.meshes[-1].get_aabb().size.distance_to(Vector3.ONE * 8.0) < 0.2, "it keeps its size"
	)


func test_a_concave_shape_keeps_its_doorway():
	var tool = SurfaceTool.new()
	for x in [-1.5, 1.5]:
		var post = with(BoxMesh.new(), {size = Vector3(1, 3, 1)})
		tool.append_from(post, 0, Transform3D(Basis(), Vector3(x, 1.5, 0)))
	var root = with(MeshInstance3D.new(), {mesh = tool.commit()})
	root.create_trimesh_collision()
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	var scatter = lone(0)
	scatter.rules.layers[0].rules[0].variants = [with(StrewnModel.new(), {source = scene})]
	scatter.add_collision_source(camera)
	await settle(scatter)
	var place = near(scatter, 5.0)[0].transform
	for x in [-1.5, 0.0, 1.5]:
		var hit = ray(place * Vector3(x, 1.5, 4), place * Vector3(x, 1.5, -4))
		equal(hit.is_empty(), x == 0.0, "whether it is open at %s" % x)
