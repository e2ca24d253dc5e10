@tool
extends RefCounted
## Plays the edited scene, saved or not, with a walker where the 3D view's camera is.

const StrewnAddonFolder: GDScript = preload("../addon_folder.gd")
const StrewnContext: GDScript = preload("../context.gd")
const StrewnViewLift: GDScript = preload("view_lift.gd")
const StrewnWalk: GDScript = preload("../../walk/walk.gd")


static func launch(context: StrewnContext) -> void:
	if store(context) == OK:
		EditorInterface.play_custom_scene(StrewnAddonFolder.path("walk/walk.tscn"))
	else:
		push_error("Walk: the scene cannot be written to %s." % StrewnWalk.SCENE)


## Leaves the scene and the camera's place for the game to read.
static func store(context: StrewnContext) -> Error:
	var scene: PackedScene = PackedScene.new()
	var error: Error = scene.pack(context.root())
	var camera: Camera3D = EditorInterface.get_editor_viewport_3d(0).get_camera_3d()
	var is_high: bool = StrewnViewLift.is_high(context)
	var view: Transform3D = (
		StrewnViewLift.toggled_view(context) if is_high else camera.global_transform
	)
	scene.set_meta(StrewnWalk.VIEW, view)
	return ResourceSaver.save(scene, StrewnWalk.SCENE) if error == OK else error
