//! Lets a `StrewnPiece3D` be picked by clicking on it. The editor does not look at its hidden children.

use godot::classes::{EditorNode3DGizmo, IEditorNode3DGizmoPlugin};
use godot::prelude::*;

use crate::nodes::StrewnPiece3D;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorNode3DGizmoPlugin)]
pub struct StrewnPieceGizmo;

#[godot_api]
impl IEditorNode3DGizmoPlugin for StrewnPieceGizmo {
    fn get_gizmo_name(&self) -> GString {
        "StrewnPiece3D".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| node.try_cast::<StrewnPiece3D>().is_ok())
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let Some(mut gizmo) = gizmo else { return };
        gizmo.clear();
        let node = gizmo.get_node_3d().and_then(|node| node.try_cast::<StrewnPiece3D>().ok());
        let mesh = node.and_then(|node| node.bind().get_piece()?.bind().meshes.get(0));
        if let Some(triangles) = mesh.and_then(|mesh| mesh.generate_triangle_mesh()) {
            gizmo.add_collision_triangles(&triangles);
        }
    }
}
