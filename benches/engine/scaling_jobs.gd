extends Node3D
## The jobs of scaling.gd. Each builds its scene under this node, and returns the microseconds
## that its timed part took.

const Stopwatch: GDScript = preload("res://addons/strewn/trial/stopwatch.gd")

## How often a short job is repeated. Its time is the median.
const REPEATS: int = 21
const FAR: Vector3 = Vector3(2000, 0, 0)


class Plain:
	extends StrewnScriptTerrain

	func _sample_height(_position: Vector2) -> float:
		return 0.0


func build_by_pieces(pieces: int) -> float:
	return await _first_build(_rules(10, 4.0 / sqrt(pieces)), 100, 10)


func build_by_rules(rules: int) -> float:
	return await _first_build(_rules(rules), 100, 10)


func build_by_keep_outs(keep_outs: int) -> float:
	return await _first_build(_rules(10), keep_outs, 10)


func build_by_width(kilometres: int) -> float:
	return await _first_build(_rules(10), 100, kilometres)


func ray_by_keep_outs(count: int) -> float:
	_add_far_keep_outs(count, false)
	return await _time_rays()


func ray_by_parents(count: int) -> float:
	_add_far_keep_outs(count, true)
	return await _time_rays()


func move_keep_out(others: int) -> float:
	_add_far_keep_outs(others, false)
	var moved: StrewnKeepOut3D = StrewnKeepOut3D.new()
	add_child(moved)
	return await _time_edits(_scatter(), func(step: int) -> void: moved.position.x = step + 1.0)


## The road winds through the view, with a point every 50 m.
func move_road_point(kilometres: int) -> float:
	var path: Path3D = Path3D.new()
	path.curve = Curve3D.new()
	for index: int in kilometres * 20 + 1:
		var handle: Vector3 = Vector3(15, 0, 10 if index % 2 else -10)
		path.curve.add_point(Vector3((index - kilometres * 10) * 50.0, 0, 0), -handle, handle)
	var road: StrewnKeepOut3D = StrewnKeepOut3D.new()
	road.shape = StrewnKeepOut3D.SHAPE_PATH
	path.add_child(road)
	add_child(path)
	var move: Callable = func(step: int) -> void:
		path.curve.set_point_position(kilometres * 10, Vector3(0, 0, step + 1))
	return await _time_edits(_scatter(), move)


func invalidate_heightmap(megapixels: int) -> float:
	var side: int = roundi(sqrt(megapixels) * 1000.0)
	var terrain: StrewnHeightmap = _heightmap(side, side * 2.0)
	var dig: Callable = func(step: int) -> void:
		terrain.image.set_pixel(side >> 1, side >> 1, Color(step, 0, 0))
		terrain.invalidate(Rect2(-2, -2, 4, 4))
	return await _time_edits(_scatter(terrain), dig)


func invalidate_script(square_kilometres: int) -> float:
	var terrain: Plain = _plain(sqrt(square_kilometres), 2.0)
	var dig: Callable = func(_step: int) -> void: terrain.invalidate(Rect2(8, 8, 4, 4))
	return await _time_edits(_scatter(terrain), dig)


func paint(patches: int) -> float:
	var map: StrewnMap = StrewnMap.new()
	map.name = "moss"
	map.paint = StrewnPaint.new()
	for index: int in patches:
		var at: Vector3 = FAR + _grid(index) * 32.0
		map.paint.paint(Vector2(at.x, at.z + 16.0), 2.0, 1.0)
	var scatter: StrewnScatter3D = _scatter()
	scatter.maps = [map]
	var stroke: Callable = func(step: int) -> void: map.paint.paint(Vector2(16, 16), 3.0, step % 2)
	return await _time_edits(scatter, stroke)


func plant_by_earlier(earlier: int) -> float:
	var scatter: StrewnScatter3D = _scatter()
	_plant_far(scatter, earlier)
	var plant: Callable = func(step: int) -> void:
		scatter.plant_piece("", "0", Transform3D(Basis(), Vector3(step, 0, 0)))
	return await _time_edits(scatter, plant)


func plant_many(count: int) -> float:
	var scatter: StrewnScatter3D = _scatter()
	await _settled(scatter)
	return _time(_plant_far.bind(scatter, count))


func remove_by_earlier(earlier: int) -> float:
	var scatter: StrewnScatter3D = _scatter()
	for piece: Dictionary in scatter.get_pieces_in_rect(Rect2(1000, 0, 1600, earlier / 40.0)):
		scatter.remove_piece(piece.id)
	var near: Array[Dictionary] = scatter.get_pieces_in_rect(Rect2(0, 0, 60, 60))
	return await _time_edits(scatter, func(step: int) -> void: scatter.remove_piece(near[step].id))


## Every site has a piece, and a query may give a million.
func refuse_query(excess: int) -> float:
	var scatter: StrewnScatter3D = _scatter()
	scatter.drawn = false
	scatter.rules = _rules(1, 2.0)
	scatter.rules.layers[0].rules[0].patch_cover = 1.0
	await _settled(scatter)
	var rect: Rect2 = Rect2().grow(sqrt(1000000.0 + excess))
	Engine.print_error_messages = false
	var usec: float = _time(scatter.get_pieces_in_rect.bind(rect))
	Engine.print_error_messages = true
	return usec if scatter.get_query_error() else NAN


func wall_tier(count: int) -> float:
	var frames: Array[float] = await _tier_frames(count)
	return frames.reduce(func(sum: float, usec: float) -> float: return sum + usec)


func wall_tier_frame(count: int) -> float:
	var frames: Array[float] = await _tier_frames(count)
	return frames.max()


func build_rooms(components: int) -> float:
	var rooms: StrewnRooms3D = _rooms(components)
	var start: int = Time.get_ticks_usec()
	add_child(rooms)
	await rooms.built
	return Time.get_ticks_usec() - start


func contains_body(components: int) -> float:
	var rooms: StrewnRooms3D = _rooms(components)
	add_child(rooms)
	await rooms.built
	var ask: Callable = func() -> void:
		for _call: int in 100:
			rooms.contains_body(Vector3(1.2, 0.1, 1.2), 0.3, 1.8)
	return _median_time(ask) / 100.0


## With the default frame budget.
func settle_sources(count: int) -> float:
	var scatter: StrewnScatter3D = _scatter(null, StrewnStandIn.KIND_TREE)
	scatter.drawn = false
	scatter.frame_budget_ms = 1.5
	await _settled(scatter)
	var start: int = Time.get_ticks_usec()
	for index: int in count:
		var source: Node3D = Node3D.new()
		source.position = _grid(index) * 20.0
		add_child(source)
		scatter.add_collision_source(source, 5.0)
	await _settled(scatter)
	return Time.get_ticks_usec() - start


func _time(job: Callable) -> float:
	var start: int = Time.get_ticks_usec()
	job.call()
	return Time.get_ticks_usec() - start


func _median_time(job: Callable) -> float:
	var times: PackedFloat64Array = []
	for _repeat: int in REPEATS:
		times.append(_time(job))
	return Stopwatch.percentile(times, 0.5)


func _settled(scatter: StrewnScatter3D) -> void:
	await get_tree().process_frame
	while not scatter.is_settled():
		await get_tree().process_frame


## The main thread's time for an edit, for a query that must see the edit, and for the frames
## until the scatter settles.
func _time_edits(scatter: StrewnScatter3D, edit: Callable) -> float:
	await _settled(scatter)
	var times: PackedFloat64Array = []
	for step: int in REPEATS:
		var usec: float = _time(edit.bind(step)) + _time(scatter.get_piece.bind(1))
		while not scatter.is_settled():
			await get_tree().process_frame
			usec += scatter.get_stats().main_thread_ms * 1000.0
		times.append(usec)
	return Stopwatch.percentile(times, 0.5)


func _time_rays() -> float:
	var scatter: StrewnScatter3D = _scatter(null, StrewnStandIn.KIND_TREE)
	await _settled(scatter)
	return _median_time(scatter.cast_ray.bind(Vector3(0, 30, 0), Vector3(3, -1, 5)))


## From adding the scatter until it has settled.
func _first_build(rules: StrewnRules, keep_outs: int, kilometres: int) -> float:
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = 1
	for _index: int in keep_outs:
		var keep_out: StrewnKeepOut3D = StrewnKeepOut3D.new()
		keep_out.position = Vector3(random.randf_range(-500, 500), 0, random.randf_range(-500, 500))
		add_child(keep_out)
	var start: int = Time.get_ticks_usec()
	var scatter: StrewnScatter3D = _scatter(_plain(kilometres, 8.0))
	scatter.rules = rules
	await scatter.settled
	return Time.get_ticks_usec() - start


## The length of each frame while all the walls change tier.
func _tier_frames(count: int) -> Array[float]:
	var walls: StrewnWalls3D = StrewnWalls3D.new()
	add_child(walls)
	var tiles: Array[Vector2i] = []
	for index: int in count:
		tiles.append(Vector2i(roundi(_grid(index).x), roundi(_grid(index).z * 4.0)))
	walls.add_walls(tiles)
	await walls.built
	# Headless, Godot leaves all new instances to be updated when the first one is freed.
	RenderingServer.free_rid(RenderingServer.instance_create())
	var frames: Array[float] = [_time(walls.set_tier.bind(0, 2))]
	while not walls.is_built():
		var start: int = Time.get_ticks_usec()
		await get_tree().process_frame
		frames.append(float(Time.get_ticks_usec() - start))
	return frames


## Rooms in rows of 20, each followed by its door and its pillar.
func _rooms(components: int) -> StrewnRooms3D:
	var all: Array = []
	for index: int in roundi(components / 3.0):
		var at: Vector3 = Vector3(index % 20 * 5.25, 1.5, floorf(index / 20.0) * 5.25)
		for part: Array in [
			[0, Vector3(5, 3, 5), at],
			[2, Vector3(1, 2, 1), at + Vector3(2.6, -0.5, 0)],
			[1, Vector3(0.4, 3, 0.4), at],
		]:
			var component: StrewnRoomComponent = StrewnRoomComponent.new()
			component.operation = part[0]
			component.size = part[1]
			component.position = part[2]
			all.append(component)
	var rooms: StrewnRooms3D = StrewnRooms3D.new()
	rooms.design = StrewnRoomDesign.new()
	rooms.design.components = all
	return rooms


## A point of a unit grid that is 100 wide.
func _grid(index: int) -> Vector3:
	return Vector3(index % 100, 0, floorf(index / 100.0))


func _add_far_keep_outs(count: int, with_parents: bool) -> void:
	for index: int in count:
		var node: Node3D = Node3D.new() if with_parents else StrewnKeepOut3D.new()
		if with_parents:
			node.add_child(StrewnKeepOut3D.new())
		node.position = FAR + _grid(index) * 20.0
		add_child(node)


func _plant_far(scatter: StrewnScatter3D, count: int) -> void:
	for index: int in count:
		scatter.plant_piece("", "0", Transform3D(Basis(), FAR + _grid(index) * 4.0))


func _plain(kilometres: float, spacing: float) -> Plain:
	var terrain: Plain = Plain.new()
	terrain.size = Vector2.ONE * 1000.0 * kilometres
	terrain.spacing = spacing
	return terrain


func _heightmap(pixels: int, metres: float) -> StrewnHeightmap:
	var terrain: StrewnHeightmap = StrewnHeightmap.new()
	terrain.image = Image.create_empty(pixels, pixels, false, Image.FORMAT_RF)
	terrain.size = Vector2.ONE * metres
	return terrain


## A scatter with no frame budget to speak of, on flat ground by default.
func _scatter(terrain: Resource = null, kind: int = StrewnStandIn.KIND_CLUTTER) -> StrewnScatter3D:
	var scatter: StrewnScatter3D = StrewnScatter3D.new()
	scatter.frame_budget_ms = 1000.0
	scatter.terrain = terrain if terrain else _heightmap(513, 20000.0)
	scatter.rules = _rules(10, 4.0, kind)
	add_child(scatter)
	return scatter


## However many rules there are, they fill about as many sites between them.
func _rules(
	count: int, spacing: float = 4.0, kind: int = StrewnStandIn.KIND_CLUTTER
) -> StrewnRules:
	var piece: StrewnStandIn = StrewnStandIn.new()
	piece.kind = kind
	var layer: StrewnLayer = StrewnLayer.new()
	layer.spacing = spacing
	layer.view_distance = 500.0
	var all: Array = []
	for index: int in count:
		var rule: StrewnRule = StrewnRule.new()
		rule.name = str(index)
		rule.variants = [piece]
		rule.chance = minf(2.0 / count, 1.0)
		rule.patch_cover = 0.5
		rule.patch_seed = index
		all.append(rule)
	layer.rules = all
	var rules: StrewnRules = StrewnRules.new()
	rules.layers = [layer]
	return rules
