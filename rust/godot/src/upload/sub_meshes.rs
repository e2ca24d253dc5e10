//! What a model's mesh keeps of the nodes that it was joined from, in its metadata.
//!
//! A model's mesh is in the model's space. A vertex shader of the user's expects the space of its own node, and an instance uniform may
//! differ between nodes. Such a mesh also has sub-meshes, each with a transform, which are drawn in its place unless its materials are overridden.

use godot::classes::ArrayMesh;
use godot::prelude::*;

use super::materials::Usage;

const INSTANCE_UNIFORMS: &str = "_strewn_instance_uniforms";
const SUB_MESHES: &str = "_strewn_sub_meshes";

/// Some of a mesh's surfaces, in the space of their node.
#[derive(Clone)]
pub struct SubMesh {
    /// From its space to the model's.
    pub transform: Transform3D,
    /// For a MultiMesh, and then for a MeshInstance3D. They are two meshes only if the transform mirrors or stretches, since
    /// Godot corrects the winding and the normals of a node, but not of a MultiMesh's instance.
    pub meshes: [Gd<ArrayMesh>; 2],
}

impl SubMesh {
    pub fn whole(mesh: &Gd<ArrayMesh>) -> Self {
        Self { transform: Transform3D::IDENTITY, meshes: [mesh.clone(), mesh.clone()] }
    }

    pub fn mesh(&self, usage: Usage) -> &Gd<ArrayMesh> {
        &self.meshes[usize::from(usage == Usage::Standalone)]
    }
}

/// Most meshes have none.
pub fn of(mesh: &Gd<ArrayMesh>) -> Vec<SubMesh> {
    let read = |own: VarArray| SubMesh { transform: own.at(0).to(), meshes: [1, 2].map(|index| own.at(index).to()) };
    let all = mesh.has_meta(SUB_MESHES).then(|| mesh.get_meta(SUB_MESHES).to::<VarArray>());
    all.iter().flat_map(VarArray::iter_shared).map(|own| read(own.to())).collect()
}

/// Its sub-meshes, or else itself.
pub fn drawn_for(mesh: &Gd<ArrayMesh>) -> Vec<SubMesh> {
    Some(of(mesh)).filter(|all| !all.is_empty()).unwrap_or_else(|| vec![SubMesh::whole(mesh)])
}

pub fn set(mesh: &mut Gd<ArrayMesh>, all: &[SubMesh]) {
    let entry = |own: &SubMesh| varray![own.transform, &own.meshes[0], &own.meshes[1]].to_variant();
    let all = (!all.is_empty()).then(|| all.iter().map(entry).collect::<VarArray>().to_variant());
    mesh.set_meta(SUB_MESHES, &all.unwrap_or_default());
}

/// A copy of `mesh` and of its sub-meshes.
pub fn duplicate(mesh: &Gd<ArrayMesh>) -> Gd<ArrayMesh> {
    let (mut copy, mut all) = (mesh.duplicate_resource(), of(mesh));
    all.iter_mut().flat_map(|own| &mut own.meshes).for_each(|own| *own = own.duplicate_resource());
    set(&mut copy, &all);
    copy
}

/// The instance uniforms that whatever draws `mesh` must set.
pub fn instance_uniforms(mesh: &Gd<ArrayMesh>) -> Vec<(StringName, Variant)> {
    let all = mesh.has_meta(INSTANCE_UNIFORMS).then(|| mesh.get_meta(INSTANCE_UNIFORMS).to::<VarDictionary>());
    all.unwrap_or_default().iter_shared().map(|(name, value)| (StringName::from(&name.stringify()), value)).collect()
}

pub fn set_instance_uniforms(mesh: &mut Gd<ArrayMesh>, by_name: &VarDictionary) {
    mesh.set_meta(INSTANCE_UNIFORMS, &if by_name.is_empty() { Variant::nil() } else { by_name.to_variant() });
}
