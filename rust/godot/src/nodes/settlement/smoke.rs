//! The smoke of all of a settlement's chimneys, as one batch.

use glam::{Affine3A, Vec3};
use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::{MultiMeshInstance3D, QuadMesh};
use godot::prelude::*;

use crate::upload::{Look, crowds, wind};

/// Instances for each chimney, as in `smoke.gdshader`.
const PUFFS: usize = 20;
/// The farthest in metres that a puff gets from its chimney.
const REACH: f32 = 13.0;

pub fn above(chimneys: &[Vec3]) -> Gd<Node3D> {
    let puffs: Vec<_> = chimneys.iter().flat_map(|&at| [Affine3A::from_translation(at); PUFFS]).collect();
    let mut material = Look::Smoke.material();
    wind::add(&mut material);
    let mut node = MultiMeshInstance3D::new_alloc();
    node.set_name("Smoke");
    node.set_multimesh(&crowds::multimesh(&QuadMesh::new_gd().upcast(), &puffs));
    node.set_material_override(&material);
    node.set_extra_cull_margin(REACH);
    node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
    node.set_gi_mode(GiMode::DISABLED);
    node.upcast()
}
