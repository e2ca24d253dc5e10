extends "res://tests/suite.gd"
## Trunks block, and the rest does not.


func test_rays_hit_scattered_trunks_and_pass_through_leaves():
	var scatter = lone(0)
	scatter.add_collision_source(camera)
	for species in ["oak", "spruce", "stump", "hazel", "hedge", "reeds"]:
		scatter.rules.layers[0].rules[0].variants = [plant(species)]
		await settle(scatter)
		var at_foot = ray(Vector3(0, 0.4, 9), Vector3(0, 0.4, 0))
		equal(not at_foot.is_empty(), species in ["oak", "spruce", "stump"], "a hit on " + species)
		check(not at_foot or at_foot.position.z < 0.8, "it is on the bark")
		equal(ray(Vector3(1.5, 30, 0), Vector3(1.5, 0.1, 0)), {}, "what is hit beside the trunk")
