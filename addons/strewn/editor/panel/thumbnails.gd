@tool
extends RefCounted
## A cache of the panel's thumbnails. Godot renders a model's, and the library draws the others.

const StrewnModelParts: GDScript = preload("model_parts.gd")
const StrewnWidgets: GDScript = preload("../widgets.gd")

const MODEL_SIDE: int = 64

## By the instance id of what each shows, or by class. Null while it is being drawn.
var _textures: Dictionary = {}
## Each model that waits to be drawn, as its viewport, its id and the frame that it was added in.
var _stages: Array[Array] = []


## The picture of a rule or a material, or else the icon of its class.
func of(resource: Object) -> Texture2D:
	_take_rendered()
	var is_cover: bool = resource is StrewnGroundMaterial or resource is StrewnGrassRule
	var shown: Resource = resource if is_cover else null
	if resource is StrewnRule and not resource.variants.is_empty():
		shown = resource.variants[0] as Resource
	if shown == null:
		return _icon(resource)
	var id: int = shown.get_instance_id()
	if not _textures.has(id):
		_textures[id] = null
		if not shown.changed.is_connected(_forget):
			shown.changed.connect(_forget.bind(id))
		if shown is StrewnModel:
			_render(shown.source, id)
		else:
			# The editor's thread reads a copy, since the inspector may edit the original meanwhile.
			EditorInterface.get_resource_previewer().queue_edited_resource_preview(
				_copy_of(shown), self, "_receive", id
			)
	return _textures[id] if _textures[id] != null else _icon(resource)


func clear() -> void:
	_textures.clear()


func _copy_of(shown: Resource) -> Resource:
	var copy: Resource = shown.duplicate()
	var kind: Resource = shown.get("custom_kind")
	if kind != null:
		copy.set("custom_kind", kind.duplicate())
		if not kind.changed.is_connected(_forget_grass):
			kind.changed.connect(_forget_grass)
	return copy


## Several rules may share a kind.
func _forget_grass() -> void:
	for id: Variant in _textures.keys():
		if id is int and instance_from_id(id) is StrewnGrassRule:
			_forget(id)


func _render(source: Resource, id: int) -> void:
	var view: SubViewport = StrewnModelParts.new(source).stage(MODEL_SIDE)
	EditorInterface.get_base_control().add_child(view)
	_stages.append([view, id, Engine.get_frames_drawn()])


func _take_rendered() -> void:
	while _stages and _stages[0][2] < Engine.get_frames_drawn():
		var stage: Array = _stages.pop_front()
		_receive(
			"", ImageTexture.create_from_image(stage[0].get_texture().get_image()), null, stage[1]
		)
		stage[0].queue_free()


func _icon(object: Object) -> Texture2D:
	if _textures.get(object.get_class()) == null:
		_textures[object.get_class()] = StrewnWidgets.class_icon(object)
	return _textures[object.get_class()]


func _forget(id: int) -> void:
	_textures.erase(id)


func _receive(_path: String, texture: Texture2D, _small: Texture2D, id: int) -> void:
	if _textures.has(id):
		_textures[id] = texture
