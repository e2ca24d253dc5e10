extends Label
## Shows what the scatter holds and costs, and the keys.

const VIEWS: Array[String] = ["none", "levels", "cells and rings", "collision"]
const REFRESH_SECONDS: float = 0.25

@export var scatter: StrewnScatter3D

var _seconds: float = REFRESH_SECONDS
var _worst_ms: float = 0.0


func _process(delta: float) -> void:
	var stats: Dictionary = scatter.get_stats()
	_worst_ms = maxf(_worst_ms, stats.main_thread_ms)
	_seconds += delta
	if _seconds < REFRESH_SECONDS:
		return
	var in_frame: int = RenderingServer.get_rendering_info(
		RenderingServer.RENDERING_INFO_TOTAL_PRIMITIVES_IN_FRAME
	)
	var lines: PackedStringArray = [
		"%d pieces in %d batches" % [stats.pieces, stats.batches],
		"%.2f million triangles in the frame" % (in_frame / 1e6),
		"%d bodies with %d shapes" % [stats.bodies, stats.shapes],
		"main thread %.2f ms at worst, %d fps" % [_worst_ms, Engine.get_frames_per_second()],
		"",
		"%s scatter: %s" % [_key("toggle_scatter"), "on" if scatter.enabled else "off"],
		"%s debug view: %s" % [_key("cycle_debug_view"), VIEWS[scatter.debug_view]],
		"%s density: %d" % [_key("cycle_density"), scatter.density],
		"%s fly, %s jump, click to look" % [_key("toggle_flight"), _key("jump")],
	]
	text = "\n".join(lines)
	_seconds = 0.0
	_worst_ms = 0.0


func _key(action: StringName) -> String:
	var events: Array[InputEvent] = InputMap.action_get_events(action)
	if events.is_empty():
		return "(unbound)"
	return events[0].as_text().trim_suffix(" (Physical)").trim_suffix(" - Physical")
