extends RefCounted
## Counts what the scatter draws, with the renderer's own counters. Each count is the difference
## between a frame with some of its batches and one with none.

const StrewnRoute: GDScript = preload("route.gd")

const BLANK: String = """shader_type spatial;
render_mode unshaded, skip_vertex_transform;
void vertex() { POSITION = vec4(2.0, 2.0, 2.0, 1.0); }"""

## Metres between the views that are counted.
var stride: float = 50.0

var _scatter: StrewnScatter3D
var _camera: Camera3D


func _init(scatter: StrewnScatter3D, camera: Camera3D) -> void:
	_scatter = scatter
	_camera = camera


## A material that draws nothing. A software renderer counts the same with it, many times sooner.
static func blank() -> Material:
	var material: ShaderMaterial = ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = BLANK
	material.set_meta("strewn_drawn_on_impostors", true)
	return material


## Shows or hides some of a scatter's `get_batches()`.
static func show_batches(shown: bool, batches: Array) -> void:
	for batch: Dictionary in batches:
		RenderingServer.instance_set_visible(batch.instance, shown)


## Every view of the route, each with its `leg`, its `distance` along that, and its counts.
func walk(route: StrewnRoute) -> Array[Dictionary]:
	var views: Array[Dictionary] = []
	for leg: int in route.legs.size():
		for step: int in floori(route.length / stride) + 1:
			var view: Dictionary = {leg = leg, distance = step * stride}
			await go_to(route.view(route.legs[leg], view.distance))
			view.merge(await count())
			views.append(view)
	return views


## Waits at `view` until the scatter has settled. Nothing is drawn meanwhile.
func go_to(view: Transform3D) -> void:
	_camera.global_transform = view
	_camera.get_viewport().disable_3d = true
	await _scatter.get_tree().process_frame
	while not _scatter.is_settled():
		await _scatter.get_tree().process_frame
	_camera.get_viewport().disable_3d = false


## The `draw_calls` and `triangles` of the view, and how many of each are for shadows.
func count() -> Dictionary:
	var batches: Array[Dictionary] = _scatter.get_batches()
	return (await _count_each(batches, [batches]))[0]


## The same, with the `showing_triangles` that are not collapsed, its `rings` and its `classes`.
func count_in_detail() -> Dictionary:
	var batches: Array[Dictionary] = _scatter.get_batches()
	var rings: Dictionary = _group(batches, "ring")
	var classes: Dictionary = _group(batches, "layer")
	var counts: Array[Dictionary] = await _count_each(batches, rings.values() + classes.values())
	var detail: Dictionary = {rings = {}, classes = {}}
	for ring: int in rings:
		detail.rings[str(ring)] = counts.pop_front()
		for title: String in detail.rings[str(ring)]:
			detail[title] = detail.get(title, 0) + detail.rings[str(ring)][title]
	for layer: String in classes:
		detail.classes[layer] = counts.pop_front().merged(_describe(classes[layer]))
	for batch: Dictionary in batches:
		RenderingServer.multimesh_set_visible_instances(batch.multimesh, batch.showing)
	detail.showing_triangles = (await _count_each(batches, [batches]))[0].triangles
	for batch: Dictionary in batches:
		RenderingServer.multimesh_set_visible_instances(batch.multimesh, batch.instances)
	return detail


static func _group(batches: Array[Dictionary], property: String) -> Dictionary:
	var groups: Dictionary = {}
	for batch: Dictionary in batches:
		groups.get_or_add(batch[property], []).append(batch)
	groups.sort()
	return groups


## The most triangles in each level of a class, its variants, and the share that is alpha-tested.
static func _describe(batches: Array) -> Dictionary:
	var levels: Array[int] = []
	var variants: Dictionary[int, bool] = {}
	var all: float = 0.0
	var cutout: float = 0.0
	for batch: Dictionary in batches:
		levels.resize(maxi(levels.size(), batch.level + 1))
		levels[batch.level] = maxi(levels[batch.level], batch.triangles)
		variants[batch.variant] = true
		all += batch.triangles * batch.instances
		cutout += batch.triangles * batch.instances if batch.cutout else 0
	return {levels = levels, variants = variants.size(), cutout_share = cutout / maxf(all, 1.0)}


func _count_each(batches: Array[Dictionary], groups: Array) -> Array[Dictionary]:
	var counts: Array[Dictionary] = []
	# Nothing else may change between the frames that are compared.
	var was_paused: bool = _scatter.get_tree().paused
	_scatter.get_tree().paused = true
	var mode: Node.ProcessMode = _scatter.process_mode
	_scatter.process_mode = Node.PROCESS_MODE_PAUSABLE
	show_batches(false, batches)
	var others: Vector4i = await _counters()
	for group: Array in groups:
		show_batches(true, group)
		var own: Vector4i = await _counters() - others
		show_batches(false, group)
		var totals: Dictionary = {draw_calls = own.x + own.y, triangles = own.z + own.w}
		counts.append(totals.merged({shadow_draw_calls = own.y, shadow_triangles = own.w}))
	show_batches(true, batches)
	_scatter.process_mode = mode
	_scatter.get_tree().paused = was_paused
	return counts


func _counters() -> Vector4i:
	await RenderingServer.frame_post_draw
	var view: Viewport = _camera.get_viewport()
	var seen: Viewport.RenderInfoType = Viewport.RENDER_INFO_TYPE_VISIBLE
	var shadow: Viewport.RenderInfoType = Viewport.RENDER_INFO_TYPE_SHADOW
	return Vector4i(
		view.get_render_info(seen, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME),
		view.get_render_info(shadow, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME),
		view.get_render_info(seen, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME),
		view.get_render_info(shadow, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME)
	)
