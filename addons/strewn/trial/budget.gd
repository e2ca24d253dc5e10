extends RefCounted
## Turns unit costs and assumptions into what each class of piece may cost.
##
## The processor pays for draw calls while the video card pays for triangles, so each has the whole
## of scatter's time. What a view has to spare is shared equally among the classes that it shows,
## and what it is over by is taken from them in proportion. So all can take their allowance at once.

## No class is told that it may grow by more than this.
const MOST_GROWTH: float = 16.0


## The `ms` that scatter has on the machine with those `costs`, and the `draw_calls`, solid
## `triangles` and `tested_triangles` that fit in it.
static func allowance(costs: Dictionary, assumptions: Dictionary) -> Dictionary:
	var ms: float = 1000.0 / assumptions.refresh_rate * assumptions.share / assumptions.slowdown
	var triangles: float = ms / costs.million_triangles_ms * 1e6
	var tested: float = maxf(costs.cards_ms.tested_shadowed / costs.cards_ms.solid_shadowed, 1.0)
	return {
		ms = ms,
		draw_calls = floori(ms * 1000.0 / costs.draw_call_us),
		triangles = floori(triangles),
		tested_triangles = floori(triangles / tested),
	}


## A row for each class, from views that were counted in detail. `ranges` has each layer's.
static func table(views: Array[Dictionary], allowed: Dictionary, ranges: Dictionary) -> Dictionary:
	var calls: Dictionary = _growth(
		views, allowed.draw_calls, func(own: Dictionary) -> float: return own.draw_calls
	)
	var extra: float = float(allowed.triangles) / maxi(allowed.tested_triangles, 1) - 1.0
	var triangles: Dictionary = _growth(
		views,
		allowed.triangles,
		func(own: Dictionary) -> float: return own.triangles * (1.0 + extra * own.cutout_share)
	)
	var rows: Dictionary = {}
	for layer: String in calls:
		var now: Dictionary = _worst(views, layer).merged({range = ranges.get(layer, 0.0)})
		var levels: Array = now.levels.map(
			func(count: int) -> int: return floori(count * triangles[layer])
		)
		var may: Dictionary = {
			levels = levels,
			triangles = floori(now.triangles * triangles[layer]),
			# The pieces in range go up with its square.
			range = floorf(now.range * sqrt(triangles[layer])),
			variants = floori(now.variants * calls[layer]),
			draw_calls = floori(now.draw_calls * calls[layer]),
		}
		var limit: String = "draw calls" if calls[layer] <= triangles[layer] else "triangles"
		var growth: float = minf(calls[layer], triangles[layer])
		rows[layer] = {now = now, may = may, first_limit = limit, growth = growth}
	return rows


## What each class's `cost` may be multiplied by, if no view's is to pass `most`.
static func _growth(views: Array[Dictionary], most: float, cost: Callable) -> Dictionary:
	var growth: Dictionary = {}
	for view: Dictionary in views:
		var total: float = 0.0
		for layer: String in view.classes:
			total += cost.call(view.classes[layer])
		for layer: String in view.classes:
			var own: float = cost.call(view.classes[layer])
			var factor: float = MOST_GROWTH
			if own > 0.0:
				factor = 1.0 + (most - total) / view.classes.size() / own
				factor = most / total if total > most else factor
			growth[layer] = minf(growth.get(layer, MOST_GROWTH), factor)
	return growth


## The most of each count that any view has of one class.
static func _worst(views: Array[Dictionary], layer: String) -> Dictionary:
	var worst: Dictionary = {draw_calls = 0, triangles = 0, variants = 0, levels = []}
	for view: Dictionary in views.filter(
		func(own: Dictionary) -> bool: return layer in own.classes
	):
		var own: Dictionary = view.classes[layer]
		for title: String in ["draw_calls", "triangles", "variants"]:
			worst[title] = maxi(worst[title], own[title])
		for level: int in own.levels.size():
			if level == worst.levels.size():
				worst.levels.append(0)
			worst.levels[level] = maxi(worst.levels[level], own.levels[level])
	return worst
