extends Node
## Times each whole frame, and reads the scatter's share of it.

## After the game's own nodes.
const PRIORITY: int = 1000
## How long no pipeline must have been compiled, for all to count as done.
const COMPILING_MSEC: int = 1000

## The scatter's own milliseconds, in the last frame.
var scatter_ms: float = 0.0
## The main thread's, from the start of processing until the last frame had been drawn.
var cpu_ms: float = 0.0
## From the start of the frame before to the start of this one.
var frame_ms: float = 0.0

var _scatter: StrewnScatter3D
var _frame_usec: int = Time.get_ticks_usec()


func _init(scatter: StrewnScatter3D) -> void:
	_scatter = scatter
	process_priority = PRIORITY


func _enter_tree() -> void:
	# Strewn's nodes work on this signal too, so the timer must be its first handler.
	var frame: Signal = get_tree().process_frame
	var others: Array = frame.get_connections().filter(
		func(connection: Dictionary) -> bool: return connection.flags == 0
	)
	frame.connect(_begin)
	for connection: Dictionary in others:
		frame.disconnect(connection.callable)
		frame.connect(connection.callable)
	RenderingServer.frame_post_draw.connect(_end)


func _exit_tree() -> void:
	get_tree().process_frame.disconnect(_begin)
	RenderingServer.frame_post_draw.disconnect(_end)


func _process(_delta: float) -> void:
	# Without a display, nothing is drawn.
	_end()


## Await it before timing the video card. Godot draws a new material with a slower pipeline until it
## has compiled the right one in the background.
static func pipelines_compiled() -> void:
	var count: float = -1.0
	var last_msec: int = Time.get_ticks_msec()
	while Time.get_ticks_msec() - last_msec < COMPILING_MSEC:
		await RenderingServer.frame_post_draw
		var now: float = Performance.get_monitor(Performance.PIPELINE_COMPILATIONS_SPECIALIZATION)
		if now != count:
			count = now
			last_msec = Time.get_ticks_msec()


static func mean(times: PackedFloat64Array) -> float:
	var sum: float = 0.0
	for time: float in times:
		sum += time
	return sum / maxi(times.size(), 1)


## The least time that a `share` of them do not exceed.
static func percentile(times: PackedFloat64Array, share: float) -> float:
	var sorted: PackedFloat64Array = times.duplicate()
	sorted.sort()
	return sorted[ceili(share * sorted.size()) - 1] if sorted else 0.0


static func summary(times: PackedFloat64Array) -> Dictionary:
	return {
		mean = mean(times),
		p99 = percentile(times, 0.99),
		p99_9 = percentile(times, 0.999),
		worst = percentile(times, 1.0),
	}


func _begin() -> void:
	if is_instance_valid(_scatter):
		scatter_ms = _scatter.get_stats().main_thread_ms
	var now: int = Time.get_ticks_usec()
	frame_ms = (now - _frame_usec) / 1000.0
	_frame_usec = now


func _end() -> void:
	cpu_ms = (Time.get_ticks_usec() - _frame_usec) / 1000.0
