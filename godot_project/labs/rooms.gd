extends Node3D
## The rooms lab: a walk from outside into two hangars on one structure, and on to their quarters.

const Figure: GDScript = preload("res://actors/figure.gd")
const Visitor: GDScript = preload("visitor.gd")

## In a hangar's own space: from before its mouth, through the corridor and into the quarters.
const WAY_IN: Array[Vector3] = [Vector3(0, 0, 20), Vector3(-7, 0, -3), Vector3(-18, 0, -3)]

@onready var interiors: StrewnInteriors3D = $Interiors
@onready var visitor: Visitor = $Visitor
@onready var _place: Label = $Place


func _ready() -> void:
	for structure: Dictionary in interiors.get_structures():
		var outside: StrewnRooms3D = StrewnRooms3D.new()
		var model: String = structure.model
		outside.design = StrewnRoomDesign.from_json(FileAccess.get_file_as_string(model))
		outside.transform = structure.transform
		add_child(outside)
	for actor: Dictionary in interiors.get_actors():
		if actor.model == "figure":
			var figure: Figure = Figure.new()
			figure.transform = actor.transform
			figure.build(Color(0.7, 0.4, 0.15), 0.35, 1.8, false)
			add_child(figure)
		else:
			visitor.transform = actor.transform
	for hangar: Dictionary in interiors.get_interiors():
		var place: Transform3D = hangar.transform
		for step: int in [0, 1, 2, 1, 0]:
			visitor.route.append(place * WAY_IN[step])
		visitor.route.append_array([place * Vector3(36, 0, 20), place * Vector3(36, 0, -52)])


func _process(_delta: float) -> void:
	_place.text = "%s\nW, A, S and D take over, and dragging looks round." % whereabouts()


func whereabouts() -> String:
	for own: Dictionary in interiors.get_interiors():
		var rooms: StrewnRooms3D = interiors.get_rooms(str(own.structure), str(own.name))
		var room: String = rooms.get_room_at(visitor.position + Vector3.UP) if rooms else ""
		if room:
			return "%s, %s" % [own.name, room]
	return "Outside"
