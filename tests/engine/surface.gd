## Lists all that a script or a shader can use of the addon, one thing a line.

const SHADERS = "res://addons/strewn/shaders"
## The other shaders' uniforms are set by the addon alone.
const TUNABLE = [
	"birds", "flora", "horizon", "panels", "prop", "river", "ruins", "sky", "water", "wind"
]
## These only serve the built-in shaders.
const INTERNAL_INCLUDES = ["bedding", "sunlight", "surface", "trampling"]
## These are hidden in the editor, and are no part of the surface.
const INTERNAL = ["StrewnEditorBridge", "StrewnHeightLoader", "StrewnPiecePanel", "StrewnReply"]


static func classes():
	var titles = Array(ClassDB.get_class_list()).filter(func(own): return own.begins_with("Strewn"))
	return titles.filter(func(own): return ClassDB.can_instantiate(own) and not own in INTERNAL)


static func lines():
	var all = _shaders() + _trial()
	for title in classes():
		all.append("%s extends %s" % [title, ClassDB.get_parent_class(title)])
		all += _members(title).map(func(member): return "%s %s" % [title, member])
	all.sort()
	return all


static func _type(info):
	if info.type == TYPE_NIL:
		return "Variant" if info.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	if info.type == TYPE_ARRAY and info.hint == PROPERTY_HINT_ARRAY_TYPE:
		return "Array[%s]" % info.hint_string
	return info.class_name if info.type == TYPE_OBJECT else type_string(info.type)


static func _call(method):
	var arguments = method.args.map(func(own): return "%s: %s" % [own.name, _type(own)])
	for index in range(-method.default_args.size(), 0):
		arguments[index] += " = " + var_to_str(method.default_args[index])
	return "%s(%s)" % [method.name, ", ".join(arguments)]


## A default is a part of it, since a saved scene leaves out what is at its default.
static func _members(title):
	var members = []
	var accessors = []
	var object = ClassDB.instantiate(title)
	for property in ClassDB.class_get_property_list(title, true):
		if property.usage & (PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP):
			continue
		accessors.append(ClassDB.class_get_property_setter(title, property.name))
		accessors.append(ClassDB.class_get_property_getter(title, property.name))
		var value = object.get(property.name)
		value = "..." if value is PackedByteArray else var_to_str(value).replace("\n", " ")
		if property.hint == PROPERTY_HINT_ENUM and property.type == TYPE_STRING:
			for choice in property.hint_string.split(","):
				members.append("choice %s: %s" % [property.name, choice])
		var stored = "stored " if property.usage & PROPERTY_USAGE_STORAGE else ""
		members.append("%svar %s: %s = %s" % [stored, property.name, _type(property), value])
	for method in ClassDB.class_get_method_list(title, true):
		var head = "static func" if method.flags & METHOD_FLAG_STATIC else "func"
		if not StringName(method.name) in accessors and method.name != "_restore":
			members.append("%s %s -> %s" % [head, _call(method), _type(method.return)])
	for own in ClassDB.class_get_signal_list(title, true):
		members.append("signal " + _call(own))
	for own in ClassDB.class_get_integer_constant_list(title, true):
		members.append("const %s = %d" % [own, ClassDB.class_get_integer_constant(title, own)])
	if object is Node:
		object.free()
	return members


static func _shaders():
	var all = []
	var declared = RegEx.create_from_string(
		"(?m)^(#define STREWN_\\w+|uniform \\w+ \\w+|\\w+ strewn_\\w+\\(.*\\))"
	)
	for file in DirAccess.get_files_at(SHADERS):
		if file.get_extension() in ["gdshader", "gdshaderinc"]:
			var found = declared.search_all(FileAccess.get_file_as_string(SHADERS.path_join(file)))
			all.append(file)
			var is_public = file.ends_with("inc") and not file.get_basename() in INTERNAL_INCLUDES
			if is_public or file.get_basename() in TUNABLE:
				all += found.map(func(own): return "%s %s" % [file, own.get_string()])
	return all.filter(func(line): return not line.ends_with("debug_color"))


static func _trial():
	var script = load("res://addons/strewn/trial/trial.gd")
	var is_exported = func(own): return own.usage & PROPERTY_USAGE_EDITOR
	var settings = script.get_script_property_list().filter(is_exported)
	return (
		settings.map(func(own): return "trial.tscn var %s: %s" % [own.name, _type(own)])
		+ script.get_script_signal_list().map(func(own): return "trial.tscn signal " + _call(own))
	)


## What a saved scene holds of the addon's objects: each property that is not at its default.
static func stored(value):
	if value is Array:
		return value.map(stored)
	if value is Dictionary:
		return value.keys().map(func(key): return [key, stored(value[key])])
	if not value is Object:
		return value
	var title = value.get_class()
	var fields = {}
	for property in ClassDB.class_get_property_list(title, true) if title in classes() else []:
		var own = value.get(property.name)
		if (
			property.usage & PROPERTY_USAGE_STORAGE
			and own != ClassDB.class_get_property_default_value(title, property.name)
		):
			fields[property.name] = stored(own)
	fields.sort()
	return [title, fields, stored(value.get_children()) if value.get_class() == "Node3D" else []]
