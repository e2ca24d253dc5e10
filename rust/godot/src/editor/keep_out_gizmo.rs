//! Outlines a `StrewnKeepOut3D`, and lets it be picked by its outline.

use godot::classes::{EditorNode3DGizmo, IEditorNode3DGizmoPlugin};
use godot::prelude::*;

use crate::nodes::StrewnKeepOut3D;
use crate::upload::shapes;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorNode3DGizmoPlugin)]
pub struct StrewnKeepOutGizmo;

#[godot_api]
impl IEditorNode3DGizmoPlugin for StrewnKeepOutGizmo {
    fn get_gizmo_name(&self) -> GString {
        "StrewnKeepOut3D".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| node.try_cast::<StrewnKeepOut3D>().is_ok())
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let Some(mut gizmo) = gizmo else { return };
        gizmo.clear();
        let node = gizmo.get_node_3d().and_then(|node| node.try_cast::<StrewnKeepOut3D>().ok());
        if let Some(lines) = node.map(|node| node.bind().outline()).filter(|lines| !lines.is_empty()) {
            gizmo.add_lines(&lines, &shapes::outline_material());
            gizmo.add_collision_segments(&lines);
        }
    }
}
