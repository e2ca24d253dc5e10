//! Many copies of one piece as ordinary nodes, for a map that is too small to stream.

use std::collections::BTreeMap;

use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;

use super::StrewnPiece;

/// Copies within a square of this many metres are culled together, and change level together.
const SQUARE: f32 = 48.0;

/// Adds a node for each level and each square that has any of `places`. `root` owns them, so it can be packed.
pub fn add(root: &mut Gd<Node3D>, name: &str, piece: &StrewnPiece, places: &[Transform3D]) {
    let mut squares = BTreeMap::<[i32; 2], Vec<Transform3D>>::new();
    for place in places {
        squares
            .entry([place.origin.x, place.origin.z].map(|at| (at / SQUARE).floor() as i32))
            .or_default()
            .push(*place);
    }
    for (number, places) in squares.values().enumerate() {
        let Some(bounds) = places.iter().map(|&place| place * piece.bounds).reduce(Aabb::merge) else { continue };
        for (level, mesh) in piece.meshes.iter_shared().enumerate() {
            let (mut crowd, mut node) = (MultiMesh::new_gd(), MultiMeshInstance3D::new_alloc());
            crowd.set_transform_format(TransformFormat::TRANSFORM_3D);
            crowd.set_mesh(&mesh);
            crowd.set_instance_count(places.len() as i32);
            (0..).zip(places).for_each(|(index, &place)| crowd.set_instance_transform(index, place));
            node.set_name(&format!("{name}Square{number}Lod{level}"));
            node.set_multimesh(&crowd);
            node.set_custom_aabb(bounds);
            // Ranges are measured to the middle of the bounds, and its nearest copy must not turn coarse too soon.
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
