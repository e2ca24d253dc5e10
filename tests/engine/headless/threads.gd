## Every method of every class, called from another thread while the main thread uses the object.
extends "../suite.gd"

const Surface = preload("../surface.gd")


func on_a_thread(work, meanwhile = func(): pass):
	var thread = Thread.new()
	thread.start(work)
	# Without a wait, the caller would await the result itself, which may be an empty Signal.
	await frames(1)
	while thread.is_alive():
		meanwhile.call()
		await frames(1)
	return thread.wait_to_finish()


func nodes():
	var terrain = ground(200.0)
	var all = [
		scatter_of(terrain, rules_of(1, 6.0), null),
		with(StrewnGround3D.new(), {terrain = terrain}),
		ruins_of({size = 100}),
		with(StrewnPiece3D.new(), {recipe = stand_in(0)}),
		with(StrewnRooms3D.new(), {copy_from = "home"}),
		with(StrewnInteriors3D.new(), {source = "structures: []"}),
		with(StrewnFence3D.new(), {curve = curve_through([Vector3.ZERO, Vector3.RIGHT * 9])}),
		StrewnWalls3D.new(),
		StrewnKeepOut3D.new(),
		StrewnWind.new(),
		StrewnSeason.new(),
		StrewnShelter3D.new(),
		StrewnStaticBatch3D.new(),
		StrewnTrampler3D.new(),
		StrewnNavigation3D.new(),
		with(StrewnMeshScatter3D.new(), {rules = rules_of(1, 6.0)}),
		with(StrewnGrass3D.new(), {terrain = ground(40.0)}),
		StrewnWorld3D.new(),
		StrewnSky3D.new(),
		StrewnSun3D.new(),
		StrewnBatches3D.new(),
		with(StrewnRoad3D.new(), {curve = curve_through([Vector3(70, 0, 60), Vector3(70, 0, 90)])}),
		with(
			StrewnRiver3D.new(), {curve = curve_through([Vector3(50, 0, 75), Vector3(90, 0, 75)])}
		),
		with(StrewnPad3D.new(), {position = Vector3(-70, 0, 70)}),
		with(StrewnSettlement3D.new(), {position = Vector3(60, 0, -60), kind = 0, radius = 15.0}),
	]
	var titles = Surface.classes().filter(ClassDB.is_parent_class.bind("Node"))
	equal(all.size(), titles.size(), "the number of node classes")
	for node in all:
		(plane(20.0) if node is StrewnMeshScatter3D else self).add_child(node)
	return all


func is_read_only(method):
	var starts = ["get_", "is_", "save_", "cast_ray", "explain", "contains_body", "move_body"]
	return starts.any(method.name.begins_with) and not method.name.ends_with("_async")


func methods_of(node):
	var all = ClassDB.class_get_method_list(node.get_class(), true)
	return all.filter(func(method): return not method.flags & METHOD_FLAG_STATIC)


func arguments_for(method):
	var usual = {TYPE_FLOAT: 1.0, TYPE_RECT2: Rect2(0, 0, 30, 30), TYPE_VECTOR3: Vector3.ONE}
	var needed = method.args.slice(0, method.args.size() - method.default_args.size())
	var value = func(info):
		return usual.get(
			info.type, null if info.type == TYPE_OBJECT else type_convert(0, info.type)
		)
	return needed.map(value)


## Leaves out what differs from frame to frame.
func steady(answer):
	if answer is Dictionary:
		answer.erase("main_thread_ms")
	return answer


func test_read_only_calls_get_the_main_threads_answer_and_the_others_are_refused():
	var all = nodes()
	all[0].maps = [with(StrewnMap.new(), {name = "0"})]
	var is_ready = func(node):
		return ["is_settled", "is_built"].all(func(own): return not own in node or node.call(own))
	await until(func(): return all.all(is_ready), "all are ready")
	await frames(30)
	await until(func(): return all.all(is_ready), "all are ready again")
	for node in all:
		for method in methods_of(node):
			var title = "%s.%s" % [node.get_class(), method.name]
			var call = node.callv.bind(method.name, arguments_for(method))
			if not is_read_only(method):
				expect_error(title + ": while the node is in the tree")
			var answer = steady(await on_a_thread(call))
			if is_read_only(method):
				equal(answer, steady(call.call()), title)


func test_resources_can_be_read_while_the_main_thread_edits_them():
	var island = StrewnIsland.new()
	var heights = ground(200.0)
	var paint = StrewnPaint.new()
	var walls = with(StrewnWalls3D.new(), {path_grid = StrewnPathGrid.new()})
	var grid = walls.path_grid
	add_child(walls)
	var scatter = scatter_of(heights, rules_of(1, 6.0))
	scatter.maps = [with(StrewnMap.new(), {name = "paths", paint = paint})]
	var rule = scatter.rules.layers[0].rules[0]
	var edits = [0]
	var edit = func():
		for _step in 20:
			edits[0] += 1
			island.meat_spread = edits[0] % 2
			heights.height_scale = edits[0]
			rule.tilt = edits[0] % 2
			paint.paint(Vector2(50, 50), 2.0, edits[0] % 2)
			walls.add_walls([Vector2i(edits[0] % 50, 9)])
	var read = func():
		var answers = {}
		while edits[0] < 1000:
			var path = grid.find_path(Vector2i.ZERO, Vector2i(5, 0))
			var heights_now = [island.get_height(Vector2.ZERO), heights.get_height(Vector2.ZERO)]
			answers[[path, heights_now, paint.get_value(Vector2.ZERO), rule.chance]] = true
		return answers.size()
	equal(await on_a_thread(read, edit), 1, "the number of different answers")
