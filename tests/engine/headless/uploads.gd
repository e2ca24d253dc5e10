extends "res://tests/suite.gd"
## What nodes share of a piece, and when it is uploaded again or freed.


func test_maps_are_shared_by_all_users_and_freed_with_the_last():
	# Large enough to go through a worker.
	var recipe = rock("litter", {texture_size = 512})
	var scatter = scatter_of(ground(20.0), rules_of(0, 6.0, {variants = [recipe]}))
	await settle(scatter)
	var node = await piece_node(recipe)
	var color_map = weakref(node.get_piece().materials[0].albedo_texture)
	equal(color_map.get_ref().get_width(), 512, "the map's width")
	equal(recipe.build().materials[0].albedo_texture, color_map.get_ref(), "another piece's map")
	node.free()
	await frames(2)
	check(color_map.get_ref() != null, "the scatter draws with the same map")
	scatter.free()
	await frames(2)
	equal(color_map.get_ref(), null, "the map, with only the recipe left")


func test_an_edit_to_a_models_material_keeps_its_piece():
	var material = StandardMaterial3D.new()
	var recipe = with(StrewnModel.new(), {source = with(BoxMesh.new(), {material = material})})
	var node = await piece_node(recipe)
	var first = node.get_piece()
	var earlier = recipe.build()
	var has_map = func(piece): return "NORMAL_MAP" in piece.materials[0].shader.code
	material.normal_enabled = true
	material.emit_changed()
	await built(node)
	equal(node.get_piece(), first, "the piece after a new feature")
	equal([has_map.call(first), has_map.call(earlier)], [true, false], "which have a normal map")
	recipe.source.size.y = 3.0
	await until(func(): return node.get_piece() != first, "new geometry gives a new piece")
	var taller = node.get_piece()
	material.uv1_triplanar = true
	material.emit_changed()
	await built(node)
	check(node.get_piece() != taller, "so does a material that cannot swap LODs")
