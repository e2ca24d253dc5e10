extends SceneTree
## Times 500 overlapping boxes, from the request to the mesh, by turns with Godot's CSG nodes.

const Stopwatch: GDScript = preload("res://addons/strewn/trial/stopwatch.gd")

const BOXES: int = 500
const ROUNDS: int = 9


func _initialize() -> void:
	OS.low_processor_usage_mode_sleep_usec = 1000
	_run.call_deferred()


func _run() -> void:
	print("\nMilliseconds for %d boxes: Strewn, its longest frame, and CSG" % BOXES)
	for turned: bool in [false, true]:
		var times: Array[PackedFloat64Array] = [[], [], []]
		for _round: int in ROUNDS:
			var took: Vector3 = await _race(turned)
			for index: int in 3:
				times[index].append(took[index])
		var medians: Array = times.map(Stopwatch.percentile.bind(0.5))
		print("%8s %7.1f %7.1f %7.1f" % (["turned" if turned else "square"] + medians))
	quit()


func _race(turned: bool) -> Vector3:
	seed(1)
	var rooms: StrewnRooms3D = StrewnRooms3D.new()
	var boxes: Array[CSGBox3D] = []
	var components: Array[StrewnRoomComponent] = []
	for index: int in BOXES:
		var box: CSGBox3D = CSGBox3D.new()
		box.size = Vector3(randf_range(3, 6), randf_range(2, 5), randf_range(3, 6))
		box.position = Vector3(index % 25 * 3.5, randf(), floorf(index / 25.0) * 3.5)
		box.rotation_degrees.y = randf() * 90.0 if turned else 0.0
		boxes.append(box)
		components.append(StrewnRoomComponent.new())
		components[-1].operation = StrewnRoomComponent.OPERATION_ADD
		components[-1].size = box.size
		components[-1].position = box.position
		components[-1].turn = box.rotation_degrees
	rooms.design = StrewnRoomDesign.new()
	rooms.design.components = components
	# Each new CSG box meshes itself at the end of this frame, which is no part of either time.
	await process_frame
	var ours: Vector2 = await _time(rooms, rooms.is_built)
	# A CSG node starts work when it gets children, so it gets them only now.
	var theirs: CSGCombiner3D = CSGCombiner3D.new()
	for box: CSGBox3D in boxes:
		theirs.add_child(box)
	theirs.use_collision = true
	var others: Vector2 = await _time(
		theirs, func() -> bool: return not theirs.get_meshes().is_empty()
	)
	return Vector3(ours.x, ours.y, others.x)


## The whole time, and the longest frame.
func _time(node: Node, is_done: Callable) -> Vector2:
	var took: Vector2 = Vector2.ZERO
	var last: int = Time.get_ticks_usec()
	root.add_child(node)
	while took.x == 0.0 or not is_done.call():
		await process_frame
		var frame: float = (Time.get_ticks_usec() - last) / 1000.0
		took = Vector2(took.x + frame, maxf(took.y, frame))
		last = Time.get_ticks_usec()
	node.free()
	await process_frame
	return took
