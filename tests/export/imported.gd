extends SceneTree
## Checks exported models and baked scenes, in a project without the addon.


func _initialize():
	var count = 0
	for kit in DirAccess.get_directories_at("res://models"):
		for file in DirAccess.get_files_at("res://models/" + kit):
			if file.ends_with(".glb"):
				_check("res://models/%s/%s" % [kit, file])
				count += 1
	_check_baked("res://StrewnRock.scn", 3)
	_check_baked("res://StrewnPlant.scn", 4)
	_check_baked("res://StrewnProp.scn", 3)
	print("%d models were imported" % count)
	quit(0 if count > 0 else 1)


func _check(path):
	var piece = JSON.parse_string(FileAccess.get_file_as_string(path.get_basename() + ".json"))
	var scene = load(path).instantiate()
	var shown = scene.find_children("*", "MeshInstance3D")
	var material = shown[0].mesh.surface_get_material(0)
	var painted = material.albedo_texture != null and material.normal_texture != null
	var indices = shown[0].mesh.surface_get_array_index_len(0)
	if shown.size() != 1 or indices != piece.levels[0].triangles * 3:
		push_error("%s does not show its finest level alone" % path)
	if painted != (piece.recipe.kit == "rock"):
		push_error("%s has the wrong maps" % path)
	if piece.recipe.kit == "prop" and material.albedo_texture.get_width() != 2048:
		push_error("%s lacks the trim sheet" % path)
	var is_cut_out = material.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR
	is_cut_out = is_cut_out and material.alpha_scissor_threshold == 0.5
	is_cut_out = is_cut_out and material.cull_mode == BaseMaterial3D.CULL_DISABLED
	if (is_cut_out and material.albedo_texture != null) != (piece.recipe.kit == "plant"):
		push_error("%s is wrongly cut out" % path)
	scene.free()


func _check_baked(path, levels):
	var scene = load(path).instantiate()
	var shown = scene.find_children("Lod*", "MeshInstance3D")
	var material = shown[0].mesh.surface_get_material(0)
	var picture = material.get("albedo_texture")
	if material is ShaderMaterial:
		picture = material.get_shader_parameter("picture")
		# A shader that does not compile has none.
		if material.shader.get_shader_uniform_list().size() < 5:
			push_error("%s has lost its shader" % path)
	if shown.size() != levels or not scene.has_node("Body/Shape0"):
		push_error("%s lacks a level or its collision" % path)
	if not picture.get_image().has_mipmaps():
		push_error("%s has lost its picture" % path)
	scene.free()
