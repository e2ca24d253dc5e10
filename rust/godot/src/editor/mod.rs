//! The editor's tools. Godot starts the plugin by itself, so there is nothing to enable.

mod gizmo;
mod panel;
mod thumbnails;

use godot::classes::{EditorInterface, EditorPlugin, IEditorPlugin};
use godot::prelude::*;

use gizmo::StrewnPieceGizmo;
use panel::StrewnPieceInspector;
use thumbnails::StrewnThumbnails;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct StrewnEditorPlugin {
    tools: Option<(Gd<StrewnPieceInspector>, Gd<StrewnPieceGizmo>, Gd<StrewnThumbnails>)>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for StrewnEditorPlugin {
    fn enter_tree(&mut self) {
        let (inspector, gizmo, thumbnails) =
            (StrewnPieceInspector::new_gd(), StrewnPieceGizmo::new_gd(), StrewnThumbnails::new_gd());
        self.base_mut().add_inspector_plugin(&inspector);
        self.base_mut().add_node_3d_gizmo_plugin(&gizmo);
        if let Some(mut previews) = EditorInterface::singleton().get_resource_previewer() {
            previews.add_preview_generator(&thumbnails);
        }
        self.tools = Some((inspector, gizmo, thumbnails));
    }

    fn exit_tree(&mut self) {
        let Some((inspector, gizmo, thumbnails)) = self.tools.take() else { return };
        self.base_mut().remove_inspector_plugin(&inspector);
        self.base_mut().remove_node_3d_gizmo_plugin(&gizmo);
        if let Some(mut previews) = EditorInterface::singleton().get_resource_previewer() {
            previews.remove_preview_generator(&thumbnails);
        }
    }
}
