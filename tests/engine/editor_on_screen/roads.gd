@tool
extends "res://tests/workbench.gd"
## The handles of roads, driven by the mouse.


func test_the_ground_follows_a_dragged_point_and_the_curve_is_edited_once_with_undo():
	var made = scatter_of(ground(100.0), rules_of(StrewnStandIn.KIND_CLUTTER, 30.0), null)
	var scatter = await open(made, "res://lane.tscn")
	var road = with(StrewnRoad3D.new(), {width = 0.5})
	road.curve = curve_through([Vector3(-9, 0, -1.5), Vector3(1.5, 0, -1.5), Vector3(9, 0, -1.5)])
	scatter.add_child(road)
	road.owner = scatter
	EditorInterface.set_main_screen_editor("3D")
	EditorInterface.edit_node(road)
	await frames(10)
	var edits = []
	road.curve_changed.connect(func(): edits.append(true))
	var from = Vector2(1.5, -1.5)
	var to = Vector2(-1, 1.5)
	var is_road = func(): return scatter.get_map_value("road", to) > 0.5
	await hold(from, to)
	check(is_road.call() and edits.is_empty(), "the ground follows, and the curve waits")
	await mouse_button(to, true, MOUSE_BUTTON_RIGHT)
	await mouse_button(to, false, MOUSE_BUTTON_RIGHT)
	await mouse_button(to, false)
	check(not is_road.call() and edits.is_empty(), "a right click cancels")
	await hold(from, to)
	await mouse_button(to, false)
	var point = road.curve.get_point_position(1)
	check(point.distance_to(Vector3(to.x, 0, to.y)) < 0.1, "it is dropped at %s" % point)
	check(is_road.call() and edits.size() == 1, "there is one edit")
	history().undo()
	equal(road.curve.get_point_position(1), Vector3(1.5, 0, -1.5), "the point after an undo")
	check(not is_road.call(), "the ground is as it was")


func on_a_slope(path):
	var slope = ground(400.0, func(at): return at.y * 0.05)
	var scatter = await open(
		scatter_of(slope, rules_of(StrewnStandIn.KIND_CLUTTER, 30.0), null), path
	)
	EditorInterface.set_main_screen_editor("3D")
	EditorInterface.edit_node(scatter)
	await settle(scatter)
	stop_drawing()
	await look_down_from(60.0)
	return scatter


func test_clicks_draw_a_road_and_a_river_on_the_ground_with_undo():
	var scatter = await on_a_slope("res://drawn.tscn")
	for title in ["Road", "River"]:
		await choose(title)
		var x = -15.0 if title == "Road" else 15.0
		for z in [-20.0, 0.0, 0.0, 12.0]:
			await drag(Vector2(x, z), Vector2(x, z))
		await press(KEY_ESCAPE)
		var path = scatter.get_node(title)
		equal([path.curve.point_count, path.owner], [3, scatter], "its points and its owner")
		var last = path.to_global(path.curve.get_point_position(2))
		check(absf(last.y - last.z * 0.05) < 0.3 and last.y > 0.3, "it ends at %s" % last)
		var map = "road" if title == "Road" else "water"
		check(scatter.get_map_value(map, Vector2(x, -8)) > 0.5, "it acts on the ground")
		history().undo()
		equal(path.curve.point_count, 2, "its points after an undo")
		history().undo()
		equal(scatter.get_map_value(map, Vector2(x, -8)), 0.0, "the map after two")
		EditorInterface.edit_node(scatter)
		await frames(3)


func test_a_click_adds_a_pad_whose_handles_resize_it_and_a_village():
	var scatter = await on_a_slope("res://pad.tscn")
	await choose("Pad")
	await drag(Vector2.ZERO, Vector2.ZERO)
	await frames(5)
	var pad = scatter.get_node("Pad")
	equal(snappedf(scatter.get_ground_height(Vector2(0, 6)), 0.1), 0.0, "the height on it")
	await hold(Vector2(-8, 0), Vector2(-14, 0))
	await mouse_button(Vector2(-14, 0), false)
	check(pad.size.distance_to(Vector2(28, 16)) < 1.0, "its size is %s" % pad.size)
	history().undo()
	equal(pad.size, Vector2(16, 16), "its size after an undo")
	await choose("Village")
	await drag(Vector2(20, 0), Vector2(20, 0))
	var village = scatter.get_node("Village")
	check(village.position.distance_to(Vector3(20, 0, 0)) < 0.5, "it is at %s" % village.position)
	check(not button("StrewnTools", "Village").button_pressed, "the tool is put down")
	history().undo()
	equal(scatter.get_children(), [pad], "what is left")
