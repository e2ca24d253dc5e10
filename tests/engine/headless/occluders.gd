extends "res://tests/suite.gd"
## Nodes have occluders only while their viewport has occlusion culling.


func _exit_tree():
	get_viewport().use_occlusion_culling = false


func occluders_of(nodes):
	var counts = []
	for node in nodes:
		await frames(1)
		await settle(node)
		counts.append(node.get_stats().occluders)
	return counts


func scatter_with(recipe):
	var rules = rules_of(StrewnStandIn.KIND_ROCK, 40.0)
	rules.layers[0].rules[0].variants = [recipe]
	rules.layers[0].view_distance = 1000.0
	return scatter_of(ground(400.0), rules)


func test_the_ground_large_rocks_and_ruins_have_them_while_they_are_of_use():
	camera.position.y = 30.0
	var nodes = [with(StrewnGround3D.new(), {terrain = ground(400.0)}), ruins_of()]
	for node in nodes:
		add_child(node)
	nodes.append(scatter_with(rock("spire")))
	equal(await occluders_of(nodes), [0, 0, 0], "occluders by default")
	var triangles = nodes.map(func(node): return node.get_stats().triangles)
	get_viewport().use_occlusion_culling = true
	var counts = await occluders_of(nodes)
	check(counts.min() > 0, "they have %s" % [counts])
	equal(nodes.map(func(node): return node.get_stats().triangles), triangles, "what is drawn")
	camera.cull_mask = 2
	equal(await occluders_of(nodes), [0, 0, 0], "occluders of what the camera does not see")
	camera.cull_mask = 1
	for node in nodes:
		node.material_override = StandardMaterial3D.new()
	equal(await occluders_of(nodes), [0, 0, 0], "occluders with another material")
	for node in nodes:
		node.material_override = null
	equal(await occluders_of(nodes), counts, "occluders with their own again")
	get_viewport().use_occlusion_culling = false
	equal(await occluders_of(nodes), [0, 0, 0], "occluders once it is off again")


func test_what_is_small_leafy_or_fades_out_has_none():
	get_viewport().use_occlusion_culling = true
	var nodes = [rock("boulder"), plant("birch"), rock("spire")].map(scatter_with)
	nodes[2].rules.layers[0].view_distance = 80.0
	equal(await occluders_of(nodes), [0, 0, 0], "their occluders")
	check(nodes.all(func(node): return node.get_stats().pieces > 0), "they have pieces")
