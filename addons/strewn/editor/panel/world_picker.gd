@tool
extends ScrollContainer
## The shipped worlds as pictures, for a scene that has none.

signal picked(title: String)

const StrewnAddonFolder: GDScript = preload("../addon_folder.gd")
const StrewnWidgets: GDScript = preload("../widgets.gd")

const WORLDS: PackedStringArray = ["Woodland", "Alpine", "Desert", "Wetland"]
const PICTURE_WIDTH: int = 150

var _row: HFlowContainer = HFlowContainer.new()


func _init() -> void:
	name = "StrewnWorlds"
	horizontal_scroll_mode = SCROLL_MODE_DISABLED
	size_flags_vertical = SIZE_EXPAND_FILL
	_row.alignment = FlowContainer.ALIGNMENT_CENTER
	_row.size_flags_horizontal = SIZE_EXPAND_FILL
	add_child(_row)
	for title: String in WORLDS:
		var button: Button = StrewnWidgets.button(_row, title, "Add this world to the scene.")
		button.icon = _picture(title)
		button.icon_alignment = HORIZONTAL_ALIGNMENT_CENTER
		button.vertical_icon_alignment = VERTICAL_ALIGNMENT_TOP
		button.add_theme_constant_override("icon_max_width", StrewnWidgets.scaled(PICTURE_WIDTH))
		button.add_theme_color_override("icon_normal_color", Color.WHITE)
		button.pressed.connect(picked.emit.bind(title))


## It is read from its file, since the editor may not have imported it yet.
func _picture(title: String) -> Texture2D:
	var path: String = StrewnAddonFolder.path("editor/pictures/%s.jpg" % title.to_lower())
	var image: Image = Image.new()
	image.load_jpg_from_buffer(FileAccess.get_file_as_bytes(path))
	return ImageTexture.create_from_image(image)
