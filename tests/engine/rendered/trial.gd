extends "res://tests/studio.gd"
## The trial from start to end, and the island's counts against their targets.

const Census = preload("res://addons/strewn/trial/census.gd")
const Route = preload("res://addons/strewn/trial/route.gd")
const Trial = preload("res://addons/strewn/trial/trial.gd")

const ON_EVERY_RENDERER = ["*users_scatter*"]
const Foliage = preload("../doubles/foliage.gd")
## The legs and distances of the island's views with the most triangles and the most draw calls.
const WORST_VIEWS = [[0, 250.0], [3, 425.0]]


func test_it_measures_a_users_scatter_and_leaves_it_as_it_was():
	add_child(with(DirectionalLight3D.new(), {shadow_enabled = true, rotation = Vector3(-1, 0, 0)}))
	var scatter = scatter_of(ground(300.0), rules_of(StrewnStandIn.KIND_ROCK, 12.0))
	scatter.rules.layers[0].name = "a|b <i>"
	scatter.density = 0.7
	var trial = with(Trial.new(), {scatter = scatter, densities = [1.0, 3.0], leg_length = 10.0})
	with(trial, {folder = "res://trial_results", slowdown = 1000.0})
	trial.legs.assign([Vector3(0, 100, 0)])
	var size = get_window().size
	add_child(trial)
	var results = await trial.finished
	await frames(1)
	var as_it_was = [scatter.density, scatter.enabled, camera.current, get_window().size]
	equal(as_it_was + [Engine.max_fps], [0.7, true, true, size, 0], "the scene")

	var pieces = results.flights.map(func(flown): return flown.pieces)
	check(pieces[0] == 0 and pieces[1] > 400 and pieces[2] > pieces[1], "it holds %s" % [pieces])
	equal(results.flights[1].series.scatter_ms.size(), 20, "the frames that are timed")
	var view = results.views[0]
	var own = view.classes["a|b <i>"]
	equal([own.draw_calls, own.triangles], [view.draw_calls, view.triangles], "its only class")
	equal(view.triangles, results.flights[1].triangles, "the sum of the rings")
	check(view.showing_triangles in range(view.triangles / 2, view.triangles), "some collapse")
	if results.machine.renderer != "gl_compatibility":
		check(view.shadow_draw_calls in range(1, view.draw_calls), "some draw calls are shadows'")
	equal(results.unit_costs.draw_call_us == 1.1, results.machine.is_software, "the borrowing")
	var props = results.props
	equal([props.moving.draw_calls, props.still.draw_calls], [3, 3], "the draw calls of props")
	equal(results.scenery.parts.keys(), ["all", "lamp"], "the scenery that there is")

	var saved = JSON.parse_string(FileAccess.get_file_as_string("res://trial_results/trial.json"))
	equal([saved.format, saved.views[0].draw_calls], [1.0, float(view.draw_calls)], "the JSON")
	var text = FileAccess.get_file_as_string("res://trial_results/trial.md")
	check("| a\\|b \\<i\\> | 300 /" in text and "OVER |" in text, "the Markdown is %s" % text)
	var labels = trial.find_children("*", "Label", true, false)
	check(labels.any(func(label): return label.text == "a|b <i>"), "the table is on screen")


func test_it_counts_each_part_of_its_own_stage():
	var rules = rules_of(StrewnStandIn.KIND_TREE, 10.0)
	rules.layers[0].rules[0].variants = [plant("birch")]
	rules.layers[0].view_distance = 1500.0
	var terrain = with(ground(3000.0, func(_at): return 5.0), {sea_enabled = true})
	var trial = with(Trial.new(), {terrain = terrain, rules = rules, densities = [1.0]})
	with(trial, {folder = "res://trial_results", leg_length = 10.0})
	trial.legs.assign([Vector3(0, 100, 0)])
	add_child(trial)
	var scenery = (await trial.finished).scenery
	await frames(1)
	equal(scenery.parts.keys(), ["all", "ground", "grass", "sea", "impostors", "lamp"], "parts")
	var calls = 0
	for title in ["ground", "grass", "sea", "impostors"]:
		check(scenery.parts[title].triangles > 0, "the %s has triangles" % title)
		calls += scenery.parts[title].draw_calls
	check(calls in range(10, scenery.parts.all.draw_calls), "they take %d draw calls" % calls)
	equal(scenery.parts.sea.draw_calls, 1, "the sea's draw calls")
	check(scenery.parts.lamp.draw_calls > 0 and scenery.texture_mb > 10.0, str(scenery))


func test_the_islands_worst_views_are_within_the_budget():
	var stage = load("res://addons/strewn/trial/stage.tscn").instantiate()
	stage.get_node("Ground").free()
	var scatter = stage.get_node("Scatter")
	with(scatter, {terrain = StrewnIsland.new(), rules = preset("island"), frame_budget_ms = 50.0})
	scatter.material_override = Census.blank()
	add_child(stage)
	camera.set_perspective(65.0, 0.25, 24000.0)
	var size = get_window().size
	get_window().size = Vector2i(128, 72)
	var census = Census.new(scatter, camera)
	for place in WORST_VIEWS:
		await census.go_to(Route.new(scatter).view(Route.ISLAND[place[0]], place[1]))
		var counts = await census.count()
		check(counts.draw_calls in range(150, 301), "it takes %s" % counts)
		check(counts.triangles > 1000000 and counts.triangles <= 2200000, "it takes %s" % counts)
		var sums = Vector2()
		for batch in scatter.get_batches():
			sums += Vector2(batch.instances, batch.showing) * batch.triangles
		check(sums.x < sums.y * 2.0, "%d are submitted and %d show" % [sums.x, sums.y])
	get_window().size = size


func test_the_temperate_preset_with_a_bought_tree_is_within_3_million_triangles():
	var tree = with(StrewnModel.new(), {source = Foliage.tree(null, 3000)})
	var rules = preset("temperate").duplicate_deep(Resource.DEEP_DUPLICATE_ALL)
	for rule in rules.layers[1].rules.filter(func(own): return own.variants[0] is StrewnPlant):
		rule.variants = [tree]
	var scatter = scatter_of(ground(3000.0), rules)
	scatter.material_override = Census.blank()
	var sun = {shadow_enabled = true, directional_shadow_max_distance = 400.0}
	add_child(with(DirectionalLight3D.new(), sun.merged({rotation = Vector3(-0.7, 0.5, 0)})))
	camera.set_perspective(65.0, 0.25, 24000.0)
	var census = Census.new(scatter, camera)
	await census.go_to(Transform3D(Basis(), Vector3(0, 1.7, 0)))
	var counts = await census.count()
	check(scatter.get_batches().any(func(own): return own.triangles > 6000), "the tree is drawn")
	check(counts.triangles > 300000 and counts.triangles <= 3000000, "it takes %s" % counts)
