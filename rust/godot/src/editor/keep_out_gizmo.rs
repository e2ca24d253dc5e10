//! Outlines a `StrewnKeepOut3D` on the ground, and a `StrewnPad3D` at its own height. Clicking on the outline selects the node.

use godot::classes::{EditorNode3DGizmo, IEditorNode3DGizmoPlugin};
use godot::prelude::*;

use crate::nodes::{StrewnKeepOut3D, StrewnPad3D, StrewnScatter3D};
use crate::upload::shapes;

/// Metres along a line between the points that are put on the ground.
const STRIDE: f32 = 3.0;
const MOST_STRIDES: f32 = 64.0;

/// The node's outline, projected onto the ground of the scene's first scatter.
fn draped(node: &Gd<StrewnKeepOut3D>) -> PackedVector3Array {
    let (outline, root) = (node.bind().outline(), node.get_owner().filter(|_| node.is_inside_tree()));
    let scatter = root.and_then(|root| {
        let under = root.find_children_ex("*").type_("StrewnScatter3D").owned(false).done();
        std::iter::once(root).chain(under.iter_shared()).find_map(|own| own.try_cast::<StrewnScatter3D>().ok())
    });
    let Some(mut scatter) = scatter.filter(|_| node.get_global_basis().determinant().is_normal()) else {
        return outline;
    };
    let transform = node.get_global_transform();
    let strides = |&[from, to]: &[Vector3; 2]| {
        let count = (from.distance_to(to) / STRIDE).ceil().clamp(1.0, MOST_STRIDES);
        (0..count as u8)
            .flat_map(move |step| [step, step + 1].map(|end| transform * from.lerp(to, f32::from(end) / count)))
    };
    let mut points: Vec<Vector3> = outline.as_slice().as_chunks().0.iter().flat_map(strides).collect();
    scatter.bind_mut().drape(&mut points);
    let inverse = transform.affine_inverse();
    points.into_iter().map(|point| inverse * point).collect()
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorNode3DGizmoPlugin)]
pub struct StrewnKeepOutGizmo;

#[godot_api]
impl IEditorNode3DGizmoPlugin for StrewnKeepOutGizmo {
    fn get_gizmo_name(&self) -> GString {
        "StrewnKeepOut3D".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| node.is_class("StrewnKeepOut3D") || node.is_class("StrewnPad3D"))
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let Some(mut gizmo) = gizmo else { return };
        gizmo.clear();
        let outline = |node: Gd<Node3D>| match node.try_cast::<StrewnKeepOut3D>() {
            Ok(keep_out) => Some(draped(&keep_out)),
            Err(other) => Some(other.try_cast::<StrewnPad3D>().ok()?.bind().outline()),
        };
        if let Some(lines) = gizmo.get_node_3d().and_then(outline).filter(|lines| !lines.is_empty()) {
            gizmo.add_lines(&lines, &shapes::outline_material());
            gizmo.add_collision_segments(&lines);
        }
    }
}
