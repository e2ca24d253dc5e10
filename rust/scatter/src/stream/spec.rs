//! What a track streams, and for whom.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec2;
use strewn_geometry::Rect;
use strewn_runtime::{Cancel, Priority};

use super::{Cell, Rings, TerrainDependency};
use crate::batching::InstanceGroup;
use crate::camera::Camera;

/// How many metres early a camera asks for a cell.
pub(super) const CAMERA_LEAD: f64 = 20.0;

/// What a job makes of a cell.
pub struct Built<P> {
    /// Each is created on the engine's servers in one step.
    pub parts: Vec<P>,
    /// Pieces that are batched with those of other cells.
    pub groups: Vec<Arc<InstanceGroup>>,
    /// How many pieces the cell has.
    pub pieces: usize,
    /// A hash of `parts`. If a rebuilt cell has the same, its old parts stay.
    pub digest: Option<u64>,
}

impl<P> Built<P> {
    /// A cell that has only these `parts`.
    pub fn of(parts: Vec<P>) -> Self {
        Self { parts, groups: Vec::new(), pieces: 0, digest: None }
    }
}

/// Whom a track keeps cells round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Follows {
    /// The collision sources, each to its own reach or the ring's, whichever is less. These tracks have one ring.
    Sources,
    /// The cameras, as far as the rings reach.
    Cameras,
}

/// A body that needs collision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    /// Its x and z.
    pub at: DVec2,
    /// How far it wants cells.
    pub reach: f64,
}

/// Everyone who wants cells.
#[derive(Clone, Debug, Default)]
pub struct Viewers {
    /// With none, what has been drawn stays.
    pub cameras: Vec<Camera>,
    /// Each under an id of its own.
    pub sources: BTreeMap<u64, Source>,
}

type Builder<P> = Arc<dyn Fn(Cell, &Cancel) -> Built<P> + Send + Sync>;

/// What a track streams.
pub struct TrackSpec<P> {
    /// Tells the track from others that follow the same viewers.
    pub key: u32,
    /// Whom it follows.
    pub follows: Follows,
    /// A hash of the settings that `build` uses. When it changes, every cell is rebuilt.
    pub content: u64,
    /// Its cells.
    pub rings: Rings,
    /// How far a cell's contents stick out of it. Cells are wanted that much sooner.
    pub overhang: f64,
    /// Its cells take their turn as if they were this many metres farther away.
    pub delay: f64,
    /// No cell is wanted outside this.
    pub extent: Rect,
    /// Whether a cell has more to show in its children. With None, every cell has.
    pub can_split: Option<Arc<dyn Fn(Cell) -> bool + Send + Sync>>,
    /// The ground that `build` samples, if it samples any.
    pub dependency: Option<TerrainDependency>,
    /// Called on a worker.
    pub build: Builder<P>,
}

impl<P> Clone for TrackSpec<P> {
    fn clone(&self) -> Self {
        let (can_split, dependency) = (self.can_split.clone(), self.dependency.clone());
        Self { rings: self.rings.clone(), can_split, dependency, build: self.build.clone(), ..*self }
    }
}

impl<P> TrackSpec<P> {
    /// The ground that the cell over `rect` is built from.
    pub fn ground_under(&self, rect: Rect) -> Rect {
        self.dependency.as_ref().map_or(rect, |dependency| dependency.under(rect))
    }

    /// How far a viewer moves before its cells are planned again.
    pub(super) fn stride(&self) -> f64 {
        if self.follows == Follows::Cameras { self.lead() * 0.7 } else { self.lead() }
    }

    /// How early a cell is asked for: one stride, and for a camera a little time to build it in.
    pub(super) fn lead(&self) -> f64 {
        let usual = if self.follows == Follows::Cameras { CAMERA_LEAD } else { 0.5 };
        self.rings.near_cell.min_element().min(usual)
    }

    /// Hysteresis: how much farther a viewer goes before a cell of `ring` is dropped, so that pacing rebuilds nothing.
    pub(super) fn slack(&self, ring: u8) -> f64 {
        let half = self.rings.cell_size(ring).min_element() * 0.5;
        match self.follows {
            // Where a ring is only a cell or so wide, half a cell would keep far more detail than is due.
            Follows::Cameras if ring < self.rings.last() => half.min(self.rings.ranges[usize::from(ring)] * 0.25),
            Follows::Cameras => half,
            Follows::Sources => half.min(12.0),
        }
    }

    /// The cells of the last ring that a viewer wants, if it `has` some already.
    pub(super) fn cells_round(&self, at: DVec2, reach: f64, has: impl Fn(&Cell) -> bool) -> impl Iterator<Item = Cell> {
        let (reach, slack) = (reach + self.lead() + self.overhang, self.slack(self.rings.last()));
        let near = Rect::around(at, reach + slack).clipped(self.extent);
        near.into_iter().flat_map(|near| self.rings.roots_in(near)).filter(move |cell| {
            let distance = self.rings.rect(*cell).distance(at);
            distance < reach || distance < reach + slack && has(cell)
        })
    }

    /// About how many cells of `ring` are within `reach` of a viewer.
    pub(super) fn cells_within(&self, ring: u8, reach: f64) -> usize {
        (DVec2::splat(2.0 * reach).min(self.extent.size()) / self.rings.cell_size(ring) + 1.0).element_product()
            as usize
    }

    /// About the most cells that a track with one ring holds for one camera.
    pub fn most_cells(&self) -> usize {
        let reach = self.rings.reach() + self.lead() + self.slack(0) / 2.0;
        (self.cells_within(0, reach) * 9).div_ceil(10)
    }

    /// The priority of a swap that shows cells at `distance`, or of one that only hides.
    pub(super) fn priority(&self, distance: Option<f64>) -> Priority {
        let rank = distance.map_or(0, |distance| ((distance + self.delay) as u32).saturating_add(1));
        if self.follows == Follows::Cameras { Priority::drawing(rank) } else { Priority::collision(rank) }
    }
}
