//! Plans the cells round the eye: coarse far away, split into finer ones nearby.
//!
//! A cell is swapped for itself, its four children or its parent, in one step. So there is no hole or double, and no
//! swap is larger than five cells, unless the track has just lost some of its rings.

use std::collections::BTreeSet;

use glam::DVec2;

use super::Cell;
use super::context::StreamContext;
use super::track::{Swap, SwapKey, Track};

/// What was decided last time, which the next plan holds on to for a little longer.
#[derive(Default)]
pub(super) struct Quadtree {
    /// Where the eye was.
    planned_for: Option<DVec2>,
    is_outdated: bool,
    roots: BTreeSet<Cell>,
    split: BTreeSet<Cell>,
}

impl Quadtree {
    pub fn invalidate(&mut self) {
        self.is_outdated = true;
    }

    pub fn has_lost(&self, eye: DVec2) -> bool {
        self.planned_for.is_none_or(|then| then.distance(eye) > super::track::EYE_LEAD)
    }

    /// How many cells the next plan looks at, if one is due.
    pub fn due<P, H>(&self, track: &Track<P, H>, eye: DVec2) -> Option<usize> {
        let spec = &track.spec;
        let in_rings = (0..).zip(&spec.rings.ranges).map(|(ring, &range)| spec.cells_within(ring, range));
        let current = !self.is_outdated && self.planned_for.is_some_and(|then| then.distance(eye) < spec.stride());
        (!current).then(|| in_rings.sum::<usize>() + track.shown.len() / 2)
    }

    /// Replaces the track's swaps.
    pub fn plan<P: Send + 'static, H>(&mut self, track: &mut Track<P, H>, eye: DVec2, context: &mut StreamContext<H>) {
        let last = track.spec.rings.last();
        self.roots = track.spec.cells_round(eye, track.spec.rings.reach(), |cell| self.roots.contains(cell)).collect();
        let ancestors = track.shown.keys().flat_map(|cell| (cell.ring + 1..=last).map(|ring| cell.ancestor(ring)));
        let mut walk = Walk {
            track,
            eye,
            was_split: &self.split,
            above_shown: ancestors.collect(),
            split: BTreeSet::new(),
            swaps: Vec::new(),
        };

        let (mut open_roots, mut unwanted) = (self.roots.clone(), Vec::new());
        for &cell in track.shown.keys() {
            if cell.ring > last {
                let inside = open_roots.extract_if(.., |root| root.ancestor(cell.ring) == cell);
                walk.swap(cell, vec![cell], inside.collect());
            } else if !self.roots.contains(&cell.ancestor(last)) {
                unwanted.push(cell);
            }
        }
        open_roots.into_iter().for_each(|root| walk.visit(root));
        let Walk { split, swaps, .. } = walk;
        (self.split, self.planned_for, self.is_outdated) = (split, Some(eye), false);

        let needed: BTreeSet<Cell> = swaps.iter().flat_map(|(_, swap)| &swap.show).copied().collect();
        track.cancel(.., |cell| !needed.contains(cell), context);
        track.swaps.clear();
        unwanted.into_iter().for_each(|cell| track.schedule_hiding(cell));
        swaps.into_iter().for_each(|(key, swap)| track.schedule(key, swap, context));
    }
}

struct Walk<'a, P, H> {
    track: &'a Track<P, H>,
    eye: DVec2,
    was_split: &'a BTreeSet<Cell>,
    /// Cells with a shown cell somewhere inside them.
    above_shown: BTreeSet<Cell>,
    split: BTreeSet<Cell>,
    swaps: Vec<(SwapKey, Swap)>,
}

impl<P, H> Walk<'_, P, H> {
    fn distance(&self, cell: Cell) -> f64 {
        self.track.spec.rings.rect(cell).distance(self.eye)
    }

    fn swap(&mut self, at: Cell, hide: Vec<Cell>, show: Vec<Cell>) {
        self.swaps.push(((self.track.spec.priority(Some(self.distance(at))), at), Swap { hide, show }));
    }

    fn wants_split(&self, cell: Cell) -> bool {
        let spec = &self.track.spec;
        let Some(finer) = cell.ring.checked_sub(1) else { return false };
        let slack = if self.was_split.contains(&cell) { spec.slack(finer) } else { 0.0 };
        self.distance(cell) < spec.rings.inner(cell.ring) + spec.lead() + slack
    }

    fn visit(&mut self, cell: Cell) {
        if !self.wants_split(cell) {
            return self.show_whole(cell);
        }
        self.split.insert(cell);
        if self.track.shown.contains_key(&cell) {
            self.swap(cell, vec![cell], cell.children().collect());
        } else {
            cell.children().for_each(|child| self.visit(child));
        }
    }

    fn show_whole(&mut self, cell: Cell) {
        if let Some(shown) = self.track.shown.get(&cell) {
            if shown.stale {
                self.swap(cell, vec![cell], vec![cell]);
            }
            return;
        }
        let deep: Vec<Cell> = cell.children().filter(|child| self.above_shown.contains(child)).collect();
        if deep.is_empty() {
            self.swap(cell, cell.children().filter(|child| self.track.shown.contains_key(child)).collect(), vec![cell]);
        }
        deep.into_iter().for_each(|child| self.show_whole(child));
    }
}
