extends "res://tests/suite.gd"
## StrewnRuins and StrewnRuins3D, without physics or a picture.

const SLAB = {kind = "slab", purpose = "A roof", size = [60, 10, 60], position = [0, 200, 0]}


func shown(config = {}):
	var node = ruins_of(config)
	add_child(node)
	await settle(node)
	return node


func test_levels_follow_the_camera_and_the_detail_distance():
	camera.position = Vector3(0, 30, 0)
	var node = with(ruins_of({size = 600}), {detail_distance = 30.0})
	var signals = []
	node.settled.connect(func(): signals.append(true))
	add_child(node)
	await settle(node)
	var first = node.get_stats()
	check(first.voxels.has_all([2.0, 4.0, 8.0]) and first.triangles > 10000, str(first))
	camera.position.x = 5000.0
	await settle(node)
	check(not node.get_stats().voxels.has(2.0), "nothing is fine from afar")
	camera.position.x = 0.0
	await settle(node)
	equal(node.get_stats().triangles, first.triangles, "its triangles on coming back")
	node.detail_distance = 200.0
	await settle(node)
	check(node.get_stats().voxels[2.0] > first.voxels[2.0] * 3, "more is fine")
	equal(signals.size(), 4, "the signals")


func test_records_say_what_and_why():
	var world = StrewnRuins.new()
	var plan = world.get_plan()
	var record = world.get_record(plan.routes[0].feature)
	equal([record.kind, record.era, record.plan], ["freight", "works", plan.routes[0]], "a record")
	equal(
		[world.get_record(-1), world.get_record(world.get_feature_count())], [{}, {}], "no record"
	)
	equal(world.get_bounds().size.x, 1000.0, "its size")
	world.world_seed = 1
	check(world.get_plan() != plan, "another seed has another plan")


func test_a_scatter_stands_on_its_ground_and_keeps_out_from_under_structures():
	var node = await shown({steps = [SLAB]})
	var pieces = near(scatter_of(node.ruins, rules_of(StrewnStandIn.KIND_SHRUB, 6.0)), 100.0)
	check(pieces.size() > 400, "there are %d pieces" % pieces.size())
	for piece in pieces:
		var at = piece.transform.origin
		check(maxf(absf(at.x), absf(at.z)) > 29.0, "%s is in the open" % at)
		equal(node.get_record_at(at).get("kind"), "land", "what it stands on")
	check(is_nan(node.ruins.get_height(Vector2.ZERO)), "there is no ground under the slab")


func test_a_bad_config_is_reported_and_the_last_world_stays():
	var node = await shown({steps = [SLAB]})
	var triangles = node.get_stats().triangles
	var good = node.ruins.source
	for pair in [["voxel: 0", "voxel cannot be 0"], ["steps: [{}]", "steps[0]: size is missing"]]:
		expect_error(pair[1])
		node.ruins.source = pair[0]
		await settle(node)
		equal(node.get_stats().triangles, triangles, "its triangles")
	FileAccess.open("user://ruins.json", FileAccess.WRITE).store_string(good.replace("slab", "lid"))
	with(node.ruins, {source = "", file = "user://ruins.json"})
	await settle(node)
	equal(node.get_record_at(Vector3(0, 205, 0)).kind, "lid", "the new feature")
	equal(node.get_record_at(Vector3.INF), {}, "the record of nowhere")
	expect_error("detail_distance cannot be NaN")
	node.detail_distance = NAN


func test_it_may_be_edited_moved_and_freed_at_any_moment():
	for delay in [0, 1, 3, 12, 40]:
		var node = with(
			ruins_of({underground = true, structures = true, size = 520}), {frame_budget_ms = 0.3}
		)
		node.add_collision_source(camera)
		add_child(node)
		await frames(delay)
		with(node, {worker_count = 2, position = Vector3.ONE})
		node.ruins.world_seed = delay
		await frames(delay)
		remove_child(node)
		add_child(node)
		await frames(delay)
		node.free()
	keep = true
	add_child(with(StrewnRuins3D.new(), {ruins = with(StrewnRuins.new(), {preset = 1})}))
	await frames(3)
