//! Plans the cells round the collision sources, one source a step, so that any number of them fits the budget.

use std::collections::{BTreeMap, BTreeSet};
use strewn_runtime::Priority;

use super::Cell;
use super::context::StreamContext;
use super::track::{Source, Swap, Track, Viewers};

/// Farther than any cell that is wanted.
const LAST: f64 = 1e9;

#[derive(Default)]
struct Claim {
    /// Where the source was, or nothing if the claim is out of date.
    planned_for: Option<Source>,
    cells: BTreeSet<Cell>,
}

/// Which sources want which cells.
#[derive(Default)]
pub(super) struct CollisionPlanner {
    by_source: BTreeMap<u64, Claim>,
    /// How many sources want each cell, and the most urgent that it has been.
    by_cell: BTreeMap<Cell, (usize, Priority)>,
}

impl CollisionPlanner {
    pub fn invalidate(&mut self) {
        self.by_source.values_mut().for_each(|claim| claim.planned_for = None);
    }

    /// The sources that need planning, and how many cells each looks at. Those that have moved farthest are first.
    pub fn due<P, H>(&self, track: &Track<P, H>, viewers: &Viewers) -> Vec<(u64, usize)> {
        let spec = &track.spec;
        let present = viewers.sources.iter().map(|(&id, now)| {
            let then =
                self.by_source.get(&id).and_then(|claim| claim.planned_for).filter(|then| then.reach == now.reach);
            let moved = then.map_or(f64::INFINITY, |then| then.at.distance(now.at));
            (moved, id, now.reach)
        });
        let mut due: Vec<_> = present.filter(|&(moved, ..)| moved >= spec.stride()).collect();
        due.sort_by(|a, b| b.0.total_cmp(&a.0));
        let gone = self.by_source.iter().filter(|(id, _)| !viewers.sources.contains_key(id));
        (due.into_iter().map(|(_, id, reach)| (id, 2 * spec.cells_within(0, reach.min(spec.rings.reach())))))
            .chain(gone.map(|(&id, claim)| (id, claim.cells.len())))
            .collect()
    }

    /// Brings the swaps up to date with one source, which may have gone.
    pub fn plan<P: Send + 'static, H>(
        &mut self,
        track: &mut Track<P, H>,
        id: u64,
        source: Option<Source>,
        context: &mut StreamContext<H>,
    ) {
        let Claim { planned_for, cells: old } = self.by_source.remove(&id).unwrap_or_default();
        // After a jump, what is left behind can wait until the new place is solid.
        let has_jumped = planned_for.zip(source).is_some_and(|(then, now)| then.at.distance(now.at) > now.reach * 2.0);
        let hiding = track.spec.priority(has_jumped.then_some(LAST));
        if let Some(Source { at, reach }) = source {
            let wanted = track.spec.cells_round(at, reach.min(track.spec.rings.reach()), |cell| old.contains(cell));
            let cells: BTreeSet<Cell> = wanted.filter(|_| reach > 0.0).collect();
            for &cell in &cells {
                self.claim(track, cell, track.spec.priority(Some(track.spec.rings.rect(cell).distance(at))), context);
            }
            self.by_source.insert(id, Claim { planned_for: source, cells });
        }
        old.into_iter().for_each(|cell| self.release(track, cell, hiding, context));
    }

    fn claim<P: Send + 'static, H>(
        &mut self,
        track: &mut Track<P, H>,
        cell: Cell,
        priority: Priority,
        context: &mut StreamContext<H>,
    ) {
        let (count, soonest) = self.by_cell.entry(cell).or_insert((0, track.spec.priority(None)));
        track.swaps.remove(&(*soonest, cell));
        track.swaps.remove(&(track.spec.priority(Some(LAST)), cell));
        *soonest = if *count == 0 { priority } else { priority.min(*soonest) };
        *count += 1;
        let shown = track.shown.get(&cell);
        if shown.is_none_or(|shown| shown.stale) {
            let swap = Swap { hide: shown.map(|_| cell).into_iter().collect(), show: vec![cell] };
            track.schedule((*soonest, cell), swap, context);
        }
    }

    fn release<P: Send + 'static, H>(
        &mut self,
        track: &mut Track<P, H>,
        cell: Cell,
        hiding: Priority,
        context: &mut StreamContext<H>,
    ) {
        let (count, priority) = self.by_cell.get_mut(&cell).expect("it was claimed");
        *count -= 1;
        if *count > 0 {
            return;
        }
        track.swaps.remove(&(*priority, cell));
        track.cancel(cell..=cell, |_| true, context);
        self.by_cell.remove(&cell);
        if track.shown.contains_key(&cell) {
            track.hide_in_turn(cell, hiding);
        }
    }
}
