//! Successive snapshots of one terrain: edits, eviction, and which areas differ between two snapshots.
//!
//! A new snapshot shares all that it can with the last one, so an edit costs by its area and not by the terrain's size.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use imbl::Vector;
use strewn_geometry::Rect;

use super::tile_cache::TileCache;
use super::{Shaping, Terrain, Tile};

/// More edited areas than this are merged into their bounding rectangle.
const MAX_AREAS: usize = 1024;

/// How much of the ground differs between two snapshots.
#[derive(Clone, Debug, PartialEq)]
pub enum Revision {
    /// These areas, which may be none.
    Parts(Vec<Rect>),
    /// Everything, perhaps including the names of biomes and maps.
    Whole,
}

impl Revision {
    /// The areas that differ.
    pub fn areas(self) -> Vec<Rect> {
        match self {
            Self::Parts(areas) => areas,
            Self::Whole => vec![Rect::EVERYWHERE],
        }
    }
}

/// The areas that have been edited since a terrain was first made.
#[derive(Clone)]
pub(super) struct EditLog {
    /// The same for all snapshots that descend from one terrain.
    lineage: u64,
    count: usize,
    recent: Vector<Rect>,
    /// Bounds the areas that `recent` no longer holds.
    earlier: Option<Rect>,
}

impl EditLog {
    pub fn new() -> Self {
        static LINEAGES: AtomicU64 = AtomicU64::new(0);
        Self { lineage: LINEAGES.fetch_add(1, Relaxed), count: 0, recent: Vector::new(), earlier: None }
    }

    pub fn push(&mut self, area: Rect) {
        self.recent.push_back(area);
        self.count += 1;
        if self.recent.len() > MAX_AREAS {
            self.earlier = self.recent.pop_front().into_iter().chain(self.earlier).reduce(Rect::union);
        }
    }

    fn since(&self, old: &Self) -> Option<Vec<Rect>> {
        let count = self.count.checked_sub(old.count).filter(|_| self.lineage == old.lineage)?;
        Some(self.recent.iter().rev().copied().chain(self.earlier).take(count).collect())
    }
}

impl Terrain {
    pub(super) fn with_caches(&self, tiles: TileCache<Tile>, shaping: Option<Shaping>, edits: EditLog) -> Self {
        Self { layout: self.layout.clone(), source: self.source.clone(), tiles, shaping, edits, ..*self }
    }

    fn with_tiles(&self, tiles: TileCache<Tile>, edits: EditLog) -> Self {
        self.with_caches(tiles, self.shaping.as_ref().map(Shaping::uncached), edits)
    }

    /// Whether a rule finds the same names, sea, altitudes, spacing and diagonal in both terrains.
    pub fn is_like(&self, other: &Self) -> bool {
        let [own, others] = [&self.layout, &other.layout]
            .map(|own| (&own.biomes, &own.maps, own.sea_level, own.altitudes(), own.diagonal));
        own == others && self.step().abs_diff_eq(other.step(), 1e-9)
    }

    /// This terrain as the snapshot after `old`, from which it differs only in the `edited` areas. Tiles elsewhere carry
    /// over. If the two are not alike, nothing carries over.
    pub fn following(&self, old: &Self, edited: &[Rect]) -> Self {
        let has_same_grid = (self.extent(), self.layout.quads) == (old.extent(), old.layout.quads);
        if !self.is_like(old) || self.is_supplied() != old.is_supplied() || !has_same_grid && !self.is_supplied() {
            return self.with_tiles(TileCache::new(self.layout.tiles()), EditLog::new());
        }
        // A biome may depend on the slope, and the slope depends on the next sample.
        let affected = || edited.iter().map(|rect| rect.grown(self.step().max_element() * 2.0));
        let mut tiles = old.tiles.without(&affected().filter_map(|rect| old.tile_range(rect)).collect::<Vec<_>>());
        if !has_same_grid {
            tiles = tiles.resized(self.layout.tiles(), |tile| self.tile_at(old.square(tile)));
        }
        let mut edits = old.edits.clone();
        affected().for_each(|rect| edits.push(rect));
        self.with_tiles(tiles, edits)
    }

    /// The ground that may differ from the earlier snapshot `old`. Eviction changes none.
    pub fn changes_since(&self, old: &Self) -> Revision {
        self.edits.since(&old.edits).map_or(Revision::Whole, Revision::Parts)
    }

    /// Whether so many tiles have been loaded that the owner should replace this snapshot with [`Self::evicted`].
    pub fn needs_eviction(&self) -> bool {
        self.tiles.needs_eviction() || self.shaping.as_ref().is_some_and(Shaping::needs_eviction)
    }

    /// The same ground, without the tiles that have not been used since the last eviction.
    pub fn evicted(&self) -> Self {
        self.with_caches(self.tiles.evicted(), self.shaping.as_ref().map(Shaping::evicted), self.edits.clone())
    }

    /// The same ground with an empty cache of its own, for a job that scans a large area once and would otherwise fill
    /// the shared cache. None if the tiles are supplied, or if the shared cache can hold all of them.
    pub fn with_private_cache(&self) -> Option<Self> {
        let is_useful = !self.is_supplied() && !self.tiles.holds_every_tile();
        is_useful.then(|| self.with_tiles(TileCache::new(self.layout.tiles()), self.edits.clone()))
    }
}

/// The newest snapshot of a terrain that workers can load by themselves. It is built on demand, by any thread.
#[derive(Default)]
pub struct LatestTerrain(Mutex<Latest>);

#[derive(Default)]
struct Latest {
    terrain: Option<Arc<Terrain>>,
    /// Edited since `terrain` was built.
    edited: Vec<Rect>,
}

impl LatestTerrain {
    /// Notes an edit within `area`. The next snapshot keeps the tiles elsewhere.
    pub fn invalidate(&mut self, area: Rect) {
        let edited = &mut self.0.get_mut().unwrap_or_else(PoisonError::into_inner).edited;
        let merged = if edited.len() < MAX_AREAS { area } else { edited.drain(..).fold(area, Rect::union) };
        edited.push(merged);
    }

    /// The newest snapshot, after any eviction that is due. `build` is called at first, and again after an edit or an error.
    pub fn get_or_build<E>(&self, build: impl FnOnce() -> Result<Terrain, E>) -> Result<Arc<Terrain>, E> {
        let Latest { terrain, edited } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let newest = match (terrain.take(), std::mem::take(edited)) {
            (None, _) => Arc::new(build()?),
            (Some(old), edited) if !edited.is_empty() => Arc::new(build()?.following(&old, &edited)),
            (Some(current), _) => current,
        };
        Ok(terrain.insert(if newest.needs_eviction() { Arc::new(newest.evicted()) } else { newest }).clone())
    }
}
