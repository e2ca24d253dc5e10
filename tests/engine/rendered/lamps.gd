extends "res://tests/studio.gd"
## Every lamp lights what is near it, although Mobile and Compatibility give a mesh only eight.

const ON_EVERY_RENDERER = ["*"]
const SIDE = 5
const SPACING = 8.0

var lamps = []


func _init():
	super()
	environment.ambient_light_color = Color.BLACK
	environment.background_color = Color.BLACK
	look_down(Vector3(0, 25, 0), SIDE * SPACING + 4.0)


func is_limited():
	return RenderingServer.get_current_rendering_method() != "forward_plus"


## The middle of each square of a grid round the origin.
func sites(height = 0.0):
	var along = func(index): return (index - (SIDE - 1) / 2.0) * SPACING
	return range(SIDE * SIDE).map(
		func(index): return Vector3(along.call(index % SIDE), height, along.call(index / SIDE))
	)


func light(points, kind = OmniLight3D):
	for point in points:
		var lamp = with(kind.new(), {position = point, light_energy = 6.0})
		lamp.rotation.x = -PI / 2.0
		lamp.set_param(Light3D.PARAM_RANGE, 3.8)
		add_child(lamp)
		lamps.append(lamp)


func is_lit(image, point):
	var pixel = Vector2i(camera.unproject_position(point))
	var patch = image.get_region(Rect2i(pixel, Vector2i.ONE).grow(2))
	return count(patch, func(color): return color.v > 0.12) > 0


func lit_count(image, points):
	return points.filter(func(point): return is_lit(image, point)).size()


func draw_calls():
	var kind = Viewport.RENDER_INFO_TYPE_VISIBLE
	return get_viewport().get_render_info(kind, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)


## Waits until all `points` are lit, for nodes that signal nothing when the lamps change.
func all_lit(points, what):
	await until_seen(func(image): return lit_count(image, points) == points.size(), what)


func until_seen(condition, what):
	await picture()
	await until(func(): return condition.call(get_viewport().get_texture().get_image()), what)
	check(condition.call(await picture()), what)


## Lights a node that is ready with a lamp over each of `points`, moves the lamps, and frees them.
func check_lighting(points, height, what, kind = OmniLight3D):
	await picture()
	var whole = draw_calls()
	light(points.map(func(point): return point + Vector3.UP * height), kind)
	await all_lit(points, "every lamp lights " + what)
	check(draw_calls() > whole if is_limited() else draw_calls() == whole, "only limits cost calls")
	for lamp in lamps.slice(8):
		lamp.hide()
	await until_seen(func(_image): return draw_calls() == whole, what + " is whole with 8 lamps")
	equal(lit_count(await picture(), points), 8, "the places that 8 lamps light")
	for lamp in lamps:
		lamp.position.x += 500.0
		lamp.show()
	await until_seen(func(image): return lit_count(image, points) == 0, "the lamps have left")
	for lamp in lamps:
		lamp.position.x -= 500.0
	await all_lit(points, "lamps that come back light " + what)


func room_grid(side, spacing):
	var rows = range(side).map(
		func(row):
			return {
				size = [spacing - 1.0, 2, spacing - 1.0],
				position = [(1 - side) * spacing / 2.0, 1, (row + (1 - side) / 2.0) * spacing],
				count = side,
				step = [spacing, 0, 0],
				open = ["top"],
				light = 2
			}
	)
	var materials = {panels = {color = "#c0c0c0", lights = 0}}
	var json = JSON.stringify({kit = "rooms", components = rows, materials = materials})
	return with(StrewnRooms3D.new(), {design = StrewnRoomDesign.from_json(json)})


func test_each_room_of_a_design_is_lit_as_soon_as_it_is_built():
	var rooms = with(room_grid(SIDE, SPACING), {rotation = Vector3(0, PI / 2.0, 0)})
	add_child(rooms)
	await rooms.built
	equal(lit_count(await picture(), sites()), SIDE * SIDE, "the rooms that are lit")
	rooms.hide()
	equal(count(await picture(), func(color): return color.v > 0.05), 0, "the pixels when hidden")


func test_a_design_has_every_lamp_and_draws_those_nearest_the_camera():
	var rooms = room_grid(9, SPACING)
	add_child(rooms)
	await rooms.built
	equal(rooms.find_children("*", "OmniLight3D", true, false).size(), 81, "the lamps")
	for corner in [Vector3(-32, 0, -32), Vector3(32, 0, 32)]:
		look_down(corner + Vector3.UP * 9.0, 150.0)
		await frames(2)
		var near_rooms = range(9).map(
			func(index): return corner - corner.sign() * Vector3(index % 3, 0, index / 3) * SPACING
		)
		equal(lit_count(await picture(), near_rooms), 9, "the near rooms that are lit")


func test_a_users_lamps_light_one_large_floor():
	var slab = {operation = "add", size = [44, 1, 44], position = [0, -0.5, 0]}
	var materials = {panels = {color = "#c0c0c0", lights = 0}}
	var json = JSON.stringify({kit = "rooms", components = [slab], materials = materials})
	var rooms = with(StrewnRooms3D.new(), {design = StrewnRoomDesign.from_json(json)})
	add_child(rooms)
	await built(rooms)
	await check_lighting(sites(), 1.5, "a floor", SpotLight3D)


func test_lamps_light_scattered_pieces():
	var rules = rules_of(0, SPACING, {variants = [prop("crate")]})
	var scatter = scatter_of(ground(SIDE * SPACING + 8.0), rules)
	await settled_picture(scatter)
	var points = []
	for piece in near(scatter, 20.0):
		var at = piece.transform.origin
		if points.all(func(other): return other.distance_to(at) > 4.5):
			points.append(at)
	check(points.size() > 14, "there are %d crates" % points.size())
	await check_lighting(points, 2.0, "a crate")


func test_lamps_light_the_ground_and_it_settles_while_they_move():
	var land = with(StrewnGround3D.new(), {terrain = ground(64.0), frame_budget_ms = 100.0})
	land.rotation.y = 0.5
	add_child(land)
	await settled_picture(land)
	await check_lighting(sites(), 1.5, "the ground")
	var swing = func(): lamps[0].position.x = -lamps[0].position.x
	get_tree().process_frame.connect(swing)
	await frames(3)
	var told = []
	land.settled.connect(func(): told.append(true))
	await until(land.is_settled, "it settles while a lamp moves")
	await until(func(): return told.size() > 1 or not is_limited(), "it signals that")
	get_tree().process_frame.disconnect(swing)


func test_a_settled_ground_is_lit_and_has_no_crack():
	var terrain = ground(64.0, func(at): return sin(at.x * 0.3) * 0.5)
	var land = with(StrewnGround3D.new(), {terrain = terrain, frame_budget_ms = 100.0})
	add_child(land)
	await settled_picture(land)
	light(sites(1.5))
	equal(lit_count(await settled_picture(land), sites()), SIDE * SIDE, "the lit places")
	environment.background_color = BACKDROP
	for turn in 4:
		look_down(Vector3(0, 25, 0), 30.0)
		camera.rotate_y(turn * 0.37)
		equal(count(await picture(), is_backdrop), 0, "the pixels that show through")


func test_lamps_light_ruins():
	var slab = {size = [60, 10, 60], position = [0, 195, 0], material = "concrete"}
	var ruins = ruins_of({size = 100, steps = [slab]})
	ruins.position.y = -200.0
	add_child(ruins)
	await settled_picture(ruins)
	await check_lighting(sites(), 1.5, "a roof")


func test_lamps_light_walls():
	var walls = with(StrewnWalls3D.new(), {scale = Vector3.ONE * 1.8})
	walls.position = Vector3(-21.6, 0, -21.6)
	var tiles = range(25).map(func(index): return Vector2i(index % 5, index / 5) * 2 + Vector2i.ONE)
	walls.add_walls(tiles, 0, 0.3)
	add_child(walls)
	await built(walls)
	var points = tiles.map(walls.get_tile_position)
	await check_lighting(points, 3.2, "a wall")
	walls.set_progress(tiles[0], 0.2)
	await walls.built
	equal(lit_count(await picture(), points), 25, "the walls that are lit just after an edit")


func test_lamps_light_a_fence():
	var line = curve_through([Vector3(-5, 0, 0), Vector3(5, 0, 0)])
	var fence = with(StrewnFence3D.new(), {style = "dry_stone", curve = line})
	fence.scale = Vector3.ONE * 5.5
	fence.position.y = -5.0
	add_child(fence)
	await built(fence)
	look_down(Vector3(0, 12, 0), 44.0)
	var points = range(12).map(func(index): return Vector3(index * 4.6 - 25.3, 0, 0))
	await check_lighting(points, 2.2, "a fence")


func test_lamps_light_a_dressing_that_was_saved():
	var keep_out = range(400).map(func(index): return int(index % 4 != 1 or index / 20 % 4 != 1))
	var dressing = with(StrewnTileDressing.new(), {size = Vector2i(20, 20), density = 1.0})
	with(dressing, {props = [prop("barrel")], keep_out = keep_out})
	var made = dressing.instantiate()
	var scene = PackedScene.new()
	scene.pack(made)
	made.free()
	var nodes = with(scene.instantiate(), {position = Vector3(-20, 0, -20)})
	add_child(nodes)
	var points = dressing.dress().pieces.map(
		func(own): return nodes.transform * own.transform.origin
	)
	check(points.size() > 14, "there are %d barrels" % points.size())
	await check_lighting(points, 2.0, "a barrel")
	for child in nodes.get_children():
		for index in child.multimesh.instance_count:
			var old = child.multimesh.get_instance_transform(index)
			child.multimesh.set_instance_transform(index, old.translated(Vector3.RIGHT * 1.5))
	nodes.refresh()
	equal(lit_count(await picture(), points), 0, "the places that the barrels have left")
	points = points.map(func(point): return point + Vector3.RIGHT * 1.5)
	await all_lit(points, "barrels that are moved are lit")
	for child in nodes.get_children():
		child.material_override = with(StandardMaterial3D.new(), {albedo_color = Color.BLACK})
		child.material_override.specular_mode = BaseMaterial3D.SPECULAR_DISABLED
	await until_seen(func(image): return lit_count(image, points) == 0, "an override is drawn")


func test_split_parts_keep_a_models_instance_uniforms():
	var code = """shader_type spatial;
instance uniform vec3 paint = vec3(0.0);
void fragment() { ALBEDO = paint; SPECULAR = 0.0; }"""
	var box = with(MeshInstance3D.new(), {mesh = BoxMesh.new()})
	box.material_override = with(ShaderMaterial.new(), {shader = with(Shader.new(), {code = code})})
	box.set_instance_shader_parameter("paint", Vector3.ONE)
	var scene = PackedScene.new()
	scene.pack(box)
	box.free()
	var keep_out = range(400).map(func(index): return int(index % 4 != 1 or index / 20 % 4 != 1))
	var dressing = with(StrewnTileDressing.new(), {size = Vector2i(20, 20), density = 1.0})
	with(dressing, {props = [with(StrewnModel.new(), {source = scene})], keep_out = keep_out})
	var nodes = with(dressing.instantiate(), {position = Vector3(-20, 0, -20)})
	add_child(nodes)
	var points = dressing.dress().pieces.map(
		func(own): return nodes.transform * own.transform.origin
	)
	check(points.size() > 14, "there are %d boxes" % points.size())
	light(points.map(func(point): return point + Vector3.UP * 2.0))
	await all_lit(points, "the boxes are white")


func test_split_parts_have_one_level_at_every_distance():
	environment.background_color = BACKDROP
	var dressing = with(StrewnTileDressing.new(), {size = Vector2i(24, 24), density = 0.3})
	add_child(with(dressing, {props = [prop("cart")]}).instantiate())
	var covers = func():
		var all = []
		for height in [12, 35, 50, 70, 95, 130, 400]:
			look_down(Vector3(24, height, 24), 56.0)
			all.append(covered(await picture()))
		return all
	var whole = await covers.call()
	var calls = draw_calls()
	light(sites(1.0).map(func(point): return point + Vector3(24, 0, 24)))
	await until_seen(func(_image): return draw_calls() > calls or not is_limited(), "it is split")
	var split = await covers.call()
	for index in whole.size():
		check(absi(split[index] - whole[index]) < whole[index] * 0.05, [split, whole])
