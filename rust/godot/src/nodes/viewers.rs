//! Finds the camera and the collision sources, in a node's own space.

use std::collections::BTreeMap;

use godot::classes::camera_3d::ProjectionType;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::viewport::Scaling3DMode;
use godot::classes::{Camera3D, Control, EditorInterface, Engine, SubViewport, Viewport, Window};
use godot::prelude::*;
use strewn_scatter::limits;
use strewn_scatter::parts::zoom;
use strewn_scatter::stream::{Source, Viewers};

use crate::convert;

/// World metres in one metre of the space under `transform`, along its longest axis.
pub fn scale_of(transform: &Transform3D) -> f32 {
    let basis = transform.basis;
    basis.col_a().length().max(basis.col_b().length()).max(basis.col_c().length())
}

/// The camera that looks at `node`: its viewport's, or the editor's own.
pub fn camera(node: &Gd<Node3D>) -> Option<Gd<Camera3D>> {
    if Engine::singleton().is_editor_hint() && node.is_part_of_edited_scene() {
        return EditorInterface::singleton().get_editor_viewport_3d()?.get_camera_3d();
    }
    node.get_viewport()?.get_camera_3d()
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

/// How much larger `camera` shows things than the reference field of view does.
pub fn zoom_of(camera: &Gd<Camera3D>) -> f32 {
    let zoom = zoom(camera.get_camera_projection().cols[1].y);
    if camera.get_projection() == ProjectionType::ORTHOGONAL || !zoom.is_normal() { 1.0 } else { zoom }
}

/// What distances are multiplied by for `camera`. The editor's orthogonal one stands half its far plane away, whatever
/// its zoom, and should show pieces as if from a hill.
pub fn standoff_of(camera: &Gd<Camera3D>) -> f32 {
    const HILL: f32 = 125.0;
    let stands_off = Engine::singleton().is_editor_hint() && camera.get_projection() == ProjectionType::ORTHOGONAL;
    // Any more would not fit in Compatibility's half floats.
    if stands_off { (camera.get_far() / 2.0 / HILL).clamp(1.0, 16.0) } else { 1.0 }
}

/// The nodes that need collision round them, each with its own radius if it has one.
#[derive(Default)]
pub struct Sources {
    nodes: BTreeMap<InstanceId, Option<f64>>,
    /// The global place and the radius that `make_solid` was last given.
    pub held: Option<(Vector3, f64)>,
}

/// The number of the source that is [`Sources::held`]. No object has it for an id.
pub const HELD: u64 = 0;

impl Sources {
    /// Adds `source`, or changes its radius. A radius of zero is the default one.
    pub fn add(&mut self, source: Option<Gd<Node3D>>, radius: f64) -> Result<(), String> {
        let source = source.ok_or("source cannot be null: it must be a Node3D")?;
        limits::COLLISION_RADIUS.check("radius", radius).map_err(|error| error.to_string())?;
        self.nodes.insert(source.instance_id(), (radius > 0.0).then_some(radius));
        Ok(())
    }

    pub fn remove(&mut self, source: Option<&Gd<Node3D>>) {
        source.and_then(|source| self.nodes.remove(&source.instance_id()));
    }

    pub fn forget_freed(&mut self) {
        self.nodes.retain(|id, _| id.lookup_validity());
    }

    /// The number, the global place and the radius of each that is in the tree.
    pub fn places(&self, default_radius: f64) -> impl Iterator<Item = (u64, Vector3, f64)> {
        let nodes = self.nodes.iter().filter_map(move |(&id, radius)| {
            let source = Gd::<Node3D>::try_from_instance_id(id).ok().filter(|source| source.is_inside_tree())?;
            Some((id.to_i64() as u64, source.get_global_position(), radius.unwrap_or(default_radius)))
        });
        nodes.chain(self.held.map(|(at, radius)| (HELD, at, radius)))
    }

    /// Makes `viewers` everyone who wants cells of a node whose global transform is `transform`. It allocates only for
    /// a source that is new to them.
    pub fn find(&self, viewers: &mut Viewers, transform: &Transform3D, eye: Option<Vector3>, default_radius: f64) {
        let (inverse, scale) = (transform.affine_inverse(), f64::from(scale_of(transform)));
        viewers.eye = eye.map(|eye| convert::vec3(inverse * eye).as_dvec3()).filter(|eye| eye.is_finite());
        // No source has this reach, so it marks those that have gone.
        viewers.sources.values_mut().for_each(|source| source.reach = -1.0);
        for (id, at, radius) in self.places(default_radius) {
            let at = convert::ground_point(inverse * at);
            if at.is_finite() {
                viewers.sources.insert(id, Source { at, reach: radius / scale });
            }
        }
        viewers.sources.retain(|_, source| source.reach >= 0.0);
    }
}
