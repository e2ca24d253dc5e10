//! Work on a few cells: rebuilding those that an edit touched, and finishing at once those that cannot wait.

use std::sync::Arc;

use strewn_geometry::Rect;

use super::track::{Shown, Track};
use super::yard::Yard;
use super::{Cancel, Cell, Stage, Streamer, TrackSpec, Viewers};
use crate::gather::Lot;

impl<S: Stage> Streamer<S> {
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
            track.cancel(.., |cell| coming.binary_search(cell).is_ok(), &mut self.yard);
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
    pub fn rebuild_now(&mut self, stage: &mut S, mut most: usize, touched: impl Fn(u32, Rect) -> bool) {
        let mut lots = Vec::new();
        for (track, _) in self.tracks.iter_mut().filter(|(track, _)| !track.retired) {
            // Those of rings that the track has lost are about to go.
            let cells = track.shown.keys().copied().filter(|&cell| {
                cell.ring <= track.spec.rings.last() && touched(track.spec.key, track.spec.rings.rect(cell))
            });
            for cell in cells.take(most).collect::<Vec<_>>() {
                let gone = show_now(track, cell, stage, &mut self.yard);
                if let Some(gone) = gone {
                    self.gatherer.restock(&gone, &track.shown[&cell].lots);
                    lots.extend(gone.into_iter().chain(track.shown[&cell].lots.iter().cloned()));
                }
                (self.built, most) = (self.built + 1, most - 1);
            }
        }
        self.gatherer.gather_now(&lots, stage, &mut self.yard);
    }

    /// Makes solid all that the source with that number wants, on this thread and whatever the budget.
    pub fn solidify(&mut self, viewers: &Viewers, source: u64, stage: &mut S) {
        for (track, planner) in self.tracks.iter_mut().filter(|(track, _)| track.is_solid()) {
            planner.plan(track, source, viewers, &mut self.yard);
            let Some(wanted) = viewers.sources.get(&source) else { continue };
            let is_near =
                |cell: &Cell| track.spec.rings.rect(*cell).distance(wanted.at) <= wanted.reach + track.spec.overhang;
            for cell in track.coming.keys().copied().filter(is_near).collect::<Vec<_>>() {
                show_now(track, cell, stage, &mut self.yard);
                self.built += 1;
            }
        }
    }
}

/// Stands `part` up, with all the uploads that it needs.
pub(super) fn raise_now<S: Stage>(part: &S::Part, stage: &mut S) -> S::Handle {
    while stage.upload_work(part).is_some() {
        stage.upload(part);
    }
    stage.raise_to_show(part)
}

/// Builds `cell`, shows it in place of itself, and gives the lots that it had. One whose ground has not been read is
/// left to take its turn.
fn show_now<S: Stage>(
    track: &mut Track<S::Part, S::Handle>,
    cell: Cell,
    stage: &mut S,
    yard: &mut Yard<S::Handle>,
) -> Option<Vec<Arc<Lot>>> {
    if track.spec.unread_under(cell).is_some() {
        return None;
    }
    track.swaps.retain(|_, swap| !swap.show.contains(&cell));
    track.cancel(cell..=cell, |_| true, yard);
    let built = (track.spec.build)(cell, &Cancel::default());
    let handles: Vec<_> = built.parts.iter().map(|part| raise_now(part, stage)).collect();
    handles.iter().for_each(|handle| stage.switch(handle, true));
    let old = track.shown.insert(cell, Shown { handles, lots: built.lots, pieces: built.pieces, stale: false })?;
    for handle in old.handles {
        stage.switch(&handle, false);
        stage.free(handle);
    }
    Some(old.lots)
}
