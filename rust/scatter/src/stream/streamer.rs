//! Spends each frame's budget: plans first, then collision, then near before far, then what is left to free.

use super::budget::{Costs, OutOfTime};
use super::track::{Shown, Track};
use super::{Cell, Follows, Frame, Task, TrackSpec, Viewers, Work, Workers};

/// The engine's side of streaming. Each `_work` method sizes the step that is named after it.
pub trait Stage {
    /// What workers make.
    type Part: Send + 'static;
    /// A part that has been stood up.
    type Handle;

    /// Sizes the next upload that `part` needs before it can be raised, if it needs any.
    fn upload_work(&self, part: &Self::Part) -> Option<Work>;
    /// Makes that one upload: something that parts share, such as a mesh.
    fn upload(&mut self, part: &Self::Part);
    /// Sizes [`Self::raise`].
    fn raise_work(&self, part: &Self::Part) -> Work;
    /// Stands `part` up, hidden.
    fn raise(&mut self, part: Self::Part) -> Self::Handle;
    /// Sizes [`Self::switch`].
    fn switch_work(&self, handle: &Self::Handle) -> Work;
    /// Shows or hides it.
    fn switch(&mut self, handle: &mut Self::Handle, shown: bool);
    /// Sizes [`Self::free`].
    fn free_work(&self, handle: &Self::Handle) -> Work;
    /// Disposes of a hidden handle.
    fn free(&mut self, handle: Self::Handle);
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
    /// Cells whose build panicked, since the start. They are shown empty.
    pub failed: usize,
}

/// Keeps a [`Stage`] supplied with the cells that its viewers want.
pub struct Streamer<S: Stage> {
    /// Before `workers`, so that jobs are cancelled before the threads are joined.
    tracks: Vec<Track<S::Part, S::Handle>>,
    workers: Workers,
    /// Hidden handles that wait to be freed.
    litter: Vec<S::Handle>,
    costs: Costs,
    totals: Counts,
    /// The drawing track that is planned first next time, so that none is starved.
    next_to_plan: usize,
    /// The last frame had work and could start none of it.
    stalled: bool,
}

impl<S: Stage> Streamer<S> {
    /// With no tracks yet.
    pub fn new(workers: Workers) -> Self {
        Self {
            tracks: Vec::new(),
            workers,
            litter: Vec::new(),
            costs: Costs::default(),
            totals: Counts::default(),
            next_to_plan: 0,
            stalled: false,
        }
    }

    /// Its threads.
    pub fn workers(&self) -> &Workers {
        &self.workers
    }

    /// Cancels what the old threads were doing, joins them, and uses these instead.
    pub fn set_workers(&mut self, workers: Workers) {
        for track in &mut self.tracks {
            self.totals.cancelled += track.abandon(&mut self.litter);
        }
        self.workers = workers;
    }

    /// Replaces the tracks that follow `follows`. Cells of a track with the same key stay until they are rebuilt.
    pub fn set_tracks(&mut self, follows: Follows, mut specs: Vec<TrackSpec<S::Part>>) {
        for track in self.tracks.iter_mut().filter(|track| track.spec.follows == follows && !track.retired) {
            self.totals.cancelled += track.abandon(&mut self.litter);
            track.shown.values_mut().for_each(|shown| shown.stale = true);
            let heir =
                |spec: &TrackSpec<_>| spec.key == track.spec.key && spec.rings.shares_cells_with(&track.spec.rings);
            match specs.iter().position(heir) {
                Some(index) => track.spec = specs.remove(index),
                None => track.retired = true,
            }
        }
        self.tracks.extend(specs.into_iter().map(Track::new));
        self.tracks.sort_by_key(|track| track.spec.follows);
    }

    /// Whether everything that `viewers` want is shown, and everything else is gone.
    pub fn is_settled(&self, viewers: &Viewers) -> bool {
        self.litter.is_empty()
            && self.tracks.iter().all(|track| track.swaps.is_empty() && track.is_planned_for(viewers))
    }

    /// What it holds and has done.
    pub fn counts(&self) -> Counts {
        let drawn = || self.tracks.iter().filter(|track| track.spec.follows == Follows::Eye);
        Counts {
            pieces: drawn().flat_map(|track| track.shown.values()).map(|shown| shown.pieces).sum(),
            cells: drawn().map(|track| track.shown.len()).sum(),
            pending: self.tracks.iter().map(|track| track.coming.len()).sum(),
            ..self.totals
        }
    }

    /// How many cells' builds have panicked.
    pub fn failures(&self) -> usize {
        self.totals.failed
    }

    /// The handles that are shown.
    pub fn shown(&self) -> impl Iterator<Item = &S::Handle> {
        self.tracks.iter().flat_map(|track| track.shown.values()).flat_map(|shown| &shown.handles)
    }

    /// Runs steps until there are none, or the next does not fit in `frame`.
    ///
    /// A step that is too large to fit beside anything else gets a frame of its own, whatever its estimate.
    pub fn update(&mut self, viewers: &Viewers, stage: &mut S, frame: &mut Frame) {
        frame.owed = self.stalled;
        if self.stalled {
            // Whether it ran out of time shows again below.
            let _ = self.advance(stage, frame);
        }
        let owed_steps = frame.steps();
        let planned = self.plan(viewers, frame);
        let plans = frame.steps() - owed_steps;
        let advanced = self.advance(stage, frame);
        self.stalled = advanced.is_err() && frame.steps() == plans || planned.is_err() && frame.steps() == 0;
        self.tracks.retain(|track| !(track.retired && track.shown.is_empty()));
        self.workers.wake();
    }

    fn plan(&mut self, viewers: &Viewers, frame: &mut Frame) -> Result<(), OutOfTime> {
        let solid = self.tracks.partition_point(|track| track.spec.follows == Follows::Sources);
        let (drawn, first) = (self.tracks.len() - solid, self.next_to_plan);
        let mut planned_a_drawn_track = false;
        for index in (0..solid).chain((0..drawn).map(|turn| solid + (first + turn) % drawn)) {
            let track = &mut self.tracks[index];
            if track.is_planned_for(viewers) {
                continue;
            }
            if index >= solid {
                self.next_to_plan = index - solid;
                if std::mem::replace(&mut planned_a_drawn_track, true) && frame.is_half_spent() {
                    break;
                }
            }
            frame.spend(&mut self.costs, Work(Task::Plan, track.plan_size(viewers)), || {
                self.totals.cancelled += track.plan(viewers, &mut self.workers, &mut self.litter);
            })?;
        }
        Ok(())
    }

    /// Goes once through every track's swaps, most urgent first.
    fn advance(&mut self, stage: &mut S, frame: &mut Frame) -> Result<(), OutOfTime> {
        // New cells could double those of a retired track that has not been planned away yet.
        let retiring = self.tracks.iter().any(|track| track.retired && track.planned_for.is_none());
        if !retiring && self.tracks.iter().any(|track| !track.swaps.is_empty()) {
            let mut unvisited: Vec<usize> = self.tracks.iter().map(|track| track.swaps.len()).collect();
            while let Some(track) = (0..unvisited.len())
                .filter(|&track| unvisited[track] > 0)
                .min_by_key(|&track| self.tracks[track].swaps[unvisited[track] - 1].urgency)
            {
                unvisited[track] -= 1;
                self.advance_swap(track, unvisited[track], stage, frame)?;
            }
        }
        while !self.litter.is_empty() {
            self.free_one(stage, frame)?;
        }
        Ok(())
    }

    fn advance_swap(&mut self, track: usize, swap: usize, stage: &mut S, frame: &mut Frame) -> Result<(), OutOfTime> {
        let mut ready = true;
        for index in 0..self.tracks[track].swaps[swap].show.len() {
            ready &= self.raise_cell(track, self.tracks[track].swaps[swap].show[index], stage, frame)?;
        }
        if !ready {
            return Ok(());
        }
        let track = &mut self.tracks[track];
        let hidden = track.swaps[swap].hide.iter().flat_map(|cell| &track.shown[cell].handles);
        let shown = track.swaps[swap].show.iter().flat_map(|cell| &track.coming[cell].handles);
        let works = hidden.chain(shown).map(|handle| stage.switch_work(handle));
        let work = works.reduce(|sum, work| Work(sum.0, sum.1 + work.1)).unwrap_or(Work(Task::Show, 0));
        frame.spend(&mut self.costs, work, || {
            let swap = track.swaps.remove(swap);
            for mut handle in
                swap.hide.iter().filter_map(|cell| track.shown.remove(cell)).flat_map(|shown| shown.handles)
            {
                stage.switch(&mut handle, false);
                self.litter.push(handle);
            }
            for (cell, mut coming) in swap.show.iter().filter_map(|cell| track.coming.remove_entry(cell)) {
                coming.handles.iter_mut().for_each(|handle| stage.switch(handle, true));
                track.shown.insert(cell, Shown { handles: coming.handles, pieces: coming.built.pieces, stale: false });
                self.totals.built += 1;
            }
            // A change of ring may be one of several.
            if !swap.hide.is_empty() && !swap.show.is_empty() && swap.hide != swap.show {
                track.planned_for = None;
            }
        })
    }

    /// Stands up what there is of `cell`, and says whether that is all of it.
    fn raise_cell(&mut self, track: usize, cell: Cell, stage: &mut S, frame: &mut Frame) -> Result<bool, OutOfTime> {
        loop {
            let solid = self.tracks[track].spec.follows == Follows::Sources;
            let coming = self.tracks[track].coming.get_mut(&cell).expect("every planned cell is coming");
            if let Some(ticket) = &coming.ticket {
                match ticket.take() {
                    None => return Ok(false),
                    Some(Ok(built)) => coming.built = built,
                    Some(Err(_)) => self.totals.failed += 1,
                }
                coming.ticket = None;
            }
            let Some(part) = coming.built.parts.last() else { return Ok(true) };
            if let Some(work) = stage.upload_work(part) {
                frame.spend(&mut self.costs, work, || stage.upload(part))?;
                continue;
            }
            frame.spend(&mut self.costs, stage.raise_work(part), || {
                coming.handles.extend(coming.built.parts.pop().map(|part| stage.raise(part)));
            })?;
            // One out for each one in feeds the pool, and keeps memory flat when there is never time to spare.
            if !solid && !self.litter.is_empty() {
                self.free_one(stage, frame)?;
            }
        }
    }

    fn free_one(&mut self, stage: &mut S, frame: &mut Frame) -> Result<(), OutOfTime> {
        let Some(work) = self.litter.last().map(|handle| stage.free_work(handle)) else { return Ok(()) };
        frame.spend(&mut self.costs, work, || self.litter.pop().into_iter().for_each(|handle| stage.free(handle)))
    }
}
