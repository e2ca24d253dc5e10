extends "res://tests/suite.gd"
## Freeing, loading and re-entering never hang, crash or leak.


## The state of each thread whose name starts so, as Linux gives it. "R" is running or ready to.
func thread_states(title):
	var states = []
	for task in DirAccess.get_directories_at("/proc/self/task"):
		var file = FileAccess.open("/proc/self/task/%s/stat" % task, FileAccess.READ)
		var line = file.get_line() if file else ""
		if line.get_slice("(", 1).begins_with(title):
			states.append(line.get_slice(") ", 1).left(1))
	return states


## Blocks until `condition` holds, and says whether it did. Only Linux lists its threads.
func threads_come_to(condition):
	var deadline = Time.get_ticks_msec() + SETTLE_MSEC
	while OS.get_name() == "Linux" and not condition.call():
		if Time.get_ticks_msec() > deadline:
			return false
		OS.delay_msec(2)
	return true


## A thread names itself after it starts, and is listed for a moment after it is joined.
## A process may be allowed fewer cores than the machine has.
func has_workers(most):
	var allowed = range(2, most + 1)
	return threads_come_to(func(): return thread_states("strewn-worker").size() in allowed)


func test_two_hundred_rounds_of_freeing_and_rebuilding_mid_build():
	var random = RandomNumberGenerator.new()
	random.seed = 2
	var island = StrewnIsland.new()
	var rules = preset("island")
	# A function's first two awaits each leave an object alive.
	for _wait in 2:
		await frames(2)
	var objects = Performance.get_monitor(Performance.OBJECT_COUNT)
	var interrupted = 0
	for turn in 200:
		var node = StrewnGround3D.new() if turn % 4 == 0 else scatter_of(island, rules, null)
		node.terrain = island
		node.add_collision_source(camera)
		add_child(node)
		camera.position = Vector3(random.randf_range(-3000, 3000), 0, random.randf_range(-99, 99))
		await frames(random.randi_range(0, 5))
		match random.randi_range(0, 3):
			0:
				remove_child(node)
				add_child(node)
			1:
				node.rebuild()
			2:
				node.worker_count = random.randi_range(1, 6)
		await frames(random.randi_range(0, 2))
		# Half of them leap until they are caught at work, which a fast machine may have finished.
		while turn % 4 < 2 and node.get_stats().cells_pending == 0:
			camera.position.x = random.randf_range(-3000, 3000)
			await frames(1)
		interrupted += int(node.get_stats().cells_pending > 0)
		if turn % 2:
			node.free()
		else:
			node.queue_free()
	await frames(2)
	check(interrupted >= 100, "most rounds end mid-build")
	equal(Performance.get_monitor(Performance.OBJECT_COUNT), objects, "the number of objects")
	equal(rules.changed.get_connections(), [], "what listens to the rules")


func test_all_nodes_share_one_pool_of_threads():
	var nodes = [ruins_of({size = 100}), with(StrewnGround3D.new(), {terrain = ground(64.0)})]
	nodes.map(add_child)
	for count in [1, 64]:
		nodes.append(with(scatter_of(ground(100.0), preset("temperate")), {worker_count = count}))
	add_child(with(StrewnPiece3D.new(), {recipe = stand_in(0)}))
	await frames(5)
	check(has_workers(OS.get_processor_count() + 1), "there is at most one more than the cores")


func test_a_scene_with_every_class_loads_in_the_background():
	var scene = Node3D.new()
	var expected = near(scatter_of(StrewnIsland.new(), preset("island"), scene), 20.0)
	var drawn = StrewnGround3D.new()
	drawn.terrain = ground(64.0)
	drawn.materials = [with(StrewnGroundMaterial.new(), {albedo_texture = texture(4)})]
	scene.add_child(drawn)
	var own_stone = rock("slab", {custom_family = StrewnRockFamily.new()})
	scene.add_child(with(StrewnPiece3D.new(), {recipe = own_stone}))
	var own_tree = plant("oak", {custom_species = StrewnSpecies.new()})
	scene.add_child(with(StrewnPiece3D.new(), {recipe = own_tree}))
	for title in ["Wind", "Season", "Shelter3D", "Trampler3D", "Navigation3D"]:
		scene.add_child(ClassDB.instantiate("Strewn" + title))
	scene.add_child(with(MeshInstance3D.new(), {name = "Host", mesh = BoxMesh.new()}))
	scene.get_node("Host").add_child(with(StrewnMeshScatter3D.new(), {rules = rules_of(1, 6.0)}))
	scene.add_child(StrewnBatches3D.new())
	scene.set_meta("recipes", [stand_in(0), StrewnWallPiece.new()])
	var far = Vector3(0, 0, 300)
	scene.add_child(with(StrewnRooms3D.new(), {copy_from = "home", position = far}))
	scene.add_child(with(StrewnInteriors3D.new(), {file = "res://labs/rig.yaml", position = -far}))
	scene.add_child(StrewnWalls3D.new())
	scene.get_child(-1).add_gate(Vector2i(40, 0), false)
	var own_model = with(StrewnModel.new(), {source = BoxMesh.new()})
	scene.add_child(with(StrewnPiece3D.new(), {recipe = own_model}))
	scene.add_child(with(StrewnKeepOut3D.new(), {position = Vector3(90, 0, 0)}))
	var map = with(StrewnMap.new(), {name = "paths", paint = StrewnPaint.new()})
	map.image = texture(4).get_image()
	scene.get_child(0).maps = [map]
	var others = [StrewnScriptTerrain.new(), StrewnMeshTerrain.new(), StrewnTerrain3DAdapter.new()]
	scene.set_meta("terrains", others + [StrewnValley.new()])
	var own_prop = prop("well", {trim_sheet = StrewnTrimSheet.new(), palette = {wood = Color.RED}})
	scene.set_meta("dressing", with(StrewnTileDressing.new(), {props = [own_prop]}))
	var own_grass = with(StrewnGrassRule.new(), {custom_kind = StrewnGrassKind.new()})
	scene.add_child(with(StrewnGrass3D.new(), {terrain = drawn.terrain, rules = [own_grass]}))
	scene.add_child(with(StrewnWorld3D.new(), {sky = load("res://addons/strewn/skies/noon.tscn")}))
	var line = curve_through([Vector3.ZERO, Vector3(9, 0, 0)])
	scene.add_child(with(StrewnFence3D.new(), {curve = line}))
	for path in [StrewnRoad3D.new(), StrewnRiver3D.new()]:
		scene.add_child(with(path, {curve = line, position = far * 3.0}))
	scene.add_child(StrewnStaticBatch3D.new())
	scene.add_child(with(StrewnPad3D.new(), {position = far * 3.0}))
	scene.add_child(with(StrewnSettlement3D.new(), {position = far * 4.0, kind = 0, radius = 15.0}))
	scene.set_meta("landscape", with(StrewnLandscape.new(), {source = drawn.terrain}))
	scene.add_child(with(ruins_of({size = 100}), {position = far * 2.0}))
	for child in scene.get_children() + scene.get_node("Host").get_children():
		child.owner = scene
	var packed = PackedScene.new()
	packed.pack(scene)
	scene.free()
	for sub_threads in [false, true]:
		var path = "res://every_class_%s.tscn" % sub_threads
		ResourceSaver.save(packed, path)
		var text = FileAccess.get_file_as_string(path)
		text += FileAccess.get_file_as_string("res://addons/strewn/presets/island.tres")
		for title in ClassDB.get_class_list():
			var is_stored = (
				ClassDB.get_parent_class(title) in ["Resource", "Node", "Node3D", "Path3D"]
			)
			if title.begins_with("Strewn") and is_stored:
				check('"%s"' % title in text, "it has a " + title)
		ResourceLoader.load_threaded_request(path, "", sub_threads)
		var loading = ResourceLoader.THREAD_LOAD_IN_PROGRESS
		while ResourceLoader.load_threaded_get_status(path) == loading:
			await frames(1)
		# Godot leaks its load token if the result is taken before the loading thread has let go.
		OS.delay_msec(300)
		threads_come_to(func(): return not "R" in thread_states("WorkerThread"))
		var copy = ResourceLoader.load_threaded_get(path).instantiate()
		add_child(copy)
		check(near(copy.get_child(0), 20.0) == expected, "the copy has the same pieces")
		await settle(copy.get_child(1))
		await built(copy.get_child(2))
		await built(copy.get_child(3))
		await built(copy.get_child(-2))
		await settle(copy.get_child(-1))
		copy.free()


func test_a_settled_handler_may_query_set_and_free():
	var drawn = with(StrewnGround3D.new(), {terrain = ground(100.0)})
	add_child(drawn)
	for node in [drawn, scatter_of(ground(100.0), preset("temperate"))]:
		var calls = []
		var handler = func():
			calls.append(node.is_settled() and node.get_stats().cells > 0)
			if node is StrewnScatter3D:
				check(near(node, 10.0).size() > 0, "a query answers")
			if calls.size() == 1:
				node.terrain = ground(80.0)
			else:
				node.get_parent().remove_child(node)
				node.queue_free()
		node.settled.connect(handler)
		node.rebuild()
		while is_instance_valid(node):
			await frames(1)
		equal(calls, [true, true], "what the handler saw")


func test_a_changed_handler_may_query_set_and_free():
	var rules = rules_of(StrewnStandIn.KIND_ROCK, 6.0)
	var rule = rules.layers[0].rules[0]
	var terrain = ground(100.0)
	for edit in [
		[terrain, "height_offset", 1.0],
		[StrewnIsland.new(), "meat_spread", 0.5],
		[rules, "gap", 1.0],
		[rules.layers[0], "name", "stones"],
		[rule, "chance", 0.75],
		[rule.variants[0], "variant", 1],
	]:
		var scatter = scatter_of(edit[0] if edit[0] is StrewnIsland else terrain, rules)
		await frames(1)
		var handler = func():
			check(near(scatter, 20.0).size() > 0, "a query answers")
			edit[0].set(edit[1], edit[0].get(edit[1]))
			scatter.density = 2.0
			scatter.free()
		edit[0].changed.connect(handler, CONNECT_ONE_SHOT)
		edit[0].set(edit[1], edit[2])
		check(not is_instance_valid(scatter), "setting %s emits changed" % edit[1])


func test_settled_follows_whenever_is_settled_is_false():
	var scatter = scatter_of(ground(4000.0), preset("trial"))
	var count = [0]
	scatter.settled.connect(func(): count[0] += 1)
	await settle(scatter)
	await frames(20)
	equal(count[0], 1, "the number of signals at rest")
	for change in [
		func(): camera.position.x += 15.0,
		func(): camera.position.x += 900.0,
		func(): camera.fov = 30.0,
		func(): scatter.collision_mask = 3,
		func(): scatter.add_collision_source(camera),
		func(): scatter.rules.gap = 3.0,
	]:
		count[0] = 0
		change.call()
		check(not scatter.is_settled(), "it is unsettled at once")
		await settle(scatter)
		equal(count[0], 1, "the number of signals after a change")


func test_memory_stays_flat_and_pacing_rebuilds_nothing():
	var scatter = scatter_of(ground(200000.0), preset("trial"))
	scatter.add_collision_source(camera)
	var used = []
	for stop in 24:
		camera.position = Vector3(stop * 3072.0, 0, 0)
		await settle(scatter)
		used.append(OS.get_static_memory_usage())
	var growth = used.slice(16).max() - used.slice(4, 12).max()
	check(growth < 3e6, "memory is flat, but grew by %d bytes" % growth)
	check(scatter.get_stats().batches_pooled > 0, "batches are pooled")
	var built = []
	for _lap in 3:
		for step in [-10.0, 10.0]:
			camera.position.x += step
			await settle(scatter)
		built.append(scatter.get_stats().cells_built)
	equal(built[2], built[0], "the number of cells built")
