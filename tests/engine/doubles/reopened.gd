@tool
extends "res://tests/suite.gd"
## Prints the digest of the scene that the brush's test saved, in a new editor or a game.


func test_it_opens():
	var path = "res://painted.tscn"
	var scatter
	if Engine.is_editor_hint():
		await until(
			func(): return not EditorInterface.get_resource_filesystem().is_scanning(), "it"
		)
		await frames(30)
		EditorInterface.open_scene_from_path(path)
		await frames(10)
		scatter = EditorInterface.get_edited_scene_root()
	else:
		scatter = load(path).instantiate()
		add_child(scatter)
	check(scatter is StrewnScatter3D, "it is the scatter")
	print("digest ", digest(scatter))
