extends SceneTree
## Checks the exported models once Godot has imported them, in a project without the addon.


func _initialize():
	var count = 0
	for kit in DirAccess.get_directories_at("res://models"):
		for file in DirAccess.get_files_at("res://models/" + kit):
			if file.ends_with(".glb"):
				_check("res://models/%s/%s" % [kit, file])
				count += 1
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
	scene.free()
