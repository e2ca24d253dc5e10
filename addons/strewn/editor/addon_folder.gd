@tool
extends RefCounted
## Finds the addon's files, wherever in the project its folder is.


static func path(file: String) -> String:
	var own: Script = new().get_script()
	return own.resource_path.get_base_dir().get_base_dir().path_join(file)
