extends Node
## What the editor's Walk button plays: the edited scene, with a walker where the view was.

## The editor leaves the scene here, with its camera's transform as the metadata `VIEW`.
const SCENE: String = "res://.godot/strewn_walk.scn"
const VIEW: StringName = &"strewn_view"


func _ready() -> void:
	if not ResourceLoader.exists(SCENE):
		push_error("This scene is for the Walk button above the 3D view.")
		get_tree().quit()
		return
	var packed: PackedScene = load(SCENE)
	var scene: Node = packed.instantiate()
	var walker: Node3D = preload("walker.tscn").instantiate()
	for other: Node in scene.find_children("*", "CharacterBody3D"):
		if other.scene_file_path == walker.scene_file_path:
			other.free()
	add_child(scene)
	if find_children("*", "DirectionalLight3D", true, false).is_empty():
		add_child(preload("../skies/noon.tscn").instantiate())
	var view: Transform3D = packed.get_meta(VIEW)
	walker.position = Vector3(view.origin.x, 0.0, view.origin.z)
	walker.rotation.y = view.basis.get_euler().y
	add_child(walker)
