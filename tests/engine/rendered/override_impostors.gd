extends "res://tests/impostor_studio.gd"
## Impostors of pieces with a material override, and of shaders that follow the season.


## A shader for a material override, as the manual has it, in one colour.
func painted(color):
	var code = """shader_type spatial;
	#include "res://addons/strewn/shaders/scatter_swap.gdshaderinc"
	uniform vec3 paint : source_color;
	void vertex() { STREWN_SWAP; }
	void fragment() { ALBEDO = paint; }"""
	var material = with(ShaderMaterial.new(), {shader = with(Shader.new(), {code = code})})
	material.set_shader_parameter("paint", color)
	return material


func test_pieces_with_a_material_override_look_as_their_meshes_do():
	var spire = rock("spire", {size = Vector3(4, 9, 4), texture_size = 128})
	await compare("painted spire", spire, 240.0, Color.WHITE, painted(Color.TEAL))
	var leaves = with(Foliage.leaf_material(), {albedo_color = Color(0.9, 0.4, 0.1)})
	var model = with(StrewnModel.new(), {source = Foliage.tree()})
	await compare("autumn model", model, 100.0, Color.WHITE, leaves)


func test_an_impostor_follows_the_material_overrides_of_its_rule_and_its_scatter():
	var scatter = grove(with(StrewnModel.new(), {source = Foliage.tree()}))
	var rule = scatter.rules.layers[0].rules[0]
	camera.look_at_from_position(Vector3(0, 20, 120), Vector3.ZERO)
	for step in [
		[scatter, null, [false, false]],
		[scatter, painted(Color.RED), [false, true]],
		[scatter, painted(Color.BLUE), [true, false]],
		[scatter, null, [false, false]],
		[rule, painted(Color.RED), [false, true]],
	]:
		step[0].material_override = step[1]
		await shown(scatter, 400.0)
		check(has_only_impostors(scatter), "it has impostors")
		equal([shows(is_blue), shows(is_red)], step[2], "whether they are blue and red")
	rule.material_override.set_shader_parameter("paint", Color.BLUE)
	await until(shows.bind(is_blue), "they follow a uniform")
	var shader = rule.material_override.shader
	shader.code = shader.code.replace("= paint", "= paint.bgr")
	await until(shows.bind(is_red), "they follow the shader")


func test_a_material_override_has_an_impostor_unless_it_is_added_and_is_freed_when_replaced():
	var scatter = grove(with(StrewnModel.new(), {source = Foliage.tree()}))
	var rule = scatter.rules.layers[0].rules[0]
	var added = BaseMaterial3D.BLEND_MODE_ADD
	rule.material_override = with(StandardMaterial3D.new(), {blend_mode = added})
	await shown(scatter, 400.0)
	check(has_only_meshes(scatter), "what is added to its background has none")
	rule.material_override.blend_mode = BaseMaterial3D.BLEND_MODE_MIX
	await until(has_only_impostors.bind(scatter), "it gains one")
	rule.material_override.blend_mode = added
	await until(has_only_meshes.bind(scatter), "it loses it")
	var old = weakref(rule.material_override)
	rule.material_override = null
	await until(func(): return old.get_ref() == null, "the material is freed")


## The colours of a grove's meshes and of its impostors, from the side.
func mesh_and_impostor(scatter, start):
	var colors = []
	sun.rotation = Vector3(-0.6, 0.4, 0)
	camera.look_at_from_position(Vector3(0, start * 0.5, start * 0.85), Vector3.ZERO)
	for height in [start * 0.62, start * 1.7]:
		await shown(scatter, height)
		colors.append((await look()).color)
	check(has_only_impostors(scatter), "it has impostors")
	return colors


func test_a_copy_of_the_plant_shader_sways_and_turns_whenever_its_impostor_was_rendered():
	var season = with(StrewnSeason.new(), {year = 0.02, snow = 1.0})
	add_child(season)
	var scatter = grove(plant("maple"))
	var material = plant("maple").build().materials[0].duplicate()
	material.shader = with(Shader.new(), {code = material.shader.code + "// %f" % randf()})
	scatter.rules.layers[0].rules[0].material_override = material
	await shown(scatter, 400.0)
	var seen = []
	for year in [0.5, 0.76]:
		with(season, {year = year, snow = 0.0})
		seen.append(await mesh_and_impostor(scatter, 135.0))
		check(seen[-1][0].distance_to(seen[-1][1]) < seen[-1][0].length() * 0.1, str(seen[-1]))
	check(seen[1][1].x > seen[0][1].x * 1.3, "it turns: %s" % [seen])
	var wind = with(find_children("*", "StrewnWind", false, false)[0], {process_mode = 4})
	var still = await picture()
	wind.strength = 1.0
	check(difference(await picture(), still) > 50, "it moves in the wind")


func test_a_shader_that_reads_the_year_is_rendered_again_and_has_no_snow_unless_it_asks():
	var season = with(StrewnSeason.new(), {year = 0.4, snow = 1.0})
	add_child(season)
	var material = painted(Color.BLUE)
	var include = ShaderInclude.new()
	include.code = """#include "res://addons/strewn/shaders/season.gdshaderinc"
	#define BY_YEAR(color) (strewn_year() < 0.45 ? color : color.bgr) // No STREWN_WEATHER."""
	ResourceSaver.save(include, "user://year.gdshaderinc")
	var code = material.shader.code.replace(
		"uniform", '#include "user://year.gdshaderinc"\nuniform'
	)
	material.shader.code = code.replace("= paint", "= BY_YEAR(paint)")
	var tree = Foliage.tree(material)
	tree.surface_set_material(0, material)
	var scatter = grove(with(StrewnModel.new(), {source = tree}))
	var colors = await mesh_and_impostor(scatter, 135.0)
	check(shows(is_blue) and colors[0].distance_to(colors[1]) < 0.05, "it is blue: %s" % [colors])
	season.year = 0.8
	await until(shows.bind(is_red), "it turns red")
