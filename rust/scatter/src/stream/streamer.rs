//! Spends each frame's budget: plans first, then collision, then near before far, then what is left to free.

use std::ops::Bound;
use std::sync::Arc;

use glam::Vec3Swizzles;
use strewn_geometry::lamps::Lamps;
use strewn_runtime::{Cancel, Frame, JobHandle, JobQueue, OutOfTime, Priority, Task, Work};

use super::batcher::Batcher;
use super::context::StreamContext;
use super::plan::Planner;
use super::track::{Shown, SwapKey, Track};
use super::{Cell, Follows, TrackSpec, Viewers};
use crate::batching::Batch;

/// The engine's side of streaming. Each `_work` method sizes the step that is named after it.
pub trait Backend {
    /// What workers make.
    type Part: From<Batch> + Send + 'static;
    /// A part that has been stood up.
    type Handle;

    /// Sizes the next upload that `part` needs before it can be created, if it needs any.
    fn upload_work(&self, part: &Self::Part) -> Option<Work>;
    /// Makes that one upload: something that parts share, such as a mesh.
    fn upload(&mut self, part: &Self::Part);
    /// False while a worker is busy with one of the uploads of `part`. Streaming then goes on in the next frame.
    fn is_uploaded(&self, _part: &Self::Part) -> bool {
        true
    }
    /// Sizes [`Self::create_hidden`].
    fn create_work(&self, part: &Self::Part) -> Work;
    /// Stands `part` up, hidden.
    fn create_hidden(&mut self, part: &Self::Part) -> Self::Handle;
    /// Sizes [`Self::set_shown`].
    fn set_shown_work(&self, handle: &Self::Handle) -> Work;
    /// Shows or hides it.
    fn set_shown(&mut self, handle: &Self::Handle, shown: bool);
    /// Sizes [`Self::free`].
    fn free_work(&self, handle: &Self::Handle) -> Work;
    /// Disposes of a hidden handle.
    fn free(&mut self, handle: Self::Handle);
    /// Whether a batch from [`Self::create_hidden`] must not be shown in the same frame.
    fn needs_a_frame_hidden(&self) -> bool {
        false
    }
    /// Stands up a part that is about to be shown.
    fn create_to_show(&mut self, part: &Self::Part) -> Self::Handle {
        self.create_hidden(part)
    }
}

/// What a streamer holds and has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Pieces in the cells that are drawn.
    pub pieces: usize,
    /// Cells that are drawn.
    pub cells: usize,
    /// Cells that are being built or stood up.
    pub pending: usize,
    /// Cells shown since the start.
    pub built: usize,
    /// Cells given up before they were shown, since the start.
    pub cancelled: usize,
}

/// How many swaps that wait for workers are passed over in a frame. JobQueue go in the same order, so few later ones
/// are ready.
const MAX_WAITING: usize = 128;

/// For this many frames, cells that are drawn are not planned while collision is on its way, so that it has the budget
/// and the cores.
const HEAD_START: usize = 2;

type Planned<S> = (Track<<S as Backend>::Part, <S as Backend>::Handle>, Planner);

/// Keeps a [`Backend`] supplied with the cells that its viewers want.
pub struct Streamer<S: Backend> {
    /// Before `context`, so that jobs are cancelled before the threads are joined.
    pub(super) tracks: Vec<Planned<S>>,
    pub(super) batcher: Batcher<S::Part, S::Handle>,
    /// A long job that nothing waits for.
    pub(super) sideline: Option<JobHandle<()>>,
    pub(super) context: StreamContext<S::Handle>,

    pub(super) built: usize,
    /// The track that is planned first next time, so that none is starved.
    next_to_plan: usize,
    /// In the last frame, planning left no time for anything else.
    crowded_out: bool,
    gathering_is_behind: bool,
    /// What is left of [`HEAD_START`].
    head_start: usize,
}

impl<S: Backend> Streamer<S> {
    /// With no tracks yet.
    pub fn new(jobs: JobQueue) -> Self {
        Self {
            tracks: Vec::new(),
            batcher: Batcher::default(),
            sideline: None,
            context: StreamContext::new(jobs),

            built: 0,
            next_to_plan: 0,
            crowded_out: false,
            gathering_is_behind: false,
            head_start: HEAD_START,
        }
    }

    /// Its threads.
    pub fn jobs(&mut self) -> &mut JobQueue {
        &mut self.context.jobs
    }

    /// Gives one worker a long `job` when it has nothing else to do, unless one has been given since the last
    /// [`Self::stop_sideline`] or change of jobs.
    pub fn start_sideline<F: FnOnce(&Cancel) + Send + 'static>(&mut self, job: impl FnOnce() -> F) {
        self.sideline.get_or_insert_with(|| self.context.jobs.submit(Priority::IDLE, job()));
    }

    /// Cancels that job.
    pub fn stop_sideline(&mut self) {
        self.sideline = None;
    }

    /// Gives up every cell that is not shown yet.
    fn abandon((track, planner): &mut Planned<S>, context: &mut StreamContext<S::Handle>) {
        track.swaps.retain(|_, swap| swap.show.is_empty());
        track.cancel(.., |_| true, context);
        planner.invalidate();
    }

    /// Replaces the tracks that follow `follows`. Where the key and the cell size are the same, old cells stay until
    /// they are rebuilt.
    pub fn set_tracks(&mut self, follows: Follows, mut specs: Vec<TrackSpec<S::Part>>) {
        for planned in self.tracks.iter_mut().filter(|(track, _)| track.spec.follows == follows && !track.retired) {
            Self::abandon(planned, &mut self.context);
            let track = &mut planned.0;
            track.shown.values_mut().for_each(|shown| shown.stale = true);
            let heir =
                |spec: &TrackSpec<_>| spec.key == track.spec.key && spec.rings.shares_cells_with(&track.spec.rings);
            if let Some(index) = specs.iter().position(heir) {
                track.spec = specs.remove(index);
            } else {
                track.retired = true;
                track.swaps.clear();
                Vec::from_iter(track.shown.keys().copied()).into_iter().for_each(|cell| track.schedule_hiding(cell));
            }
        }
        self.tracks.extend(specs.into_iter().map(|spec| (Track::new(spec), Planner::new(follows))));
        self.tracks.sort_by_key(|(track, _)| track.spec.follows);
    }

    /// Has batches split for these lamps. Only batches that the change affects are gathered again.
    pub fn set_lamps(&mut self, lamps: Arc<Lamps>) {
        self.batcher.set_lamps(lamps);
    }

    /// Whether all batches are split for the latest lamps, no drawn mesh waits to be rebuilt, and what they replaced is freed.
    pub fn is_relit(&self) -> bool {
        let mut drawn = self.tracks().filter(|track| !track.is_solid()).flat_map(|track| track.shown.values());
        self.context.pending_free.is_empty()
            && self.batcher.is_relit()
            && drawn.all(|shown| !shown.stale || shown.handles.is_empty())
    }

    /// Whether everything that `viewers` want is shown, and everything else is gone.
    pub fn is_settled(&self, viewers: &Viewers) -> bool {
        self.context.pending_free.is_empty()
            && self.batcher.is_settled(viewers.eye)
            && self
                .tracks
                .iter()
                .all(|(track, planner)| track.swaps.is_empty() && planner.due(track, viewers).next().is_none())
    }

    /// Whether all the collision that `viewers` want is there.
    pub fn is_solid(&self, viewers: &Viewers) -> bool {
        let mut solid = self.tracks.iter().filter(|(track, _)| track.is_solid());
        solid.all(|(track, planner)| track.coming.is_empty() && planner.due(track, viewers).next().is_none())
    }

    /// The level distance from the eye within which everything is drawn. It is infinite when everything is.
    pub fn drawn_distance(&self, viewers: &Viewers) -> f64 {
        let Some(eye) = viewers.eye else { return 0.0 };
        let drawn = self.tracks.iter().filter(|(track, _)| track.spec.follows == Follows::Eye);
        let distances = drawn.map(|(track, planner)| match planner.due(track, viewers).next() {
            Some(_) if track.shown.is_empty() || planner.has_lost(eye) => 0.0,
            _ => track
                .coming
                .keys()
                .map(|&cell| track.spec.rings.rect(cell).distance(eye.xz()))
                .fold(f64::INFINITY, f64::min),
        });
        distances.fold(self.batcher.nearest_change(eye), f64::min)
    }

    fn tracks(&self) -> impl Iterator<Item = &Track<S::Part, S::Handle>> {
        self.tracks.iter().map(|(track, _)| track)
    }

    /// What it holds and has done.
    pub fn counts(&self) -> Counts {
        let drawn = || self.tracks().filter(|track| track.spec.follows == Follows::Eye);
        Counts {
            pieces: drawn().flat_map(|track| track.shown.values()).map(|shown| shown.pieces).sum(),
            cells: drawn().map(|track| track.shown.len()).sum(),
            pending: self.tracks().map(|track| track.coming.len()).sum(),
            built: self.built,
            cancelled: self.context.cancelled,
        }
    }

    /// How many cells' builds have panicked. They are shown empty.
    pub fn failures(&self) -> usize {
        self.context.failed
    }

    /// Runs steps until there are none, or the next does not fit in `frame`.
    pub fn update(&mut self, viewers: &Viewers, backend: &mut S, frame: &mut Frame) {
        self.batcher.tick();
        if self.crowded_out {
            // Whether it ran out of time shows again below.
            let _ = self.advance(viewers, backend, frame);
        }
        let advanced_first = frame.steps() > 0;
        self.plan(viewers, frame);
        let plans = frame.steps();
        self.crowded_out = self.advance(viewers, backend, frame).is_err() && frame.steps() == plans && !advanced_first;
        self.tracks.retain(|(track, _)| !(track.retired && track.shown.is_empty()));
        self.context.jobs.flush();
    }

    /// Plans for up to half of the frame. Collision is first, unless the last frame's planning was cut short.
    fn plan(&mut self, viewers: &Viewers, frame: &mut Frame) {
        let (count, first, steps) = (self.tracks.len(), std::mem::take(&mut self.next_to_plan), frame.steps());
        let mut waits_for_collision = false;
        for index in (0..count).map(|turn| (first + turn) % count) {
            let (track, planner) = &mut self.tracks[index];
            if waits_for_collision && !track.is_solid() {
                self.head_start -= 1;
                return;
            }
            for (done, (viewer, work)) in planner.due(track, viewers).enumerate() {
                let step = || planner.plan(track, viewer, viewers, &mut self.context);
                if frame.steps() > steps && frame.is_half_spent() || frame.spend(work, step).is_err() {
                    self.next_to_plan = index + usize::from(done > 0);
                    return;
                }
            }
            if track.is_solid() {
                self.head_start = if track.coming.is_empty() { HEAD_START } else { self.head_start };
                waits_for_collision = !track.coming.is_empty() && self.head_start > 0;
            }
        }
    }

    /// Swaps cells, then batches, and then frees what they replaced.
    fn advance(&mut self, viewers: &Viewers, backend: &mut S, frame: &mut Frame) -> Result<(), OutOfTime> {
        // If cells took all of the last frame, batches go before any but those of collision.
        let waits_for_collision = self.tracks().any(|track| track.is_solid() && !track.swaps.is_empty());
        let gathers_first = std::mem::take(&mut self.gathering_is_behind) && !waits_for_collision;
        if gathers_first {
            self.gather(viewers, backend, frame)?;
        }
        self.advance_swaps(backend, frame).inspect_err(|_| self.gathering_is_behind = true)?;
        if !gathers_first {
            self.gather(viewers, backend, frame)?;
        }
        while !self.context.pending_free.is_empty() {
            self.context.free_one(backend, frame)?;
        }
        Ok(())
    }

    fn gather(&mut self, viewers: &Viewers, backend: &mut S, frame: &mut Frame) -> Result<(), OutOfTime> {
        let Self { tracks, batcher, context, .. } = self;
        let is_loading = |key: u8| {
            let is_own = |spec: &TrackSpec<_>| (spec.follows, spec.key) == (Follows::Eye, key.into());
            tracks.iter().any(|(track, _)| is_own(&track.spec) && !track.coming.is_empty())
        };
        // Each family has one order at a time, so orders cannot crowd out what has been gathered.
        batcher.order(viewers.eye, is_loading, context, frame)?;
        batcher.advance(backend, context, frame)
    }

    /// Goes once through every track's swaps, most urgent first.
    fn advance_swaps(&mut self, backend: &mut S, frame: &mut Frame) -> Result<(), OutOfTime> {
        let mut next: Vec<(SwapKey, usize)> =
            self.tracks().zip(0..).filter_map(|(track, index)| Some((*track.swaps.keys().next()?, index))).collect();
        let mut waiting = 0;
        while let Some(turn) = (0..next.len()).min_by_key(|&turn| next[turn]).filter(|_| waiting < MAX_WAITING) {
            let (key, track) = next.swap_remove(turn);
            waiting += usize::from(!self.advance_swap(track, key, backend, frame)?);
            let mut later = self.tracks[track].0.swaps.range((Bound::Excluded(key), Bound::Unbounded));
            next.extend(later.next().map(|(&key, _)| (key, track)));
        }
        Ok(())
    }

    /// Does what can be done of a swap, and says whether that was all of it.
    fn advance_swap(
        &mut self,
        track: usize,
        key: SwapKey,
        backend: &mut S,
        frame: &mut Frame,
    ) -> Result<bool, OutOfTime> {
        let mut ready = true;
        for cell in self.tracks[track].0.swaps[&key].show.clone() {
            ready &= self.create_cell(track, cell, backend, frame)?;
        }
        if !ready {
            return Ok(false);
        }
        let (track, planner) = &mut self.tracks[track];
        let hidden = track.swaps[&key].hide.iter().flat_map(|cell| &track.shown[cell].handles);
        let shown = track.swaps[&key].show.iter().flat_map(|cell| &track.coming[cell].handles);
        let works = hidden.chain(shown).map(|handle| backend.set_shown_work(handle));
        let work = works.reduce(|sum, work| Work(sum.0, sum.1 + work.1)).unwrap_or(Work(Task::Show, 0));
        frame.spend(work, || {
            let swap = track.swaps.remove(&key).expect("it was looked up above");
            let (mut gone, mut come) = (Vec::new(), Vec::new());
            for shown in swap.hide.iter().filter_map(|cell| track.shown.remove(cell)) {
                shown.handles.iter().for_each(|handle| backend.set_shown(handle, false));
                self.context.pending_free.extend(shown.handles);
                gone.extend(shown.lots);
            }
            for (cell, mut coming) in swap.show.iter().filter_map(|cell| track.coming.remove_entry(cell)) {
                coming.handles.iter().for_each(|handle| backend.set_shown(handle, true));
                let (lots, pieces) = (std::mem::take(&mut coming.built.lots), coming.built.pieces);
                come.extend(lots.iter().cloned());
                track.shown.insert(cell, Shown { handles: coming.handles, lots, pieces, stale: coming.stale });
                if coming.stale {
                    planner.invalidate();
                }
                self.context.jobs.discard(coming.built);
                self.built += 1;
            }
            self.batcher.restock(&gone, &come);
            self.context.jobs.discard(gone);
            // A change of ring may be one of several.
            if !swap.hide.is_empty() && !swap.show.is_empty() && swap.hide != swap.show {
                planner.invalidate();
            }
        })?;
        Ok(true)
    }

    /// Stands up what there is of `cell`, and says whether that is all of it.
    fn create_cell(&mut self, track: usize, cell: Cell, backend: &mut S, frame: &mut Frame) -> Result<bool, OutOfTime> {
        let coming = self.tracks[track].0.coming.get_mut(&cell).expect("every planned cell is coming");
        if coming.is_held {
            return Ok(false);
        }
        if let Some(job) = &coming.job {
            match job.take() {
                None => return Ok(false),
                Some(Ok(built)) => coming.built = built,
                Some(Err(_)) => self.context.failed += 1,
            }
            coming.job = None;
        }
        while let Some(part) = coming.built.parts.get(coming.handles.len()) {
            coming.handles.push(self.context.create_hidden(part, backend, frame)?);
        }
        Ok(true)
    }
}
