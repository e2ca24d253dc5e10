//! Keeps scatter off the walls, with a keep-out for each run of tiles.

use std::collections::{BTreeMap, BTreeSet};

use glam::IVec2;
use godot::prelude::*;
use strewn_kits::wall::TILE;

use super::plan::middle;
use crate::nodes::StrewnKeepOut3D;

/// A run's least tile and its greatest, and the bits of its clearance.
type Run = ([[i32; 2]; 2], u32);

#[derive(Default)]
pub struct Clearing(BTreeMap<[i32; 2], BTreeMap<Run, Gd<Node3D>>>);

/// Rows and columns that cover `tiles` between them.
fn runs(mut tiles: BTreeSet<[i32; 2]>) -> Vec<[[i32; 2]; 2]> {
    let mut all = Vec::new();
    while let Some(first) = tiles.pop_first().map(IVec2::from) {
        let way = if tiles.contains(&(first + IVec2::X).to_array()) { IVec2::X } else { IVec2::Y };
        let more = (1..).take_while(|&step| tiles.remove(&(first + way * step).to_array())).count();
        all.push([first, first + way * more as i32].map(|tile| tile.to_array()));
    }
    all
}

impl Clearing {
    /// For a `square` that now has those `tiles`. Runs that are the same stay, so scatter is not rebuilt round them.
    pub fn update(&mut self, root: &mut Gd<Node3D>, square: [i32; 2], tiles: BTreeSet<[i32; 2]>, clearance: f32) {
        let mut old = self.0.remove(&square).unwrap_or_default();
        for run in runs(tiles).into_iter().map(|ends| (ends, clearance.to_bits())) {
            let node = old.remove(&run).unwrap_or_else(|| {
                let ([first, last], mut node) =
                    (run.0.map(|tile| middle(tile.into())), StrewnKeepOut3D::new_alloc().upcast::<Node3D>());
                let size = Vector2::new(last.x - first.x, last.z - first.z) + Vector2::splat(TILE + clearance * 2.0);
                node.set("size", &size.to_variant());
                node.set_position((first + last) / 2.0);
                root.add_child(&node);
                node
            });
            self.0.entry(square).or_default().insert(run, node);
        }
        old.into_values().for_each(crate::nodes::discard);
    }
}
