extends Node
## Times each frame of a scatter from outside it, with a node that runs just before it and one that
## runs just after, and times the whole frame round them.


class StrewnStarter:
	extends Node

	var started_usec: int = 0

	func _process(_delta: float) -> void:
		started_usec = Time.get_ticks_usec()


## Nothing else may use a process priority within one of this.
const PRIORITY: int = 1000

## The scatter's own milliseconds, in the last frame.
var scatter_ms: float = 0.0
## The main thread's, from the start of processing until the last frame had been drawn.
var cpu_ms: float = 0.0
## From the start of the frame before to the start of this one.
var frame_ms: float = 0.0

var _scatter: Node
var _old_priority: int
var _starter: StrewnStarter = StrewnStarter.new()
var _frame_usec: int = Time.get_ticks_usec()


func _init(scatter: Node) -> void:
	_scatter = scatter
	_starter.process_priority = PRIORITY - 1
	process_priority = PRIORITY + 1
	add_child(_starter)


func _enter_tree() -> void:
	_old_priority = _scatter.process_priority
	_scatter.process_priority = PRIORITY
	get_tree().process_frame.connect(_begin)
	RenderingServer.frame_post_draw.connect(_end)


func _exit_tree() -> void:
	if is_instance_valid(_scatter):
		_scatter.process_priority = _old_priority
	get_tree().process_frame.disconnect(_begin)
	RenderingServer.frame_post_draw.disconnect(_end)


func _process(_delta: float) -> void:
	scatter_ms = (Time.get_ticks_usec() - _starter.started_usec) / 1000.0
	# Without a display, nothing is drawn.
	_end()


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
	var now: int = Time.get_ticks_usec()
	frame_ms = (now - _frame_usec) / 1000.0
	_frame_usec = now


func _end() -> void:
	cpu_ms = (Time.get_ticks_usec() - _frame_usec) / 1000.0
