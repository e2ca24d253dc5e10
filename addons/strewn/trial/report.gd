extends RefCounted
## Puts a trial's results in words and tables, for the screen and for Markdown.

## Each has a `title`, some `text`, and `rows` of which the first is the heads.
var sections: Array[Dictionary] = []

var _results: Dictionary


func _init(results: Dictionary) -> void:
	_results = results
	_machine()
	if results.has("classes"):
		_classes()
	_flights()
	if results.has("classes"):
		_rings()
	if results.has("scenery"):
		_scenery()
	_unit_costs()
	if results.has("props"):
		_props()


## Writes `trial.json` and `trial.md` in `folder`, and gives what went wrong, if anything did.
func save(folder: String) -> String:
	var error: Error = DirAccess.make_dir_recursive_absolute(folder)
	var texts: Dictionary = {json = JSON.stringify(_results, "\t", false), md = as_markdown()}
	for extension: String in texts if error == OK else {}:
		var path: String = folder.path_join("trial." + extension)
		var file: FileAccess = FileAccess.open(path + ".tmp", FileAccess.WRITE)
		if file == null or not file.store_string(texts[extension] + "\n"):
			return "%s cannot be written." % path
		file.close()
		error = DirAccess.rename_absolute(path + ".tmp", path) if error == OK else error
	return "" if error == OK else "Nothing can be saved in %s: %s." % [folder, error_string(error)]


func as_markdown() -> String:
	var lines: PackedStringArray = ["# Strewn's budget trial"]
	for section: Dictionary in sections:
		lines.append_array(["", "## " + section.title, "", _plain(section.text)])
		for index: int in section.rows.size():
			var cells: Array = section.rows[index].map(_plain)
			lines.append(("\n" if index == 0 else "") + "| %s |" % " | ".join(cells))
			if index == 0:
				lines.append("|" + "---|".repeat(cells.size()))
	return "\n".join(lines)


## Layers are named by users, whose text must not become markup.
static func _plain(text: String) -> String:
	for mark: String in "\\`*_[]<>|&~":
		text = text.replace(mark, "\\" + mark)
	return text.replace("\n", " ").replace("\r", " ")


static func _millions(count: float) -> String:
	return "%.2f M" % (count / 1e6)


static func _levels(counts: Array) -> String:
	return " / ".join(counts.map(func(count: int) -> String: return str(count) if count else "-"))


func _add(title: String, text: String, rows: Array = []) -> void:
	sections.append({title = title, text = text, rows = rows})


func _machine() -> void:
	var text: String = "{processor}, {cores} cores. Godot {godot}, {renderer} on {adapter}, {size}."
	if _results.machine.is_headless:
		text = "{processor}, {cores} cores. Godot {godot} with no display, so nothing is counted."
	elif _results.machine.is_software:
		text += " This is a software renderer: its times say nothing about a video card. In flight"
		text += " everything is uploaded, but nothing is drawn."
	_add("Machine", text.format(_results.machine))


func _classes() -> void:
	var allowed: Dictionary = _results.allowance
	var worst: Dictionary = _results.flights[1]
	var text: String = (
		("At {refresh_rate} Hz, on a machine {slowdown} times slower, with {share} of its frame,")
		. format(_results.assumptions)
	)
	text += " scatter has %.2f ms here: %d draw calls," % [allowed.ms, allowed.draw_calls]
	text += " and %s solid triangles" % _millions(allowed.triangles)
	text += " or %s alpha-tested." % _millions(allowed.tested_triangles)
	text += " At density %s the route's worst views take %d" % [worst.density, worst.draw_calls]
	text += " and %s." % _millions(worst.triangles)
	text += " Each cell is what a class costs now, and then what it may. It may have more"
	text += " triangles or more range, but not both."
	var rows: Array = [
		["Class", "Triangles a level", "Variants", "Range, m", "Draw calls", "First limit"]
	]
	for layer: String in _results.classes:
		var row: Dictionary = _results.classes[layer]
		var cells: Array = [layer, "%s → %s" % [_levels(row.now.levels), _levels(row.may.levels)]]
		for title: String in ["variants", "range", "draw_calls"]:
			cells.append("%d → %d" % [row.now[title], row.may[title]])
		rows.append(cells + [row.first_limit + (", OVER" if row.growth < 1.0 else "")])
	_add("What each class may cost", text, rows)


func _flights() -> void:
	var rows: Array = [["Density", "Pieces", "Bodies", "Frame", "CPU", "GPU"]]
	rows[0] += ["Scatter: mean, 99.9%, worst", "Draw calls", "Triangles", "Teleport: solid, all"]
	for flown: Dictionary in _results.flights:
		var own: Dictionary = flown.scatter_ms
		var cells: Array = [str(flown.density) if flown.density else "off"]
		cells += [str(flown.pieces), str(flown.bodies)]
		cells += ["%.2f" % flown.frame_ms.mean, "%.2f" % flown.cpu_ms.mean]
		cells.append("%.2f" % flown.gpu_ms.mean if flown.has("gpu_ms") else "-")
		cells.append("%.3f, %.2f, %.2f" % [own.mean, own.p99_9, own.worst])
		var is_counted: bool = flown.has("draw_calls")
		cells += [str(flown.draw_calls), _millions(flown.triangles)] if is_counted else ["-", "-"]
		var jumps: Array = flown.teleports
		var solid: int = jumps.map(func(took: Dictionary) -> int: return took.solid_frames).max()
		var all: float = jumps.map(func(took: Dictionary) -> float: return took.settled_s).max()
		rows.append(cells + ["%d frames, %.2f s" % [solid, all]])
	var timer: Dictionary = _results.timer
	var text: String = "Times are milliseconds a frame. Counts are the most on the route."
	text += (
		" From a cold start, everything within 128 m was drawn in %.2f s," % _results.start.near_s
	)
	text += " and all of it in %.2f s." % _results.start.settled_s
	text += " Standing still takes %.4f ms." % _results.still_ms
	text += " By its own timer streaming takes %.3f ms, and whole frames" % timer.own_ms
	text += " take %.3f with it and %.3f with it paused." % [timer.streaming_ms, timer.paused_ms]
	_add("Flights", text, rows)


func _rings() -> void:
	var view: Dictionary = _results.views[0]
	var most: float = 0.0
	for own: Dictionary in _results.views:
		view = own if own.draw_calls > view.draw_calls else view
		most = maxf(most, own.triangles / maxf(own.showing_triangles, 1.0))
	var rows: Array = [["Ring", "Draw calls seen", "In shadows", "Triangles seen", "In shadows"]]
	for ring: String in view.rings:
		var own: Dictionary = view.rings[ring]
		var seen: String = _millions(own.triangles - own.shadow_triangles)
		var calls: Array = [own.draw_calls - own.shadow_draw_calls, own.shadow_draw_calls].map(str)
		rows.append([ring] + calls + [seen, _millions(own.shadow_triangles)])
	var text: String = "The most draw calls are %d m along leg %d." % [view.distance, view.leg + 1]
	text += " A batch counts for the nearest ring that it draws from. In each leg's worst views,"
	text += " the triangles submitted are at most %.2f times those that are not collapsed." % most
	if _results.machine.renderer == "gl_compatibility":
		text += " This renderer counts the draw calls of shadows among those that are seen."
	_add("Rings and passes", text, rows)


func _scenery() -> void:
	var rows: Array = [["Part", "Draw calls", "Triangles", "CPU, ms", "GPU, ms"]]
	for title: String in _results.scenery.parts:
		var own: Dictionary = _results.scenery.parts[title]
		var cells: Array = [title.capitalize(), str(own.draw_calls), _millions(own.triangles)]
		for time: String in ["cpu_ms", "gpu_ms"]:
			cells.append("%.2f" % own[time] if time in own else "-")
		rows.append(cells)
	var text: String = "From eye level, with shadows. The ground includes its rivers and lakes."
	text += " The lamp is one more, which moves and has a shadow. Video memory holds"
	text += " %d MB of textures" % _results.scenery.texture_mb
	text += " and %d MB of buffers, with Godot's own." % _results.scenery.buffer_mb
	_add("The rest of the scenery", text, rows)


func _unit_costs() -> void:
	if not _results.has("unit_costs"):
		return
	var text: String = "The table of classes uses those that were measured here."
	if _results.unit_costs != _results.measured_unit_costs:
		text = "This machine's cannot stand for a video card's, so the table of classes uses"
		text += " published ones, for an RTX 4080 SUPER."
	var rows: Array = [["", "Draw call, µs", "Million triangles, ms", "Solid cards, ms"]]
	rows[0] += ["Alpha-tested", "Solid with shadows", "Alpha-tested with shadows"]
	for title: String in ["measured_unit_costs", "unit_costs"]:
		var costs: Dictionary = _results[title]
		var cells: Array = ["Used" if title == "unit_costs" else "Measured"]
		cells += ["%.2f" % costs.draw_call_us, "%.2f" % costs.million_triangles_ms]
		for kind: String in ["solid", "tested", "solid_shadowed", "tested_shadowed"]:
			cells.append("%.2f" % costs.cards_ms[kind] if kind in costs.cards_ms else "-")
		rows.append(cells)
	_add("Unit costs", text, rows)


func _props() -> void:
	var rows: Array = [["", "CPU, ms", "GPU, ms", "Draw calls"]]
	for kind: String in ["moving", "still"]:
		var own: Dictionary = _results.props[kind]
		var times: Array = ["%.2f" % own.cpu_ms, "%.2f" % own.gpu_ms]
		rows.append([kind.capitalize()] + times + [str(own.draw_calls)])
	var text: String = "%d windmills, banners and fires, which move in their shader."
	_add("Moving props", text % _results.props.count, rows)
