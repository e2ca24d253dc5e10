extends "res://tests/suite.gd"
## The island, played from the keyboard.

var island


func start():
	camera.free()
	island = load("res://island.tscn").instantiate()
	# The far ground is most of the work, and nothing here looks at it.
	island.get_node("World/Ground").view_distance = 600.0
	add_child(island)
	await island.started
	await settle(island.world)


func press(key, held_ticks = 1):
	for pressed in [true, false]:
		Input.parse_input_event(
			with(InputEventKey.new(), {physical_keycode = key, pressed = pressed})
		)
		await ticks(held_ticks if pressed else 2)


func height():
	var place = island.leader.position
	return place.y - island.leader.ground_at(Vector2(place.x, place.z))


func test_the_party_walks_jumps_and_flies_and_monsters_wander():
	await start()
	var monsters = get_tree().get_nodes_in_group("monsters")
	var lairs = monsters.map(func(monster): return monster.position)
	var from = island.leader.position
	await press(KEY_W, 120)
	check(island.leader.position.distance_to(from) > 7.0, "the leader walks")
	check(island.leader.is_on_floor(), "on solid ground")
	await press(KEY_SPACE, 15)
	check(height() > 0.8, "and jumps")
	await ticks(60)
	check(height() < 0.1, "and lands")
	await press(KEY_F)
	await press(KEY_SPACE, 60)
	await ticks(60)
	check(height() > 25.0, "and flies")
	for companion in island.get_children().filter(func(child): return "station" in child):
		check(companion.position.distance_to(island.leader.position) < 4.0, "with the others")
	check(monsters.size() >= 3, "there are a few monsters")
	for index in monsters.size():
		# At any one moment, it may be passing its starting point again.
		var has_moved = func(): return monsters[index].position.distance_to(lairs[index]) > 1.0
		for _tick in 300:
			if not has_moved.call():
				await ticks(1)
		check(has_moved.call(), "each wanders")
		var feet = monsters[index].position
		check(not ray(feet + Vector3.UP, feet + Vector3.DOWN * 2.0).is_empty(), "on solid ground")


func test_the_three_switches_and_the_overlay():
	await start()
	await ticks(30)
	for word in ["pieces", "batches", "triangles", "bodies", "main thread", "F10 scatter"]:
		check(word in island.get_node("Overlay").text, "the overlay shows " + word)
	var seen = []
	for _press in 3:
		await press(KEY_F12)
		seen.append(island.scatter.density)
	equal(seen, [2.0, 4.0, 1.0], "the densities")
	for view in [1, 2, 3, 0]:
		await press(KEY_F11)
		equal(island.scatter.debug_view, view, "the debug view")
	await press(KEY_F10)
	await settle(island.scatter)
	equal(island.scatter.get_stats().batches, 0, "the number of batches while it is off")
	InputMap.action_erase_events("toggle_scatter")
	InputMap.action_add_event(
		"toggle_scatter", with(InputEventKey.new(), {physical_keycode = KEY_T})
	)
	await press(KEY_T)
	check(island.scatter.enabled, "a switch can be rebound")
	InputMap.load_from_project_settings()


func test_the_save_keys_stay_free():
	for key in range(KEY_F5, KEY_F9 + 1):
		var event = with(InputEventKey.new(), {keycode = key, physical_keycode = key})
		for action in InputMap.get_actions().filter(
			func(title): return not title.begins_with("ui_")
		):
			check(not InputMap.event_is_action(event, action), "%s is not on it" % action)
