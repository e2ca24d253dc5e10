extends "res://tests/studio.gd"
## The material of rooms, on a wall of 500 m.

const ON_EVERY_RENDERER = ["*has_detail*"]

var rooms = StrewnRooms3D.new()


func _init():
	super()
	var wall = {operation = "add", size = [520, 1, 520], position = [0, -0.5, 0]}
	rooms.design = StrewnRoomDesign.from_json(
		JSON.stringify({materials = {panels = {}}, components = [wall]})
	)
	rooms.design.materials.panels.set_shader_parameter("time_scale", 0.0)
	add_child(rooms)


func greys(at, metres):
	await built(rooms)
	look_down(Vector3(at.x, 10.0, at.y), metres)
	var image = await picture()
	image.convert(Image.FORMAT_L8)
	return image.get_data()


## The mean difference between each pixel and the one that many after it in `other`.
func gap(own, other, offset = 0):
	var sum = 0.0
	for index in range(0, own.size() - 320 * 60, 3):
		sum += absi(own[index] - other[index + offset])
	return sum / (own.size() - 320 * 60) * 3.0


func test_it_does_not_repeat_and_has_detail_from_1_m_to_500():
	for metres in [1.0, 30.0, 375.0]:
		var own = await greys(Vector2(200, 100) if metres < 99 else Vector2.ZERO, metres)
		var gaps = range(24, 160, 2).map(func(offset): return gap(own, own, offset))
		check(
			gaps.min() > 2.0 and gaps.min() > gaps.max() * 0.45,
			"at %d m, %s" % [metres, [gaps.min(), gaps.max()]]
		)


## How far the picture from half a pixel on is from the mean of the two beside it.
func shimmer(metres):
	var own = await greys(Vector2.ZERO, metres)
	var moved = await greys(Vector2(metres / 480.0, 0.0), metres)
	for index in own.size() - 1:
		own[index] = roundi((own[index] + own[index + 1]) / 2.0)
	return gap(own, moved)


func test_it_shimmers_far_less_than_it_would_unfiltered():
	var ours = [await shimmer(90.0), await shimmer(375.0)]
	var shader = rooms.design.materials.panels.shader
	shader.code = shader.code.replace("* 0.75, 1e-5)", "* 0.001, 1e-5)")
	var shares = [ours[0] / await shimmer(90.0), ours[1] / await shimmer(375.0)]
	print("It has these shares of the shimmer: ", shares)
	check(shares.max() < 0.25, "it has %s" % [shares])


func test_each_setting_changes_it():
	var material = rooms.design.materials.panels
	material.set_shader_parameter("lights", 0.6)
	var changes = {
		scale = 2.0,
		lacunarity = 3.0,
		randomness = 0.3,
		shadow_factor = 0.1,
		shadow_offset = 0.3,
		time = 1.3
	}
	changes.merge({emission_1 = Color.BLACK, emission_2 = Color.BLACK})
	var last = await greys(Vector2.ZERO, 12.0)
	for setting in changes:
		material.set_shader_parameter(setting, changes[setting])
		var own = await greys(Vector2.ZERO, 12.0)
		check(gap(own, last) > 0.02, setting + " shows")
		last = own
