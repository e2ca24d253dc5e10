//! Holds a cell's build back until the main thread has read the ground under it.

use std::sync::Arc;

use strewn_geometry::Rect;
use strewn_runtime::Priority;

use super::context::StreamContext;
use super::track::Track;
use super::{Backend, Cell, Follows, Streamer, TrackSpec};
use crate::terrain::Terrain;

/// The ground that a track's cells are built from.
#[derive(Clone)]
pub struct TerrainDependency {
    /// What is sampled.
    pub terrain: Arc<Terrain>,
    /// How many metres outside a cell the terrain is sampled.
    pub margin: f64,
    /// More margin, as a fraction of the cell's width.
    pub margin_per_width: f64,
}

impl TerrainDependency {
    /// The ground that the cell over `rect` depends on.
    pub fn under(&self, rect: Rect) -> Rect {
        rect.grown(self.margin + self.margin_per_width * rect.size().max_element())
    }
}

impl<P> TrackSpec<P> {
    /// The ground that `cell` is built from, if some of it has not been read.
    pub(super) fn unread_under(&self, cell: Cell) -> Option<Rect> {
        let dependency = self.dependency.as_ref()?;
        Some(dependency.under(self.rings.rect(cell))).filter(|&rect| !dependency.terrain.is_read(rect))
    }
}

impl<P: Send + 'static, H> Track<P, H> {
    /// Starts builds in order of priority, up to the first whose ground is unread, and returns that ground.
    fn first_unread(&mut self, context: &mut StreamContext<H>) -> Option<(Priority, Rect)> {
        self.spec.dependency.as_ref().filter(|dependency| dependency.terrain.is_supplied())?;
        let mut cells = self.swaps.iter().flat_map(|(key, swap)| swap.show.iter().map(|&cell| (key.0, cell)));
        cells.find_map(|(priority, cell)| {
            Some((priority, self.pending.get_mut(&cell)?.start(&self.spec, cell, priority, context).err()?))
        })
    }
}

impl<B: Backend> Streamer<B> {
    /// Starts the builds whose ground has been read, and gives the ground that the most urgent of the rest waits for.
    pub fn next_unread(&mut self) -> Option<(Follows, Rect)> {
        let firsts = self
            .tracks
            .iter_mut()
            .filter_map(|(track, _)| Some((track.first_unread(&mut self.context)?, track.spec.follows)));
        let first = firsts.min_by_key(|&((priority, _), _)| priority);
        self.context.jobs.flush();
        first.map(|((_, rect), follows)| (follows, rect))
    }

    /// Whether there is work to do, and all of it waits for ground.
    pub fn is_held_up(&self) -> bool {
        let is_held = |(track, _): &(Track<_, _>, _)| {
            track.swaps.values().all(|swap| swap.show.iter().any(|cell| track.pending[cell].is_held))
        };
        self.tracks.iter().any(|(track, _)| !track.swaps.is_empty())
            && self.tracks.iter().all(is_held)
            && self.batcher.is_settled(&[])
    }

    /// The ground that the collision within `reach` of `at` waits for.
    pub fn unread_round(&self, at: glam::DVec2, reach: f64) -> Vec<Rect> {
        let solid = self.tracks.iter().map(|(track, _)| track).filter(|track| track.is_solid());
        solid
            .flat_map(|Track { spec, .. }| {
                let cells = spec.cells_round(at, reach.min(spec.rings.reach()), |_| false);
                cells.filter_map(|cell| spec.unread_under(cell))
            })
            .collect()
    }
}
