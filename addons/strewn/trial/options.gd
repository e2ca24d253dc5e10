extends RefCounted
## Reads the trial's properties from the command line, and checks them.

const PREFIX: String = "--trial-"
const NAMES: PackedStringArray = [
	"rules",
	"terrain",
	"densities",
	"leg_length",
	"count_every",
	"folder",
	"quits",
	"refresh_rate",
	"slowdown",
	"share",
]


## Sets what `arguments` name, and gives what is wrong with them or with any property.
static func read(trial: Node, arguments: PackedStringArray) -> String:
	var problem: String = ""
	for argument: String in arguments:
		if argument.begins_with(PREFIX):
			var parts: PackedStringArray = argument.trim_prefix(PREFIX).split("=", true, 1)
			var own: String = _set_from(trial, parts[0], parts[1] if parts.size() > 1 else "true")
			problem = problem if problem else own
	return problem if problem else _check(trial)


static func _set_from(trial: Node, written: String, text: String) -> String:
	var property: String = written.replace("-", "_")
	var value: Variant = null
	var wanted: String = "a number"
	match property if property in NAMES else "":
		"":
			return "There is no option %s%s. There are: %s." % [PREFIX, written, ", ".join(NAMES)]
		"rules", "terrain":
			wanted = "the path of a resource for the %s" % property
			value = load(text) if ResourceLoader.exists(text) else null
			value = value if property == "terrain" or value is StrewnRules else null
		"densities":
			wanted = "numbers with commas between them"
			var is_number: Callable = func(part: String) -> bool: return part.is_valid_float()
			if Array(text.split(",")).all(is_number):
				value = text.split_floats(",")
		"folder":
			value = text
		"quits":
			wanted = "true or false"
			value = {"true": true, "false": false}.get(text)
		_:
			value = text.to_float() if text.is_valid_float() else null
	if value == null:
		return '%s%s cannot be "%s": it must be %s.' % [PREFIX, written, text, wanted]
	trial.set(property, value)
	return ""


static func _check(trial: Node) -> String:
	for property: Dictionary in trial.get_property_list():
		if property.name in NAMES and property.hint == PROPERTY_HINT_RANGE:
			var ends: PackedFloat64Array = (property.hint_string as String).split_floats(",")
			var value: float = trial.get(property.name)
			if not (value >= ends[0] and value <= ends[1]):
				var facts: Array = [property.name, value, ends[0], ends[1]]
				return "%s cannot be %s: it must be from %s to %s." % facts
	var densities: Array = Array(trial.get("densities"))
	if not densities or not densities.all(func(own: float) -> bool: return own > 0 and own <= 4):
		return "densities cannot be %s: it needs one or more, above 0 and up to 4." % [densities]
	for leg: Vector3 in trial.get("legs"):
		if not leg.is_finite():
			return "legs cannot hold %s: each must be finite." % leg
	return ""
