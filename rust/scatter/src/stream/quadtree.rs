//! Plans the cells round the cameras: coarse far away, and split into finer cells near any camera.
//!
//! A cell is swapped for itself, its four children or its parent, in one step. So there is no hole or double, and no swap is
//! larger than five cells, unless the track has just lost some of its rings.

use glam::Vec3Swizzles;
use rustc_hash::FxHashSet;

use super::Cell;
use super::context::StreamContext;
use super::track::{Swap, SwapKey, Track};
use crate::camera::Camera;

/// The last plan. The next plan keeps its cells a little longer, so that a pacing camera rebuilds nothing.
#[derive(Default)]
pub(super) struct Quadtree {
    planned_for: Vec<Camera>,
    is_outdated: bool,
    roots: FxHashSet<Cell>,
    split: FxHashSet<Cell>,
}

impl Quadtree {
    pub fn invalidate(&mut self) {
        self.is_outdated = true;
    }

    /// Whether the last plan was for these `cameras`, give or take `distance`.
    pub fn is_planned_within(&self, cameras: &[Camera], distance: f64) -> bool {
        self.planned_for.len() == cameras.len()
            && self.planned_for.iter().zip(cameras).all(|(then, now)| then.difference(now) < distance)
    }

    /// How many cells the next plan looks at, if one is due. With no camera, what has been drawn stays.
    pub fn due<P, H>(&self, track: &Track<P, H>, cameras: &[Camera]) -> Option<usize> {
        let spec = &track.spec;
        let in_rings = |camera: &Camera| {
            let radii =
                (0..).zip(&spec.rings.ranges).filter_map(|(ring, &range)| Some((ring, camera.radius_within(range)?)));
            radii.map(|(ring, radius)| spec.cells_within(ring, radius)).sum::<usize>()
        };
        let is_due = !cameras.is_empty() && (self.is_outdated || !self.is_planned_within(cameras, spec.stride()));
        is_due.then(|| cameras.iter().map(in_rings).max().unwrap_or(0) + track.shown.len() / 2)
    }

    /// Replaces the track's swaps.
    pub fn plan<P: Send + 'static, H>(
        &mut self,
        track: &mut Track<P, H>,
        cameras: &[Camera],
        context: &mut StreamContext<H>,
    ) {
        let (spec, last) = (&track.spec, track.spec.rings.last());
        let circles =
            cameras.iter().filter_map(|camera| Some((camera.at.xz(), camera.radius_within(spec.rings.reach())?)));
        self.roots =
            circles.flat_map(|(at, radius)| spec.cells_round(at, radius, |cell| self.roots.contains(cell))).collect();
        let mut above_shown = FxHashSet::with_capacity_and_hasher(track.shown.len(), Default::default());
        for cell in track.shown.keys() {
            // If an ancestor is known, so are all above it.
            (cell.ring + 1..=last).all(|ring| above_shown.insert(cell.ancestor(ring)));
        }
        let (split, swaps) = (FxHashSet::with_capacity_and_hasher(self.split.len(), Default::default()), Vec::new());
        let mut walk = Walk { track, cameras, was_split: &self.split, above_shown, split, swaps };

        let (mut open_roots, mut unwanted) = (self.roots.clone(), Vec::new());
        for &cell in track.shown.keys() {
            if cell.ring > last {
                let inside = open_roots.extract_if(|root| root.ancestor(cell.ring) == cell);
                walk.swap(cell, vec![cell], inside.collect());
            } else if !self.roots.contains(&cell.ancestor(last)) {
                unwanted.push(cell);
            }
        }
        open_roots.into_iter().for_each(|root| walk.visit(root));
        let Walk { split, swaps, .. } = walk;
        (self.split, self.planned_for, self.is_outdated) = (split, cameras.to_vec(), false);

        let needed: FxHashSet<Cell> = swaps.iter().flat_map(|(_, swap)| &swap.show).copied().collect();
        track.cancel(.., |cell| !needed.contains(cell), context);
        track.swaps.clear();
        unwanted.into_iter().for_each(|cell| track.schedule_hiding(cell));
        swaps.into_iter().for_each(|(key, swap)| track.schedule(key, swap, context));
    }
}

/// One pass down the tree, which lists the swaps.
struct Walk<'a, P, H> {
    track: &'a Track<P, H>,
    cameras: &'a [Camera],
    was_split: &'a FxHashSet<Cell>,
    /// Cells with a shown cell somewhere inside them.
    above_shown: FxHashSet<Cell>,
    split: FxHashSet<Cell>,
    swaps: Vec<(SwapKey, Swap)>,
}

impl<P, H> Walk<'_, P, H> {
    fn distance(&self, cell: Cell) -> f64 {
        let rect = self.track.spec.rings.rect(cell);
        self.cameras.iter().map(|camera| camera.distance_to(rect)).fold(f64::INFINITY, f64::min)
    }

    fn swap(&mut self, at: Cell, hide: Vec<Cell>, show: Vec<Cell>) {
        let refresh = (hide == show).then(|| self.track.refresh_priority(at)).flatten();
        self.swaps.push((
            (refresh.unwrap_or_else(|| self.track.spec.priority(Some(self.distance(at)))), at),
            Swap { hide, show },
        ));
    }

    fn wants_split(&self, cell: Cell) -> bool {
        let spec = &self.track.spec;
        let Some(finer) = cell.ring.checked_sub(1) else { return false };
        let slack = if self.was_split.contains(&cell) { spec.slack(finer) } else { 0.0 };
        self.distance(cell) < spec.rings.inner(cell.ring) + spec.lead() + slack
            && spec.can_split.as_ref().is_none_or(|can_split| can_split(cell))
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
            if shown.is_stale() {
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
