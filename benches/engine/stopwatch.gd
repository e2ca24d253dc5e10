extends Node
## Times one node's work in each frame from outside it, with a node that runs just before it and
## one that runs just after.


class Starter:
	extends Node

	var started_usec: int = 0

	func _process(_delta: float) -> void:
		started_usec = Time.get_ticks_usec()


## One for each frame since it was last cleared.
var all_ms: PackedFloat64Array = []
## One for each of those frames in which the node ran a step.
var busy_ms: PackedFloat64Array = []

var _subject: Node
var _starter: Starter = Starter.new()


## Nothing else may use a process priority within one of `priority`.
func _init(subject: Node, priority: int) -> void:
	_subject = subject
	_starter.process_priority = priority - 1
	_subject.process_priority = priority
	process_priority = priority + 1
	add_child(_starter)


func _process(_delta: float) -> void:
	var ms: float = (Time.get_ticks_usec() - _starter.started_usec) / 1000.0
	all_ms.append(ms)
	if _subject.get_stats().steps > 0:
		busy_ms.append(ms)


func clear() -> void:
	all_ms.clear()
	busy_ms.clear()


static func mean(times: PackedFloat64Array) -> float:
	var sum: float = 0.0
	for time: float in times:
		sum += time
	return sum / times.size()


## The least time that a `share` of them do not exceed.
static func percentile(times: PackedFloat64Array, share: float) -> float:
	var sorted: PackedFloat64Array = times.duplicate()
	sorted.sort()
	return sorted[ceili(share * sorted.size()) - 1]
