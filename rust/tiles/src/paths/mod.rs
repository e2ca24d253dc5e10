//! Paths in eight directions that cut no corner, through doors that open for some players and not for others.

mod barriers;
mod cells;
mod fields;
mod jumps;
mod legs;
mod search;

use std::sync::Arc;

use glam::IVec2;
use strewn_geometry::Limit;

pub use barriers::{Barrier, Writer};
pub use fields::FlowField;

use crate::{Alliances, Player};
use barriers::Barriers;
use cells::{Cells, View};
use fields::Fields;
use legs::Regions;
use search::Search;

/// Tiles along a side of the map.
pub const SIDE: Limit = Limit::new(1.0, 2048.0);
/// The most tiles that one search may settle, if searches are capped.
pub const NODE_CAP: Limit = Limit::new(legs::LEAST_CAP as f64, 1e9);

/// Counts of the searches so far.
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
    /// Counts of searches and cache hits.
    pub stats: Stats,
    cells: Cells,
    barriers: Barriers,
    regions: Regions,
    fields: Fields,
    search: Search,
}

impl PathGrid {
    /// Resets the map to open ground of a `size` within [`SIDE`]. Barriers stay.
    pub fn resize(&mut self, size: IVec2) {
        (self.cells, self.regions) = (Cells::new(size), Regions::default());
        self.drop_fields();
        self.barriers.tiles().into_iter().for_each(|tile| self.update_cell(tile));
    }

    /// Tiles along X and Z.
    pub fn size(&self) -> IVec2 {
        self.cells.size
    }

    /// Whether that tile is on the map.
    pub fn has(&self, tile: IVec2) -> bool {
        self.cells.node(tile).is_some()
    }

    fn change(&mut self, tile: IVec2, change: impl FnOnce(&mut Cells, usize)) {
        let Some(node) = self.cells.node(tile) else { return };
        let (admitted, was_plain) = (self.cells.admitted(node), self.cells.all[node].is_plain());
        change(&mut self.cells, node);
        self.fields.note_change(tile, admitted ^ self.cells.admitted(node));
        if was_plain != self.cells.all[node].is_plain() {
            self.regions.note_change(tile);
        }
    }

    fn update_cell(&mut self, tile: IVec2) {
        let admitted = self.barriers.admitted(tile);
        self.change(tile, |cells, node| cells.set_barrier(node, admitted));
    }

    /// Blocks or frees a tile's ground, apart from what is built on it. Does nothing off the map.
    pub fn set_blocked(&mut self, tile: IVec2, is_blocked: bool) {
        self.change(tile, |cells, node| cells.set_blocked(node, is_blocked));
    }

    /// Adds a writer, whose barriers and alliances are kept apart from every other writer's.
    pub fn add_writer(&mut self) -> Writer {
        let writer = self.barriers.new_writer();
        self.set_alliances(writer, Alliances::default());
        writer
    }

    /// Takes away all that a writer from [`Self::add_writer`] has set.
    pub fn remove_writer(&mut self, writer: Writer) {
        self.barriers.clear(writer).into_iter().for_each(|tile| self.update_cell(tile));
        self.replace_alliances(writer, None);
    }

    /// Replaces that writer's barrier on `tile`. One that is off the map is kept for when the map grows.
    pub fn set_barrier(&mut self, writer: Writer, tile: IVec2, barrier: Barrier) {
        self.barriers.set(writer, tile, barrier);
        self.update_cell(tile);
    }

    /// Whether a wall may be built on `tile`. Only blocked ground forbids that, so a tile off the map does not.
    pub fn can_build_on(&self, tile: IVec2) -> bool {
        !(self.has(tile) && self.is_blocked(tile))
    }

    /// Whether a tile's ground is blocked, or the tile is off the map.
    pub fn is_blocked(&self, tile: IVec2) -> bool {
        self.cells.node(tile).is_none_or(|node| self.cells.all[node].is_blocked())
    }

    /// Whether a player's paths may cross `tile`. With no player, whether the tile can be stepped on now.
    pub fn is_passable(&self, tile: IVec2, player: Option<Player>) -> bool {
        View { cells: &self.cells, traveller: self.barriers.traveller(player) }.node(tile).is_some()
    }

    /// The alliances that `writer` has set.
    pub fn alliances(&self, writer: Writer) -> Alliances {
        self.barriers.alliances(writer)
    }

    /// Replaces that writer's alliances. A change drops every field.
    pub fn set_alliances(&mut self, writer: Writer, alliances: Alliances) {
        self.replace_alliances(writer, Some(alliances));
    }

    fn replace_alliances(&mut self, writer: Writer, alliances: Option<Alliances>) {
        if self.barriers.set_alliances(writer, alliances) {
            self.drop_fields();
            self.barriers.closed_doors().into_iter().for_each(|tile| self.update_cell(tile));
        }
    }

    /// Every tile of a path, with both ends. None if there is no path, or an end cannot be stood on.
    pub fn find_path(&mut self, from: IVec2, to: IVec2, player: Option<Player>) -> Option<Vec<IVec2>> {
        let view = View { cells: &self.cells, traveller: self.barriers.traveller(player) };
        let ends = [view.node(from)?, view.node(to)?];
        if let Some(cap) = self.node_cap {
            return self.regions.path(view, &mut self.search, ends, cap.max(legs::LEAST_CAP), &mut self.stats);
        }
        self.stats.searches += 1;
        jumps::path(view, &mut self.search, ends)
    }

    /// A flow field that leads to `goal` from each tile of `group` that has a path there. None if the goal is off the map.
    pub fn flow_field(&mut self, group: &[IVec2], goal: IVec2, player: Option<Player>) -> Option<Arc<FlowField>> {
        let view = View { cells: &self.cells, traveller: self.barriers.traveller(player) };
        self.has(goal).then(|| self.fields.get(view, &mut self.search, goal, group, &mut self.stats))
    }

    /// Empties the cache of flow fields.
    pub fn drop_fields(&mut self) {
        self.fields.drop_if(|_| true);
    }
}
