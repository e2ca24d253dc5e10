extends SceneTree
## Renders contact sheets. It takes a folder, a seed, and parts of the wanted sheets' names.

const Studio: GDScript = preload("studio.gd")
const GroundSheets: GDScript = preload("ground_sheets.gd")
const IslandSheets: GDScript = preload("island_sheets.gd")
const RockSheets: GDScript = preload("rock_sheets.gd")
const PlantSheets: GDScript = preload("plant_sheets.gd")
const PropSheets: GDScript = preload("prop_sheets.gd")
const WallSheets: GDScript = preload("wall_sheets.gd")
const RoomSheets: GDScript = preload("room_sheets.gd")
const RuinSheets: GDScript = preload("ruin_sheets.gd")

const JPEG_QUALITY: float = 0.84


func _initialize() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	var folder: String = arguments[0]
	var wanted: Array = Array(arguments.slice(2))
	DirAccess.make_dir_recursive_absolute(folder)
	root.disable_3d = true
	var studio: Studio = Studio.new()
	root.add_child(studio)
	var calm: StrewnWind = StrewnWind.new()
	calm.strength = 0.0
	root.add_child(calm)
	await process_frame
	var rocks: RockSheets = RockSheets.new(studio, arguments[1].to_int())
	var plants: PlantSheets = PlantSheets.new(studio, arguments[1].to_int())
	var props: PropSheets = PropSheets.new(studio, arguments[1].to_int())
	var walls: WallSheets = WallSheets.new(studio, arguments[1].to_int())
	var rooms: RoomSheets = RoomSheets.new(studio, arguments[1].to_int())
	var ruins: RuinSheets = RuinSheets.new(studio, arguments[1].to_int())
	var grounds: GroundSheets = GroundSheets.new(root)
	var island: IslandSheets = IslandSheets.new(root)
	var sheets: Dictionary[String, Callable] = rocks.sheets()
	sheets.merge(grounds.sheets())
	sheets.merge(island.sheets())
	sheets.merge(plants.sheets())
	sheets.merge(props.sheets())
	sheets.merge(walls.sheets())
	sheets.merge(rooms.sheets())
	sheets.merge(ruins.sheets())
	var names: Array = sheets.keys().filter(
		func(sheet: String) -> bool: return wanted.is_empty() or wanted.any(sheet.contains)
	)
	if names.is_empty():
		printerr("No sheet's name contains that. They are: %s" % ", ".join(sheets.keys()))
	for sheet: String in names:
		var picture: Image = await sheets[sheet].call()
		var path: String = folder.path_join(sheet + ".jpg")
		if picture.save_jpg(path, JPEG_QUALITY) == OK:
			print(path)
	quit(1 if names.is_empty() else 0)
