extends SceneTree
## Plays what the editor's Walk button does, and holds W down.


func _initialize():
	var walk = load("res://addons/strewn/walk/walk.tscn").instantiate()
	create_timer(90.0).timeout.connect(quit)
	root.add_child(walk)
	await walk.ready
	var walker = walk.get_node("Walker")
	await walker.loaded
	var is_built = walk.find_children("*", "StrewnSettlement3D", true, false)[0].is_built()
	var start = walker.position
	var key = InputEventKey.new()
	key.physical_keycode = KEY_W
	key.pressed = true
	Input.parse_input_event(key)
	for _tick in 60:
		await physics_frame
	if is_built and walker.is_on_floor() and walker.position.distance_to(start) > 0.5:
		print("walked in %d worlds" % walk.find_children("*", "StrewnWorld3D", true, false).size())
	quit()
