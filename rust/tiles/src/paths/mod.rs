//! Paths in eight directions that cut no corner, through doors that open for some players and not for others.

mod cells;
mod fields;
mod jumps;
mod legs;
mod search;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec2;
use strewn_geometry::Limit;

pub use cells::Barrier;
pub use fields::FlowField;

use crate::{Alliances, Player};
use cells::{Cell, Cells, View};
use fields::Fields;
use legs::Regions;
use search::Search;

/// Tiles along a side of the map.
pub const SIDE: Limit = Limit::new(1.0, 2048.0);
/// The most tiles that one search may settle, if there is a most.
pub const NODE_CAP: Limit = Limit::new(legs::LEAST_CAP as f64, 1e9);

/// What has been done so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    /// One for each shortest path, and for each leg under a cap.
    pub searches: u64,
    /// The most tiles that any leg has settled.
    pub most_nodes: u64,
    /// Orders whose field came from the cache.
    pub field_hits: u64,
    /// Orders whose field was made.
    pub field_misses: u64,
}

/// A map to find paths on. It starts with no tiles.
#[derive(Default)]
pub struct PathGrid {
    /// Within [`NODE_CAP`]. With one, a path is found in legs, and may be a little longer than the shortest.
    pub node_cap: Option<usize>,
    /// Counts that only grow.
    pub stats: Stats,
    cells: Cells,
    /// With any that are off the map.
    barriers: BTreeMap<[i32; 2], Barrier>,
    alliances: Alliances,
    regions: Regions,
    fields: Fields,
    search: Search,
}

impl PathGrid {
    /// Gives it open ground of a `size` within [`SIDE`]. Its barriers stay.
    pub fn resize(&mut self, size: IVec2) {
        (self.cells, self.regions) = (Cells::new(size), Regions::default());
        self.drop_fields();
        self.barriers.clone().into_iter().for_each(|(tile, barrier)| self.set_barrier(tile.into(), barrier));
    }

    /// Tiles along X and Z.
    pub fn size(&self) -> IVec2 {
        self.cells.size
    }

    /// Whether that tile is on the map.
    pub fn has(&self, tile: IVec2) -> bool {
        self.cells.node(tile).is_some()
    }

    fn change(&mut self, tile: IVec2, change: impl FnOnce(Cell) -> Cell) {
        let Some(cell) = self.cells.node(tile).map(|node| &mut self.cells.all[node]) else { return };
        let (old, new) = (*cell, change(*cell));
        *cell = new;
        self.fields.note_change(tile, [old, new]);
        if old.is_plain() != new.is_plain() {
            self.regions.note_change(tile);
        }
    }

    /// For its ground, apart from what is built on it. It does nothing off the map.
    pub fn set_blocked(&mut self, tile: IVec2, is_blocked: bool) {
        self.change(tile, |cell| cell.with_blocked(is_blocked));
    }

    /// One that is off the map is kept for when the map grows.
    pub fn set_barrier(&mut self, tile: IVec2, barrier: Barrier) {
        self.barriers.remove(&tile.to_array());
        self.barriers.extend((barrier != Barrier::None).then_some((tile.to_array(), barrier)));
        self.change(tile, |cell| cell.with_barrier(barrier));
    }

    /// Whether its ground is blocked, or it is off the map.
    pub fn is_blocked(&self, tile: IVec2) -> bool {
        self.cells.node(tile).is_none_or(|node| self.cells.all[node].is_blocked())
    }

    /// Whether that player's paths may cross it. For nobody, that is whether it can be stepped on now.
    pub fn is_passable(&self, tile: IVec2, player: Option<Player>) -> bool {
        View { cells: &self.cells, friends: self.alliances.friends(player) }.node(tile).is_some()
    }

    /// Whose doors open for whom.
    pub fn alliances(&self) -> Alliances {
        self.alliances
    }

    /// A change drops every field.
    pub fn set_alliances(&mut self, alliances: Alliances) {
        if std::mem::replace(&mut self.alliances, alliances) != alliances {
            self.drop_fields();
        }
    }

    /// Every tile, with both ends. None if there is no path, or an end cannot be stood on.
    pub fn find_path(&mut self, from: IVec2, to: IVec2, player: Option<Player>) -> Option<Vec<IVec2>> {
        let view = View { cells: &self.cells, friends: self.alliances.friends(player) };
        let ends = [view.node(from)?, view.node(to)?];
        if let Some(cap) = self.node_cap {
            return self.regions.path(view, &mut self.search, ends, cap.max(legs::LEAST_CAP), &mut self.stats);
        }
        self.stats.searches += 1;
        jumps::path(view, &mut self.search, ends)
    }

    /// One that leads to `goal` from each tile of `group` that has a path there. None if the goal is off the map.
    pub fn flow_field(&mut self, group: &[IVec2], goal: IVec2, player: Option<Player>) -> Option<Arc<FlowField>> {
        let view = View { cells: &self.cells, friends: self.alliances.friends(player) };
        self.has(goal).then(|| self.fields.get(view, &mut self.search, goal, group, &mut self.stats))
    }

    /// Empties the cache.
    pub fn drop_fields(&mut self) {
        self.fields.drop_if(|_| true);
    }
}
