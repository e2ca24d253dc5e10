//! Plans the cells round the collision sources. Each source is one step, so any number of sources fits the budget.

use std::collections::{BTreeMap, BTreeSet};

use strewn_runtime::Priority;

use super::context::StreamContext;
use super::track::{Swap, Track};
use super::{Cell, Source, Viewers};

/// Farther than any cell that is wanted.
const LAST: f64 = 1e9;

/// The cells that one source wants.
#[derive(Default)]
struct SourcePlan {
    /// Where the source was.
    source: Option<Source>,
    /// The planner's revision when this was made.
    revision: u64,
    cells: BTreeSet<Cell>,
}

/// Counts the sources that want each cell.
#[derive(Default)]
pub(super) struct CollisionPlanner {
    by_source: BTreeMap<u64, SourcePlan>,
    /// How many sources want each cell, and the priority of its swap.
    by_cell: BTreeMap<Cell, (usize, Priority)>,
    /// Goes up when every source must be planned again.
    revision: u64,
}

impl CollisionPlanner {
    pub fn invalidate(&mut self) {
        self.revision += 1;
    }

    /// The sources that are new, have moved or are outdated, each with a key that is greater the sooner it should be planned.
    fn outdated<'a, P, H>(
        &'a self,
        track: &Track<P, H>,
        viewers: &'a Viewers,
    ) -> impl Iterator<Item = (f64, u64, Source)> + 'a {
        // Both maps are in order of id, so one pass pairs them.
        let (stride, mut plans) = (track.spec.stride(), self.by_source.iter().peekable());
        viewers.sources.iter().filter_map(move |(&id, &now)| {
            while plans.next_if(|(other, _)| **other < id).is_some() {}
            let Some((_, plan)) = plans.next_if(|(other, _)| **other == id) else {
                return Some((f64::INFINITY, id, now));
            };
            let then = plan.source.filter(|then| then.reach == now.reach);
            // Each revision that a source has missed counts as a stride, so that none is starved.
            let urgency = then.map_or(f64::INFINITY, |then| then.at.distance(now.at))
                + (self.revision - plan.revision) as f64 * stride;
            (urgency >= stride).then_some((urgency, id, now))
        })
    }

    pub fn is_due<P, H>(&self, track: &Track<P, H>, viewers: &Viewers) -> bool {
        self.by_source.len() != viewers.sources.len() || self.outdated(track, viewers).next().is_some()
    }

    /// The sources that need planning, and how many cells each looks at. Those that have moved farthest are first.
    pub fn due<P, H>(&self, track: &Track<P, H>, viewers: &Viewers) -> Vec<(u64, usize)> {
        let (spec, mut due) = (&track.spec, self.outdated(track, viewers).collect::<Vec<_>>());
        due.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let new =
            due.iter().filter(|(urgency, id, _)| urgency.is_infinite() && !self.by_source.contains_key(id)).count();
        let gone = self.by_source.iter().filter(|(id, _)| !viewers.sources.contains_key(id));
        let gone =
            gone.take(self.by_source.len() + new - viewers.sources.len()).map(|(&id, plan)| (id, plan.cells.len()));
        let cells = |source: Source| 2 * spec.cells_within(0, source.reach.min(spec.rings.reach()));
        due.into_iter().map(|(_, id, source)| (id, cells(source))).chain(gone).collect()
    }

    /// Brings the swaps up to date with one source, which may have gone.
    pub fn plan<P: Send + 'static, H>(
        &mut self,
        track: &mut Track<P, H>,
        id: u64,
        source: Option<Source>,
        context: &mut StreamContext<H>,
    ) {
        // A source that still wants the same cells, all of which are there, is only noted. That is most frames of a walk.
        let is_idle = track.swaps.is_empty();
        if let Some((plan, now)) = self.by_source.get_mut(&id).zip(source).filter(|(_, now)| is_idle && now.reach > 0.0)
        {
            let wanted = track
                .spec
                .cells_round(now.at, now.reach.min(track.spec.rings.reach()), |cell| plan.cells.contains(cell));
            let count = wanted.map(|cell| plan.cells.contains(&cell).then_some(1)).sum::<Option<usize>>();
            if plan.revision == self.revision && count == Some(plan.cells.len()) {
                plan.source = source;
                return;
            }
        }
        let SourcePlan { source: then, cells: old, .. } = self.by_source.remove(&id).unwrap_or_default();
        // After a teleport, what is left behind can wait until the new place is solid.
        let has_jumped = then.zip(source).is_some_and(|(then, now)| then.at.distance(now.at) > now.reach * 2.0);
        let hiding = track.spec.priority(has_jumped.then_some(LAST));
        if let Some(Source { at, reach }) = source {
            let wanted = track.spec.cells_round(at, reach.min(track.spec.rings.reach()), |cell| old.contains(cell));
            let cells: BTreeSet<Cell> = wanted.filter(|_| reach > 0.0).collect();
            for &cell in &cells {
                self.acquire(track, cell, track.spec.priority(Some(track.spec.rings.rect(cell).distance(at))), context);
            }
            self.by_source.insert(id, SourcePlan { source, revision: self.revision, cells });
        }
        old.into_iter().for_each(|cell| self.release(track, cell, hiding, context));
    }

    fn acquire<P: Send + 'static, H>(
        &mut self,
        track: &mut Track<P, H>,
        cell: Cell,
        priority: Priority,
        context: &mut StreamContext<H>,
    ) {
        let (count, own) = self.by_cell.entry(cell).or_insert((0, track.spec.priority(None)));
        let had_swap = track.swaps.remove(&(*own, cell)).is_some() && *count > 0;
        track.swaps.remove(&(track.spec.priority(Some(LAST)), cell));
        *own = track.refresh_priority(cell).unwrap_or(if had_swap { priority.min(*own) } else { priority });
        *count += 1;
        let shown = track.shown.get(&cell);
        if shown.is_none_or(|shown| shown.is_stale()) {
            let swap = Swap { hide: shown.map(|_| cell).into_iter().collect(), show: vec![cell] };
            track.schedule((*own, cell), swap, context);
        }
    }

    fn release<P: Send + 'static, H>(
        &mut self,
        track: &mut Track<P, H>,
        cell: Cell,
        hiding: Priority,
        context: &mut StreamContext<H>,
    ) {
        let (count, priority) = self.by_cell.get_mut(&cell).expect("it was acquired");
        *count -= 1;
        if *count > 0 {
            return;
        }
        track.swaps.remove(&(*priority, cell));
        track.cancel(cell..=cell, |_| true, context);
        self.by_cell.remove(&cell);
        if track.shown.contains_key(&cell) {
            track.hide_at(cell, hiding);
        }
    }
}
