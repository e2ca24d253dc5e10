extends "res://tests/suite.gd"
## What has been released still opens, and gives what it gave. No sample in `tests/released` may
## change. `surface.txt` follows the product.

const Surface = preload("res://tests/surface.gd")
const FIRST = "res://released/0.1/"
const MARGINS = {
	island = {trees = 29.6, outcrops = 12.0},
	temperate = {structures = 8.0, trees = 28.03},
	trial = {trees = 24.4},
}

var pinned = JSON.parse_string(FileAccess.get_file_as_string(FIRST + "digests.json"))


func holds(title, value):
	equal(var_to_bytes(value).hex_encode().sha256_text().left(16), pinned.get(title), title)


func pieces_in(scatter, rect, least = 300):
	var fields = ["id", "layer", "name", "variant", "transform", "radius", "blocking"]
	var pieces = scatter.get_pieces_in_rect(rect).map(
		func(piece): return fields.map(func(own): return piece[own])
	)
	check(pieces.size() > least, "there are %d pieces" % pieces.size())
	pieces.sort_custom(func(one, other): return one[0] < other[0])
	return pieces


## What 0.1 gave for one rectangle: the collision of every piece with a pivot within `margins`.
func faces_as_in_0_1(scatter, margins):
	var rect = Rect2(-1500, 900, 200, 200)
	for piece in scatter.get_pieces_in_rect(rect.grow(100.0)):
		var near_enough = rect.grow(margins.get(piece.layer, 0.0))
		if piece.blocking and not near_enough.has_point(ground_point(piece)):
			scatter.remove_piece(piece.id)
	return scatter.get_blocking_faces(rect.grow(45.0))


func opened():
	var scene = load(FIRST + "scene.tscn").instantiate()
	# The changelog's upgrade step. In 0.1 scatter grew through what was placed by hand.
	for node in scene.get_children().filter(func(own): return own is StrewnPiece3D):
		node.keep_scatter_out = false
	add_child(scene)
	return scene


func test_the_surface_is_as_recorded():
	var recorded = FileAccess.get_file_as_string("res://released/surface.txt").split("\n", false)
	var lines = Surface.lines()
	for line in recorded:
		check(line in lines, "this has gone, so see docs/compatibility.md: " + line)
	for line in lines:
		check(line in recorded, "this is new, so add it to surface.txt: " + line)


func test_each_class_has_an_icon():
	var manifest = ConfigFile.new()
	manifest.load("res://addons/strewn/strewn.gdextension")
	for title in Surface.classes():
		var path = "res://addons/strewn/" + manifest.get_value("icons", title, "none.svg")
		equal(Image.new().load_svg_from_buffer(FileAccess.get_file_as_bytes(path)), OK, title)


func test_presets_give_the_same_pieces_and_ids():
	for title in ["island", "temperate", "trial"]:
		var scatter = with(scatter_of(StrewnIsland.new(), preset(title), null), {world_seed = 7})
		for density in [1.0, 2.5]:
			scatter.density = density
			var places = [Vector2.ZERO, Vector2(-1500, 900), Vector2(2100, -1200)]
			var rects = places.map(func(at): return Rect2(at, Vector2(200, 200)))
			holds(
				"%s at %s" % [title, density],
				rects.map(func(rect): return pieces_in(scatter, rect))
			)
		holds("%s's collision" % title, faces_as_in_0_1(scatter, MARGINS[title]))
		scatter.free()


func test_the_presets_of_0_2_give_the_same_pieces_and_ids():
	pinned = JSON.parse_string(FileAccess.get_file_as_string("res://released/0.2/presets.json"))
	var terrain = with(StrewnLandscape.new(), {source = StrewnIsland.new()})
	for title in ["countryside", "wooded_island", "woodland", "alpine", "desert", "wetland"]:
		var scatter = with(scatter_of(terrain, preset(title), null), {world_seed = 7})
		var places = [Vector2.ZERO, Vector2(-1500, 900), Vector2(2100, -1200)]
		holds(
			title, places.map(func(at): return pieces_in(scatter, Rect2(at, Vector2(200, 200)), 50))
		)
		scatter.free()
	var host = with(MeshInstance3D.new(), {mesh = with(BoxMesh.new(), {size = Vector3.ONE * 20.0})})
	var growth = with(StrewnMeshScatter3D.new(), {rules = preset("overgrowth")})
	host.add_child(growth)
	add_child(host)
	await settle(growth)
	var grown = growth.get_pieces().map(func(piece): return [piece.id, piece.name, piece.transform])
	check(grown.size() > 50, "%d pieces grow on a box" % grown.size())
	holds("overgrowth", grown)


func test_a_scene_opens_whole():
	var scene = load(FIRST + "scene.tscn").instantiate()
	holds("scene", [Surface.stored(scene), Surface.stored(scene.get_meta("others"))])
	scene.free()


func test_rules_paint_and_changes_give_the_same_world():
	var scatter = opened().get_node("Scatter")
	var rect = Rect2(-100, -100, 200, 200)
	holds("rules and paint", pieces_in(scatter, rect))
	var bytes = FileAccess.get_file_as_bytes(FIRST + "changes.bin")
	equal(scatter.load_changes(bytes), OK, "loading")
	holds("changes", pieces_in(scatter, rect))


## The sample has the changes of 0.1, one piece of each variant, and a removal under the next seed.
func test_changes_of_version_2_find_their_variants_in_any_order():
	var scatter = opened().get_node("Scatter")
	scatter.rules = ResourceLoader.load(FIRST + "rules.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
	for rule in scatter.rules.layers[1].rules:
		rule.variants = [rule.variants[1], rule.variants[0]]
	var bytes = FileAccess.get_file_as_bytes("res://released/0.2/changes.bin")
	equal(scatter.load_changes(bytes), OK, "loading")
	equal(scatter.get_change_counts(), {"removed": 57, "planted": 7, "dormant": 1}, "the counts")
	var planted = range(70437463654402, 70437463654408).map(scatter.get_piece)
	equal(
		planted.map(func(piece): return "%s %d" % [piece.name, piece.variant]),
		["camp 0", "tree 1", "tree 0", "stone 1", "stone 0", "bush 0"],
		"what is planted"
	)


## It has a region, brush maps, hand edits, earthworks and a camp, on an eroded valley.
func test_a_world_of_0_2_opens_whole_and_gives_the_same_pieces():
	pinned = JSON.parse_string(FileAccess.get_file_as_string("res://released/0.2/digests.json"))
	var world = load("res://released/0.2/world.tscn").instantiate()
	holds("world", Surface.stored(world))
	add_child(world)
	var area = Rect2(-150, -150, 300, 300)
	holds(
		"world's pieces",
		[
			pieces_in(world.get_node("Scatter"), area),
			pieces_in(world.get_node("Region/Scatter"), area, 50)
		]
	)
	equal(world.get_node("Ground").get_material_at(Vector2(-60, -60)), "patch", "what is painted")
	var hazel = StrewnPlant.new()
	hazel.source = FileAccess.get_file_as_string("res://released/0.2/species.json")
	check(hazel.build().bounds.size.y > 2.0, "a species builds")


## A tree was felled at 40 on the clock, and the delta has only that.
func test_harvests_a_delta_and_cuts_open():
	var sample = func(title):
		return FileAccess.get_file_as_bytes("res://released/0.2/%s.bin" % title)
	for pair in [["load_changes", "harvests"], ["apply_delta", "delta"]]:
		var scatter = opened().get_node("Scatter")
		scatter.rules = ResourceLoader.load(
			FIRST + "rules.tres", "", ResourceLoader.CACHE_MODE_IGNORE
		)
		scatter.rules.layers[1].rules[0].regrow_time = 100.0
		var tree = scatter.get_nearest_piece(Vector3.ZERO, 100.0, "tree")
		equal(scatter.call(pair[0], sample.call(pair[1])), OK, pair[0])
		scatter.clock = 139.0
		equal(scatter.get_piece(tree.id), {}, "the felled tree")
		scatter.clock = 140.0
		equal(scatter.get_piece(tree.id), tree, "the tree that has grown back")
	var grass = StrewnGrass3D.new()
	add_child(grass)
	equal(grass.load_changes(sample.call("cuts")), OK, "loading cuts")
	var cuts = [-10, 0, 10].map(func(x): return grass.get_cut_at(Vector3(x, 0, 0)))
	equal(cuts, ["burnt", "", "mown"], "the cuts")


func test_what_is_built_is_the_same():
	var scene = opened()
	for title in ["Fence", "Rooms"]:
		await built(scene.get_node(title))
	holds("fence", scene.get_node("Fence").get_posts())
	holds("rooms", [roundi(scene.get_node("Rooms").get_volume() * 100.0)])
	var actors = scene.get_node("Interiors").get_actors()
	holds("world file", actors.map(func(own): return [own.name, own.transform.origin.round()]))
	holds("dressing", scene.get_meta("others")[0].dress().blocking)
	var walls = scene.get_node("Walls")
	var tiles = func():
		return walls.get_tiles().map(walls.get_tile).map(func(own): return [own.player, own.health])
	holds("walls", tiles.call())
	equal(walls.load_state(FileAccess.get_file_as_bytes(FIRST + "walls.bin")), OK, "loading")
	holds("saved walls", [walls.get_tiles(), tiles.call()])


func test_a_config_and_its_manifest_give_the_same_ruins():
	var features = (
		JSON.parse_string(FileAccess.get_file_as_string(FIRST + "manifest.json")).features
	)
	for file in ["ruins.yaml", "manifest.json"]:
		var world = with(StrewnRuins.new(), {file = FIRST + file})
		equal(world.get_feature_count(), features.size(), "the number of features")
		for feature in features:
			var record = world.get_record(feature.id)
			equal([record.kind, record.bounds], [feature.kind, feature.bounds], "a feature")
