//! A body for each square, with shapes for each tile.

use std::collections::BTreeMap;

use glam::IVec2;
use godot::classes::StaticBody3D;
use godot::prelude::*;

use super::batches::square;
use crate::upload::StrewnPiece;

#[derive(Default)]
pub struct Bodies {
    squares: BTreeMap<[i32; 2], Gd<StaticBody3D>>,
    /// Each tile's shape owners in its square's body.
    tiles: BTreeMap<[i32; 2], Vec<u32>>,
}

/// Gives `body` the shapes of a `piece` that is at `place`, and lists their owners.
pub fn add_shapes(body: &mut Gd<StaticBody3D>, piece: &StrewnPiece, place: Transform3D) -> Vec<u32> {
    let each = piece.shapes.iter_shared().zip(piece.shape_transforms.iter_shared()).map(|(shape, own)| {
        let object = body.clone();
        let owner = body.create_shape_owner(&object);
        body.shape_owner_set_transform(owner, place * own);
        body.shape_owner_add_shape(owner, &shape);
        owner
    });
    each.collect()
}

impl Bodies {
    pub fn remove(&mut self, tile: IVec2) {
        let Some((owners, body)) = self.tiles.remove(&tile.to_array()).zip(self.squares.get_mut(&square(tile))) else {
            return;
        };
        owners.into_iter().for_each(|owner| body.remove_shape_owner(owner));
    }

    pub fn add(&mut self, root: &mut Gd<Node3D>, tile: IVec2, piece: &StrewnPiece, place: Transform3D, layer: u32) {
        let body = self.squares.entry(square(tile)).or_insert_with(|| {
            let body = StaticBody3D::new_alloc();
            root.add_child(&body);
            body
        });
        body.set_collision_layer(layer);
        self.tiles.insert(tile.to_array(), add_shapes(body, piece, place));
    }
}
