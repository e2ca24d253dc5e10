//! Which chunks a camera needs, and how one such view replaces the last.
//!
//! A view is the leaves of one octree, which meet with no crack. The next view is built hidden, from the parts that
//! differ, and is then shown in one step. So no frame ever mixes two views.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use crate::World;
use crate::field::LAND_HEIGHTS;
use crate::mesh::{BASE, Chunk, Octree, Part};

/// No voxel is larger above the ground, since the thinner members would fall between its samples.
const COARSEST_VOXEL: f32 = 6.0;
/// The largest voxel for chunks that are wholly underground, where little can be seen from afar.
const COARSEST_BURIED_VOXEL: f32 = 12.0;

impl World {
    /// The parts that may have a surface, nearest first. Those within `distance` of any of `eyes` have the world's own voxel, which
    /// doubles each time that the distance does. With no eye, all are as coarse as they get.
    pub fn view(&self, eyes: &[Vec3], distance: f32) -> Vec<Part> {
        let top = (BASE..BASE + 5)
            .take_while(|&level| self.lattice.voxel(level) <= COARSEST_BURIED_VOXEL)
            .last()
            .unwrap_or(BASE);
        let away = |chunk: Chunk| {
            let bounds = self.lattice.bounds(chunk);
            eyes.iter().map(|eye| eye.distance(eye.clamp(bounds.min, bounds.max))).fold(f32::INFINITY, f32::min)
        };
        let reach = |level: u8| distance * self.lattice.voxel(level) / self.lattice.voxel(BASE + 1);
        let is_too_coarse = |chunk: Chunk| {
            self.lattice.voxel(chunk.level) > COARSEST_VOXEL && self.lattice.bounds(chunk).max.y > LAND_HEIGHTS[0]
        };
        let splits =
            |chunk: Chunk| is_too_coarse(chunk) || away(chunk) < reach(chunk.level) && self.is_coarse(chunk, 0);
        let octree = Octree { top, splits };
        let (whole, mut parts, mut leaves) = (self.tape(), Vec::new(), Vec::new());
        for root in self.lattice.chunks_in(top, self.config.bounds()) {
            if let (tape, true) = whole.culled(self.lattice.bounds(root), 0.0) {
                octree.gather(root, &mut leaves);
                parts.extend(leaves.drain(..).filter(|part| tape.culled(self.lattice.bounds(part.chunk), 0.0).1));
            }
        }
        parts.sort_by_cached_key(|part| away(part.chunk).to_bits());
        parts
    }

    /// The collision of a chunk at the world's own voxel size, in small groups of faces. It matches what is drawn from near by.
    pub fn faces(&self, chunk: Chunk) -> Vec<Vec<[Vec3; 3]>> {
        let (tape, parts) = (self.tape(), self.parts_in(self.lattice.bounds(chunk).grown(-0.1), 0));
        parts.into_iter().flat_map(|part| self.mesh(&tape, part, true).faces()).collect()
    }
}

/// The view that is shown and the next one, with what the engine has made of each part.
pub struct Relay<T> {
    shown: BTreeMap<Part, T>,
    /// The parts that the next view adds, each once it is ready.
    coming: BTreeMap<Part, Option<T>>,
    /// The parts that the next view drops. None if there is no next view.
    going: Option<Vec<Part>>,
    missing: usize,
    /// Shown parts that the next view makes again.
    stale: BTreeSet<Part>,
}

impl<T> Default for Relay<T> {
    fn default() -> Self {
        Self { shown: BTreeMap::new(), coming: BTreeMap::new(), going: None, missing: 0, stale: BTreeSet::new() }
    }
}

impl<T> Relay<T> {
    /// Whether a next view is being built.
    pub fn is_busy(&self) -> bool {
        self.going.is_some()
    }

    /// The parts that are shown.
    pub fn shown(&self) -> impl Iterator<Item = (&Part, &T)> {
        self.shown.iter()
    }

    /// The engine objects of both views.
    pub fn all(&self) -> impl Iterator<Item = &T> {
        self.shown.values().chain(self.coming.values().flatten())
    }

    /// The engine objects of both views, to free.
    pub fn into_all(self) -> impl Iterator<Item = T> {
        self.shown.into_values().chain(self.coming.into_values().flatten())
    }

    /// Marks each shown part that `is_stale`, for the next view to rebuild. Returns whether any part is marked.
    pub fn invalidate(&mut self, is_stale: impl Fn(&Part) -> bool) -> bool {
        self.stale.extend(self.shown.keys().filter(|part| is_stale(part)));
        !self.stale.is_empty()
    }

    /// Starts the next view, in place of any unfinished one. Returns the parts that must be made, in order.
    pub fn aim(&mut self, view: &[Part]) -> Vec<Part> {
        let is_new = |part: &&Part| !self.shown.contains_key(part) || self.stale.contains(part);
        let (new, kept): (Vec<Part>, Vec<Part>) = view.iter().partition(is_new);
        let kept: rustc_hash::FxHashSet<Part> = kept.into_iter().collect();
        self.going = Some(self.shown.keys().copied().filter(|part| !kept.contains(part)).collect());
        (self.coming, self.missing) = (new.iter().map(|&part| (part, None)).collect(), new.len());
        new
    }

    /// Takes a part that `aim` asked for.
    pub fn deliver(&mut self, part: Part, made: T) {
        if let Some(slot @ None) = self.coming.get_mut(&part) {
            (*slot, self.missing) = (Some(made), self.missing - 1);
        }
    }

    /// How many parts would be shown or hidden, if the next view is complete.
    pub fn ready(&self) -> Option<usize> {
        self.going.as_ref().filter(|_| self.missing == 0).map(|going| going.len() + self.coming.len())
    }

    /// If the next view is complete, passes each new part to `show`, and returns the parts to hide.
    pub fn swap(&mut self, mut show: impl FnMut(&mut T)) -> Vec<T> {
        let Some(going) = self.going.take_if(|_| self.missing == 0) else { return Vec::new() };
        let gone = going.iter().filter_map(|part| self.shown.remove(part)).collect();
        going.iter().for_each(|part| _ = self.stale.remove(part));
        for (part, mut made) in
            std::mem::take(&mut self.coming).into_iter().filter_map(|(part, made)| Some((part, made?)))
        {
            show(&mut made);
            self.shown.insert(part, made);
        }
        gone
    }
}
