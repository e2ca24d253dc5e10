//! The meshes of a user's model. Its resource holds them, and a piece has only their numbers, since workers drop pieces.

use godot::classes::ArrayMesh;
use godot::prelude::*;
use strewn_geometry::Material;

/// The mesh of that level, if `material` is a model's. It is empty if the model has been edited or freed since.
pub fn mesh(material: &Material, level: usize) -> Option<Gd<ArrayMesh>> {
    let Material::External { meshes, .. } = material else { return None };
    let held = InstanceId::try_from_i64(meshes[level]).and_then(|id| Gd::try_from_instance_id(id).ok());
    Some(held.unwrap_or_else(ArrayMesh::new_gd))
}
