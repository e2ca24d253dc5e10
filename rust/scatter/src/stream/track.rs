//! A track: one set of streamed cells, such as a layer, the drawn ground, or the collision of either.

use std::collections::BTreeMap;
use std::sync::Arc;

use strewn_runtime::{JobHandle, Priority};

use super::context::StreamContext;
use super::{Built, Cell, TrackSpec};
use crate::batching::InstanceGroup;
use crate::camera::Camera;

/// Greater than the distance of any cell.
const REFRESH_RANK: u32 = 1 << 30;

/// Whether a shown cell matches its track's spec.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Freshness {
    Current,
    /// It shows the right pieces, but impostors have been baked for them since.
    LacksImpostors,
    /// An edit has changed it.
    Stale,
    /// It was edited again while it was being rebuilt. Such cells are rebuilt last, in this order, so that edits in every frame
    /// starve no other cell.
    Chasing(u32),
}

/// A cell that is on screen, or in the physics space.
pub(super) struct ShownCell<H> {
    pub handles: Vec<H>,
    pub groups: Vec<Arc<InstanceGroup>>,
    pub pieces: usize,
    pub digest: Option<u64>,
    pub freshness: Freshness,
}

impl<H> ShownCell<H> {
    pub fn is_stale(&self) -> bool {
        self.freshness != Freshness::Current
    }
}

/// A cell that is being built, or uploaded.
pub(super) struct PendingCell<P, H> {
    /// Its job has not been submitted, because its ground is unread or it has just been restarted.
    pub is_held: bool,
    pub job: Option<JobHandle<Built<P>>>,
    pub built: Built<P>,
    /// The parts that have been created so far. They are hidden.
    pub handles: Vec<H>,
    /// It is being built from an outdated spec.
    pub is_stale: bool,
    pub was_restarted: bool,
}

impl<P: Send + 'static, H> PendingCell<P, H> {
    fn held() -> Self {
        let built = Built::of(Vec::new());
        Self { is_held: true, job: None, built, handles: Vec::new(), is_stale: false, was_restarted: false }
    }

    /// Submits a held cell's job. The error is the ground that it still waits for.
    pub fn start(
        &mut self,
        spec: &TrackSpec<P>,
        cell: Cell,
        priority: Priority,
        context: &mut StreamContext<H>,
    ) -> Result<(), strewn_geometry::Rect> {
        if self.is_held {
            spec.unread_under(cell).map_or(Ok(()), Err)?;
            let build = spec.build.clone();
            self.job = Some(context.jobs.submit(priority, move |cancel| build(cell, cancel)));
            (self.is_held, self.is_stale) = (false, false);
        }
        Ok(())
    }

    /// Drops the work so far. The next plan starts it again.
    pub fn restart(&mut self, context: &mut StreamContext<H>) {
        std::mem::replace(self, Self { was_restarted: true, ..Self::held() }).cancel(context);
    }

    fn cancel(self, context: &mut StreamContext<H>) {
        context.cancelled += 1;
        context.pending_free.extend(self.handles);
        self.job.iter().for_each(JobHandle::cancel);
        context.jobs.drop_on_worker((self.job, self.built));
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
    /// These never overlap.
    pub shown: BTreeMap<Cell, ShownCell<H>>,
    /// Every cell that a swap shows.
    pub pending: BTreeMap<Cell, PendingCell<P, H>>,
    pub swaps: BTreeMap<SwapKey, Swap>,
    /// It wants no cells, and is dropped once it has none.
    pub is_retired: bool,
}

impl<P, H> Track<P, H> {
    /// Whether `cell` is shown, and is rebuilt only to gain impostors.
    pub fn lacks_only_impostors(&self, cell: &Cell) -> bool {
        self.shown.get(cell).is_some_and(|shown| shown.freshness == Freshness::LacksImpostors)
    }

    /// The level distance from any of `cameras` to the nearest pending cell whose pieces are not shown yet.
    pub fn nearest_missing(&self, cameras: &[Camera]) -> f64 {
        let missing = self.pending.keys().filter(|cell| !self.lacks_only_impostors(cell));
        let rects = missing.map(|&cell| self.spec.rings.rect(cell));
        rects.flat_map(|rect| cameras.iter().map(move |own| own.distance_to(rect))).fold(f64::INFINITY, f64::min)
    }

    /// The priority of rebuilding a shown `cell`, if it is not by its distance.
    pub fn refresh_priority(&self, cell: Cell) -> Option<Priority> {
        let Freshness::Chasing(order) = self.shown.get(&cell)?.freshness else { return None };
        Some(self.spec.priority(Some((REFRESH_RANK + order % REFRESH_RANK).into())))
    }
}

impl<P: Send + 'static, H> Track<P, H> {
    pub fn new(spec: TrackSpec<P>) -> Self {
        Self { spec, shown: BTreeMap::new(), pending: BTreeMap::new(), swaps: BTreeMap::new(), is_retired: false }
    }

    /// Whether it keeps collision round the sources.
    pub fn is_solid(&self) -> bool {
        self.spec.follows == super::Follows::Sources && !self.is_retired
    }

    /// Adds a swap, and submits or reprioritises the jobs that it needs.
    pub fn schedule(&mut self, key: SwapKey, swap: Swap, context: &mut StreamContext<H>) {
        for &cell in &swap.show {
            let pending = self.pending.entry(cell).or_insert_with(PendingCell::held);
            // If the cell stays held, `Streamer::next_unread` finds it.
            let _ = pending.start(&self.spec, cell, key.0, context);
            pending.job.iter().for_each(|job| context.jobs.reprioritize(job, key.0));
        }
        self.swaps.insert(key, swap);
    }

    /// Adds a swap that only hides `cell`, before any that shows one.
    pub fn schedule_hiding(&mut self, cell: Cell) {
        self.hide_at(cell, self.spec.priority(None));
    }

    pub fn hide_at(&mut self, cell: Cell, priority: Priority) {
        self.swaps.insert((priority, cell), Swap { hide: vec![cell], show: Vec::new() });
    }

    /// Cancels the pending cells in `range` that are `unwanted`.
    pub fn cancel(
        &mut self,
        range: impl std::ops::RangeBounds<Cell>,
        unwanted: impl Fn(&Cell) -> bool,
        context: &mut StreamContext<H>,
    ) {
        self.pending.extract_if(range, |cell, _| unwanted(cell)).for_each(|(_, pending)| pending.cancel(context));
    }
}
