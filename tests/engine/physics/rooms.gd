extends "res://tests/suite.gd"
## StrewnRooms3D, StrewnInteriors3D and the rooms lab.


func rooms_of(design):
	var rooms = with(StrewnRooms3D.new(), {design = design})
	add_child(rooms)
	await built(rooms)
	await ticks(2)
	return rooms


func csg_volume(root):
	add_child(root)
	await frames(2)
	var faces = root.get_meshes()[1].get_faces()
	var volume = 0.0
	for first in range(0, faces.size(), 3):
		volume -= faces[first].dot(faces[first + 1].cross(faces[first + 2])) / 6.0
	return volume


func csg_of(own, grown = 0.0):
	var size = own.size + Vector3.ONE * grown * 2.0
	var meshes = [
		with(BoxMesh.new(), {size = size}),
		null,
		with(
			SphereMesh.new(), {radial_segments = 4, rings = 1, radius = size.x / 2, height = size.y}
		),
		with(PrismMesh.new(), {size = size}),
	]
	var node = with(CSGMesh3D.new(), {mesh = meshes[own.shape]})
	if own.shape == own.SHAPE_CYLINDER:
		node.free()
		node = with(CSGCylinder3D.new(), {radius = size.x / 2, height = size.y, sides = own.sides})
	var is_added = grown > 0.0 or own.operation == own.OPERATION_ADD
	node.operation = CSGShape3D.OPERATION_UNION if is_added else CSGShape3D.OPERATION_SUBTRACTION
	return with(node, {position = own.position, rotation_degrees = own.turn})


func test_volumes_agree_with_csg_nodes():
	seed(4)
	var heap = StrewnRoomDesign.new()
	for index in 24:
		var width = randf_range(2, 5)
		var own = with(
			StrewnRoomComponent.new(), {shape = index % 4, operation = 2 if index % 3 == 2 else 1}
		)
		own.size = Vector3(width, randf_range(2, 5), width)
		own.position = Vector3(randf(), randf(), randf()) * 6.0
		own.turn = Vector3(randf(), randf(), randf()) * 360.0
		heap.components.append(own)
	for design in [heap] + ["hangar", "office", "shop"].map(StrewnRoomDesign.from_name):
		var theirs = CSGCombiner3D.new()
		for own in design.components.filter(func(own): return own.operation == own.OPERATION_ROOM):
			theirs.add_child(csg_of(own, design.wall))
		for own in design.components:
			for copy in own.count:
				theirs.add_child(csg_of(own))
				theirs.get_child(-1).position += own.step * copy
			if own.open:
				theirs.add_child(csg_of(own))
				theirs.get_child(-1).position.z += 2.0
		var rooms = await rooms_of(design)
		var ratio = rooms.get_volume() / await csg_volume(theirs)
		print("The ratio of volumes is %.6f" % ratio)
		check(absf(ratio - 1.0) < 0.001, "they agree")


func test_an_edit_rebuilds_it_and_a_mistake_leaves_the_last_good_one():
	var rooms = await rooms_of(StrewnRoomDesign.from_json('{"components": [{"name": "Cell"}]}'))
	var cell = rooms.design.components[0]
	equal(Array(rooms.get_unreachable_rooms()), ["Cell"], "what cannot be reached")
	check(
		ray(Vector3.ZERO, Vector3(0, 0, 9)) and ray(Vector3(0, 0, 9), Vector3.ZERO), "it is solid"
	)
	rooms.transform = Transform3D(Basis(Vector3.UP, PI / 2.0) * 2.0, Vector3(0, 3, 0))
	var stopped = rooms.move_body(Vector3.UP, Vector3(1e5, 0, 0), 0.5, 2.0)
	check(stopped.distance_to(Vector3(3.5, 1, 0)) < 0.02, "it stops at %s" % stopped)
	equal(
		[rooms.contains_body(stopped, 0.5, 2.0), rooms.contains_body(stopped, 0.7, 2.0)],
		[true, false],
		"it"
	)
	cell.open = ["front"]
	await built(rooms)
	await ticks(2)
	check(
		not ray(Vector3.UP, Vector3(20, 1, 0)) and not rooms.get_unreachable_rooms(), "it is open"
	)
	expect_error('"Cell": material cannot be "brass"')
	cell.material = "brass"
	await frames(3)
	expect_error("radius cannot be")
	equal(
		[rooms.move_body(Vector3.UP, Vector3.ONE, NAN, 2.0), rooms.is_built()],
		[Vector3.UP, false],
		"it"
	)
	equal(rooms.get_room_at(Vector3.UP), "Cell", "the room")
	rooms.copy_from = "home"
	await built(rooms)
	equal(rooms.get_room_at(Vector3(0, 5, 0)), "Living room", "the room of a built-in design")


func test_a_design_has_materials_of_its_own_and_is_saved_either_way():
	var design = StrewnRoomDesign.from_name("hangar")
	var text = design.to_json()
	ResourceSaver.save(design, "res://hangar.tres")
	var stored = ResourceLoader.load("res://hangar.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
	equal(
		[stored.to_json(), StrewnRoomDesign.from_json(text).to_json()], [text, text], "its copies"
	)
	design.materials.bay.set_shader_parameter("scale", 9.0)
	var scales = [design, stored].map(
		func(own): return JSON.parse_string(own.to_json()).materials.bay.scale
	)
	equal(scales, [9.0, 4.0], "the scales")


func test_an_interior_is_built_only_near_someone_and_scatter_always_keeps_out():
	var scatter = scatter_of(ground(400.0), rules_of(StrewnStandIn.KIND_CLUTTER, 2.0))
	var interiors = with(StrewnInteriors3D.new(), {file = "res://labs/rig.yaml"})
	var visitor = with(Node3D.new(), {position = Vector3(0, 0, 300)})
	camera.position = Vector3(900, 0, 0)
	add_child(interiors)
	add_child(visitor)
	interiors.add_visitor(visitor)
	await until(func(): return near(scatter, 10.0, Vector2(0, -16)).is_empty(), "a hangar is clear")
	var shown = func():
		return ["Hangar 1", "Hangar 2"].map(
			func(own): return interiors.get_rooms("North Rig", own) != null
		)
	equal(
		[shown.call(), ray(Vector3(0, 5, 16), Vector3(0, 50, 16))],
		[[false, false], {}],
		"it from afar"
	)
	check(near(scatter, 10.0, Vector2(60, 0)).size() > 10, "there are pieces outside")
	visitor.position.z = 80.0
	equal(await interiors.interior_built, ["North Rig", "Hangar 1"], "what is built")
	await ticks(2)
	check(
		shown.call() == [true, false] and ray(Vector3(0, 5, 16), Vector3(0, 50, 16)), "one is there"
	)
	expect_error("source cannot be used")
	interiors.source = "structures: 7"
	visitor.free()
	await until(func(): return not shown.call()[0], "the hangar goes")
	await frames(3)
	equal([shown.call(), interiors.get_actors().size()], [[false, false], 3], "what is left")


func test_the_lab_walks_into_both_hangars_and_their_quarters():
	var lab = load("res://labs/rooms.tscn").instantiate()
	add_child(lab)
	lab.visitor.get_node("Camera").make_current()
	var places = ["Outside"]
	for _tick in 4500:
		await get_tree().physics_frame
		if not lab.interiors.get_rooms("North Rig", "Hangar 1"):
			OS.delay_msec(1)
		if lab.whereabouts() != places[-1]:
			places.append(lab.whereabouts())
	var expected = ["Outside"]
	for hangar in ["Hangar 1, ", "Hangar 2, "]:
		for room in ["Main bay", "Corridor", "Quarters", "Corridor", "Main bay"]:
			expected.append(hangar + room)
		expected.append("Outside")
	equal(places, expected, "its way")
