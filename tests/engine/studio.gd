extends "res://tests/suite.gd"
## What the rendered suites have: even light, a magenta backdrop, and a camera that looks down.

const BACKDROP = Color.MAGENTA

var environment = Environment.new()
var _perspective


func _init():
	super()
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = BACKDROP
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = Color.WHITE
	environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	camera.environment = environment


## An orthogonal picture, `size` metres high.
func look_down(from, size):
	camera.set_orthogonal(size, 0.1, from.y + 50.0)
	camera.transform = Transform3D(Basis(Vector3.RIGHT, -PI / 2.0), from)


## The same picture, with the LODs that a perspective camera at `from` needs. So the picture keeps
## its framing while the distance changes.
func look_down_by_distance(from, size):
	if not _perspective:
		_perspective = Camera3D.new()
		var view = SubViewport.new()
		view.add_child(_perspective)
		add_child(view)
		camera.add_to_group("strewn_ignore")
	look_down(from, size)
	_perspective.transform = camera.transform


func picture():
	for _frame in 2:
		await RenderingServer.frame_post_draw
	return get_viewport().get_texture().get_image()


func settled_picture(node):
	get_viewport().disable_3d = true
	await settle(node)
	get_viewport().disable_3d = false
	return await picture()


func is_backdrop(color):
	return color.r > 0.9 and color.g < 0.1 and color.b > 0.9


func count(image, matches):
	var total = 0
	for y in image.get_height():
		for x in image.get_width():
			total += int(matches.call(image.get_pixel(x, y)))
	return total


func covered(image):
	return count(image, func(color): return not is_backdrop(color))


## How many pixels differ clearly.
func difference(image, other):
	var total = 0
	for y in image.get_height():
		for x in image.get_width():
			var gap = image.get_pixel(x, y) - other.get_pixel(x, y)
			total += int(absf(gap.r) + absf(gap.g) + absf(gap.b) > 0.15)
	return total


func color_on(image, piece):
	return image.get_pixelv(Vector2i(camera.unproject_position(piece.transform.origin)))


## The level or ring that a debug view shows on a piece, or -1.
func debug_index(image, piece):
	return debug_index_of(color_on(image, piece))


func debug_index_of(color):
	var hues = [0.01, 0.135, 0.36, 0.61, 0.79]
	return hues.find_custom(func(hue): return absf(color.h - hue) < 0.04 and color.s > 0.5)
