extends "res://tests/suite.gd"
## The collision of ruins, and the lab's walk.


func test_it_is_solid_near_a_source_and_a_hit_leads_to_its_record():
	var slab = {
		kind = "slab",
		purpose = "A roof",
		size = [30, 10, 30],
		position = [0, 200, 0],
		material = "iron"
	}
	var node = with(
		ruins_of({steps = [slab]}), {position = Vector3(500, 10, 0), collision_layer = 4}
	)
	var source = with(Node3D.new(), {position = Vector3(500, 220, 0)})
	add_child(node)
	add_child(source)
	await settle(node)
	check(not node.is_solid_at(source.position) and node.get_stats().bodies == 0, "it is not solid")
	node.add_collision_source(source)
	await settle(node)
	var hit = ray(source.position, source.position + Vector3.DOWN * 300.0, 4)
	check(node.is_solid_at(source.position) and absf(hit.position.y - 215.0) < 0.05, str(hit))
	check(hit.collider == node and hit.normal.y > 0.99, "the node is hit from above")
	var record = node.get_record_at(hit.position)
	equal([record.kind, record.purpose, record.material], ["slab", "A roof", "iron"], "its record")

	source.position = Vector3(600, node.ruins.get_height(Vector2(100, 0)) + 10.0, 0)
	await settle(node)
	check(
		ray(Vector3(500, 220, 0), Vector3(500, 190, 0), 4).is_empty(), "the slab is not solid now"
	)
	hit = ray(source.position + Vector3.UP * 9.0, source.position + Vector3.DOWN * 9.0, 4)
	check(hit.position.distance_to(source.position) < 0.5, "the ground is where it says")
	source.free()
	await until(func(): return node.get_stats().bodies == 0, "its bodies go")


func test_the_visitor_walks_from_the_surface_into_the_reactor_hall():
	var lab = load("res://labs/ruins.tscn").instantiate()
	add_child(lab)
	with(lab.ruins, {frame_budget_ms = 100.0, detail_distance = 10.0})
	lab.scatter.process_mode = PROCESS_MODE_DISABLED
	var start = lab.visitor.position
	var kinds = {}
	var fastest_fall = 0.0
	for _tick in 30000:
		await until(lab.ruins.is_solid_at.bind(lab.visitor.position), "it is solid")
		await get_tree().physics_frame
		kinds[lab.ruins.get_record_at(lab.visitor.position).get("kind")] = true
		fastest_fall = maxf(fastest_fall, -lab.visitor.velocity.y)
		if lab.visitor.route.is_empty():
			break
	check(lab.visitor.route.is_empty(), "it is stuck at %s" % lab.visitor.position)
	check(start.y > 0.0 and absf(lab.visitor.position.y + 156.0) < 0.2, "it is on the floor")
	check(fastest_fall < 8.0, "it fell at %.1f m/s" % fastest_fall)
	check(kinds.has_all(["stair_shaft", "spine", "reactor_hall"]), "it saw %s" % [kinds.keys()])


func test_it_follows_the_tree_as_a_scatter_does():
	var node = ruins_of({steps = [{size = [30, 10, 30], position = [0, 200, 0]}]})
	var hit = func(): return ray(Vector3(0, 220, 0), Vector3(0, 190, 0), 1).get("collider")
	camera.position = Vector3(0, 220, 0)
	node.add_collision_source(camera)
	add_child(node)
	await settle(node)
	node.hide()
	equal(hit.call(), node, "what is hit while it is hidden")
	node.process_mode = PROCESS_MODE_DISABLED
	equal(hit.call(), null, "what is hit while it is disabled")
	node.process_mode = PROCESS_MODE_INHERIT
	get_tree().paused = true
	camera.position.x = 5000.0
	await frames(10)
	equal(hit.call(), node, "what is hit in a pause, far from the source")
	node.process_mode = PROCESS_MODE_ALWAYS
	await until(func(): return hit.call() == null, "nothing is hit once it goes on")
	get_tree().paused = false
