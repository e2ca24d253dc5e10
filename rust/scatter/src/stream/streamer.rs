//! Spends one node's turn in a frame: on planning, on collision and then cells from near to far, on batches, and on freeing.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use strewn_geometry::lamps::Lamps;
use strewn_runtime::{Frame, JobQueue, OutOfTime};

use super::batcher::Batcher;
use super::context::StreamContext;
use super::plan::Planner;
use super::track::Track;
use super::{Backend, Follows, TrackSpec, Viewers};
use crate::batching::{Lens, Tints};
use crate::camera::Camera;

/// What a streamer holds and has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Pieces in the cells that are drawn.
    pub pieces: usize,
    /// Cells that are drawn.
    pub cells: usize,
    /// Cells that are being built or uploaded.
    pub pending: usize,
    /// Cells shown since the start.
    pub built: usize,
    /// Cells cancelled before they were shown, since the start.
    pub cancelled: usize,
}

/// For this many frames, drawn cells are not planned while collision is pending, so that collision has the budget and the cores.
const HEAD_START: usize = 2;
/// While collision is pending, the phases after it wait this many frames more for their turn.
const COLLISION_LEAD: u64 = 8;

/// The parts of a frame's work, in their usual order.
#[derive(Clone, Copy)]
enum Phase {
    Plan,
    SwapCollision,
    SwapCells,
    SubmitBatches,
    CreateBatches,
    Free,
}

const PHASES: [Phase; 6] =
    [Phase::Plan, Phase::SwapCollision, Phase::SwapCells, Phase::SubmitBatches, Phase::CreateBatches, Phase::Free];

type PlannedTrack<B> = (Track<<B as Backend>::Part, <B as Backend>::Handle>, Planner);

/// Keeps a [`Backend`] supplied with the cells that its viewers want.
pub struct Streamer<B: Backend> {
    /// Collision tracks come first.
    pub(super) tracks: Vec<PlannedTrack<B>>,
    pub(super) batcher: Batcher<B::Part, B::Handle>,
    pub(super) context: StreamContext<B::Handle>,
    pub(super) built: usize,
    /// The track that is planned first next time, so that none is starved.
    next_to_plan: usize,
    /// For how many frames each of [`PHASES`] has had work and no time for it.
    waits: [u64; PHASES.len()],
    /// What is left of [`HEAD_START`].
    head_start: usize,
}

impl<B: Backend> Default for Streamer<B> {
    /// One that uses the shared pool.
    fn default() -> Self {
        Self::new(JobQueue::shared(1))
    }
}

impl<B: Backend> Streamer<B> {
    /// With no tracks yet.
    pub fn new(jobs: JobQueue) -> Self {
        Self {
            tracks: Vec::new(),
            batcher: Batcher::default(),
            context: StreamContext::new(jobs),
            built: 0,
            next_to_plan: 0,
            waits: [0; PHASES.len()],
            head_start: HEAD_START,
        }
    }

    /// The queue of its jobs.
    pub fn jobs(&mut self) -> &mut JobQueue {
        &mut self.context.jobs
    }

    /// Has batches split for these lamps. Only batches that the change affects are rebuilt.
    pub fn set_lamps(&mut self, lamps: Arc<Lamps>) {
        self.batcher.set_lamps(lamps);
    }

    /// Has later batches of leaves ordered for a sun in that direction. It only makes shadows cheaper, so nothing is rebuilt.
    pub fn set_sun(&mut self, to_sun: Option<Vec3>) {
        self.batcher.set_sun(to_sun);
    }

    /// Rebuilds the batches of rules whose tints have changed. No cell is rebuilt.
    pub fn set_tints(&mut self, tints: Tints) {
        self.batcher.set_tints(tints);
    }

    /// Rebuilds all batches, unless the old lens will do. No cell is rebuilt.
    pub fn set_lens(&mut self, lens: Lens) {
        self.batcher.set_lens(lens);
    }

    /// Whether all batches are split for the latest lamps, no drawn mesh waits to be rebuilt, and what they replaced is freed.
    pub fn is_relit(&self) -> bool {
        let mut drawn = self.drawn_tracks().flat_map(|track| track.shown.values());
        self.context.pending_free.is_empty()
            && self.batcher.is_relit()
            && drawn.all(|shown| !shown.is_stale() || shown.handles.is_empty())
    }

    /// Whether everything that `viewers` want is shown, and everything else is freed.
    pub fn is_settled(&self, viewers: &Viewers) -> bool {
        self.context.pending_free.is_empty()
            && self.batcher.is_settled(&viewers.cameras)
            && self.tracks.iter().all(|(track, planner)| track.swaps.is_empty() && !planner.is_due(track, viewers))
    }

    /// Whether all the collision that `viewers` want is there.
    pub fn is_solid(&self, viewers: &Viewers) -> bool {
        let mut solid = self.tracks.iter().filter(|(track, _)| track.is_solid());
        solid.all(|(track, planner)| track.pending.is_empty() && !planner.is_due(track, viewers))
    }

    /// The level distance from every camera within which everything is drawn. It is infinite when everything is.
    pub fn drawn_distance(&self, viewers: &Viewers) -> f64 {
        let drawn = self.tracks.iter().filter(|(track, _)| track.spec.follows == Follows::Cameras);
        let of_track = |(track, planner): &PlannedTrack<B>| {
            if planner.is_due(track, viewers) && (track.shown.is_empty() || planner.has_lost(&viewers.cameras)) {
                return 0.0;
            }
            track.nearest_missing(&viewers.cameras)
        };
        let of_batches = viewers.cameras.iter().map(|camera| self.batcher.nearest_change(camera)).reduce(f64::min);
        drawn.map(of_track).fold(of_batches.unwrap_or(0.0), f64::min)
    }

    pub(super) fn tracks(&self) -> impl Iterator<Item = &Track<B::Part, B::Handle>> {
        self.tracks.iter().map(|(track, _)| track)
    }

    fn drawn_tracks(&self) -> impl Iterator<Item = &Track<B::Part, B::Handle>> {
        self.tracks().filter(|track| track.spec.follows == Follows::Cameras)
    }

    /// What it holds and has done.
    pub fn counts(&self) -> Counts {
        Counts {
            pieces: self.drawn_tracks().flat_map(|track| track.shown.values()).map(|shown| shown.pieces).sum(),
            cells: self.drawn_tracks().map(|track| track.shown.len()).sum(),
            pending: self.tracks().map(|track| track.pending.len()).sum(),
            built: self.built,
            cancelled: self.context.cancelled,
        }
    }

    /// How many pieces the drawn cells hold of each rule, by the keys of its layer and itself.
    pub fn pieces_by_rule(&self) -> BTreeMap<(u8, u32), usize> {
        let mut counts = BTreeMap::new();
        for group in self.drawn_tracks().flat_map(|track| track.shown.values()).flat_map(|shown| &shown.groups) {
            *counts.entry((group.rule.family.0, group.rule.key)).or_default() += group.len();
        }
        counts
    }

    /// How many cells have been shown since the start, and how many are on their way.
    pub fn built_and_pending(&self) -> [usize; 2] {
        [self.built, self.tracks().map(|track| track.pending.len()).sum()]
    }

    /// How many jobs have panicked. Their cells are shown empty.
    pub fn failures(&self) -> usize {
        self.context.failed
    }

    /// Runs steps until there are none, or the next does not fit in `frame`.
    ///
    /// The phase that has waited longest goes first. So none is starved, even by a step that fits only as a frame's first.
    pub fn update(&mut self, viewers: &Viewers, backend: &mut B, frame: &mut Frame) {
        self.batcher.begin_frame(&viewers.cameras);
        let mut is_time_up = false;
        for phase in self.phase_order() {
            let steps = frame.steps();
            let result = match phase {
                Phase::Plan => self.plan(viewers, frame),
                Phase::SwapCollision => self.advance_swaps(Follows::Sources, backend, frame),
                Phase::SwapCells => self.advance_swaps(Follows::Cameras, backend, frame),
                Phase::SubmitBatches => self.submit_batches(frame),
                Phase::CreateBatches => self.batcher.advance(backend, &mut self.context, frame),
                Phase::Free => self.free_replaced(backend, frame),
            };
            // A few small steps in what another phase has left do not end a wait.
            let is_served = result.is_ok() || frame.steps() > steps && !is_time_up;
            self.waits[phase as usize] = if is_served { 0 } else { self.waits[phase as usize] + 1 };
            is_time_up |= result.is_err() && frame.steps() > steps;
        }
        self.tracks.retain(|(track, _)| !(track.is_retired && track.shown.is_empty()));
        self.context.jobs.flush();
    }

    fn phase_order(&self) -> [Phase; PHASES.len()] {
        let (mut order, mut waits) = (PHASES, self.waits);
        if self.waits_for_collision() {
            let later = &mut waits[Phase::SwapCells as usize..];
            later.iter_mut().for_each(|wait| *wait = wait.saturating_sub(COLLISION_LEAD));
        }
        order.sort_by_key(|&phase| Reverse(waits[phase as usize]));
        order
    }

    /// Plans for up to half of the time that is left. Collision is first, unless the last frame's planning was cut short.
    /// It is out of time only if no step fitted.
    fn plan(&mut self, viewers: &Viewers, frame: &mut Frame) -> Result<(), OutOfTime> {
        let (count, first, steps) = (self.tracks.len(), std::mem::take(&mut self.next_to_plan), frame.steps());
        let (halfway, mut waits_for_collision) = (frame.halfway(), false);
        for index in (0..count).map(|turn| (first + turn) % count) {
            let (track, planner) = &mut self.tracks[index];
            if waits_for_collision && !track.is_solid() {
                self.head_start -= 1;
                break;
            }
            for (done, (viewer, work)) in planner.due(track, viewers).enumerate() {
                let step = || planner.plan(track, viewer, viewers, &mut self.context);
                if frame.steps() > steps && frame.elapsed() > halfway || frame.spend(work, step).is_err() {
                    self.next_to_plan = index + usize::from(done > 0);
                    return if frame.steps() > steps { Ok(()) } else { Err(OutOfTime) };
                }
            }
            if track.is_solid() {
                self.head_start = if track.pending.is_empty() { HEAD_START } else { self.head_start };
                waits_for_collision = !track.pending.is_empty() && self.head_start > 0;
            }
        }
        Ok(())
    }

    fn waits_for_collision(&self) -> bool {
        self.tracks().any(|track| track.is_solid() && !track.swaps.is_empty())
    }

    fn submit_batches(&mut self, frame: &mut Frame) -> Result<(), OutOfTime> {
        let Self { tracks, batcher, context, .. } = self;
        let nearest_missing = |layer: u8, cameras: &[Camera]| {
            let is_own = |spec: &TrackSpec<_>| (spec.follows, spec.key) == (Follows::Cameras, layer.into());
            let loading = tracks.iter().find(|(track, _)| is_own(&track.spec) && !track.pending.is_empty());
            loading.map(|(track, _)| track.nearest_missing(cameras))
        };
        batcher.submit_due(nearest_missing, context, frame)
    }

    fn free_replaced(&mut self, backend: &mut B, frame: &mut Frame) -> Result<(), OutOfTime> {
        while !self.context.pending_free.is_empty() {
            self.context.free_one(backend, frame)?;
        }
        Ok(())
    }
}
