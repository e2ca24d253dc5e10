@tool
extends Node
## The root of the editor's tools. The library's plugin makes one, and hands it the 3D view's input.

const StrewnContext: GDScript = preload("context.gd")
const StrewnInspector: GDScript = preload("inspector/plugin.gd")
const StrewnLoadingBar: GDScript = preload("view/loading_bar.gd")
const StrewnPadHandles: GDScript = preload("view/pad_handles.gd")
const StrewnPanel: GDScript = preload("panel/panel.gd")
const StrewnToolbar: GDScript = preload("view/toolbar.gd")
const StrewnViewLift: GDScript = preload("view/view_lift.gd")

var _plugin: EditorPlugin
var _context: StrewnContext
var _toolbar: StrewnToolbar
var _panel: StrewnPanel
var _inspector: StrewnInspector
var _pad_handles: StrewnPadHandles


func _init(plugin: EditorPlugin = null, bridge: Object = null) -> void:
	_plugin = plugin
	_context = StrewnContext.new()
	_context.bridge = bridge
	add_child(_context)


func _ready() -> void:
	_toolbar = StrewnToolbar.new(_context)
	_panel = StrewnPanel.new(_context)
	_inspector = StrewnInspector.new(_context)
	_pad_handles = StrewnPadHandles.new(_context)
	add_child(_toolbar.overlay)
	add_child(StrewnViewLift.new(_context))
	add_child(StrewnLoadingBar.new(_context))
	_plugin.add_control_to_container(EditorPlugin.CONTAINER_SPATIAL_EDITOR_MENU, _toolbar)
	# It lies over the view, so that taking up a tool does not shift the ground under the pointer.
	EditorInterface.get_editor_viewport_3d(0).get_parent().add_sibling(_toolbar.footer)
	_toolbar.footer.move_to_front()
	_plugin.add_control_to_bottom_panel(_panel, "Strewn")
	_plugin.add_inspector_plugin(_inspector)
	_plugin.add_node_3d_gizmo_plugin(_pad_handles)
	_panel.region_added.connect(_toolbar.paint_border)


func _exit_tree() -> void:
	_plugin.remove_node_3d_gizmo_plugin(_pad_handles)
	_plugin.remove_inspector_plugin(_inspector)
	_plugin.remove_control_from_bottom_panel(_panel)
	_plugin.remove_control_from_container(EditorPlugin.CONTAINER_SPATIAL_EDITOR_MENU, _toolbar)
	if is_instance_valid(_toolbar.footer):
		_toolbar.footer.queue_free()
	_panel.free()
	_toolbar.free()
	queue_free()


## Returns whether it used the event.
func input(camera: Camera3D, event: InputEvent) -> bool:
	return _toolbar.input(camera, event)
