//! Finds the camera and the collision sources, in a node's own space.

use std::collections::BTreeMap;

use godot::classes::camera_3d::ProjectionType;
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

/// How much larger `camera` shows things than the reference field of view does.
pub fn zoom_of(camera: &Gd<Camera3D>) -> f32 {
    let zoom = zoom(camera.get_camera_projection().cols[1].y);
    if camera.get_projection() == ProjectionType::ORTHOGONAL || !zoom.is_normal() { 1.0 } else { zoom }
}

/// The nodes that need collision round them, each with its own radius if it has one.
#[derive(Default)]
pub struct Sources(BTreeMap<InstanceId, Option<f64>>);

impl Sources {
    /// Adds `source`, or changes its radius. A radius of zero is the default one.
    pub fn add(&mut self, source: Option<Gd<Node3D>>, radius: f64) -> Result<(), String> {
        let source = source.ok_or("source cannot be null: it must be a Node3D")?;
        limits::COLLISION_RADIUS.check("radius", radius).map_err(|error| error.to_string())?;
        self.0.insert(source.instance_id(), (radius > 0.0).then_some(radius));
        Ok(())
    }

    pub fn remove(&mut self, source: Option<&Gd<Node3D>>) {
        source.and_then(|source| self.0.remove(&source.instance_id()));
    }

    pub fn forget_freed(&mut self) {
        self.0.retain(|id, _| id.lookup_validity());
    }

    /// Everyone who wants cells of a node whose global transform is `transform`.
    pub fn viewers(&self, transform: &Transform3D, eye: Option<Vector3>, default_radius: f64) -> Viewers {
        let inverse = transform.affine_inverse();
        let scale = f64::from(scale_of(transform));
        let sources = self.0.iter().filter_map(|(&id, radius)| {
            let source = Gd::<Node3D>::try_from_instance_id(id).ok().filter(|source| source.is_inside_tree())?;
            let at = convert::ground_point(inverse * source.get_global_position());
            at.is_finite().then(|| (id.to_i64() as u64, Source { at, reach: radius.unwrap_or(default_radius) / scale }))
        });
        Viewers {
            eye: eye.map(|eye| convert::ground_point(inverse * eye)).filter(|eye| eye.is_finite()),
            sources: sources.collect(),
        }
    }
}
