extends "sheets.gd"
## The contact sheets of the flora kit.

const TALL: Vector2i = Vector2i(318, 420)
const TILE: Vector2i = Vector2i(318, 270)
## How many of the species, from the first, are trees.
const TREES: int = 10
## Where the species that follow the undergrowth start. Five are trees.
const OTHERS: int = 25
const MEAT_STAGES: Array[String] = ["healthy", "stage 1", "stage 2", "spined", "thorn", "husk"]


func sheets() -> Dictionary[String, Callable]:
	var names: PackedStringArray = StrewnPlant.get_species_names()
	return {
		"plant_trees": _species.bind(names.slice(0, TREES), TALL, true),
		"plant_undergrowth": _species.bind(names.slice(TREES, OTHERS), TILE, true),
		"plant_others": _species.bind(names.slice(OTHERS), Vector2i(318, 320), true),
		"plant_levels": _levels.bind(["broad_tree"], Vector2i(398, 440)),
		"plant_far_trees": _levels.bind(names.slice(1, TREES - 1), Vector2i(198, 250)),
		"plant_far_undergrowth": _levels.bind(names.slice(TREES - 1), Vector2i(198, 140)),
		"plant_meat": _meat,
		"plant_seeds": _seeds,
		"plant_distances": _distances,
		"plant_lights": _lights,
		"plant_picture": _picture.bind("broad_tree"),
		"plant_second_picture": _picture.bind("maple"),
		"blind_trees": _species.bind(names.slice(0, TREES), TALL, false),
		"blind_undergrowth": _species.bind(names.slice(TREES), TILE, false),
	}


func _recipe(species: String, number: int = 0) -> StrewnPlant:
	var plant: StrewnPlant = StrewnPlant.new()
	plant.species = species
	plant.seed = _seed + number
	return plant


## One level, with the shadow that it has in a game.
func _level(piece: StrewnPiece, level: int = 0) -> Node3D:
	var whole: Node3D = piece.instantiate()
	for part: MeshInstance3D in whole.find_children("", "MeshInstance3D"):
		part.visible = part.name.ends_with(str(level))
		part.visibility_range_begin = 0.0
		part.visibility_range_end = 0.0
	return whole


func _framed(piece: StrewnPiece, label: String, tile: Vector2i) -> Studio.Shot:
	var bounds: AABB = piece.meshes[0].get_aabb()
	var shot: Studio.Shot = Studio.Shot.new()
	var width: float = maxf(bounds.size.x, bounds.size.z)
	shot.label = label
	shot.target = Vector3(bounds.get_center().x, bounds.end.y * 0.5, 0.0)
	var reach: float = maxf(bounds.end.y * 0.62, width * 0.54 / tile.aspect())
	shot.distance = reach / tan(deg_to_rad(shot.fov_degrees / 2.0))
	shot.rise_degrees = 22.0 if bounds.end.y < 1.9 else 10.0
	shot.rise_degrees += 20.0 if bounds.end.y < width * 0.15 else 0.0
	shot.bearing_degrees = 38.0 if bounds.size.x > bounds.size.z * 2.0 else 20.0
	if bounds.end.y > 1.4:
		shot.figure = Vector2(-width * 0.5 - 0.3, 0.0)
	if bounds.end.y > 5.0:
		shot.rise_degrees = -4.0
		shot.figure = Vector2(1.8, 1.0)
	return shot


func _species(names: PackedStringArray, tile: Vector2i, labelled: bool) -> Image:
	var tiles: Array[Image] = []
	for species: String in _ordered(names, labelled):
		var piece: StrewnPiece = _recipe(species).build()
		var label: String = species if labelled else str(tiles.size() + 1)
		tiles.append(await _studio.take(_level(piece), _framed(piece, label, tile), tile))
	return Studio.sheet(tiles, 5)


func _levels(names: Array, tile: Vector2i) -> Image:
	var tiles: Array[Image] = []
	for species: String in names:
		var piece: StrewnPiece = _recipe(species).build()
		for level: int in piece.meshes.size():
			var shot: Studio.Shot = _framed(piece, "%d triangles" % piece.triangles[level], tile)
			tiles.append(await _studio.take(_level(piece, level), shot, tile))
	return Studio.sheet(tiles, mini(tiles.size(), 8))


func _meat() -> Image:
	var tiles: Array[Image] = []
	var tile: Vector2i = Vector2i(264, 290)
	for species: String in ["broad_tree", "spruce", "hazel"]:
		var plant: StrewnPlant = _recipe(species)
		var shot: Studio.Shot = _framed(plant.build(), "", tile)
		for stage: int in MEAT_STAGES.size():
			plant.meat = mini(stage, 3)
			plant.meat_form = maxi(stage - 2, 0)
			shot.label = MEAT_STAGES[stage]
			tiles.append(await _studio.take(_level(plant.build()), shot, tile))
	return Studio.sheet(tiles, MEAT_STAGES.size())


func _seeds() -> Image:
	var tiles: Array[Image] = []
	var tile: Vector2i = Vector2i(264, 290)
	for species: String in ["broad_tree", "oak", "pine"]:
		for number: int in 6:
			var piece: StrewnPiece = _recipe(species, number + 1).build()
			tiles.append(await _studio.take(_level(piece), _framed(piece, "", tile), tile))
	return Studio.sheet(tiles, 6)


## At a game's field of view and a walker's height, with each level where it would show.
func _distances() -> Image:
	var tiles: Array[Image] = []
	for species: String in ["broad_tree", "spruce", "birch"]:
		var piece: StrewnPiece = _recipe(species).build()
		for metres: float in [2.0, 5.0, 15.0, 60.0]:
			var shot: Studio.Shot = Studio.Shot.new()
			shot.label = "%s at %d m" % [species, metres]
			shot.target.y = minf(1.7 + metres * 0.35, 6.0)
			shot.distance = Vector2(metres, shot.target.y - 1.7).length()
			shot.rise_degrees = -rad_to_deg(atan2(shot.target.y - 1.7, metres))
			shot.fov_degrees = 65.0
			tiles.append(await _studio.take(piece.instantiate(), shot, Vector2i(398, 400)))
	return Studio.sheet(tiles, 4)


## Against the sun, from above, on a slope and under a lamp.
func _lights() -> Image:
	var tiles: Array[Image] = []
	var tile: Vector2i = Vector2i(398, 320)
	for species: String in ["oak", "hedge", "grass"]:
		var piece: StrewnPiece = _recipe(species).build()
		for view: String in ["behind", "above", "slope", "lamp"]:
			var shot: Studio.Shot = _framed(piece, view, tile)
			shot.bearing_degrees = 135.0 if view == "behind" else 20.0
			shot.rise_degrees = 85.0 if view == "above" else shot.rise_degrees
			shot.distance *= 1.4 if view == "above" else 1.0
			shot.slope_degrees = 30.0 if view == "slope" and species == "oak" else 0.0
			shot.lamp = view == "lamp"
			tiles.append(await _studio.take(_level(piece), shot, tile))
	return Studio.sheet(tiles, 4)


func _picture(species: String) -> Image:
	var picture: Image = StrewnPlant.get_built_in_picture(species)
	var sheet: Image = Image.create_empty(
		picture.get_width(), picture.get_height(), false, picture.get_format()
	)
	sheet.fill(Color(0.3, 0.36, 0.45))
	sheet.blend_rect(picture, Rect2i(Vector2i.ZERO, picture.get_size()), Vector2i.ZERO)
	return sheet
