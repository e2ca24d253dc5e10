extends SceneTree
## Compiles each script that is named after `--`. Godot prints any error, and this counts them.


func _initialize() -> void:
	var paths: PackedStringArray = OS.get_cmdline_user_args()
	var failed: int = 0
	for path: String in paths:
		var script: GDScript = load(path) as GDScript
		if script == null or not script.can_instantiate():
			print("FAILED ", path)
			failed += 1
	print("%d passed, %d failed" % [paths.size() - failed, failed])
	quit()
