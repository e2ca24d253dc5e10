extends SceneTree
## Times StrewnPathGrid against AStarGrid2D. It makes one map itself. After `--`, give it Moving AI
## maps, each with its `.scen` file beside it.

const SIDE: int = 192
const ORDERS: int = 200


func _initialize() -> void:
	var luck: RandomNumberGenerator = RandomNumberGenerator.new()
	luck.seed = 1
	var rows: PackedStringArray = _country(luck)
	var orders: Array[Vector4i] = []
	while orders.size() < ORDERS:
		var ends: Vector4i = (
			Vector4i(luck.randi(), luck.randi(), luck.randi(), luck.randi()).abs() % SIDE
		)
		if rows[ends.y][ends.x] + rows[ends.w][ends.z] == "..":
			orders.append(ends)
	print("\nMilliseconds a search: Strewn, AStarGrid2D, and AStarGrid2D with jumping")
	_race("country", rows, orders)
	for path: String in OS.get_cmdline_user_args():
		var lines: PackedStringArray = FileAccess.get_file_as_string(path + ".scen").split(
			"\n", false
		)
		orders.clear()
		for index: int in range(1, lines.size(), ceili(lines.size() / float(ORDERS))):
			var own: PackedFloat64Array = lines[index].split_floats("\t")
			orders.append(Vector4i(Vector4(own[4], own[5], own[6], own[7])))
		_race(
			path.get_file(), FileAccess.get_file_as_string(path).split("\n", false).slice(4), orders
		)
	quit()


## Broken walls every 24 tiles, and boulders.
func _country(luck: RandomNumberGenerator) -> PackedStringArray:
	var rows: PackedStringArray = []
	for z: int in SIDE:
		var row: String = ""
		for x: int in SIDE:
			var is_wall: bool = x % 24 == 12 and (z + x * 7) % 40 > 5
			row += "#" if is_wall or luck.randf() < 0.06 else "."
		rows.append(row)
	return rows


func _grid(rows: PackedStringArray, theirs: AStarGrid2D) -> StrewnPathGrid:
	var ours: StrewnPathGrid = StrewnPathGrid.new()
	ours.resize(Vector2i(rows[0].length(), rows.size()))
	theirs.region = Rect2i(Vector2i.ZERO, ours.get_size())
	theirs.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	theirs.default_compute_heuristic = AStarGrid2D.HEURISTIC_OCTILE
	theirs.default_estimate_heuristic = AStarGrid2D.HEURISTIC_OCTILE
	theirs.update()
	for z: int in rows.size():
		for x: int in rows[z].length():
			ours.set_blocked(Vector2i(x, z), rows[z][x] != ".")
			theirs.set_point_solid(Vector2i(x, z), rows[z][x] != ".")
	return ours


func _race(title: String, rows: PackedStringArray, orders: Array[Vector4i]) -> void:
	var theirs: AStarGrid2D = AStarGrid2D.new()
	var ours: StrewnPathGrid = _grid(rows, theirs)
	var took: Vector3 = Vector3.ZERO
	for order: Vector4i in orders:
		for turn: int in 3:
			theirs.jumping_enabled = turn == 2
			var search: Callable = ours.find_path if turn == 0 else theirs.get_id_path
			var start: int = Time.get_ticks_usec()
			search.call(Vector2i(order.x, order.y), Vector2i(order.z, order.w))
			took[turn] += (Time.get_ticks_usec() - start) / 1000.0 / orders.size()
	var figures: Array = [title, took.x, took.y, took.z, took.y / took.x, took.z / took.x]
	print("%18s %7.3f %7.3f %7.3f, which is %.1f and %.1f times as fast" % figures)
