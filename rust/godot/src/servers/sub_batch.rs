//! The MultiMesh that draws one [`SubMesh`] of a model at each of a batch's instances.

use glam::{Mat4, Vec4};
use godot::classes::RenderingServer;
use godot::classes::rendering_server::MultimeshTransformFormat;
use godot::prelude::*;
use strewn_scatter::batching::FLOATS_PER_INSTANCE;

use super::meshes::OwnedRid;
use crate::convert;
use crate::upload::materials::Usage;
use crate::upload::sub_meshes::{SubMesh, instance_uniforms};

/// An empty MultiMesh with room for that many of a batch's instances.
pub fn multimesh(mesh: Rid, capacity: usize) -> OwnedRid {
    let mut server = RenderingServer::singleton();
    let multimesh = OwnedRid(server.multimesh_create());
    // On Compatibility, custom data without colours corrupts vertex colours.
    (server.multimesh_allocate_data_ex(multimesh.0, capacity as i32, MultimeshTransformFormat::TRANSFORM_3D))
        .color_format(true)
        .custom_data_format(true)
        .done();
    server.multimesh_set_mesh(multimesh.0, mesh);
    multimesh
}

/// A hidden instance of `base`.
pub fn instance(base: Rid, scenario: Rid, uniforms: &[(StringName, Variant)]) -> OwnedRid {
    let mut server = RenderingServer::singleton();
    let instance = OwnedRid(server.instance_create());
    server.instance_set_visible(instance.0, false);
    server.instance_set_base(instance.0, base);
    server.instance_set_scenario(instance.0, scenario);
    uniforms.iter().for_each(|(name, value)| server.instance_geometry_set_shader_parameter(instance.0, name, value));
    instance
}

/// Fields are freed in this order, users before what they use.
pub struct SubBatch {
    pub instance: OwnedRid,
    pub multimesh: OwnedRid,
    transform: Mat4,
}

impl SubBatch {
    /// `sub_mesh` must outlive it.
    pub fn hidden(sub_mesh: &SubMesh, capacity: usize, scenario: Rid) -> Self {
        let mesh = sub_mesh.mesh(Usage::Instanced);
        let multimesh = multimesh(mesh.get_rid(), capacity);
        let instance = instance(multimesh.0, scenario, &instance_uniforms(mesh));
        Self { instance, multimesh, transform: convert::affine(&sub_mesh.transform).into() }
    }

    /// Writes a batch's `instances` to `buffer`, each with the sub-mesh's transform applied first.
    pub fn place(&self, instances: &[f32], buffer: &mut [f32]) {
        buffer[..instances.len()].copy_from_slice(instances);
        for instance in buffer[..instances.len()].chunks_exact_mut(FLOATS_PER_INSTANCE) {
            for row in instance[..12].chunks_exact_mut(4) {
                (self.transform.transpose() * Vec4::from_slice(row)).write_to_slice(row);
            }
        }
    }
}
