extends SubViewport
## Plain ground under a low sun, a 1.8 m figure, and a camera that takes one tile at a time.

const Figure: GDScript = preload("res://actors/figure.gd")

const FOV_DEGREES: float = 40.0
const GROUND_COLOR: Color = Color(0.42, 0.43, 0.33)


## How one tile is taken.
class Shot:
	var label: String = ""
	## Where the camera looks, and from how far.
	var target: Vector3 = Vector3.UP
	var distance: float = 5.0
	## Round from +Z, and up from the level.
	var bearing_degrees: float = 20.0
	var rise_degrees: float = 12.0
	var fov_degrees: float = FOV_DEGREES
	var slope_degrees: float = 0.0
	## Night, with a lamp beside the camera.
	var lamp: bool = false
	## Where the figure stands in X and Z, or INF for none.
	var figure: Vector2 = Vector2.INF

	## Frames what is above the ground of `bounds`, with the figure beside it.
	func frame(bounds: AABB, aspect: float) -> Shot:
		var height: float = bounds.end.y
		var width: float = Vector2(bounds.size.x, bounds.size.z * 0.6).length()
		figure = Vector2(bounds.size.x * 0.46 + 0.6, bounds.size.z * 0.1)
		if width < 1.0:
			figure = Vector2(0.45, -0.35)
			width = 1.0
		else:
			height = maxf(height, 2.0)
			width += 1.6
		target = Vector3(0.0, height * 0.45, 0.0)
		var reach: float = maxf(height * 0.6, width * 0.5 / aspect)
		distance = reach / tan(deg_to_rad(fov_degrees / 2.0)) + bounds.size.z * 0.25
		return self


var _camera: Camera3D = Camera3D.new()
var _sun: DirectionalLight3D = DirectionalLight3D.new()
var _lamp: OmniLight3D = OmniLight3D.new()
var _ground: MeshInstance3D = MeshInstance3D.new()
var _figure: Figure = Figure.new()
var _label: Label = Label.new()


func _init() -> void:
	own_world_3d = true
	msaa_3d = Viewport.MSAA_4X
	render_target_update_mode = SubViewport.UPDATE_DISABLED
	_sun.light_color = Color(1.0, 0.95, 0.85)
	_sun.light_energy = 1.6
	_sun.rotation = Vector3(-0.52, -0.85, 0.0)
	_sun.shadow_enabled = true
	_sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	_lamp.light_color = Color(1.0, 0.8, 0.55)
	_lamp.omni_attenuation = 0.3
	_lamp.light_energy = 3.0
	_ground.mesh = _ground_mesh()
	_ground.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	_figure.build(Color(0.2, 0.33, 0.55), 0.35, 1.8, false)
	_figure.rotation.y = PI
	_label.position = Vector2(8.0, 4.0)
	_label.add_theme_constant_override("outline_size", 5)
	_label.add_theme_color_override("font_outline_color", Color(0.1, 0.12, 0.16))
	for child: Node in [_camera, _sun, _lamp, _ground, _figure, _label]:
		add_child(child)


## A picture of `subject`, which is freed.
func take(subject: Node3D, shot: Shot, tile: Vector2i) -> Image:
	size = tile
	add_child(subject)
	var slope: float = deg_to_rad(shot.slope_degrees)
	var turn: Vector3 = Vector3(-shot.rise_degrees, shot.bearing_degrees, 0.0) * PI / 180.0
	_camera.basis = Basis.from_euler(turn)
	_camera.position = shot.target + _camera.basis.z * shot.distance
	_camera.fov = shot.fov_degrees
	_camera.environment = _environment(shot.lamp)
	_sun.visible = not shot.lamp
	_sun.directional_shadow_max_distance = shot.distance * 2.0 + 4.0
	_lamp.visible = shot.lamp
	_lamp.position = shot.target + _camera.basis * Vector3(-2.6, 0.6, 2.4)
	_lamp.omni_range = 12.0
	_ground.rotation.z = -slope
	_figure.visible = shot.figure.is_finite()
	if _figure.visible:
		_figure.position = Vector3(shot.figure.x, -shot.figure.x * tan(slope), shot.figure.y)
	_label.text = shot.label
	await get_tree().process_frame
	render_target_update_mode = SubViewport.UPDATE_ONCE
	await RenderingServer.frame_post_draw
	subject.free()
	return get_texture().get_image()


## Tiles of one size, in rows of `columns`.
static func sheet(tiles: Array[Image], columns: int) -> Image:
	var step: Vector2i = tiles[0].get_size() + Vector2i(2, 2)
	var whole: Vector2i = step * Vector2i(columns, ceili(tiles.size() / float(columns)))
	var picture: Image = Image.create(whole.x - 2, whole.y - 2, false, tiles[0].get_format())
	picture.fill(Color.WHITE)
	for index: int in tiles.size():
		var place: Vector2i = step * Vector2i(index % columns, floori(index / float(columns)))
		picture.blit_rect(tiles[index], Rect2i(Vector2i.ZERO, step), place)
	return picture


func _environment(night: bool) -> Environment:
	var environment: Environment = Environment.new()
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = Color(0.05, 0.06, 0.1) if night else Color(0.66, 0.77, 0.9)
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = Color(0.72, 0.79, 0.92)
	environment.ambient_light_energy = 0.06 if night else 0.75
	environment.tonemap_mode = Environment.TONE_MAPPER_ACES
	environment.tonemap_exposure = 0.88
	environment.tonemap_white = 5.0
	return environment


func _ground_mesh() -> Mesh:
	var noise: FastNoiseLite = FastNoiseLite.new()
	noise.frequency = 0.02
	noise.fractal_octaves = 6
	noise.fractal_gain = 0.8
	var mottle: Image = noise.get_seamless_image(512, 512)
	mottle.convert(Image.FORMAT_RGB8)
	mottle.adjust_bcs(1.7, 0.22, 1.0)
	mottle.generate_mipmaps()
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = GROUND_COLOR * 1.5
	material.albedo_texture = ImageTexture.create_from_image(mottle)
	material.metallic_specular = 0.0
	material.uv1_scale = Vector3.ONE * 150.0
	var plane: PlaneMesh = PlaneMesh.new()
	plane.size = Vector2.ONE * 1500.0
	plane.material = material
	return plane
