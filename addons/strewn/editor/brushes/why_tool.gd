@tool
extends "tool.gd"
## Says what each rule did at the place that is clicked on.


func hint() -> String:
	return "Click on a piece or on the ground, to see what each rule did there."


func hover(_camera: Camera3D, _event: InputEventMouse) -> void:
	pass


func press(camera: Camera3D, event: InputEventMouse) -> void:
	var ends: PackedVector3Array = ray(camera, event)
	var nearest: Variant = null
	for scatter: Node in context.scatters():
		var point: Variant = context.bridge.call("point_at", scatter, ends[0], ends[1], true)
		if point != null and (nearest == null or _is_before(point, nearest, ends[0])):
			nearest = point
	mark(camera, nearest)
	if nearest == null:
		said.emit(NO_GROUND)
		return
	var lines: PackedStringArray = []
	for scatter: StrewnScatter3D in context.scatters():
		if context.scatters().size() > 1:
			lines.append(str(context.root().get_path_to(scatter)))
		for verdict: Dictionary in scatter.explain(nearest):
			lines.append_array(_report(verdict, nearest))
	said.emit("\n".join(lines))


func _is_before(point: Vector3, other: Vector3, eye: Vector3) -> bool:
	return point.distance_to(eye) < other.distance_to(eye)


func _report(verdict: Dictionary, point: Vector3) -> PackedStringArray:
	var offset: Vector3 = (verdict.position - point) * Vector3(1, 0, 1)
	var head: String = "%s, %.1f m away: %s" % [verdict.layer, offset.length(), verdict.reason]
	var lines: PackedStringArray = [head]
	for rule: Dictionary in verdict.rules:
		var line: String = "        %s had a chance of %.1f%%" % [rule.name, rule.weight * 100.0]
		line += ", since %s." % rule.hindrance if rule.hindrance else "."
		if rule.weight > 0.0:
			line += " It came up." if rule.roll < rule.weight else " It did not come up."
		lines.append(line)
	return lines
