extends "res://tests/suite.gd"
## A StrewnHeightmap's raw formats, holes and 8-bit images.

const SIDE = 65


func wave(x, z):
	return 0.5 + 0.25 * sin(x * 0.11) + 0.2 * cos(z * 0.07)


## A heightmap of `wave`, whose samples `put` writes to a StreamPeerBuffer.
func raw_file(file, is_big_endian, put):
	var out = with(StreamPeerBuffer.new(), {big_endian = is_big_endian})
	for pixel in SIDE * SIDE:
		put.call(out, wave(pixel % SIDE, pixel / SIDE))
	FileAccess.open("user://" + file, FileAccess.WRITE).store_buffer(out.data_array)
	return with(StrewnHeightmap.new(), {file = "user://" + file, size = Vector2.ONE * (SIDE - 1)})


func test_each_raw_format_is_named_by_the_error_and_then_read():
	var writers = {
		UINT8 = func(out, share): out.put_u8(roundi(share * 255)),
		UINT16 = func(out, share): out.put_u16(roundi(share * 65535)),
		INT16 = func(out, share): out.put_16(roundi(share * 1000 - 400)),
		FLOAT16 = func(out, share): out.put_half(share),
		FLOAT32 = func(out, share): out.put_float(share),
	}
	for constant in ClassDB.class_get_integer_constant_list("StrewnHeightmap", true):
		if constant == "RAW_UNSET":
			continue
		var kind = constant.get_slice("_", 1)
		var terrain = raw_file("heights.raw", constant.ends_with("BE"), writers[kind])
		if kind == "INT16":
			with(terrain, {height_scale = 0.001, height_offset = 0.4})
		if constant != "RAW_UINT16_LE":
			expect_error("so set raw_format to %s." % constant)
			check(is_nan(terrain.get_height(Vector2.ZERO)), constant + " is refused while unset")
			terrain.raw_format = ClassDB.class_get_integer_constant("StrewnHeightmap", constant)
		check(absf(terrain.get_height(Vector2(5, -9)) - wave(37, 23)) < 0.002, constant)
	expect_error("raw_format cannot be 10")
	StrewnHeightmap.new().raw_format = 10


func test_nothing_grows_in_a_hole_and_nothing_is_solid_there():
	var terrain = ground(200.0, func(at): return NAN if at.length() < 30.0 else 2.0)
	check(is_nan(terrain.get_height(Vector2.ZERO)), "there is no height in the hole")
	var pieces = near(scatter_of(terrain, rules_of(StrewnStandIn.KIND_CLUTTER, 4.0)), 100.0)
	check(pieces.size() > 1000, "%d pieces grow round it" % pieces.size())
	check(pieces.all(func(piece): return ground_point(piece).length() > 29.0), "none is in it")
	var solid = with(StrewnGround3D.new(), {terrain = terrain})
	add_child(solid)
	solid.make_solid(Vector3.ZERO, 60.0)
	await ticks(2)
	equal(ray(Vector3(1, 9, 1), Vector3(1, -9, 1)), {}, "what a ray into the hole hits")
	check(not ray(Vector3(50, 9, 1), Vector3(50, -9, 1)).is_empty(), "the rest is solid")


func test_an_image_that_may_have_lost_bits_says_so_once():
	var image = Image.create_empty(9, 9, false, Image.FORMAT_L8)
	image.fill(Color.WHITE)
	var terrain = with(StrewnHeightmap.new(), {image = image, height_scale = 102.0})
	expect_error("image has 8 bits, so the ground rises in steps of 0.40 m")
	for _time in 2:
		equal(terrain.get_height(Vector2.ZERO), 102.0, "the height")
		terrain.invalidate(Rect2(0, 0, 1, 1))
	image.convert(Image.FORMAT_RF)
	terrain = with(StrewnHeightmap.new(), {image = image, height_scale = 102.0})
	equal(terrain.get_height(Vector2.ZERO), 102.0, "the height of floats")
