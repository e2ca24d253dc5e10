extends SceneTree
## Times making a cell solid, to show that the cost is linear in its shapes.

const Stopwatch: GDScript = preload("res://addons/strewn/trial/stopwatch.gd")

const STOPS: int = 15


func _initialize() -> void:
	_run.call_deferred()


func _run() -> void:
	print("\nMaking a cell solid on ", ProjectSettings.get_setting("physics/3d/physics_engine"))
	for spacing: float in [12.0, 6.0, 3.0]:
		var scatter: StrewnScatter3D = _stony_plain(spacing)
		var source: Node3D = Node3D.new()
		for node: Node in [scatter, source]:
			root.add_child(node)
		scatter.add_collision_source(source, 200.0)
		var each_usec: PackedFloat64Array = []
		for stop: int in STOPS:
			source.position.x = stop * 640.0
			var total_ms: float = 0.0
			while not scatter.is_settled():
				await process_frame
				var stats: Dictionary = scatter.get_stats()
				total_ms += stats.main_thread_ms if stats.steps > 0 else 0.0
			each_usec.append(total_ms * 1000.0 / scatter.get_stats().shapes)
		var shapes: int = scatter.get_stats().shapes / scatter.get_stats().bodies
		var median: float = Stopwatch.percentile(each_usec, 0.5)
		print("%4d shapes a body: %.2f microseconds a shape, in and out" % [shapes, median])
		for node: Node in [source, scatter]:
			node.queue_free()
	quit()


func _stony_plain(spacing: float) -> StrewnScatter3D:
	var terrain: StrewnHeightmap = StrewnHeightmap.new()
	terrain.image = Image.create_empty(2, 2, false, Image.FORMAT_RF)
	terrain.size = Vector2(40000.0, 40000.0)
	var rule: StrewnRule = StrewnRule.new()
	rule.variants = [StrewnStandIn.new()]
	rule.chance = 1.0
	rule.scale_min = 0.1
	rule.scale_max = 0.3
	rule.tilt = 30.0
	var layer: StrewnLayer = StrewnLayer.new()
	layer.spacing = spacing
	layer.rules = [rule]
	var scatter: StrewnScatter3D = StrewnScatter3D.new()
	scatter.terrain = terrain
	scatter.rules = StrewnRules.new()
	scatter.rules.gap = 0.0
	scatter.rules.layers = [layer]
	return scatter
