//! Finds the camera and the collision sources, in a node's own space.

use std::collections::BTreeMap;

use godot::classes::camera_3d::ProjectionType;
use godot::classes::viewport::Scaling3DMode;
use godot::classes::{Camera3D, EditorInterface, Engine};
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
