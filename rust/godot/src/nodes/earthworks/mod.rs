//! The nodes that reshape the ground, and how a land reads those of its world.

mod bridges;
pub mod dragged_point;
mod pad;
mod river;
mod road;
mod routing;
mod sketch;

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::prelude::*;
pub use pad::StrewnPad3D;
pub use road::{ROAD_GROUP, StrewnRoad3D};
pub use sketch::{Sketch, Sketches, relative_transform};
use strewn_scatter::terrain::Terrain;
use strewn_scatter::terrain::earthworks::{Earthworks, Shaper, Work};

use super::registry;

/// The earthworks in a node's world, in that node's own space.
#[derive(Default)]
pub struct WorldEarthworks {
    reader: registry::Reader<true>,
    by_node: BTreeMap<InstanceId, Vec<Work>>,
    works: Earthworks,
    shaper: Shaper,
    /// They have been read out of the tree, and no terrain has been shaped since.
    is_unapplied: bool,
}

impl WorldEarthworks {
    /// Whether [`Self::shape`] may give other ground than it last did, for the same terrain.
    pub fn is_outdated(&self, node: &Gd<Node3D>) -> bool {
        self.is_unapplied || self.reader.is_outdated(node, self.by_node.is_empty())
    }

    /// Reads the nodes that have changed.
    pub fn update(&mut self, node: &Gd<Node3D>) {
        let changes = self.reader.changes(node, self.by_node.keys().copied());
        self.reread(node, changes);
        self.is_unapplied = false;
    }

    /// The same for a node that is out of the tree.
    pub fn update_detached(&mut self, node: &Gd<Node3D>) {
        let (old, neighbours) = (self.works.clone(), registry::detached_neighbours(node, &registry::EARTHWORKS));
        let changes = self.reader.detached_changes(neighbours, self.by_node.keys().copied());
        self.reread(node, changes);
        self.is_unapplied |= !self.works.is_same(&old);
    }

    fn reread(&mut self, node: &Gd<Node3D>, changes: registry::Changes) {
        for (id, source) in changes {
            let source = source.and_then(|source| Some((source.clone().try_dynify::<dyn Sketches>().ok()?, source)));
            let designs = source.map(|(sketches, source)| {
                let (sketches, transform) = (sketches.dyn_bind().sketches(), relative_transform(&source, node));
                sketches.iter().filter_map(|sketch| sketch.design(transform?).ok()).collect::<Vec<_>>()
            });
            let (designs, mut added) = (designs.unwrap_or_default(), self.by_node.remove(&id).unwrap_or_default());
            added.resize_with(added.len().max(designs.len()), Work::default);
            for (index, work) in added.iter_mut().enumerate() {
                work.update(designs.get(index), &mut self.works);
            }
            added.truncate(designs.len());
            self.by_node.extend((!added.is_empty()).then_some((id, added)));
        }
    }

    pub fn works(&self) -> &Earthworks {
        &self.works
    }

    /// `terrain` with these earthworks on it.
    pub fn shape(&mut self, terrain: &Arc<Terrain>, moves_ground: bool) -> Arc<Terrain> {
        self.shaper.shape(terrain, &self.works, moves_ground)
    }
}
