//! Handles that move and size the components of a `StrewnRooms3D`.

use godot::classes::{
    Camera3D, EditorInterface, EditorNode3DGizmo, EditorNode3DGizmoPlugin, IEditorNode3DGizmoPlugin, Input,
};
use godot::global::Key;
use godot::prelude::*;
use strewn_kits::rooms::limits;

use crate::convert;
use crate::nodes::StrewnRooms3D;
use crate::resources::StrewnRoomComponent;

/// A handle's id is its component's index times this, plus its face's index or [`MIDDLE`].
const HANDLES: i32 = 7;
const MIDDLE: i32 = 6;
/// The outlines of rooms, of what is added and of what is subtracted.
const OUTLINES: [(&str, Color); 3] = [("room", Color::CYAN), ("add", Color::GREEN), ("subtract", Color::ORANGE)];
const WAYS: [Vector3; 3] = [Vector3::RIGHT, Vector3::UP, Vector3::BACK];

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorNode3DGizmoPlugin)]
pub struct StrewnRoomsGizmo {
    has_materials: bool,
    base: Base<EditorNode3DGizmoPlugin>,
}

fn node_of(gizmo: Option<&Gd<EditorNode3DGizmo>>) -> Option<Gd<StrewnRooms3D>> {
    gizmo?.get_node_3d()?.try_cast().ok()
}

fn components(node: &Gd<StrewnRooms3D>) -> Vec<Gd<StrewnRoomComponent>> {
    node.bind().design.as_ref().and_then(|design| design.bind().parts().ok()).unwrap_or_default()
}

fn component(gizmo: Option<&Gd<EditorNode3DGizmo>>, id: i32) -> Option<(Gd<StrewnRooms3D>, Gd<StrewnRoomComponent>)> {
    let node = node_of(gizmo)?;
    components(&node).get((id / HANDLES) as usize).cloned().map(|own| (node, own))
}

/// The outward direction of one of a component's six faces, and that face's axis.
fn outward(own: &StrewnRoomComponent, face: i32) -> (Vector3, Vector3) {
    let (axis, turn) = (WAYS[(face / 2) as usize], own.to_core().transform(0).matrix3);
    let way = turn * convert::vec3(axis).as_dvec3() * if face % 2 == 0 { 1.0 } else { -1.0 };
    (convert::vector3(way.as_vec3()), axis)
}

/// The distance from `origin` along `way` of the point that is closest to the mouse ray.
fn along(origin: Vector3, way: Vector3, [from, ray]: [Vector3; 2]) -> Option<f32> {
    let across = way.cross(ray);
    (across.length() > 0.02).then(|| (from - origin).cross(ray).dot(across) / across.length_squared())
}

/// A component's position and size when a handle is dragged to `ray`. The opposite face stays in place.
fn dragged(own: &StrewnRoomComponent, handle: i32, ray: [Vector3; 2], snap: f32) -> Option<[Vector3; 2]> {
    let snapped = |metres: f32| if snap > 0.0 { (metres / snap).round() * snap } else { metres };
    if handle != MIDDLE {
        let (way, axis) = outward(own, handle);
        let back = own.position - way * own.size.dot(axis) / 2.0;
        let length = snapped(along(back, way, ray)?).clamp(snap.max(0.01), limits::SIZE.max as f32);
        return Some([back + way * length / 2.0, own.size + axis * (length - own.size.dot(axis))]);
    }
    // The component moves by whole snap steps, so that faces which were flush can be flush again.
    let gone = match Input::singleton().is_key_pressed(Key::SHIFT) {
        true => Vector3::UP * snapped(along(own.position, Vector3::UP, ray)?),
        false => {
            let gone = Plane::new(Vector3::UP, own.position.y).intersect_ray(ray[0], ray[1])? - own.position;
            Vector3::new(snapped(gone.x), 0.0, snapped(gone.z))
        }
    };
    Some([own.position + gone, own.size])
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for StrewnRoomsGizmo {
    fn get_gizmo_name(&self) -> GString {
        "StrewnRooms3D".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| node.try_cast::<StrewnRooms3D>().is_ok())
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let Some((node, mut gizmo)) = node_of(gizmo.as_ref()).zip(gizmo) else { return };
        if !std::mem::replace(&mut self.has_materials, true) {
            OUTLINES.into_iter().for_each(|(name, color)| self.base_mut().create_material(name, color));
            self.base_mut().create_handle_material("handles");
        }
        gizmo.clear();
        let (all, chosen) = (components(&node), node.bind().chosen);
        let (mut lines, mut handles) = ([(); 3].map(|()| Vec::new()), Vec::new());
        for (id, own) in (0..).step_by(HANDLES as usize).zip(all.iter().map(Gd::bind)) {
            let read = own.to_core();
            lines[read.operation as usize].extend(read.edges().into_iter().map(|end| convert::vector3(end.as_vec3())));
            handles.push((own.position, id + MIDDLE));
            for (face, (way, axis)) in
                (0..MIDDLE).filter(|_| (id / HANDLES) as usize == chosen).map(|face| (face, outward(&own, face)))
            {
                handles.push((own.position + way * own.size.dot(axis) / 2.0, id + face));
            }
        }
        for ((name, _), ends) in
            OUTLINES.into_iter().zip(lines.map(PackedVector3Array::from)).filter(|(_, ends)| !ends.is_empty())
        {
            let material = self.base_mut().get_material_ex(name).gizmo(&gizmo).done();
            gizmo.add_lines(&ends, material.as_ref());
            gizmo.add_collision_segments(&ends);
        }
        if !handles.is_empty() {
            let material = self.base_mut().get_material_ex("handles").gizmo(&gizmo).done();
            gizmo.add_handles(
                &handles.iter().map(|own| own.0).collect(),
                material.as_ref(),
                &handles.iter().map(|own| own.1).collect(),
            );
        }
    }

    fn get_handle_name(&self, gizmo: Option<Gd<EditorNode3DGizmo>>, id: i32, _secondary: bool) -> GString {
        component(gizmo.as_ref(), id).map(|(_, own)| GString::from(&own.bind().to_core().name)).unwrap_or_default()
    }

    fn get_handle_value(&self, gizmo: Option<Gd<EditorNode3DGizmo>>, id: i32, _secondary: bool) -> Variant {
        component(gizmo.as_ref(), id)
            .map(|(_, own)| PackedVector3Array::from([own.bind().position, own.bind().size]).to_variant())
            .unwrap_or_default()
    }

    fn set_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        id: i32,
        _secondary: bool,
        camera: Option<Gd<Camera3D>>,
        pointer: Vector2,
    ) {
        let Some(((node, mut own), camera)) = component(gizmo.as_ref(), id).zip(camera) else { return };
        let Some(back) = Some(node.get_global_transform()).filter(|own| own.basis.determinant().is_normal()) else {
            return;
        };
        let (back, snap) = (back.affine_inverse(), node.bind().snap as f32);
        let ray = [
            back * camera.project_ray_origin(pointer),
            (back.basis * camera.project_ray_normal(pointer)).normalized_or_zero(),
        ];
        let new = dragged(&own.bind(), id % HANDLES, ray, snap);
        if let Some([position, size]) = new.filter(|[position, _]| position.length() < limits::PLACE.max as f32) {
            own.set("position", &position.to_variant());
            own.set("size", &size.to_variant());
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
        let (Some((mut node, mut own)), Ok(before)) =
            (component(gizmo.as_ref(), id), before.try_to::<PackedVector3Array>())
        else {
            return;
        };
        node.bind_mut().chosen = (id / HANDLES) as usize;
        node.call_deferred("update_gizmos", &[]);
        let after = [own.bind().position, own.bind().size];
        let changes = ["position", "size"].into_iter().zip(before.as_slice().iter().zip(after));
        if cancel {
            changes.for_each(|(name, (before, _))| own.set(name, &before.to_variant()));
        } else if let Some(mut history) =
            EditorInterface::singleton().get_editor_undo_redo().filter(|_| before.as_slice() != after)
        {
            history
                .create_action_ex(if id % HANDLES == MIDDLE { "Move Component" } else { "Size Component" })
                .custom_context(&node)
                .done();
            for (name, (before, after)) in changes {
                history.add_do_property(&own, name, &after.to_variant());
                history.add_undo_property(&own, name, &before.to_variant());
            }
            history.commit_action();
        }
    }
}
