extends "res://tests/suite.gd"
## The trial's sums, its route and its refusals, and the statistics that it reads.

const Budget = preload("res://addons/strewn/trial/budget.gd")
const Options = preload("res://addons/strewn/trial/options.gd")
const Route = preload("res://addons/strewn/trial/route.gd")
const Trial = preload("res://addons/strewn/trial/trial.gd")
const UnitCosts = preload("res://addons/strewn/trial/unit_costs.gd")


func counted(draw_calls, triangles, cutout_share = 0.0):
	var counts = {draw_calls = draw_calls, triangles = triangles, cutout_share = cutout_share}
	return counts.merged({levels = [100, 10], variants = 4})


func test_published_costs_allow_473_draw_calls():
	var assumed = {refresh_rate = 60, slowdown = 8.0, share = 0.25}
	var allowed = Budget.allowance(UnitCosts.PUBLISHED, assumed)
	equal([allowed.draw_calls, allowed.triangles / 1000], [473, 4734], "the allowance")
	equal(allowed.tested_triangles / 1000, 2547, "the thousands that are alpha-tested")


func test_classes_share_what_is_spare_and_what_is_over():
	var allowed = {draw_calls = 400, triangles = 2000, tested_triangles = 1000}
	var views: Array[Dictionary] = [{classes = {a = counted(100, 100), b = counted(20, 450, 1.0)}}]
	var table = Budget.table(views, allowed, {a = 100.0, b = 100.0})
	var may = {levels = [600, 60], triangles = 600, range = 244.0, variants = 9, draw_calls = 240}
	equal(table.a.may, may, "what the solid class may cost")
	equal([table.b.may.triangles, table.b.may.draw_calls], [700, 160], "what the other may")
	equal([table.a.first_limit, table.b.first_limit], ["draw calls", "triangles"], "the limits")
	views.append({classes = {a = counted(600, 10), c = counted(200, 10)}})
	table = Budget.table(views, allowed, {})
	equal([table.a.may.draw_calls, table.c.may.draw_calls], [300, 100], "what is left to each")


func test_a_survey_finds_the_crowd_and_the_summit():
	var peak = Vector2(-300, 200)
	var terrain = ground(1200.0, func(at): return maxf(90.0 - at.distance_to(peak) * 0.3, 0.0))
	var scatter = scatter_of(terrain, rules_of(StrewnStandIn.KIND_TREE, 9.0, {height_min = 20.0}))
	scatter.rules.layers[0].rules[0].height_max = 60.0
	scatter.position = Vector3(5000, 10, 0)
	var route = Route.new(scatter)
	await route.survey()
	var middles = route.legs.map(func(leg): return route.view(leg, route.length * 0.3).origin)
	var heights = middles.map(func(at): return at.y - 10.0 - Route.ALTITUDE)
	check(heights[0] > 20.0 and heights[0] < 60.0, "it flies through the wood: %s" % [heights])
	check(heights[1] > 75.0, "and over the top: %s" % [heights])
	check(is_nan(scatter.get_ground_height(Vector2(601, 0))), "there is no ground outside")
	equal(scatter.get_terrain_rect(), Rect2(-600, -600, 1200, 1200), "the terrain's rectangle")


func test_bad_options_are_named():
	var cases = {
		"--trial-share=2": "share cannot be 2",
		"--trial-slowdown=much": 'cannot be "much": it must be a number',
		"--trial-densities=1,x": "numbers with commas",
		"--trial-densities=5": "up to 4",
		"--trial-rules=res://none.tres": "a resource for the rules",
		"--trial-name=x": "There is no option --trial-name",
	}
	for argument in cases:
		var trial = Trial.new()
		var problem = Options.read(trial, ["other", argument])
		check(cases[argument] in problem, "%s gives %s" % [argument, problem])
		trial.free()


func test_without_ground_it_says_so_and_changes_nothing():
	var scatter = scatter_of(null, rules_of(0, 9.0))
	var trial = with(Trial.new(), {scatter = scatter})
	expect_error("It has no ground")
	expect_error("with a terrain and rules that can be used")
	add_child(trial)
	equal(await trial.finished, {}, "the result")
	check(scatter.enabled and camera.current, "the scene is as it was")
	await frames(1)


func test_it_says_how_far_it_has_drawn_and_whether_it_is_solid():
	# Streaming stops for good at ground that cannot be read, however fast the machine is.
	var terrain = with(load("res://tests/doubles/scripted.gd").new(), {size = Vector2(6000, 6000)})
	with(terrain, {spacing = 2.0, height = func(at): return INF if at.length() > 450.0 else 0.0})
	var scatter = scatter_of(terrain, rules_of(StrewnStandIn.KIND_TREE, 6.0))
	scatter.add_collision_source(camera)
	var progress = func(): return [scatter.get_stats().is_solid, scatter.get_stats().drawn_distance]
	equal(progress.call()[1], 0.0, "the distance at first")
	expect_error("the height cannot be inf")
	await settle(scatter)
	var near_only = progress.call()
	check(near_only[0] and near_only[1] > 64.0 and near_only[1] < 450.0, "it is %s" % [near_only])
	camera.position.x = 2000.0
	await settle(scatter)
	equal(progress.call(), [false, 0.0], "the progress far from all that it has")
	scatter.terrain = ground(6000.0)
	await settle(scatter)
	equal(progress.call(), [true, INF], "the end")


func test_variants_that_are_not_in_view_are_built_ahead():
	var unseen = {height_min = 50.0, variants = [plant("fern"), rock("slab")]}
	var scatter = scatter_of(ground(100.0), rules_of(StrewnStandIn.KIND_ROCK, 12.0, unseen), null)
	scatter.build_ahead = false
	add_child(scatter)
	await settle(scatter)
	await frames(30)
	var unbuilt = func(): return scatter.get_stats().variants_unbuilt
	equal(unbuilt.call(), 2, "the number that nothing has asked for")
	scatter.build_ahead = true
	await until(func(): return unbuilt.call() == 0, "they are built")
