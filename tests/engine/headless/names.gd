extends "res://tests/suite.gd"
## No name in the addon's scripts clashes with a game's class or autoload.

## The example is the demo's, and the zip has it too.
const FOLDERS = ["res://addons/strewn", "res://example"]
const PRELOADED = ["res://addons/strewn/editor/view/overlay.gdshader"]
const DECLARATION = "\\b(?:class_name|class|const|enum|var|func|signal|for) ([A-Za-z]\\w*)"
const CHECKER = """extends SceneTree
func _initialize():
	for path in %s:
		print("loaded " if load(path).can_instantiate() else "broken ", path)
	quit()
"""


func write(path, text):
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


## Each script's text, by its path.
func scripts():
	var found = {}
	var folders = FOLDERS.duplicate()
	while folders:
		var folder = folders.pop_back()
		folders.append_array(Array(DirAccess.get_directories_at(folder)).map(folder.path_join))
		for path in Array(DirAccess.get_files_at(folder)).map(folder.path_join):
			if path.get_extension() == "gd":
				found[path] = FileAccess.get_file_as_string(path)
	return found


## Every name that the scripts declare, apart from those with the addon's prefix.
func names():
	var found = {}
	for declared in RegEx.create_from_string(DECLARATION).search_all("\n".join(scripts().values())):
		found[declared.get_string(1)] = true
	return found.keys().filter(func(own): return not own.begins_with("Strewn"))


## What a game with the addon and those `settings` prints when it loads each script.
func load_all(game, settings):
	var manifest = "res://addons/strewn/strewn.gdextension"
	var libraries = ProjectSettings.globalize_path("res://addons/strewn/bin")
	var text = FileAccess.get_file_as_string(manifest).replace('"bin/', '"%s/' % libraries)
	write(manifest.replace("res:/", game), text)
	write(game + "/.godot/extension_list.cfg", manifest + "\n")
	write(game + "/project.godot", "config_version=5\n" + settings)
	write(game + "/check.gd", CHECKER % [scripts().keys()])
	for path in scripts():
		write(path.replace("res:/", game), scripts()[path])
	for path in PRELOADED:
		write(path.replace("res:/", game), FileAccess.get_file_as_string(path))
	var output = []
	OS.execute(
		OS.get_executable_path(), ["--headless", "--path", game, "-s", "check.gd"], output, true
	)
	return output[0]


func test_a_game_can_have_a_class_or_an_autoload_of_any_name():
	check(names().size() > 100 and scripts().size() > 10, "the scripts are found")
	for is_autoload in [false, true]:
		var folder = DirAccess.create_temp("strewn_names")
		var game = folder.get_current_dir()
		var classes = []
		var settings = "[autoload]\n"
		for title in names():
			var path = "res://game/%d.gd" % title.hash()
			var header = "" if is_autoload else "class_name %s\n" % title
			write(path.replace("res:/", game), header + "extends Node\n")
			if is_autoload:
				settings += '%s="*%s"\n' % [title, path]
			else:
				var entry = {"class": title, "base": &"Node", "language": &"GDScript", "path": path}
				classes.append(entry.merged({icon = "", is_abstract = false, is_tool = false}))
		write(game + "/.godot/global_script_class_cache.cfg", "list=" + var_to_str(classes))
		var output = load_all(game, settings)
		equal(output.count("loaded res://"), scripts().size(), "the scripts that load")
		check("ERROR" not in output, output.left(2000).replace("ERROR", "error"))


func test_every_class_of_the_library_has_the_prefix():
	for title in ClassDB.get_class_list():
		if (
			ClassDB.class_get_api_type(title)
			in [ClassDB.API_EXTENSION, ClassDB.API_EDITOR_EXTENSION]
		):
			check(title.begins_with("Strewn"), "%s has the prefix" % title)
