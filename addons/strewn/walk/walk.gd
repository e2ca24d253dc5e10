extends Node
## What the editor's Walk button plays: the edited scene, with a walker where the view was.

## The editor leaves the scene here, with its camera's transform as the metadata `VIEW`.
const SCENE: String = "res://.godot/strewn_walk.scn"
const VIEW: StringName = &"strewn_view"
const LOADING_BUDGET_MS: float = 50.0


func _ready() -> void:
	if not ResourceLoader.exists(SCENE):
		push_error("This scene is for the Walk button above the 3D view.")
		get_tree().quit()
		return
	var packed: PackedScene = load(SCENE)
	var scene: Node = packed.instantiate()
	var walker: Node3D = _instance("walker.tscn")
	for other: Node in scene.find_children("*", "CharacterBody3D"):
		if other.scene_file_path == walker.scene_file_path:
			other.free()
	add_child(scene)
	if find_children("*", "DirectionalLight3D", true, false).is_empty():
		add_child(_instance("../skies/noon.tscn"))
	var view: Transform3D = packed.get_meta(VIEW)
	walker.position = Vector3(view.origin.x, 0.0, view.origin.z)
	walker.rotation.y = view.basis.get_euler().y
	add_child(walker)
	await _load_quickly(walker)


func _instance(file: String) -> Node:
	return load(scene_file_path.get_base_dir().path_join(file).simplify_path()).instantiate()


## Gives the scene's nodes more of each frame until the walker's loading bar has gone.
func _load_quickly(walker: Node) -> void:
	var budgets: Dictionary = {}
	for type: String in ["StrewnScatter3D", "StrewnGround3D"]:
		for node: Node in find_children("*", type, true, false):
			budgets[node.get_instance_id()] = node.get("frame_budget_ms")
			node.set("frame_budget_ms", LOADING_BUDGET_MS)
	await Signal(walker, &"loaded")
	for id: int in budgets.keys().filter(is_instance_id_valid):
		instance_from_id(id).set("frame_budget_ms", budgets[id])
