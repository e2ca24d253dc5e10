//! Finds the cameras that see a node.

use godot::classes::camera_3d::ProjectionType;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::viewport::Scaling3DMode;
use godot::classes::{Camera3D, Control, EditorInterface, Engine, SubViewport, Viewport, Window};
use godot::prelude::*;
use strewn_scatter::camera::{Camera, OrthogonalView};
use strewn_scatter::camera_tracker::CameraView;

use crate::convert;

/// World metres in one metre of the space under `transform`, along its longest axis.
pub fn scale_of(transform: &Transform3D) -> f32 {
    let basis = transform.basis;
    basis.col_a().length().max(basis.col_b().length()).max(basis.col_c().length())
}

/// The most cameras that one node streams for.
const MOST_CAMERAS: usize = 8;
/// Cameras in this group are left out.
const IGNORED_GROUP: &str = "strewn_ignore";

/// The active cameras that see `node`'s world on any of `render_layers`. The camera of the node's own viewport is first. If no
/// camera sees those layers, it is the only one.
pub fn cameras(node: &Gd<Node3D>, render_layers: u32) -> Vec<Gd<Camera3D>> {
    if Engine::singleton().is_editor_hint() && node.is_part_of_edited_scene() {
        let viewports =
            (0..4).filter_map(|index| EditorInterface::singleton().get_editor_viewport_3d_ex().idx(index).done());
        let is_open = |viewport: &Gd<SubViewport>| {
            viewport
                .get_parent()
                .and_then(|own| own.try_cast::<Control>().ok())
                .is_some_and(|own| own.is_visible_in_tree())
        };
        let open = viewports.enumerate().filter(|(index, viewport)| *index == 0 || is_open(viewport));
        return open.filter_map(|(_, viewport)| viewport.get_camera_3d()).collect();
    }
    let Some(own) = node.get_viewport() else { return Vec::new() };
    let is_wanted = |camera: &Gd<Camera3D>| !camera.is_in_group(IGNORED_GROUP);
    let own_camera = own.get_camera_3d().filter(is_wanted);
    // Godot keeps every viewport that is in the tree in this group.
    let all = node.get_tree().get_nodes_in_group("_viewports");
    let others = all.iter_shared().filter_map(|other| other.try_cast::<Viewport>().ok()).filter(|other| *other != own);
    let others = others.filter_map(|other| {
        other.get_camera_3d().filter(|_| is_rendered(&other) && other.find_world_3d() == own.find_world_3d())
    });
    let all = own_camera.iter().cloned().chain(others.filter(is_wanted));
    let seeing: Vec<_> = all.filter(|camera| camera.get_cull_mask() & render_layers != 0).take(MOST_CAMERAS).collect();
    if seeing.is_empty() { own_camera.into_iter().collect() } else { seeing }
}

fn is_rendered(viewport: &Gd<Viewport>) -> bool {
    !viewport.is_3d_disabled()
        && match viewport.clone().try_cast::<SubViewport>() {
            Ok(viewport) => viewport.get_update_mode() != UpdateMode::DISABLED,
            Err(other) => other.try_cast::<Window>().is_ok_and(|window| window.is_visible()),
        }
}

/// Whether `camera`'s picture is smoothed or scaled up over time.
pub fn has_motion_vectors(camera: &Gd<Camera3D>) -> bool {
    let temporal = [Scaling3DMode::FSR2, Scaling3DMode::METALFX_TEMPORAL];
    camera.get_viewport().is_some_and(|view| view.is_using_taa() || temporal.contains(&view.get_scaling_3d_mode()))
}

/// [`cameras`], or none while nothing is drawn.
pub fn drawn_cameras(node: &Gd<Node3D>, render_layers: u32) -> Vec<Gd<Camera3D>> {
    if crate::scheduler::is_drawing() { cameras(node, render_layers) } else { Vec::new() }
}

/// `cameras` in the space of a node with that global `transform`.
pub fn views(cameras: &[Gd<Camera3D>], transform: &Transform3D) -> Vec<CameraView> {
    let view = |camera: &Gd<Camera3D>| {
        let (local, projection) =
            (transform.affine_inverse() * camera.get_camera_transform(), camera.get_camera_projection());
        let [x_scale, y_scale] = [projection.cols[0].x, projection.cols[1].y];
        let [origin, right, up, depth] = [
            local.origin,
            local.basis.col_a() / x_scale,
            local.basis.col_b() / y_scale,
            local.basis.col_c() * -camera.get_far(),
        ]
        .map(|own| convert::vec3(own).as_dvec3());
        if camera.get_projection() == ProjectionType::ORTHOGONAL && (origin + right + up + depth).is_finite() {
            return Some(CameraView::Orthogonal(
                camera.instance_id().to_i64() as u64,
                OrthogonalView { origin, right, up, depth },
            ));
        }
        origin.is_finite().then(|| CameraView::Perspective(Camera::perspective(origin, y_scale)))
    };
    cameras.iter().filter_map(view).collect()
}
