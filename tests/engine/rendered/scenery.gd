extends "res://tests/studio.gd"
## Clouds, the far horizon, birds and smoke.

const ON_EVERY_RENDERER = ["*"]


func instance(path):
	var node = load("res://addons/strewn/%s.tscn" % path).instantiate()
	add_child(node)
	return node


func test_cloud_cover_sets_how_much_of_the_sky_has_cloud():
	camera.environment = null
	camera.transform = Transform3D(Basis(Vector3.RIGHT, 0.9), Vector3.ZERO)
	var material = instance("skies/noon").environment.sky.sky_material
	var shares = []
	for cover in [0.0, 0.45, 1.0]:
		material.set_shader_parameter("cloud_cover", cover)
		await frames(3)
		shares.append(count(await picture(), func(color): return color.s < 0.22) / 76800.0)
	check(shares[0] < 0.1 and shares[2] > 0.9, "clear and overcast: %s" % [shares])
	check(shares[1] > 0.15 and shares[1] < 0.85, "broken cloud: %s" % [shares])


func test_the_horizon_is_land_in_a_ring_that_leaves_the_middle_clear():
	instance("worlds/horizon")
	await frames(3)
	camera.set_orthogonal(40000.0, 10.0, 3000.0)
	camera.transform = Transform3D(Basis(Vector3.RIGHT, -PI / 2.0), Vector3.UP * 3000.0)
	var image = await picture()
	var share = covered(image) / (PI * (19.0 * 19.0 - 6.8 * 6.8) * 36.0)
	check(share > 0.1 and share < 0.7, "%s of the ring is above the sea" % share)
	equal(covered(image.get_region(Rect2i(130, 90, 60, 60))), 0, "the land in the middle 10 km")


func test_birds_fly_round_their_node():
	instance("worlds/birds").position = Vector3(500, 0, 0)
	look_down(Vector3(500, 60, 0), 70.0)
	var first = await picture()
	check(covered(first) > 5, "they are drawn")
	await get_tree().create_timer(0.5).timeout
	check(difference(first, await picture()) > 5, "they move")


func test_a_farm_smokes_above_its_roofs_unless_told_not_to():
	scatter_of(ground(300.0), rules_of(StrewnStandIn.KIND_CLUTTER, 50.0))
	var farm = with(StrewnSettlement3D.new(), {kind = 1, radius = 30.0})
	add_child(farm)
	camera.set_orthogonal(60.0, 0.1, 200.0)
	camera.transform = Transform3D(Basis(), Vector3(0, 20, 100))
	var pictures = []
	for smoke in [true, false]:
		farm.smoke = smoke
		await built(farm)
		pictures.append(await picture())
	# The rows from 7.5 m up.
	var sky = Rect2i(0, 0, 320, 170)
	var puffs = covered(pictures[0].get_region(sky)) - covered(pictures[1].get_region(sky))
	check(puffs > 30, "the smoke covers %d pixels" % puffs)
