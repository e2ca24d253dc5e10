extends Node3D
## The ruins lab: a walk from the surface, down a stair shaft and into a reactor hall.

const Visitor: GDScript = preload("visitor.gd")

const LANTERN_ENERGY: float = 2.0
const CORE_COLOR: Color = Color(0.45, 0.9, 1.0)

@onready var ruins: StrewnRuins3D = $Ruins
@onready var visitor: Visitor = $Visitor
@onready var scatter: StrewnScatter3D = $Scatter
@onready var _lantern: OmniLight3D = $Visitor/Camera/Lantern
@onready var _place: Label = $Place


static func point(numbers: Variant) -> Vector3:
	var own: Array = numbers
	return Vector3(own[0], own[1], own[2])


## The middle of the floor of a feature's box.
static func foot(record: Dictionary) -> Vector3:
	var low: Vector3 = point(record.bounds[0])
	var high: Vector3 = point(record.bounds[1])
	return Vector3(low.x + high.x, low.y * 2.0, low.z + high.z) / 2.0


func _ready() -> void:
	for place: Variant in ruins.ruins.get_plan().sites[0].way_in:
		visitor.route.append(point(place))
	visitor.position = visitor.route[0] + Vector3.UP
	ruins.add_collision_source(visitor)
	for hall: Dictionary in features("reactor_hall"):
		var glow: OmniLight3D = OmniLight3D.new()
		glow.position = foot(hall) + Vector3.UP * 48.0
		glow.light_color = CORE_COLOR
		glow.light_energy = 5.0
		glow.omni_range = 95.0
		glow.omni_attenuation = 0.45
		add_child(glow)


func _physics_process(_delta: float) -> void:
	var may_walk: bool = ruins.is_solid_at(visitor.position)
	visitor.process_mode = PROCESS_MODE_INHERIT if may_walk else PROCESS_MODE_DISABLED


func _process(_delta: float) -> void:
	_lantern.light_energy = LANTERN_ENERGY * smoothstep(20.0, -20.0, _lantern.global_position.y)
	var under: Dictionary = ruins.get_record_at(visitor.position)
	if under:
		_place.text = "%s: %s.\n" % [str(under.kind).capitalize(), under.purpose]
		_place.text += "W, A, S and D take over, and dragging looks round."


## The records of one kind.
func features(kind: String) -> Array:
	var all: Array = range(ruins.ruins.get_feature_count()).map(ruins.ruins.get_record)
	return all.filter(func(record: Dictionary) -> bool: return record.kind == kind)
