extends SceneTree
## Bakes a rock, a tree and a prop into the folder that is named after `--`.


func _initialize() -> void:
	for recipe: Resource in [StrewnRock.new(), StrewnPlant.new(), StrewnProp.new()]:
		var node: StrewnPiece3D = StrewnPiece3D.new()
		node.recipe = recipe
		node.bake(OS.get_cmdline_user_args()[0].path_join(recipe.get_class() + ".scn"))
		node.free()
	quit()
