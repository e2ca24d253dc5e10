//! The internal nodes with which a `StrewnPiece3D` shows a piece. They have no owner, so they are never saved.

use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{MeshInstance3D, StaticBody3D};
use godot::prelude::*;

use crate::upload::{StrewnPiece, sub_meshes};

/// The node's own settings.
#[derive(Clone, Copy, PartialEq)]
pub struct Look {
    /// None chooses by distance.
    pub level: Option<usize>,
    pub outlined: bool,
    pub collision_layer: u32,
}

/// About how many nodes show a piece.
pub fn node_count(piece: &StrewnPiece) -> usize {
    4 + piece.meshes.iter_shared().map(|mesh| sub_meshes::drawn_for(&mesh).len() * 2).sum::<usize>()
        + piece.shapes.len()
}

pub fn make(piece: &StrewnPiece, close_up: Option<Gd<StrewnPiece>>) -> Gd<Node3D> {
    let (mut root, mut outline) = (piece.instantiate(), MeshInstance3D::new_alloc());
    close_up.into_iter().for_each(|own| own.bind().add_as_close_up(&mut root));
    outline.set_name("Outline");
    outline.set_cast_shadows_setting(ShadowCastingSetting::OFF);
    root.add_child(&outline);
    root
}

/// Changes the nodes in place, so that a body keeps its contacts.
pub fn apply(root: &Gd<Node3D>, piece: &StrewnPiece, look: Look) {
    let last = piece.meshes.len().saturating_sub(1);
    let mut close_up = root.try_get_node_as::<MeshInstance3D>(StrewnPiece::CLOSE_UP);
    close_up.iter_mut().for_each(|own| own.set_visible(look.level.is_none()));
    for (level, name) in (0..=last).flat_map(|level| [(level, "Lod"), (level, "Shadow")]) {
        let [mut begin, end] = if look.level.is_none() { piece.range(level) } else { [0.0; 2] };
        if let Some(close_up) = close_up.as_ref().filter(|own| own.is_visible() && (name, level) == ("Lod", 0)) {
            begin = close_up.get_visibility_range_end();
        }
        let nodes = root.find_children(&format!("{name}{level}*"));
        for mut instance in nodes.iter_shared().filter_map(|own| own.try_cast::<MeshInstance3D>().ok()) {
            instance.set_visibility_range_begin(begin);
            instance.set_visibility_range_end(end);
            instance.set_visible(look.level.is_none_or(|chosen| chosen.min(last) == level));
        }
    }
    if let Some(mut body) = root.try_get_node_as::<StaticBody3D>("Body") {
        body.set_collision_layer(look.collision_layer);
    }
    if let Some(mut outline) = root.try_get_node_as::<MeshInstance3D>("Outline") {
        outline.set_mesh((look.outlined && !piece.meshes.is_empty()).then(|| piece.outline()).flatten().as_ref());
    }
}
