extends "res://tests/studio.gd"
## The year, snow, rain and trampling, as they are drawn.

const ON_EVERY_RENDERER = ["*through_the_year*", "*snow_lies_on*", "*flattens*"]
const Foliage = preload("../doubles/foliage.gd")
const OWN_SHADER = """shader_type spatial;
#include "res://addons/strewn/shaders/season.gdshaderinc"
void fragment() { ALBEDO = vec3(0.1, 0.3, 0.1); STREWN_WEATHER; }"""

var season = StrewnSeason.new()


func _init():
	super()
	add_child(season)
	add_child(with(StrewnWind.new(), {strength = 0.0, process_mode = PROCESS_MODE_DISABLED}))


func is_green(color):
	return color.g > color.r * 1.1 and color.g > color.b * 1.2


func is_orange(color):
	return color.r > color.g * 1.15 and color.g > color.b * 1.5


func is_white(color):
	return minf(color.r, minf(color.g, color.b)) > 0.6


func at(changes):
	with(season, changes)
	return await picture()


func tree_of(recipe, distance = 30.0):
	var scatter = lone(0)
	scatter.rules.layers[0].rules[0].variants = [recipe]
	scatter.rules.layers[0].view_distance = 2000.0
	camera.fov = rad_to_deg(atan(8.0 / distance)) * 2.0
	camera.look_at_from_position(Vector3(0, 7, distance), Vector3(0, 6, 0))
	await settled_picture(scatter)
	return scatter


func goes_through_the_year(scatter):
	var cells = scatter.get_stats().cells_built
	var summer = await at({year = 0.5})
	var leaves = count(summer, is_green)
	check(leaves > 1500, "it has %d green pixels in summer" % leaves)
	var autumn = await at({year = 0.78})
	check(count(autumn, is_green) < leaves * 0.1, "it is not green in autumn")
	check(
		count(autumn, is_orange) > leaves * 0.4,
		"%d of %d are orange" % [count(autumn, is_orange), leaves]
	)
	var winter = await at({year = 1.0})
	check(covered(winter) < covered(summer) * 0.75, "%d cover winter" % covered(winter))
	check(count(winter, is_green) < leaves * 0.05, "it is not green in winter")
	equal(difference(await at({year = 2.5}), summer), 0, "the change after two years")
	equal([scatter.is_settled(), scatter.get_stats().cells_built], [true, cells], "the cells")
	scatter.free()


func test_a_tree_and_its_impostor_go_through_the_year_and_no_cell_is_built():
	await goes_through_the_year(await tree_of(plant("oak")))
	camera.add_to_group("strewn_ignore")
	var view = SubViewport.new()
	view.add_child(with(Camera3D.new(), {position = Vector3(0, 7, 500)}))
	add_child(view)
	var far = await tree_of(plant("oak"), 500.0)
	check(far.get_batches().all(func(own): return own.impostor), "it is an impostor")
	await goes_through_the_year(far)


func test_a_model_follows_its_leaf_cycle_and_a_spruce_stays():
	var model = with(StrewnModel.new(), {source = Foliage.tree(), leaf_cycle = "deciduous"})
	await goes_through_the_year(await tree_of(model))
	await tree_of(plant("spruce"))
	equal(difference(await at({year = 0.5}), await at({year = 0.0})), 0, "the spruce's change")


func test_trees_turn_one_by_one_and_flowers_have_their_months():
	var scatter = scatter_of(ground(90.0), rules_of(0, 15.0, {variants = [plant("birch")]}))
	look_down_by_distance(Vector3.UP * 40.0, 90.0)
	season.year = 0.68
	var image = await settled_picture(scatter)
	var crowns = near(scatter, 38.0).map(func(own): return color_on(image, own))
	check(crowns.any(is_green) and crowns.any(is_orange), "some are green, and some have turned")
	scatter.rules = rules_of(0, 2.0, {variants = [plant("poppy")]})
	look_down_by_distance(Vector3.UP * 10.0, 10.0)
	season.year = 0.5
	check(covered(await settled_picture(scatter)) > 200, "there are poppies in summer")
	equal(covered(await at({year = 0.05})), 0, "the poppies in January")


func test_snow_lies_on_everything_but_under_a_shelter_and_rain_darkens():
	var terrain = ground(64.0)
	var land = with(StrewnGround3D.new(), {terrain = terrain})
	add_child(land)
	var own = with(ShaderMaterial.new(), {shader = with(Shader.new(), {code = OWN_SHADER})})
	var standard = with(StandardMaterial3D.new(), {albedo_color = Color(0.4, 0.3, 0.2)})
	season.materials = [own, standard]
	var things = [await piece_node(rock("slab")), await piece_node(prop("cottage")), Node3D.new()]
	for material in season.materials:
		var box = with(BoxMesh.new(), {size = Vector3(6, 1, 6), material = material})
		things.append(with(MeshInstance3D.new(), {mesh = box}))
	for index in things.size():
		things[index].position = Vector3(index * 9.0 - 18.0, 0.3, 0.0)
		if not things[index].is_inside_tree():
			add_child(things[index])
	add_child(with(StrewnShelter3D.new(), {position = Vector3(0, 1, 10), size = Vector3(6, 4, 6)}))
	look_down(Vector3.UP * 30.0, 36.0)
	var patch = func(image, point):
		var corner = Vector2i(camera.unproject_position(point)) - Vector2i(5, 5)
		return image.get_region(Rect2i(corner, Vector2i(10, 10)))
	var dry = await settled_picture(land)
	var wet = await at({wetness = 1.0})
	var snowy = await at({wetness = 0.0, snow = 1.0})
	for thing in things:
		var patches = [dry, wet, snowy].map(patch.bind(thing.position + Vector3.BACK * 0.7))
		var whites = patches.map(count.bind(is_white))
		check(whites[0] < 40 and whites[2] > 60, "%s has %s white" % [thing, whites])
		patches.map(func(image): image.resize(1, 1, Image.INTERPOLATE_LANCZOS))
		check(
			patches[1].get_pixel(0, 0).v < patches[0].get_pixel(0, 0).v * 0.9, "%s is wet" % thing
		)
	equal(count(patch.call(snowy, Vector3(0, 0, 10)), is_white), 0, "the snow under the shelter")
	var low = count(await at({snow = 0.3}), is_white)
	check(count(await at({snow_heights = Vector2(-50, -10)}), is_white) > low + 20000, "by height")
	season.free()
	equal(difference(await picture(), dry), 0, "the change once it has gone")


func test_no_snow_lies_in_rooms():
	var rooms = with(StrewnRooms3D.new(), {design = StrewnRoomDesign.from_name("well")})
	add_child(rooms)
	await built(rooms)
	var middle = rooms.get_bounds().get_center()
	var shelf = with(PlaneMesh.new(), {material = StandardMaterial3D.new()})
	shelf.material.albedo_color = Color.DARK_GREEN
	season.materials = [shelf.material]
	add_child(with(MeshInstance3D.new(), {mesh = shelf, position = middle, layers = 2}))
	camera.cull_mask = 2
	camera.look_at_from_position(middle + Vector3.UP, middle, Vector3.FORWARD)
	var last_level = with(StrewnSeason.new(), {materials = [shelf.material]})
	add_child(last_level)
	last_level.free()
	equal(count(await at({snow = 1.0}), is_white), 0, "the snow inside")
	rooms.free()
	await frames(2)
	check(count(await picture(), is_white) > 5000, "it lies there once they have gone")


## A slice of grass, from the side.
func meadow():
	var grass = with(StrewnGrass3D.new(), {terrain = ground(64.0)})
	add_child(grass)
	camera.set_orthogonal(2.0, 5.6, 6.4)
	camera.position = Vector3(0, 0.9, 6)
	await settled_picture(grass)
	return grass


func test_a_trampler_flattens_grass_and_a_fern_which_rise_again():
	var grass = await meadow()
	var world = with(StrewnWorld3D.new(), {terrain = grass.terrain, sky = null})
	world.add_child(with(StrewnGround3D.new(), {visible = false}))
	add_child(world)
	await settled_picture(world)
	var trampler = with(StrewnTrampler3D.new(), {radius = 1.5, rise_time = 0.3, enabled = false})
	# It is not among the 64 that stamp in the first frame.
	for index in 70:
		add_child(with(StrewnTrampler3D.new(), {position = Vector3(-60, 0, index)}))
	add_child(trampler)
	for subject in ["grass", "fern"]:
		var high = func(image): return covered(image.get_region(Rect2i(60, 0, 200, 196)))
		var standing = await picture()
		check(high.call(standing) > 100, "the %s stands" % subject)
		with(trampler, {enabled = true, position = Vector3.UP * 3.0})
		await frames(3)
		equal(difference(await picture(), standing), 0, "the change under one that is in the air")
		trampler.position = Vector3.ZERO
		var screen = get_viewport().get_texture()
		var is_flat = func(): return high.call(screen.get_image()) < high.call(standing) * 0.2
		await until(is_flat, "the %s is flat" % subject)
		trampler.enabled = false
		await until(func(): return difference(screen.get_image(), standing) < 20, "it has risen")
		grass.hide()
		var fern = level_node(plant("fern").build(), 0)
		add_child(fern)


func test_snow_buries_grass_and_keeps_tracks_until_it_melts():
	var grass = await meadow()
	var blades = covered(await picture())
	check(covered(await at({snow = 1.0})) < blades * 0.2, "the grass is buried")
	var land = with(StrewnGround3D.new(), {terrain = grass.terrain})
	var trampler = with(StrewnTrampler3D.new(), {radius = 1.0, rise_time = 0.1, enabled = false})
	add_child(land)
	add_child(trampler)
	grass.free()
	look_down(Vector3.UP * 5.0, 8.0)
	var fresh = await settled_picture(land)
	trampler.enabled = true
	await frames(10)
	trampler.enabled = false
	await get_tree().create_timer(0.5).timeout
	check(difference(await picture(), fresh) > 1000, "the track stays")
	await at({snow = 0.0})
	equal(difference(await at({snow = 1.0}), fresh), 0, "the tracks in new snow")


func test_mown_grass_is_short_and_burnt_ground_is_ash():
	var grass = await meadow()
	var blades = covered(await picture())
	grass.mow(Vector3.ZERO, 4.0)
	var stubble = covered(await settled_picture(grass))
	check(stubble > 0 and stubble < blades * 0.5, "%d pixels of %d are left" % [stubble, blades])
	var land = with(StrewnGround3D.new(), {terrain = grass.terrain})
	add_child(land)
	grass.clear_changes()
	await settle(grass)
	look_down(Vector3.UP * 5.0, 8.0)
	var before = (await settled_picture(land)).get_pixel(160, 120)
	grass.burn(Vector3.ZERO, 3.0)
	await settle(grass)
	var after = (await settled_picture(land)).get_pixel(160, 120)
	check(
		after.v < before.v and after.s < before.s * 0.4, "it goes from %s to %s" % [before, after]
	)
