//! One set of cells (a layer, the ground, or their collision), and the swaps that it needs next.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use strewn_geometry::Rect;
use strewn_runtime::{Cancel, JobHandle, Priority};

use super::context::StreamContext;
use super::{Cell, Rings, TerrainDependency};
use crate::batching::InstanceGroup;

/// How many metres early the eye asks for a cell.
pub(super) const EYE_LEAD: f64 = 20.0;

/// What a worker makes of a cell.
pub struct Built<P> {
    /// Each is stood up in one step.
    pub parts: Vec<P>,
    /// Pieces that are drawn together with those of other cells.
    pub lots: Vec<Arc<InstanceGroup>>,
    /// How many pieces they show between them.
    pub pieces: usize,
}

impl<P> Built<P> {
    /// A cell that has only these.
    pub fn of(parts: Vec<P>) -> Self {
        Self { parts, lots: Vec::new(), pieces: 0 }
    }
}

/// Whom a track keeps cells round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Follows {
    /// The collision sources, each to its own reach or the ring's, whichever is less. These tracks have one ring, and
    /// come first.
    Sources,
    /// The camera, as far as the rings reach.
    Eye,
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
    /// The camera.
    pub eye: Option<DVec3>,
    /// Each under a number of its own.
    pub sources: BTreeMap<u64, Source>,
}

type Builder<P> = Arc<dyn Fn(Cell, &Cancel) -> Built<P> + Send + Sync>;

/// What a track streams.
pub struct TrackSpec<P> {
    /// Tells it from the others.
    pub key: u32,
    /// Whom it follows.
    pub follows: Follows,
    /// Its cells.
    pub rings: Rings,
    /// How far a cell's contents stick out of it. Cells are wanted that much sooner.
    pub overhang: f64,
    /// No cell is wanted outside this.
    pub extent: Rect,
    /// The ground that `build` samples, if it samples any.
    pub dependency: Option<TerrainDependency>,
    /// Called on a worker.
    pub build: Builder<P>,
}

impl<P> TrackSpec<P> {
    /// How far a viewer moves before its cells are planned again.
    pub(super) fn stride(&self) -> f64 {
        if self.follows == Follows::Eye { self.lead() * 0.7 } else { self.lead() }
    }

    /// How early a cell is asked for: one stride, and for the eye a little time to build it in.
    pub(super) fn lead(&self) -> f64 {
        let usual = if self.follows == Follows::Eye { EYE_LEAD } else { 0.5 };
        self.rings.near_cell.min_element().min(usual)
    }

    /// How much farther a viewer goes before a cell of `ring` is given up, so that pacing rebuilds nothing.
    pub(super) fn slack(&self, ring: u8) -> f64 {
        let half = self.rings.cell_size(ring).min_element() * 0.5;
        if self.follows == Follows::Eye { half } else { half.min(12.0) }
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

    /// How soon to do a swap that shows cells at `distance`, or one that only hides. Less is sooner.
    pub(super) fn priority(&self, distance: Option<f64>) -> Priority {
        let rank = distance.map_or(0, |distance| (distance as u32).saturating_add(1));
        if self.follows == Follows::Eye { Priority::drawing(rank) } else { Priority::collision(rank) }
    }
}

/// A cell that is on screen, or in the physics space.
pub(super) struct Shown<H> {
    pub handles: Vec<H>,
    pub lots: Vec<Arc<InstanceGroup>>,
    pub pieces: usize,
    /// It was built from an earlier spec.
    pub stale: bool,
}

/// A cell on its way to being shown.
pub(super) struct Coming<P, H> {
    /// Its ground has not been read, so no worker has it yet.
    pub is_held: bool,
    /// Until the worker is done.
    pub job: Option<JobHandle<Built<P>>>,
    pub built: Built<P>,
    /// One for each of the first parts: stood up, but hidden.
    pub handles: Vec<H>,
    /// It is being built from an earlier spec.
    pub stale: bool,
}

impl<P: Send + 'static, H> Coming<P, H> {
    /// Gives a held cell to the jobs. The error is the ground that it still waits for.
    pub fn start(
        &mut self,
        spec: &TrackSpec<P>,
        cell: Cell,
        priority: Priority,
        context: &mut StreamContext<H>,
    ) -> Result<(), Rect> {
        if self.is_held {
            spec.unread_under(cell).map_or(Ok(()), Err)?;
            let build = spec.build.clone();
            self.job = Some(context.jobs.submit(priority, move |cancel| build(cell, cancel)));
            (self.is_held, self.stale) = (false, false);
        }
        Ok(())
    }
}

/// Cells that are hidden and shown in one step.
pub(super) struct Swap {
    pub hide: Vec<Cell>,
    pub show: Vec<Cell>,
}

/// A swap's priority, and the largest cell in it.
pub(super) type SwapKey = (Priority, Cell);

pub(super) struct Track<P, H> {
    pub spec: TrackSpec<P>,
    /// They never overlap.
    pub shown: BTreeMap<Cell, Shown<H>>,
    /// Every cell that a swap shows.
    pub coming: BTreeMap<Cell, Coming<P, H>>,
    pub swaps: BTreeMap<SwapKey, Swap>,
    /// It wants no cells, and is dropped once it has none.
    pub retired: bool,
}

impl<P: Send + 'static, H> Track<P, H> {
    pub fn new(spec: TrackSpec<P>) -> Self {
        Self { spec, shown: BTreeMap::new(), coming: BTreeMap::new(), swaps: BTreeMap::new(), retired: false }
    }

    /// Whether it keeps collision round the sources.
    pub fn is_solid(&self) -> bool {
        self.spec.follows == Follows::Sources && !self.retired
    }

    /// Adds a swap, and starts or hurries the builds that it needs.
    pub fn schedule(&mut self, key: SwapKey, swap: Swap, context: &mut StreamContext<H>) {
        for &cell in &swap.show {
            let coming = self.coming.entry(cell).or_insert_with(|| Coming {
                is_held: true,
                job: None,
                built: Built::of(Vec::new()),
                handles: Vec::new(),
                stale: false,
            });
            // If it stays held, `Streamer::next_unread` finds it.
            let _ = coming.start(&self.spec, cell, key.0, context);
            coming.job.iter().for_each(|job| context.jobs.reprioritize(job, key.0));
        }
        self.swaps.insert(key, swap);
    }

    /// Adds a swap that only hides `cell`, before any that shows one.
    pub fn schedule_hiding(&mut self, cell: Cell) {
        self.hide_in_turn(cell, self.spec.priority(None));
    }

    pub fn hide_in_turn(&mut self, cell: Cell, priority: Priority) {
        self.swaps.insert((priority, cell), Swap { hide: vec![cell], show: Vec::new() });
    }

    /// Gives up the coming cells in `range` that are `unwanted`.
    pub fn cancel(
        &mut self,
        range: impl std::ops::RangeBounds<Cell>,
        unwanted: impl Fn(&Cell) -> bool,
        context: &mut StreamContext<H>,
    ) {
        for (_, coming) in self.coming.extract_if(range, |cell, _| unwanted(cell)) {
            context.cancelled += 1;
            context.pending_free.extend(coming.handles);
            coming.job.iter().for_each(JobHandle::cancel);
            context.jobs.discard((coming.job, coming.built));
        }
    }
}
