extends RefCounted
## A tree as an artist would make one: a trunk, and leaf cards with a cut-out texture.


static func tree(leaves = null, cards = 1000):
	var trunk = CylinderMesh.new()
	trunk.top_radius = 0.15
	trunk.bottom_radius = 0.3
	trunk.height = 5.0
	var tool = SurfaceTool.new()
	tool.append_from(trunk, 0, Transform3D.IDENTITY.translated(Vector3.UP * 2.5))
	var bark = StandardMaterial3D.new()
	bark.albedo_color = Color.SADDLE_BROWN
	tool.set_material(bark)
	var mesh = tool.commit()
	tool.clear()
	var random = RandomNumberGenerator.new()
	random.seed = 5
	var card = QuadMesh.new()
	card.size = Vector2(0.5, 0.5)
	for _index in cards:
		var turn = Basis.from_euler(Vector3(random.randf(), random.randf(), random.randf()) * TAU)
		var out = Vector3(random.randfn(), random.randfn(), random.randfn()).normalized()
		var at = out * pow(random.randf(), 0.33) * 2.4 + Vector3.UP * 5.0
		tool.append_from(card, 0, Transform3D(turn, at))
	tool.set_material(leaves if leaves else leaf_material())
	return tool.commit(mesh)


static func leaf_material():
	var image = Image.create_empty(64, 64, false, Image.FORMAT_RGBA8)
	for index in 64 * 64:
		var at = Vector2(index % 64, index / 64)
		image.set_pixelv(at, Color(1, 1, 1, float(at.distance_to(Vector2(32, 32)) < 28.0)))
	image.generate_mipmaps()
	var material = StandardMaterial3D.new()
	material.albedo_color = Color(0.3, 0.55, 0.2)
	material.albedo_texture = ImageTexture.create_from_image(image)
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	return material


## Leaves as a shader draws them: `vertex` and `fragment` are added to its own code.
static func leaf_shader(vertex = "", fragment = ""):
	var material = ShaderMaterial.new()
	material.shader = Shader.new()
	var code = """shader_type spatial;
render_mode cull_disabled;
uniform sampler2D leaf : source_color;
uniform vec3 low : source_color = vec3(0.15, 0.35, 0.1);
uniform vec3 high : source_color = vec3(0.55, 0.6, 0.15);
uniform float clock;
varying float up;
void vertex() {
	up = clamp((VERTEX.y - 3.0) / 4.0, 0.0, 1.0);
	%s
}
void fragment() {
	ALBEDO = mix(low, high, up);
	ALPHA = texture(leaf, UV).a;
	ALPHA_SCISSOR_THRESHOLD = 0.5;
	%s
}"""
	material.shader.code = code % [vertex, fragment]
	material.set_shader_parameter("leaf", leaf_material().albedo_texture)
	return material
