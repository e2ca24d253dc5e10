@tool
extends "res://tests/terrain3d_suite.gd"
## The editor saves what a game cannot ask Terrain3D for.


func test_names_and_heights_of_textures_are_copied_and_outlast_the_textures():
	while EditorInterface.get_resource_filesystem().is_scanning():
		await frames(1)
	await frames(30)
	var terrain = terrain_of(1.0, SQUARE, func(_at): return paint(0, 1, 102))
	add_textures(terrain, {Rock = Color(1, 0, 0, 0.25), Grass = Color.GREEN})
	var scatter = clutter({biomes = ["Grass"]})
	var found = places(scatter)
	check(found.size() > 5000, "the higher texture is drawn")
	equal(Array(scatter.terrain.texture_names), ["Rock", "Grass"], "the saved names")
	equal(Array(scatter.terrain.texture_heights), [0.25, 1.0], "the saved heights")
	terrain.assets.get_texture_list().clear()
	check(places(scatter) == found, "the pieces stay once Terrain3D has dropped its textures")
