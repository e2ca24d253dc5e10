//! How edits reach a streamer: new track specs, invalidated areas, and cells that cannot wait for a job.

use std::sync::Arc;

use strewn_geometry::Rect;
use strewn_runtime::Cancel;

use super::context::StreamContext;
use super::plan::Planner;
use super::track::{Freshness, ShownCell, Track};
use super::{Backend, Cell, Follows, Streamer, TrackSpec, Viewers};
use crate::batching::InstanceGroup;

/// What happens to a cell that is invalidated while it is being built.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Restart {
    /// It starts again the first time. After that it is finished and shown, so that edits in every frame cannot keep it hidden.
    Once,
    /// It starts again, because the outdated cell must never be shown.
    Always,
    /// As for `Once`. A shown cell gains only impostors, so it still counts as drawn.
    ForImpostors,
}

impl<P: Send + 'static, H> Track<P, H> {
    /// Returns whether any cell must be planned again.
    fn invalidate(
        &mut self,
        restart: Restart,
        is_touched: impl Fn(Rect) -> bool,
        context: &mut StreamContext<H>,
    ) -> bool {
        let (is_touched, mut has_any) = (|cell: &Cell| is_touched(self.spec.rings.rect(*cell)), false);
        for (_, pending) in self.pending.iter_mut().filter(|(cell, pending)| !pending.is_held && is_touched(cell)) {
            if restart == Restart::Always || !pending.was_restarted {
                pending.restart(context);
                has_any = true;
            } else {
                pending.is_stale = true;
            }
        }
        let freshness = if restart == Restart::ForImpostors { Freshness::LacksImpostors } else { Freshness::Stale };
        for (cell, shown) in &mut self.shown {
            if matches!(shown.freshness, Freshness::Current | Freshness::LacksImpostors) && is_touched(cell) {
                (shown.freshness, has_any) = (freshness, true);
            }
        }
        has_any
    }

    fn cancel_all(&mut self, context: &mut StreamContext<H>) {
        self.swaps.retain(|_, swap| swap.show.is_empty());
        self.cancel(.., |_| true, context);
    }

    fn retire(&mut self, context: &mut StreamContext<H>) {
        self.cancel_all(context);
        self.swaps.clear();
        self.is_retired = true;
        Vec::from_iter(self.shown.keys().copied()).into_iter().for_each(|cell| self.schedule_hiding(cell));
    }
}

impl<B: Backend> Streamer<B> {
    /// Replaces the tracks that follow `follows`. A track with the same key and cell size keeps its cells, and rebuilds them only
    /// if its content hash has changed.
    pub fn set_tracks(&mut self, follows: Follows, mut specs: Vec<TrackSpec<B::Part>>) {
        for (track, planner) in
            self.tracks.iter_mut().filter(|(track, _)| track.spec.follows == follows && !track.is_retired)
        {
            let succeeds =
                |new: &TrackSpec<_>| new.key == track.spec.key && new.rings.shares_cells_with(&track.spec.rings);
            let Some(index) = specs.iter().position(succeeds) else {
                track.retire(&mut self.context);
                continue;
            };
            let old = std::mem::replace(&mut track.spec, specs.remove(index));
            if old.rings.last() != track.spec.rings.last() {
                track.cancel_all(&mut self.context);
            }
            let is_rebuilt =
                old.content != track.spec.content && track.invalidate(Restart::Once, |_| true, &mut self.context);
            if is_rebuilt
                || (&old.rings, old.extent, old.overhang) != (&track.spec.rings, track.spec.extent, track.spec.overhang)
            {
                planner.invalidate();
            }
            self.context.jobs.drop_on_worker(old.build);
        }
        self.tracks.extend(specs.into_iter().map(|spec| (Track::new(spec), Planner::new(follows))));
        self.tracks.sort_by_key(|(track, _)| track.spec.follows);
    }

    /// Rebuilds the cells that `is_touched` accepts, each in its turn. It is given a cell's track and rectangle.
    pub fn invalidate(&mut self, restart: Restart, is_touched: impl Fn(&TrackSpec<B::Part>, Rect) -> bool) {
        for (track, planner) in self.tracks.iter_mut().filter(|(track, _)| !track.is_retired) {
            let spec = track.spec.clone();
            if track.invalidate(restart, |rect| is_touched(&spec, rect), &mut self.context) {
                planner.invalidate();
            }
        }
    }

    /// Rebuilds up to `most` of the shown cells that `is_touched` accepts, collision first, on this thread and whatever the budget.
    pub fn rebuild_now(
        &mut self,
        backend: &mut B,
        mut most: usize,
        is_touched: impl Fn(&TrackSpec<B::Part>, Rect) -> bool,
    ) {
        let mut changed = Vec::new();
        for (track, _) in self.tracks.iter_mut().filter(|(track, _)| !track.is_retired) {
            // Cells of rings that the track has lost are about to go.
            let is_due = |cell: &Cell| {
                cell.ring <= track.spec.rings.last() && is_touched(&track.spec, track.spec.rings.rect(*cell))
            };
            for cell in track.shown.keys().copied().filter(is_due).take(most).collect::<Vec<_>>() {
                if let Some(removed) = show_now(track, cell, backend, &mut self.context) {
                    self.batcher.replace_groups(&removed, &track.shown[&cell].groups, false);
                    changed.extend(removed.into_iter().chain(track.shown[&cell].groups.iter().cloned()));
                }
                (self.built, most) = (self.built + 1, most - 1);
            }
        }
        self.batcher.rebuild_now(&changed, backend, &mut self.context);
    }

    /// Makes solid all that the source with that id wants, on this thread and whatever the budget.
    pub fn solidify(&mut self, viewers: &Viewers, source: u64, backend: &mut B) {
        for (track, planner) in self.tracks.iter_mut().filter(|(track, _)| track.is_solid()) {
            planner.plan(track, source, viewers, &mut self.context);
            let Some(wanted) = viewers.sources.get(&source) else { continue };
            let is_near =
                |cell: &Cell| track.spec.rings.rect(*cell).distance(wanted.at) <= wanted.reach + track.spec.overhang;
            for cell in track.pending.keys().copied().filter(is_near).collect::<Vec<_>>() {
                show_now(track, cell, backend, &mut self.context);
                self.built += 1;
            }
        }
    }
}

/// Builds `cell`, shows it in place of its old self, and returns the old instance groups. A cell whose ground is unread is left to
/// take its turn.
fn show_now<B: Backend>(
    track: &mut Track<B::Part, B::Handle>,
    cell: Cell,
    backend: &mut B,
    context: &mut StreamContext<B::Handle>,
) -> Option<Vec<Arc<InstanceGroup>>> {
    if track.spec.unread_under(cell).is_some() {
        return None;
    }
    track.swaps.retain(|_, swap| !swap.show.contains(&cell));
    track.cancel(cell..=cell, |_| true, context);
    let built = (track.spec.build)(cell, &Cancel::default());
    let handles: Vec<_> = built.parts.iter().map(|part| backend.create_now(part)).collect();
    handles.iter().for_each(|handle| backend.set_shown(handle, true));
    let (groups, pieces, digest) = (built.groups, built.pieces, built.digest);
    let old = track.shown.insert(cell, ShownCell { handles, groups, pieces, digest, freshness: Freshness::Current })?;
    for handle in old.handles {
        backend.set_shown(&handle, false);
        backend.free(handle);
    }
    Some(old.groups)
}
