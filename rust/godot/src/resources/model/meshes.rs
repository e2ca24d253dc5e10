//! Fills the engine's meshes of one LOD of a model.

use glam::{Affine3A, Mat3A};
use godot::classes::ArrayMesh;
use godot::prelude::*;

use super::materials::Converter;
use super::surface::{OwnNode, Surface};
use crate::convert;
use crate::upload::materials::Usage;
use crate::upload::sub_meshes::{self, SubMesh};

fn set_surfaces(mesh: &mut Gd<ArrayMesh>, surfaces: &[Surface], uniforms: &VarDictionary, converter: &mut Converter) {
    mesh.clear_surfaces();
    for (number, surface) in (0..).zip(surfaces) {
        mesh.add_surface_from_arrays_ex(surface.primitive.into(), &surface.arrays()).flags(surface.flags()).done();
        mesh.surface_set_material(number, &converter.convert(surface.material.as_ref()));
    }
    sub_meshes::set_instance_uniforms(mesh, uniforms);
}

/// Replaces the contents of `mesh` and of its sub-meshes, which batches may be drawing. `uniforms` are the model's instance uniforms.
pub fn fill(mesh: &mut Gd<ArrayMesh>, surfaces: &[Surface], uniforms: &VarDictionary, converter: &mut Converter) {
    set_surfaces(mesh, surfaces, uniforms, converter);
    if surfaces.iter().flat_map(|surface| &surface.nodes).all(Option::is_none) {
        return;
    }
    let root = OwnNode { transform: Affine3A::IDENTITY, uniforms: uniforms.clone() };
    let mut nodes = Vec::<(&OwnNode, Vec<Surface>)>::new();
    for (node, surface) in surfaces.iter().flat_map(Surface::split_by_node).filter(|(_, own)| !own.is_empty()) {
        let node = node.as_ref().unwrap_or(&root);
        match nodes.iter_mut().find(|(known, _)| *known == node) {
            Some((_, own)) => own.push(surface),
            None => nodes.push((node, vec![surface])),
        }
    }
    let mut old = sub_meshes::of(mesh).into_iter();
    let sub_mesh = |(node, surfaces): (&OwnNode, Vec<Surface>)| {
        let (transform, axes) = (convert::transform(&node.transform), node.transform.matrix3);
        let is_even = (axes.transpose() * axes / axes.x_axis.length_squared()).abs_diff_eq(Mat3A::IDENTITY, 1e-3);
        let count = if is_even && axes.determinant() > 0.0 { 1 } else { 2 };
        let mut meshes = old.next().map_or_else(|| [(); 2].map(|()| ArrayMesh::new_gd()), |old| old.meshes);
        for (mesh, usage) in meshes[..count].iter_mut().zip([Usage::Instanced, Usage::Standalone]) {
            let surfaces: Vec<_> = surfaces.iter().map(|own| own.in_space_of(&node.transform, usage)).collect();
            set_surfaces(mesh, &surfaces, &node.uniforms, converter);
        }
        SubMesh { transform, meshes: [meshes[0].clone(), meshes[count - 1].clone()] }
    };
    sub_meshes::set(mesh, &nodes.into_iter().map(sub_mesh).collect::<Vec<_>>());
}
