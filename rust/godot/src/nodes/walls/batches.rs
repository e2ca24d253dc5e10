//! Draws the tiles of one square that have one piece together.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, IVec2};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{GeometryInstance3D, Material};
use godot::prelude::*;

use crate::convert;
use crate::nodes::splitting::{Group, Splitter, drawn_bounds};
use crate::upload::{StrewnPiece, crowds};

/// Tiles along a square.
pub const SQUARE: i32 = 12;

/// The one that a tile is in.
pub fn square(tile: IVec2) -> [i32; 2] {
    tile.div_euclid(IVec2::splat(SQUARE)).to_array()
}

struct Batch {
    piece: Gd<StrewnPiece>,
    places: BTreeMap<[i32; 2], Transform3D>,
    nodes: Option<Gd<Node3D>>,
}

#[derive(Default)]
pub struct Batches {
    /// By square and piece.
    all: BTreeMap<([i32; 2], InstanceId), Batch>,
    outdated: BTreeSet<([i32; 2], InstanceId)>,
    splitter: Splitter,
}

impl Batches {
    /// Gives a tile a place among those of `piece`, or takes it away.
    pub fn set(&mut self, tile: IVec2, piece: &Gd<StrewnPiece>, place: Option<Transform3D>) {
        let key = (square(tile), piece.instance_id());
        let batch =
            self.all.entry(key).or_insert_with(|| Batch { piece: piece.clone(), places: BTreeMap::new(), nodes: None });
        batch.places.remove(&tile.to_array());
        batch.places.extend(place.map(|place| (tile.to_array(), place)));
        self.outdated.insert(key);
    }

    pub fn clear(&mut self) {
        self.outdated.extend(self.all.keys());
        self.all.values_mut().for_each(|batch| batch.places.clear());
    }

    /// Makes the nodes of those that have changed. A `ghost` takes the place of their material.
    pub fn draw(&mut self, root: &mut Gd<Node3D>, ghost: Option<&Gd<Material>>) {
        for key in std::mem::take(&mut self.outdated) {
            let Some(mut batch) = self.all.remove(&key) else { continue };
            if let Some(old) = batch.nodes.take() {
                self.splitter.remove(old.instance_id_unchecked());
                crate::nodes::discard(old);
            }
            if batch.places.is_empty() {
                continue;
            }
            let mut nodes = Node3D::new_alloc();
            crowds::add(&mut nodes, "Walls", &batch.piece.bind(), &batch.places.values().copied().collect::<Vec<_>>());
            let levels: Vec<Gd<GeometryInstance3D>> = nodes.get_children().iter_shared().map(Gd::cast).collect();
            for (mut node, ghost) in levels.iter().cloned().zip(ghost.into_iter().cycle()) {
                node.set_material_override(ghost);
                node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
            }
            self.splitter.insert(nodes.instance_id(), || {
                let transforms: Vec<_> = batch.places.values().map(convert::affine).collect();
                let (whole, one) = (drawn_bounds(levels.first()?), convert::bounds(batch.piece.bind().bounds));
                Some(Group::of_instances(levels, Affine3A::IDENTITY, whole, transforms.len(), move || {
                    Some((transforms, one))
                }))
            });
            root.add_child(&nodes);
            self.all.insert(key, Batch { nodes: Some(nodes), ..batch });
        }
    }

    /// Call in each frame, after drawing. It splits the batches that too many lamps reach.
    pub fn light(&mut self, root: &Gd<Node3D>) {
        self.splitter.update(root);
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }
}
