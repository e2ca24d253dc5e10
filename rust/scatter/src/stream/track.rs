//! One quadtree of cells (a layer, the ground, or their collision), and the swaps that it needs next.
//!
//! Shown cells never overlap. A cell is only ever swapped for itself, its four children or its parent, in one step,
//! so there is no hole or double, and no swap is larger than five cells.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec2;
use strewn_geometry::Rect;

use super::workers::Ticket;
use super::{Cancel, Cell, Rings, Viewer, Workers};

/// What a worker makes of a cell.
pub struct Built<P> {
    /// Each is stood up in one step.
    pub parts: Vec<P>,
    /// How many pieces they show between them.
    pub pieces: usize,
}

/// Whom a track keeps cells round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Follows {
    /// The collision sources, each to its own reach or the rings', whichever is less. These tracks come first.
    Sources,
    /// The camera, as far as the rings reach.
    Eye,
}

/// Everyone who wants cells.
#[derive(Clone, Debug, Default)]
pub struct Viewers {
    /// The camera.
    pub eye: Option<DVec2>,
    /// The bodies that need collision.
    pub sources: Vec<Viewer>,
}

type Builder<P> = Arc<dyn Fn(Cell, &Cancel) -> Built<P> + Send + Sync>;

/// What a track streams.
pub struct TrackSpec<P> {
    /// Tells it from the others.
    pub key: u32,
    /// Whom it follows.
    pub follows: Follows,
    /// Its cells.
    pub rings: Rings,
    /// How far a cell's contents stick out of it. Cells are wanted that much sooner.
    pub overhang: f64,
    /// No cell is wanted outside this.
    pub extent: Rect,
    /// Called on a worker.
    pub build: Builder<P>,
}

impl Follows {
    /// How far a viewer moves before the cells are planned again.
    fn stride(self) -> f64 {
        match self {
            Self::Sources => 0.5,
            Self::Eye => 2.0,
        }
    }

    /// How early a cell is asked for: one stride, and for the eye a little time to build it in.
    fn lead(self) -> f64 {
        match self {
            Self::Sources => self.stride(),
            Self::Eye => 8.0,
        }
    }

    /// How much farther a viewer goes before a cell of that width is given up, so that pacing rebuilds nothing.
    fn slack(self, width: f64) -> f64 {
        match self {
            Self::Sources => 12.0,
            Self::Eye => width * 0.5,
        }
    }
}

/// A cell that is on screen, or in the physics space.
pub(super) struct Shown<H> {
    pub handles: Vec<H>,
    pub pieces: usize,
    /// It was built from an earlier spec.
    pub stale: bool,
}

/// A cell on its way to being shown.
pub(super) struct Coming<P, H> {
    /// Until the worker is done.
    pub ticket: Option<Ticket<Built<P>>>,
    pub built: Built<P>,
    /// Stood up, but hidden.
    pub handles: Vec<H>,
}

/// Cells that are hidden and shown in one step.
pub(super) struct Swap {
    pub hide: Vec<Cell>,
    pub show: Vec<Cell>,
    /// Less is sooner.
    pub urgency: u64,
}

pub(super) struct Track<P, H> {
    pub spec: TrackSpec<P>,
    pub shown: BTreeMap<Cell, Shown<H>>,
    pub coming: BTreeMap<Cell, Coming<P, H>>,
    /// Most urgent last.
    pub swaps: Vec<Swap>,
    /// It wants no cells, and is dropped once it has none.
    pub retired: bool,
    /// Where the viewers were at the last plan, or nothing if that plan is out of date.
    pub planned_for: Option<Vec<Viewer>>,
    roots: BTreeSet<Cell>,
    split: BTreeSet<Cell>,
}

impl<P: Send + 'static, H> Track<P, H> {
    pub fn new(spec: TrackSpec<P>) -> Self {
        Self {
            spec,
            shown: BTreeMap::new(),
            coming: BTreeMap::new(),
            swaps: Vec::new(),
            retired: false,
            planned_for: None,
            roots: BTreeSet::new(),
            split: BTreeSet::new(),
        }
    }

    /// Gives up every cell that is not shown yet, and says how many builds that cancelled.
    pub fn abandon(&mut self, litter: &mut Vec<H>) -> usize {
        self.swaps.clear();
        self.planned_for = None;
        self.keep_coming(litter, |_| false)
    }

    fn keep_coming(&mut self, litter: &mut Vec<H>, keep: impl Fn(&Cell) -> bool) -> usize {
        let mut cancelled = 0;
        for (_, coming) in self.coming.extract_if(.., |cell, _| !keep(cell)) {
            cancelled += 1;
            litter.extend(coming.handles);
        }
        cancelled
    }

    fn viewers<'a>(&self, viewers: &'a Viewers) -> impl Iterator<Item = Viewer> + use<'a, P, H> {
        let most = self.spec.rings.reach();
        let follows = |whom| !self.retired && self.spec.follows == whom;
        let eye = viewers.eye.filter(|_| follows(Follows::Eye)).map(|at| Viewer { at, reach: most });
        let sources = if follows(Follows::Sources) { &viewers.sources[..] } else { &[] };
        (eye.into_iter().chain(sources.iter().copied()))
            .filter(|viewer| viewer.at.is_finite() && viewer.reach > 0.0)
            .map(move |viewer| Viewer { reach: viewer.reach.min(most), ..viewer })
    }

    pub fn is_planned_for(&self, viewers: &Viewers) -> bool {
        let Some(planned) = &self.planned_for else { return false };
        let stride = self.spec.follows.stride();
        let mut now = self.viewers(viewers);
        planned
            .iter()
            .all(|then| now.next().is_some_and(|now| now.reach == then.reach && now.at.distance(then.at) < stride))
            && now.next().is_none()
    }

    /// About how many cells a plan looks at.
    pub fn plan_size(&self, viewers: &Viewers) -> usize {
        let rings = &self.spec.rings;
        let in_ring = |ring: u8, reach: f64| {
            let span = DVec2::splat(2.0 * reach.min(rings.ranges[usize::from(ring)])).min(self.spec.extent.size());
            (span / rings.cell_size(ring) + 1.0).element_product() as usize
        };
        self.viewers(viewers)
            .flat_map(|viewer| (0..=rings.last()).map(move |ring| in_ring(ring, viewer.reach)))
            .sum::<usize>()
            + self.shown.len() / 2
    }

    /// Works out the swaps, starts the builds that they need, and says how many others it cancelled.
    pub fn plan(&mut self, viewers: &Viewers, workers: &mut Workers, litter: &mut Vec<H>) -> usize {
        let viewers: Vec<Viewer> = self.viewers(viewers).collect();
        self.roots = self.wanted_roots(&viewers);
        let last = self.spec.rings.last();
        let mut planner = Planner {
            track: self,
            viewers: &viewers,
            above_shown: self
                .shown
                .keys()
                .filter(|cell| cell.ring < last)
                .map(|cell| cell.ancestor(cell.ring + 1))
                .collect(),
            split: BTreeSet::new(),
            swaps: Vec::new(),
        };
        planner.close_upwards(last);
        self.roots.iter().for_each(|&root| planner.visit(root));
        let unwanted = self.shown.keys().filter(|cell| !self.roots.contains(&cell.ancestor(last)));
        planner.swaps.extend(unwanted.map(|&cell| Swap {
            hide: vec![cell],
            show: Vec::new(),
            urgency: self.urgency(0),
        }));
        (self.split, self.swaps) = (planner.split, planner.swaps);
        self.swaps.sort_by_key(|swap| std::cmp::Reverse(swap.urgency));
        self.planned_for = Some(viewers);

        let needed: BTreeMap<Cell, u64> =
            self.swaps.iter().flat_map(|swap| swap.show.iter().map(|&cell| (cell, swap.urgency))).collect();
        let cancelled = self.keep_coming(litter, |cell| needed.contains_key(cell));
        for (cell, urgency) in needed {
            let coming = self.coming.entry(cell).or_insert_with(|| {
                let build = self.spec.build.clone();
                let ticket = Some(workers.submit(urgency, move |cancel| build(cell, cancel)));
                Coming { ticket, built: Built { parts: Vec::new(), pieces: 0 }, handles: Vec::new() }
            });
            coming.ticket.iter().for_each(|ticket| ticket.set_urgency(urgency));
        }
        cancelled
    }

    fn urgency(&self, within_class: u32) -> u64 {
        (self.spec.follows as u64) << 32 | u64::from(within_class)
    }

    fn wanted_roots(&self, viewers: &[Viewer]) -> BTreeSet<Cell> {
        let TrackSpec { rings, follows, overhang, extent, .. } = &self.spec;
        let slack = follows.slack(rings.cell_size(rings.last()).min_element());
        let mut roots = BTreeSet::new();
        for viewer in viewers {
            let reach = viewer.reach + follows.lead() + overhang;
            let Some(near) = Rect::around(viewer.at, reach + slack).clipped(*extent) else { continue };
            roots.extend(rings.roots_in(near).filter(|cell| {
                let distance = rings.rect(*cell).distance(viewer.at);
                distance < reach || distance < reach + slack && self.roots.contains(cell)
            }));
        }
        roots
    }
}

struct Planner<'a, P, H> {
    track: &'a Track<P, H>,
    viewers: &'a [Viewer],
    /// Cells with a shown cell somewhere inside them.
    above_shown: BTreeSet<Cell>,
    split: BTreeSet<Cell>,
    swaps: Vec<Swap>,
}

impl<P: Send + 'static, H> Planner<'_, P, H> {
    fn close_upwards(&mut self, last: u8) {
        for ring in 1..last {
            let in_ring = self.above_shown.iter().filter(|cell| cell.ring == ring);
            let parents: Vec<Cell> = in_ring.map(|cell| cell.ancestor(ring + 1)).collect();
            self.above_shown.extend(parents);
        }
    }

    fn distance(&self, cell: Cell) -> f64 {
        let rect = self.track.spec.rings.rect(cell);
        self.viewers.iter().map(|viewer| rect.distance(viewer.at)).fold(f64::INFINITY, f64::min)
    }

    fn swap(&mut self, at: Cell, hide: Vec<Cell>, show: Vec<Cell>) {
        // Urgency zero is kept for swaps that only hide.
        let urgency = self.track.urgency((self.distance(at) as u32).saturating_add(1));
        self.swaps.push(Swap { hide, show, urgency });
    }

    fn wants_split(&self, cell: Cell) -> bool {
        let TrackSpec { rings, follows, .. } = &self.track.spec;
        let Some(finer) = cell.ring.checked_sub(1) else { return false };
        let slack =
            if self.track.split.contains(&cell) { follows.slack(rings.cell_size(finer).min_element()) } else { 0.0 };
        self.distance(cell) < rings.inner(cell.ring) + follows.lead() + slack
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
