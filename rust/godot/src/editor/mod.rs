//! The editor's tools. Godot starts the plugin by itself, so there is nothing to enable.

mod export;
mod gizmo;
mod keep_out_gizmo;
mod panel;
mod thumbnails;

use godot::classes::{EditorInterface, EditorNode3DGizmoPlugin, EditorPlugin, IEditorPlugin};
use godot::prelude::*;

use gizmo::StrewnPieceGizmo;
use keep_out_gizmo::StrewnKeepOutGizmo;
use panel::StrewnPieceInspector;
use thumbnails::StrewnThumbnails;

type Tools = (Gd<StrewnPieceInspector>, [Gd<EditorNode3DGizmoPlugin>; 2], Gd<StrewnThumbnails>);

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct StrewnEditorPlugin {
    tools: Option<Tools>,
    export: Option<Gd<export::StrewnExport>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for StrewnEditorPlugin {
    fn enter_tree(&mut self) {
        let (inspector, thumbnails) = (StrewnPieceInspector::new_gd(), StrewnThumbnails::new_gd());
        let gizmos = [StrewnPieceGizmo::new_gd().upcast(), StrewnKeepOutGizmo::new_gd().upcast()];
        self.base_mut().add_inspector_plugin(&inspector);
        gizmos.iter().for_each(|gizmo| self.base_mut().add_node_3d_gizmo_plugin(gizmo));
        if let Some(mut previews) = EditorInterface::singleton().get_resource_previewer() {
            previews.add_preview_generator(&thumbnails);
        }
        let export = self.export.insert(export::StrewnExport::new_gd()).clone();
        self.base_mut().add_export_plugin(&export);
        self.tools = Some((inspector, gizmos, thumbnails));
    }

    fn exit_tree(&mut self) {
        self.export.take().iter().for_each(|export| self.base_mut().remove_export_plugin(export));
        let Some((inspector, gizmos, thumbnails)) = self.tools.take() else { return };
        self.base_mut().remove_inspector_plugin(&inspector);
        gizmos.iter().for_each(|gizmo| self.base_mut().remove_node_3d_gizmo_plugin(gizmo));
        if let Some(mut previews) = EditorInterface::singleton().get_resource_previewer() {
            previews.remove_preview_generator(&thumbnails);
        }
    }
}
