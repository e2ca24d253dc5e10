extends "res://tests/studio.gd"
## A piece looks the same once it has been taken.

const ON_EVERY_RENDERER = ["*tint*"]
const OWN_SHADER = """shader_type spatial;
#include "res://addons/strewn/shaders/scatter_swap.gdshaderinc"
void vertex() { STREWN_SWAP; }
void fragment() { ALBEDO = COLOR.rgb; }"""


func mean_color(image):
	var sum = Color(0, 0, 0, 0)
	for y in range(0, image.get_height(), 2):
		for x in range(0, image.get_width(), 2):
			sum += (
				Color(0, 0, 0, 0) if is_backdrop(image.get_pixel(x, y)) else image.get_pixel(x, y)
			)
	check(sum.a > 100.0, "the piece is in view")
	return Vector3(sum.r, sum.g, sum.b) / sum.a


func test_each_kind_keeps_its_tint():
	var own = with(ShaderMaterial.new(), {shader = with(Shader.new(), {code = OWN_SHADER})})
	var model = with(StrewnModel.new(), {source = BoxMesh.new()})
	var tint = Color(1.0, 0.5, 0.3)
	look_down(Vector3.UP * 6.0, 3.0)
	for recipe in [stand_in(0), rock("boulder"), plant("hazel"), prop("crate"), model, null]:
		var changes = {variants = [recipe if recipe else model], chance = 0.0, name = "it"}
		var rules = rules_of(0, 48.0, changes.merged({tint_from = tint, tint_to = tint}))
		var scatter = with(
			scatter_of(ground(40.0), rules), {material_override = null if recipe else own}
		)
		var id = scatter.plant_piece("", "it", Transform3D.IDENTITY)
		var scattered = mean_color(await settled_picture(scatter))
		var body = scatter.take_piece(id)
		scatter.free()
		add_child(body)
		var taken = mean_color(await picture())
		check(scattered.distance_to(taken) < 0.04, "%s is %s, not %s" % [recipe, taken, scattered])
		body.free()


func test_a_piece_keeps_its_rules_material():
	var blue = with(StandardMaterial3D.new(), {albedo_color = Color.BLUE})
	var changes = {chance = 0.0, name = "it", material_override = blue}
	var scatter = scatter_of(ground(40.0), rules_of(0, 48.0, changes))
	var body = scatter.take_piece(scatter.plant_piece("", "it", Transform3D.IDENTITY))
	var material = body.get_node("Look/Lod0").get_active_material(0)
	check(material is StandardMaterial3D and material.albedo_color.r == 0.0, "it is blue")
	body.free()
