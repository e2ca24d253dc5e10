extends "res://tests/suite.gd"
## StrewnKeepOut3D.


func meadow():
	var rules = rules_of(StrewnStandIn.KIND_CLUTTER, 2.0)
	rules.layers[0].name = "grass"
	return scatter_of(ground(900.0), rules)


func keep_out(properties, parent = self):
	var node = with(StrewnKeepOut3D.new(), properties)
	parent.add_child(node)
	return node


func is_bare(scatter, x, z):
	return near(scatter, 2.5, Vector2(x, z)).is_empty()


func test_each_shape_clears_its_own_ground_wherever_the_nodes_are():
	var scatter = meadow()
	scatter.transform = Transform3D(Basis(Vector3.UP, 0.7), Vector3(9, 3, -4))
	var area = keep_out({size = Vector2(60, 10), radius = 20.0, position = Vector3(100, 50, 0)})
	area.rotation.y = PI / 2.0
	area.polygon = [Vector2(0, 0), Vector2(60, 0), Vector2(0, 60)]
	for shape in [
		[StrewnKeepOut3D.SHAPE_BOX, [true, false, false]],
		[StrewnKeepOut3D.SHAPE_CIRCLE, [false, true, false]],
		[StrewnKeepOut3D.SHAPE_POLYGON, [false, false, true]],
	]:
		area.shape = shape[0]
		var bare = [is_bare(scatter, 100, 25), is_bare(scatter, 88, 0), is_bare(scatter, 130, -9)]
		equal(bare, shape[1], "what is bare")
	area.position.x += 200.0
	check(not is_bare(scatter, 130, -9) and is_bare(scatter, 330, -9), "a move is seen at once")
	area.enabled = false
	check(not is_bare(scatter, 330, -9), "it can be turned off")


func test_a_road_follows_its_curve_and_rebuilds_only_the_cells_that_it_touches():
	var scatter = meadow()
	var path = with(Path3D.new(), {curve = Curve3D.new()})
	add_child(path)
	path.curve.add_point(Vector3(10, 0, 30))
	path.curve.add_point(Vector3(50, 0, 30))
	await settle(scatter)
	var whole = scatter.get_stats()
	var road = keep_out({shape = StrewnKeepOut3D.SHAPE_PATH, width = 8.0}, path)
	await settle(scatter)
	check(is_bare(scatter, 30, 30) and scatter.get_stats().pieces < whole.pieces, "it is clear")
	equal(scatter.get_stats().cells_built, whole.cells_built + 1, "the cells built")
	path.curve.add_point(Vector3(100, 0, 30))
	check(is_bare(scatter, 90, 30), "it grows with its curve")
	path.position.z = 64.0
	check(is_bare(scatter, 90, 94) and not is_bare(scatter, 90, 30), "it moves with its path")
	await settle(scatter)
	check(scatter.get_stats().cells_built <= whole.cells_built + 7, "few cells are built")
	road.free()
	await settle(scatter)
	equal(scatter.get_stats().pieces, whole.pieces, "the number drawn once it is gone")


func test_moving_one_point_of_a_long_road_rebuilds_only_the_cells_beside_it():
	var scatter = meadow()
	var path = with(Path3D.new(), {curve = Curve3D.new()})
	for index in 41:
		var handle = Vector3(6, 0, 9 if index % 2 else -9)
		path.curve.add_point(Vector3(index * 20 - 400, 0, 30), -handle, handle)
	add_child(path)
	var road = keep_out({shape = StrewnKeepOut3D.SHAPE_PATH, softness = 3.0}, path)
	await settle(scatter)
	var built_cells = scatter.get_stats().cells_built
	path.curve.set_point_position(21, Vector3(20, 0, 40))
	await settle(scatter)
	check(scatter.get_stats().cells_built - built_cells in [1, 2], "one or two cells are built")
	path.curve.remove_point(19)
	path.curve.add_point(Vector3(0, 0, -60))
	path.curve.closed = true
	var by_segment = digest(scatter)
	var line = curve_through(path.curve.tessellate(5, 2.0))
	road.enabled = false
	check(digest(scatter) != by_segment, "the road clears some ground")
	path.curve = line
	road.enabled = true
	equal(digest(scatter), by_segment, "what the line that Godot tessellates leaves")


func test_a_scatter_that_has_missed_many_changes_catches_up():
	var scatter = meadow()
	var areas = [keep_out({}), keep_out({position = Vector3(50, 0, 0)})]
	check(is_bare(scatter, 0, 0), "it is clear at first")
	areas[0].free()
	for step in 1200:
		areas[1].position.z = step * 0.1
	check(not is_bare(scatter, 0, 0) and is_bare(scatter, 50, 120), "both changes are seen")


func test_moving_the_whole_scene_rebuilds_nothing_and_other_worlds_are_apart():
	var scatter = meadow()
	keep_out({position = Vector3(20, 0, 20)})
	var view = with(SubViewport.new(), {own_world_3d = true})
	add_child(view)
	keep_out({}, view)
	await settle(scatter)
	check(is_bare(scatter, 20, 20) and not is_bare(scatter, 0, 0), "only its own world's binds")
	var built_cells = scatter.get_stats().cells_built
	transform = Transform3D(Basis(Vector3.UP, 2.0), Vector3(300, 0, 70))
	await frames(2)
	await settle(scatter)
	equal(scatter.get_stats().cells_built, built_cells, "the cells built")


func test_mistakes_are_named():
	var scatter = meadow()
	for bad in [
		[{shape = StrewnKeepOut3D.SHAPE_PATH}, "it must be the child of a Path3D"],
		[{shape = StrewnKeepOut3D.SHAPE_POLYGON}, "three corners or more"],
		[{shape = 2, polygon = [Vector2.INF, Vector2.ZERO, Vector2.ONE]}, "must be finite"],
		[{layers = ["gras"]}, 'names the layer "gras", which these rules lack. They have: grass'],
	]:
		expect_error(bad[1])
		var area = keep_out(bad[0])
		await settle(scatter)
		check(not is_bare(scatter, 0, 0), "it does nothing")
		area.free()
