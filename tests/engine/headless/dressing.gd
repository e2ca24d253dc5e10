extends "res://tests/suite.gd"
## StrewnTileDressing, against Godot's own path search.

const SIDE = 48
const LANDMARKS = [Vector2i(5, 5), Vector2i(42, 42), Vector2i(8, 40), Vector2i(39, 7)]


## A river down the middle with two bridges, which is alike after half a turn.
func river_map(world_seed):
	var blocked = PackedByteArray()
	var keep_out = PackedByteArray()
	for z in SIDE:
		for x in SIDE:
			var bridge = z in [10, 11, 36, 37]
			var home = LANDMARKS.any(func(at): return at.distance_to(Vector2i(x, z)) < 4.0)
			blocked.append(int(x in [23, 24] and not bridge))
			keep_out.append(int(home or bridge and x in range(21, 27)))
	var dressing = with(StrewnTileDressing.new(), {size = Vector2i(SIDE, SIDE), density = 0.2})
	with(dressing, {blocked = blocked, keep_out = keep_out, landmarks = LANDMARKS})
	with(
		dressing,
		{props = [prop("barrel"), prop("cart"), prop("bone_pile")], world_seed = world_seed}
	)
	return with(dressing, {symmetry = StrewnTileDressing.SYMMETRY_HALF_TURN})


func path_lengths(masks):
	var grid = with(AStarGrid2D.new(), {region = Rect2i(0, 0, SIDE, SIDE)})
	grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	grid.update()
	for index in SIDE * SIDE:
		var is_solid = masks.any(func(mask): return mask[index] != 0)
		grid.set_point_solid(Vector2i(index % SIDE, index / SIDE), is_solid)
	var lengths = []
	for from in LANDMARKS:
		for to in LANDMARKS:
			var path = grid.get_point_path(from, to)
			var steps = range(1, path.size()).map(
				func(at): return path[at].distance_to(path[at - 1])
			)
			lengths.append(roundi(steps.reduce(func(sum, step): return sum + step, 0.0) * 100.0))
	return lengths


func test_it_is_fair_and_leaves_paths_and_random_numbers_alone():
	for world_seed in 4:
		var dressing = river_map(world_seed)
		seed(7)
		var next = randi()
		seed(7)
		var dressed = dressing.dress()
		equal(randi(), next, "the game's next random number")
		check(dressed.blocking.count(1) > 60, "%d tiles are blocked" % dressed.blocking.count(1))
		var turned = dressed.blocking.duplicate()
		turned.reverse()
		check(turned == dressed.blocking, "blocking is alike after half a turn")
		var after = path_lengths([dressing.blocked, dressed.blocking])
		equal(after, path_lengths([dressing.blocked]), "the lengths of the paths")
		for piece in dressed.pieces:
			var tile = Vector2i(ground_point(piece) / dressing.tile_size)
			check(piece.tiles.has_point(tile), "a piece stands on its tiles")
			equal(dressing.keep_out[tile.y * SIDE + tile.x], 0, "the keep-out under a piece")


func test_its_nodes_draw_each_piece_at_each_level():
	var dressing = river_map(1)
	var nodes = dressing.instantiate()
	add_child(nodes)
	var drawn = 0
	for crowd in nodes.find_children("*", "MultiMeshInstance3D", true, false):
		drawn += crowd.multimesh.instance_count
	equal(drawn, dressing.dress().pieces.size() * 3, "the number of instances")


func test_its_saved_nodes_have_the_transforms_of_its_pieces():
	var dressing = river_map(1)
	var made = dressing.instantiate()
	var scene = PackedScene.new()
	scene.pack(made)
	made.free()
	equal(ResourceSaver.save(scene, "user://dressing.scn"), OK, "saving")
	var nodes = load("user://dressing.scn").instantiate()
	add_child(nodes)
	var saved = []
	for crowd in nodes.find_children("*Lod1", "MultiMeshInstance3D"):
		var floats = crowd.multimesh.buffer
		for first in range(0, floats.size(), 12):
			var column = func(at): return Vector3(floats[at], floats[at + 4], floats[at + 8])
			var axes = range(first, first + 4).map(column)
			saved.append(Transform3D(axes[0], axes[1], axes[2], axes[3]))
	var pieces = dressing.dress().pieces
	equal(saved.size(), pieces.size(), "the number of transforms")
	check(pieces.all(func(piece): return piece.transform in saved), "each piece has its own")


func test_bad_maps_are_refused():
	for bad in [
		[{blocked = [1, 0]}, "blocked has 2 entries"],
		[{landmarks = [Vector2i(23, 0)]}, "is blocked or off the map"],
		[{landmarks = ["mine"]}, "landmarks[0]"],
		[{props = [null]}, "props[0]"],
		[{weights = [NAN]}, "weight"],
	]:
		expect_error(bad[1])
		equal(with(river_map(0), bad[0]).dress(), {}, "the dressing with %s" % bad[0])
