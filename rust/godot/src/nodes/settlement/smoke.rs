//! The smoke of all of a settlement's chimneys, as one batch.

use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{MultiMesh, MultiMeshInstance3D, QuadMesh};
use godot::prelude::*;

use crate::upload::{Look, wind};

/// Instances for each chimney, as in `smoke.gdshader`.
const PUFFS: usize = 20;
/// The farthest in metres that a puff gets from its chimney.
const REACH: f32 = 13.0;

pub fn above(chimneys: &[Vector3]) -> Gd<Node3D> {
    let (mut batch, mut material) = (MultiMesh::new_gd(), Look::Smoke.material());
    wind::add(&mut material);
    batch.set_transform_format(TransformFormat::TRANSFORM_3D);
    batch.set_mesh(&QuadMesh::new_gd());
    batch.set_instance_count((chimneys.len() * PUFFS) as i32);
    let rows = |at: &Vector3| [[1.0, 0.0, 0.0, at.x, 0.0, 1.0, 0.0, at.y, 0.0, 0.0, 1.0, at.z]; PUFFS];
    batch.set_buffer(&chimneys.iter().flat_map(rows).flatten().collect());
    let mut node = MultiMeshInstance3D::new_alloc();
    node.set_name("Smoke");
    node.set_multimesh(&batch);
    node.set_material_override(&material);
    node.set_extra_cull_margin(REACH);
    node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
    node.set_gi_mode(GiMode::DISABLED);
    node.upcast()
}
