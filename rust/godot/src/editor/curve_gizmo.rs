//! Handles that drag the points of a road or a river over the ground.
//!
//! Godot redraws all of a `Path3D` on each edit to its curve, which is slow on a long one. So a drag moves only what the ground
//! sees, and edits the curve once, at its end.

use godot::classes::{
    Camera3D, EditorInterface, EditorNode3DGizmo, EditorNode3DGizmoPlugin, IEditorNode3DGizmoPlugin, Path3D,
};
use godot::prelude::*;

use super::spot::Spot;
use crate::nodes::{GroundSampler, Sketch, dragged_point};

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorNode3DGizmoPlugin)]
pub struct StrewnCurveGizmo {
    has_material: bool,
    base: Base<EditorNode3DGizmoPlugin>,
}

fn path_of(gizmo: Option<&Gd<EditorNode3DGizmo>>) -> Option<Gd<Path3D>> {
    gizmo?.get_node_3d()?.try_cast().ok()
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for StrewnCurveGizmo {
    fn get_gizmo_name(&self) -> GString {
        "StrewnRoad3D and StrewnRiver3D".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| node.is_class("StrewnRoad3D") || node.is_class("StrewnRiver3D"))
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let Some((path, mut gizmo)) = path_of(gizmo.as_ref()).zip(gizmo) else { return };
        if !std::mem::replace(&mut self.has_material, true) {
            self.base_mut().create_handle_material("handles");
        }
        gizmo.clear();
        let (segments, count) = (Sketch::controls(&path), path.get_curve().map_or(0, |curve| curve.get_point_count()));
        let points = segments.iter().map(|own| own[0]).chain(segments.last().map(|last| last[3]));
        if count > 0 {
            let material = self.base_mut().get_material_ex("handles").gizmo(&gizmo).done();
            gizmo.add_handles(&points.take(count as usize).collect(), material.as_ref(), &PackedInt32Array::new());
        }
    }

    fn get_handle_name(&self, _gizmo: Option<Gd<EditorNode3DGizmo>>, id: i32, _secondary: bool) -> GString {
        GString::from(&format!("Point {id}"))
    }

    fn get_handle_value(&self, gizmo: Option<Gd<EditorNode3DGizmo>>, id: i32, _secondary: bool) -> Variant {
        let curve = path_of(gizmo.as_ref()).and_then(|path| path.get_curve()).filter(|own| id < own.get_point_count());
        curve.map(|curve| curve.get_point_position(id).to_variant()).unwrap_or_default()
    }

    fn set_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        id: i32,
        _secondary: bool,
        camera: Option<Gd<Camera3D>>,
        pointer: Vector2,
    ) {
        let Some((path, camera)) = path_of(gizmo.as_ref()).zip(camera) else { return };
        let ground = GroundSampler::nearest(path.clone().upcast());
        let point = Spot::on_the_ground_of(&path.clone().upcast(), ground, &camera, pointer);
        if let Some(point) = point.filter(|_| path.get_global_basis().determinant().is_normal()) {
            dragged_point::set(path.instance_id(), id as usize, path.to_local(point));
            self.redraw(gizmo);
        }
    }

    fn commit_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        id: i32,
        _secondary: bool,
        before: Variant,
        cancel: bool,
    ) {
        let (after, path) = (dragged_point::release().filter(|_| !cancel), path_of(gizmo.as_ref()));
        let curve = path.as_ref().and_then(|path| path.get_curve()).filter(|own| id < own.get_point_count());
        let history = EditorInterface::singleton().get_editor_undo_redo();
        if let (Some(after), Some(path), Some(curve), Some(mut history)) = (after, path, curve, history) {
            history.create_action_ex("Move Curve Point").custom_context(&path).done();
            history.add_do_method(&curve, "set_point_position", vslice![id, after]);
            history.add_undo_method(&curve, "set_point_position", vslice![id, before]);
            history.commit_action();
        } else {
            self.redraw(gizmo);
        }
    }
}
