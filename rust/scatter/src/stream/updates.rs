//! Work on a few cells: rebuilding those that an edit touched, and finishing at once those that cannot wait.

use std::sync::Arc;

use strewn_geometry::Rect;
use strewn_runtime::Cancel;

use super::context::StreamContext;
use super::track::{Shown, Track};
use super::{Backend, Cell, Streamer, TrackSpec, Viewers};
use crate::batching::InstanceGroup;

impl<S: Backend> Streamer<S> {
    /// Gives the tracks the builders of `specs`, which differ from theirs only in the cells that are `touched`. Those
    /// are rebuilt in their turn, and the rest stay. `touched` gets a track's key and a cell's ground.
    ///
    /// Builds that are under way start again if `restart` is set. If not, they are shown first, so that something
    /// which changes in every frame cannot keep a cell from ever being shown.
    pub fn amend(&mut self, specs: Vec<TrackSpec<S::Part>>, restart: bool, touched: impl Fn(u32, Rect) -> bool) {
        for spec in specs {
            let own = |track: &Track<_, _>| {
                (track.spec.follows, track.spec.key) == (spec.follows, spec.key) && !track.retired
            };
            let Some((track, planner)) = self.tracks.iter_mut().find(|(track, _)| own(track)) else { continue };
            let is_touched = |cell: &Cell| touched(spec.key, spec.rings.rect(*cell));
            let coming = track.coming.iter_mut().filter(|(cell, _)| is_touched(cell));
            let mut coming: Vec<Cell> = coming
                .map(|(&cell, coming)| {
                    coming.stale = true;
                    cell
                })
                .collect();
            coming.retain(|_| restart);
            track.swaps.retain(|_, swap| !swap.show.iter().any(|cell| coming.binary_search(cell).is_ok()));
            track.cancel(.., |cell| coming.binary_search(cell).is_ok(), &mut self.context);
            let shown = track.shown.iter_mut().filter(|(cell, _)| is_touched(cell));
            if shown.map(|(_, shown)| shown.stale = true).count() + coming.len() > 0 || spec.extent != track.spec.extent
            {
                planner.invalidate();
            }
            track.spec = TrackSpec { rings: track.spec.rings.clone(), ..spec };
        }
    }

    /// Rebuilds up to `most` of the shown cells that are `touched`, collision first, on this thread and whatever the
    /// budget. Call it after [`Self::amend`].
    pub fn rebuild_now(&mut self, backend: &mut S, mut most: usize, touched: impl Fn(u32, Rect) -> bool) {
        let mut lots = Vec::new();
        for (track, _) in self.tracks.iter_mut().filter(|(track, _)| !track.retired) {
            // Those of rings that the track has lost are about to go.
            let cells = track.shown.keys().copied().filter(|&cell| {
                cell.ring <= track.spec.rings.last() && touched(track.spec.key, track.spec.rings.rect(cell))
            });
            for cell in cells.take(most).collect::<Vec<_>>() {
                let gone = show_now(track, cell, backend, &mut self.context);
                if let Some(gone) = gone {
                    self.batcher.restock(&gone, &track.shown[&cell].lots);
                    lots.extend(gone.into_iter().chain(track.shown[&cell].lots.iter().cloned()));
                }
                (self.built, most) = (self.built + 1, most - 1);
            }
        }
        self.batcher.gather_now(&lots, backend, &mut self.context);
    }

    /// Makes solid all that the source with that number wants, on this thread and whatever the budget.
    pub fn solidify(&mut self, viewers: &Viewers, source: u64, backend: &mut S) {
        for (track, planner) in self.tracks.iter_mut().filter(|(track, _)| track.is_solid()) {
            planner.plan(track, source, viewers, &mut self.context);
            let Some(wanted) = viewers.sources.get(&source) else { continue };
            let is_near =
                |cell: &Cell| track.spec.rings.rect(*cell).distance(wanted.at) <= wanted.reach + track.spec.overhang;
            for cell in track.coming.keys().copied().filter(is_near).collect::<Vec<_>>() {
                show_now(track, cell, backend, &mut self.context);
                self.built += 1;
            }
        }
    }
}

/// Stands `part` up, with all the uploads that it needs.
pub(super) fn create_now<S: Backend>(part: &S::Part, backend: &mut S) -> S::Handle {
    while backend.upload_work(part).is_some() {
        backend.upload(part);
    }
    backend.create_to_show(part)
}

/// Builds `cell`, shows it in place of itself, and gives the lots that it had. One whose ground has not been read is
/// left to take its turn.
fn show_now<S: Backend>(
    track: &mut Track<S::Part, S::Handle>,
    cell: Cell,
    backend: &mut S,
    context: &mut StreamContext<S::Handle>,
) -> Option<Vec<Arc<InstanceGroup>>> {
    if track.spec.unread_under(cell).is_some() {
        return None;
    }
    track.swaps.retain(|_, swap| !swap.show.contains(&cell));
    track.cancel(cell..=cell, |_| true, context);
    let built = (track.spec.build)(cell, &Cancel::default());
    let handles: Vec<_> = built.parts.iter().map(|part| create_now(part, backend)).collect();
    handles.iter().for_each(|handle| backend.set_shown(handle, true));
    let old = track.shown.insert(cell, Shown { handles, lots: built.lots, pieces: built.pieces, stale: false })?;
    for handle in old.handles {
        backend.set_shown(&handle, false);
        backend.free(handle);
    }
    Some(old.lots)
}
