extends RefCounted
## The baseline that rocks are judged against: a ball pushed about by noise, with a noise texture.


## As large as a boulder of `size`, with as many triangles.
static func make(size: Vector3, color: Color) -> MeshInstance3D:
	var ball: SphereMesh = SphereMesh.new()
	ball.radial_segments = 15
	ball.rings = 10
	var noise: FastNoiseLite = FastNoiseLite.new()
	noise.frequency = 1.1
	noise.fractal_octaves = 3
	var surface: SurfaceTool = SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for corner: Vector3 in ball.get_faces():
		var pushed: Vector3 = corner * (1.0 + 0.4 * noise.get_noise_3dv(corner))
		surface.add_vertex((pushed * Vector3(1.0, 1.3, 1.0) + Vector3.UP * 0.35) * size)
	surface.generate_normals()

	noise.frequency = 0.03
	noise.fractal_octaves = 6
	var mottle: Image = noise.get_seamless_image(512, 512)
	var bumps: Image = mottle.duplicate()
	bumps.bump_map_to_normal_map(6.0)
	mottle.convert(Image.FORMAT_RGB8)
	mottle.adjust_bcs(1.7, 0.3, 1.0)
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = color * 1.45
	material.albedo_texture = _texture(mottle)
	material.normal_enabled = true
	material.normal_texture = _texture(bumps)
	material.metallic_specular = 0.1
	material.uv1_triplanar = true
	material.uv1_scale = Vector3.ONE * 0.5
	var instance: MeshInstance3D = MeshInstance3D.new()
	instance.mesh = surface.commit()
	instance.material_override = material
	return instance


static func _texture(picture: Image) -> ImageTexture:
	picture.generate_mipmaps()
	return ImageTexture.create_from_image(picture)
