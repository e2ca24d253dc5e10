extends CanvasLayer
## What the trial shows on screen: its progress, and then its graph and tables.

const StrewnGraph: GDScript = preload("graph.gd")

var graph: StrewnGraph = StrewnGraph.new()

var _status: Label = Label.new()
var _sheet: PanelContainer = PanelContainer.new()
var _column: VBoxContainer = VBoxContainer.new()


func _init() -> void:
	layer = 100
	var style: StyleBoxFlat = StyleBoxFlat.new()
	style.bg_color = Color(0.07, 0.08, 0.1, 0.9)
	style.set_content_margin_all(16.0)
	_sheet.add_theme_stylebox_override("panel", style)
	_sheet.set_anchors_preset(Control.PRESET_FULL_RECT)
	_sheet.hide()
	var scroll: ScrollContainer = ScrollContainer.new()
	_column.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	_column.add_theme_constant_override("separation", 8)
	_column.add_child(graph)
	scroll.add_child(_column)
	_sheet.add_child(scroll)
	_status.position = Vector2(12.0, 8.0)
	_status.add_theme_constant_override("outline_size", 4)
	_status.add_theme_color_override("font_outline_color", Color.BLACK)
	add_child(_status)
	add_child(_sheet)


func say(text: String) -> void:
	_status.text = text


## `sections` are a report's. `note` goes above them.
func show_report(sections: Array[Dictionary], note: String) -> void:
	_status.hide()
	_column.add_child(_paragraph(note))
	for section: Dictionary in sections:
		_column.add_child(_label(section.title, 18, Color.WHITE))
		_column.add_child(_paragraph(section.text))
		if section.rows:
			_column.add_child(_table(section.rows))
	_sheet.show()


func _paragraph(text: String) -> Label:
	var label: Label = _label(text, 13, Color.LIGHT_GRAY)
	label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	return label


func _label(text: String, size: int, color: Color) -> Label:
	var label: Label = Label.new()
	label.text = text
	label.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	label.add_theme_font_size_override("font_size", size)
	label.add_theme_color_override("font_color", color)
	return label


func _table(rows: Array) -> GridContainer:
	var grid: GridContainer = GridContainer.new()
	grid.columns = rows[0].size()
	grid.add_theme_constant_override("h_separation", 24)
	grid.add_theme_constant_override("v_separation", 0)
	for index: int in rows.size():
		var color: Color = Color.LIGHT_STEEL_BLUE if index == 0 else Color.WHITE
		for cell: String in rows[index]:
			grid.add_child(
				_label(cell, 13, Color.SALMON if rows[index][-1].ends_with("OVER") else color)
			)
	return grid
