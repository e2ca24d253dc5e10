//! Takes finished cells from their jobs to the screen: it creates their parts hidden, and then shows them in one step.

use std::ops::Bound;

use strewn_runtime::{Frame, OutOfTime, Task, Work};

use super::track::{Freshness, PendingCell, ShownCell, SwapKey};
use super::{Backend, Cell, Follows, Streamer};

/// How many swaps that wait for jobs are passed over in a frame. Jobs run in the same order, so few later swaps are ready.
const MAX_WAITING: usize = 128;

impl<B: Backend> Streamer<B> {
    /// Goes once through the swaps of the tracks that have `follows`, in order of priority.
    pub(super) fn advance_swaps(
        &mut self,
        follows: Follows,
        backend: &mut B,
        frame: &mut Frame,
    ) -> Result<(), OutOfTime> {
        let tracks = self.tracks().zip(0..).filter(|(track, _)| track.spec.follows == follows);
        let firsts = tracks.filter_map(|(track, index)| Some((*track.swaps.keys().next()?, index)));
        let (mut next, mut waiting) = (firsts.collect::<Vec<(SwapKey, usize)>>(), 0);
        while let Some(turn) = (0..next.len()).min_by_key(|&turn| next[turn]).filter(|_| waiting < MAX_WAITING) {
            let (key, track) = next.swap_remove(turn);
            let mut is_ready = true;
            for cell in self.tracks[track].0.swaps[&key].show.clone() {
                is_ready &= self.create_parts(track, cell, backend, frame)?;
            }
            if is_ready {
                self.swap(track, key, backend, frame)?;
            }
            waiting += usize::from(!is_ready);
            let mut later = self.tracks[track].0.swaps.range((Bound::Excluded(key), Bound::Unbounded));
            next.extend(later.next().map(|(&key, _)| (key, track)));
        }
        Ok(())
    }

    /// Creates the parts of `cell` if its job has finished, and returns whether the cell can be shown.
    fn create_parts(
        &mut self,
        track: usize,
        cell: Cell,
        backend: &mut B,
        frame: &mut Frame,
    ) -> Result<bool, OutOfTime> {
        let track = &mut self.tracks[track].0;
        let pending = track.pending.get_mut(&cell).expect("every cell of a swap is pending");
        if let Some(result) = pending.job.as_ref().and_then(|job| job.take()) {
            pending.job = None;
            result.map(|built| pending.built = built).unwrap_or_else(|_| self.context.failed += 1);
        }
        if pending.is_held || pending.job.is_some() {
            return Ok(false);
        }
        if !is_unchanged(track.shown.get(&cell), pending) {
            while let Some(part) = pending.built.parts.get(pending.handles.len()) {
                pending.handles.push(self.context.create_hidden(part, backend, frame)?);
            }
        }
        Ok(true)
    }

    fn swap(&mut self, track: usize, key: SwapKey, backend: &mut B, frame: &mut Frame) -> Result<(), OutOfTime> {
        let (track, planner) = &mut self.tracks[track];
        let swap = &track.swaps[&key];
        let keeps_parts =
            matches!(swap.show[..], [cell] if is_unchanged(track.shown.get(&cell), &track.pending[&cell]));
        let has_same_pieces = swap.hide == swap.show && swap.hide.iter().all(|cell| track.lacks_only_impostors(cell));
        let hidden = swap.hide.iter().flat_map(|cell| &track.shown[cell].handles).filter(|_| !keeps_parts);
        let shown = swap.show.iter().flat_map(|cell| &track.pending[cell].handles);
        let works = hidden.chain(shown).map(|handle| backend.set_shown_work(handle));
        let work = works.reduce(|sum, work| Work(sum.0, sum.1 + work.1)).unwrap_or(Work(Task::Show, 0));
        frame.spend(work, || {
            let swap = track.swaps.remove(&key).expect("it was looked up above");
            let (mut removed, mut added, mut kept) = (Vec::new(), Vec::new(), None);
            for shown in swap.hide.iter().filter_map(|cell| track.shown.remove(cell)) {
                removed.extend(shown.groups);
                if keeps_parts {
                    kept = Some(shown.handles);
                } else {
                    shown.handles.iter().for_each(|handle| backend.set_shown(handle, false));
                    self.context.pending_free.extend(shown.handles);
                }
            }
            for (cell, mut pending) in swap.show.iter().filter_map(|cell| track.pending.remove_entry(cell)) {
                pending.handles.iter().for_each(|handle| backend.set_shown(handle, true));
                let (groups, handles) =
                    (std::mem::take(&mut pending.built.groups), kept.take().unwrap_or(pending.handles));
                added.extend(groups.iter().cloned());
                self.built += 1;
                let freshness =
                    if pending.is_stale { Freshness::Chasing(self.built as u32) } else { Freshness::Current };
                let (pieces, digest) = (pending.built.pieces, pending.built.digest);
                track.shown.insert(cell, ShownCell { handles, groups, pieces, digest, freshness });
                if pending.is_stale {
                    planner.invalidate();
                }
                self.context.jobs.drop_on_worker(pending.built);
            }
            self.batcher.replace_groups(&removed, &added, has_same_pieces);
            self.context.jobs.drop_on_worker(removed);
            // A cell that has changed ring may have to change ring again.
            if !swap.hide.is_empty() && !swap.show.is_empty() && swap.hide != swap.show {
                planner.invalidate();
            }
        })
    }
}

/// Whether a rebuilt cell has come out with the parts that are shown already.
fn is_unchanged<P, H>(shown: Option<&ShownCell<H>>, pending: &PendingCell<P, H>) -> bool {
    pending.handles.is_empty()
        && pending.built.digest.is_some_and(|new| shown.is_some_and(|old| old.digest == Some(new)))
}
