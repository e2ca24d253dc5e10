//! Many copies of one piece as MultiMeshInstance3D nodes, for a map that is too small to stream.

use std::collections::BTreeMap;

use glam::Affine3A;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{Mesh, MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;

use super::materials::Usage;
use super::{StrewnPiece, sub_meshes};
use crate::convert;

/// Copies within a square of this many metres are culled together, and change LOD together.
const SQUARE: f32 = 48.0;

/// The floats of one instance in a MultiMesh's buffer: three rows of a transform.
const FLOATS: usize = 12;

/// The instances are set as one buffer, since a headless Godot keeps that and ignores `set_instance_transform`.
pub fn multimesh(mesh: &Gd<Mesh>, transforms: &[Affine3A]) -> Gd<MultiMesh> {
    let rows = |transform: &Affine3A| {
        let columns = transform.to_cols_array_2d();
        std::array::from_fn::<f32, FLOATS, _>(|index| columns[index % 4][index / 4])
    };
    let mut multimesh = MultiMesh::new_gd();
    multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
    multimesh.set_mesh(mesh);
    multimesh.set_instance_count(transforms.len() as i32);
    multimesh.set_buffer(&transforms.iter().flat_map(rows).collect::<Vec<_>>().into());
    multimesh
}

/// A node that draws copies of `mesh`, with the instance uniforms that it has if it is a model's.
pub fn batch(mesh: &Gd<Mesh>, transforms: &[Affine3A]) -> Gd<MultiMeshInstance3D> {
    let mut node = MultiMeshInstance3D::new_alloc();
    node.set_multimesh(&multimesh(mesh, transforms));
    for (name, value) in mesh.clone().try_cast().iter().flat_map(sub_meshes::instance_uniforms) {
        node.set_instance_shader_parameter(&name, &value);
    }
    node
}

/// The visible instances of a MultiMesh. None unless it has 3D transforms alone, with no colours or custom data.
pub fn transforms(multimesh: &Gd<MultiMesh>) -> Option<Vec<Affine3A>> {
    let has_extras = multimesh.is_using_colors() || multimesh.is_using_custom_data();
    (!has_extras && multimesh.get_transform_format() == TransformFormat::TRANSFORM_3D).then_some(())?;
    let visible = usize::try_from(multimesh.get_visible_instance_count()).unwrap_or(usize::MAX);
    let transform = |rows: &[f32]| Affine3A::from_cols_array(&std::array::from_fn(|at| rows[at % 3 * 4 + at / 3]));
    Some(multimesh.get_buffer().as_slice().chunks_exact(FLOATS).take(visible).map(transform).collect())
}

/// The part of a node's name that all the LODs of one batch from [`add`] share.
pub fn batch_name(node_name: &str) -> &str {
    node_name.rsplit_once("Lod").map_or(node_name, |(batch, _)| batch)
}

/// Adds a node for each LOD and each square that has any of `places`. `root` owns them, so it can be packed.
pub fn add(root: &mut Gd<Node3D>, name: &str, piece: &StrewnPiece, places: &[Transform3D]) {
    let mut squares = BTreeMap::<[i32; 2], Vec<Transform3D>>::new();
    for place in places {
        squares
            .entry([place.origin.x, place.origin.z].map(|at| (at / SQUARE).floor() as i32))
            .or_default()
            .push(*place);
    }
    let parts = |(level, mesh)| std::iter::repeat(level).zip(sub_meshes::drawn_for(&mesh).into_iter().enumerate());
    let meshes: Vec<_> = piece.meshes.iter_shared().enumerate().flat_map(parts).collect();
    for (number, places) in squares.values().enumerate() {
        let Some(bounds) = places.iter().map(|&place| place * piece.bounds).reduce(Aabb::merge) else { continue };
        for (level, (part, sub_mesh)) in &meshes {
            let transforms: Vec<_> =
                places.iter().map(|&place| convert::affine(&(place * sub_mesh.transform))).collect();
            let (level, mut node) = (*level, batch(&sub_mesh.mesh(Usage::Instanced).clone().upcast(), &transforms));
            let suffix = if *part == 0 { String::new() } else { format!("Part{part}") };
            node.set_name(&format!("{name}Square{number}{suffix}Lod{level}"));
            node.set_custom_aabb(bounds);
            // Visibility ranges are measured to the centre of the bounds, and the nearest copy must not change LOD too soon.
            let [begin, end] =
                piece.range(level).map(|reach| if reach > 0.0 { reach + bounds.size.length() / 2.0 } else { 0.0 });
            node.set_visibility_range_begin(begin);
            node.set_visibility_range_end(end);
            if piece.shadow_levels.get(level) == Some(-1) {
                node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
            }
            root.add_child(&node);
            node.set_owner(&*root);
        }
    }
}
