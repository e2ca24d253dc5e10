extends "res://benches/pictures.gd"
## Times the video card in each of the island's fixed views: whole, and then without each part.
## It takes the options of `pictures.gd`.

const Stopwatch: GDScript = preload("res://addons/strewn/trial/stopwatch.gd")
const UnitCosts: GDScript = preload("res://addons/strewn/trial/unit_costs.gd")

const FRAMES: int = 7
## The card's times come a few frames late.
const LATE_FRAMES: int = 3


func _initialize() -> void:
	if UnitCosts.is_software():
		print("\nThe views are not timed, since that needs a video card.")
		quit()
		return
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	RenderingServer.viewport_set_measure_render_time(root.get_viewport_rid(), true)
	print(
		"\n| View | Draw calls | Triangles | Texture MB | CPU ms | GPU ms |",
		" Saved without: scatter | grass | ground | shadows | MSAA |"
	)
	super()


func _record(title: String, island: Island) -> void:
	var whole: float = await _gpu_ms()
	var row: PackedStringArray = [
		title,
		"%d" % Performance.get_monitor(Performance.RENDER_TOTAL_DRAW_CALLS_IN_FRAME),
		"%d" % Performance.get_monitor(Performance.RENDER_TOTAL_PRIMITIVES_IN_FRAME),
		"%d" % (Performance.get_monitor(Performance.RENDER_TEXTURE_MEM_USED) / 1e6),
		"%.2f" % RenderingServer.viewport_get_measured_render_time_cpu(root.get_viewport_rid()),
		"%.1f" % whole,
	]
	var sun: Node = island.find_children("*", "DirectionalLight3D", true, false)[0]
	for part: Array in [
		[island.scatter, "visible", false],
		[island.get_node("World/Grass"), "visible", false],
		[island.get_node("World/Ground"), "visible", false],
		[sun, "shadow_enabled", false],
		[root, "msaa_3d", Viewport.MSAA_DISABLED],
	]:
		var object: Object = part[0]
		var usual: Variant = object.get(part[1])
		object.set(part[1], part[2])
		row.append("%.1f" % (whole - await _gpu_ms()))
		object.set(part[1], usual)
	print("| ", " | ".join(row), " |")


func _gpu_ms() -> float:
	await Stopwatch.pipelines_compiled()
	var times: PackedFloat64Array = []
	for _frame: int in LATE_FRAMES + FRAMES:
		await RenderingServer.frame_post_draw
		times.append(RenderingServer.viewport_get_measured_render_time_gpu(root.get_viewport_rid()))
	return Stopwatch.percentile(times.slice(LATE_FRAMES), 0.5)
