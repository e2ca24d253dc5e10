@tool
extends RefCounted
## The meshes of a user's model, without its scripts, to measure and to photograph.

const MARGIN: float = 1.1

var bounds: AABB = AABB()

## Each is a mesh, its transform, and the material that overrides its own.
var _parts: Array[Array] = []


func _init(source: Resource = null) -> void:
	if source is Mesh:
		_add(source, Transform3D.IDENTITY, null)
	elif source is PackedScene and source.can_instantiate():
		var root: Node = source.instantiate()
		_gather(root, Transform3D.IDENTITY)
		root.free()


## A viewport that draws the model once, with a transparent background.
func stage(side: int) -> SubViewport:
	var view: SubViewport = SubViewport.new()
	view.size = Vector2i(side, side)
	view.own_world_3d = true
	view.transparent_bg = true
	view.render_target_update_mode = SubViewport.UPDATE_ONCE
	for part: Array in _parts:
		var node: MeshInstance3D = MeshInstance3D.new()
		node.mesh = part[0]
		node.transform = part[1]
		node.material_override = part[2]
		view.add_child(node)
	var camera: Camera3D = Camera3D.new()
	var extent: float = maxf(bounds.get_longest_axis_size(), 0.01)
	camera.set_orthogonal(extent * MARGIN, extent * 0.1, extent * 4.0)
	camera.position = bounds.get_center() + Vector3.BACK * extent * 2.0
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.add_child(DirectionalLight3D.new())
	view.add_child(camera)
	return view


func _gather(node: Node, outer: Transform3D) -> void:
	var transform: Transform3D = outer * node.transform if node is Node3D else outer
	if node is MeshInstance3D and node.mesh != null and node.visible:
		_add(node.mesh, transform, node.material_override)
	for child: Node in node.get_children():
		_gather(child, transform)


func _add(mesh: Mesh, transform: Transform3D, material: Material) -> void:
	var own: AABB = transform * mesh.get_aabb()
	bounds = own if _parts.is_empty() else bounds.merge(own)
	_parts.append([mesh, transform, material])
