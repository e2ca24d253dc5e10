extends Control
## Main-thread time, frame by frame: the whole frame in grey, and scatter's share of it in green.

const WHOLE: Color = Color(0.62, 0.66, 0.72)
const OWN: Color = Color(0.45, 0.9, 0.45)
const MARGIN: float = 44.0

var _whole: PackedFloat64Array = []
var _own: PackedFloat64Array = []
## The frame at which each flight starts, and its title.
var _marks: Dictionary[int, String] = {}


func _init() -> void:
	custom_minimum_size = Vector2(0.0, 150.0)


func mark(title: String) -> void:
	_marks[_whole.size()] = title


## It is drawn again only by `queue_redraw`, which would cost the frames that are being timed.
func add(whole_ms: float, own_ms: float) -> void:
	_whole.append(whole_ms)
	_own.append(own_ms)


func _draw() -> void:
	var font: Font = get_theme_default_font()
	var width: float = size.x - MARGIN
	for ms: float in [0.1, 1.0, 10.0]:
		draw_line(Vector2(MARGIN, _y(ms)), Vector2(size.x, _y(ms)), Color(1, 1, 1, 0.2))
		draw_string(font, Vector2(0, _y(ms) + 4.0), "%s ms" % String.num(ms), 0, -1, 12)
	_plot(_whole, WHOLE)
	_plot(_own, OWN)
	for frame: int in _marks:
		var x: float = MARGIN + width * frame / maxi(_whole.size(), 1)
		draw_line(Vector2(x, 0.0), Vector2(x, size.y), Color(1, 1, 1, 0.4))
		draw_string(font, Vector2(x + 4.0, 12.0), _marks[frame], 0, -1, 12)
	draw_string(font, Vector2(size.x - 150.0, 12.0), "main thread", 0, -1, 12, WHOLE)
	draw_string(font, Vector2(size.x - 60.0, 12.0), "scatter", 0, -1, 12, OWN)


## The scale is logarithmic, from 0.01 ms to 100.
func _y(ms: float) -> float:
	return size.y * (1.0 - clampf(log(maxf(ms, 1e-9) / 0.01) / log(1e4), 0.0, 1.0))


## Each column shows the worst of its frames, so that no spike is lost.
func _plot(times: PackedFloat64Array, color: Color) -> void:
	var columns: int = mini(int(size.x - MARGIN), times.size())
	var line: PackedVector2Array = []
	for column: int in columns:
		var each: float = float(times.size()) / columns
		var worst: float = Array(times.slice(int(column * each), ceili((column + 1) * each))).max()
		line.append(Vector2(MARGIN + (size.x - MARGIN) * column / columns, _y(worst)))
	if line.size() > 1:
		draw_polyline(line, color)
