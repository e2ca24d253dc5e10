//! Which chunks the cameras need. A view is the leaves of one octree, which meet with no crack.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use strewn_geometry::Mesh;

use crate::World;
use crate::field::LAND_HEIGHTS;
use crate::mesh::{BASE, Chunk, Octree, Part};

/// No voxel is larger above the ground, since the thinner members would fall between its samples.
const COARSEST_VOXEL: f32 = 6.0;
/// The largest voxel for chunks that are wholly underground, where little can be seen from afar.
const COARSEST_BURIED_VOXEL: f32 = 12.0;
/// The parts of a cluster are merged into meshes of up to this many vertices.
const MOST_VERTICES: usize = 10_000;
/// A part within this share of the distance at which it would be split is close by. It is culled and meshed again by itself.
const CLOSE: f32 = 0.7;

/// Parts that are meshed in one job, and drawn together.
pub type Cluster = Arc<[Part]>;

impl World {
    fn away(&self, chunk: Chunk, eyes: &[Vec3]) -> f32 {
        let bounds = self.lattice.bounds(chunk);
        eyes.iter().map(|eye| eye.distance(eye.clamp(bounds.min, bounds.max))).fold(f32::INFINITY, f32::min)
    }

    /// Whether `chunk` is so near that it should have more detail.
    fn is_near(&self, chunk: Chunk, eyes: &[Vec3], distance: f32) -> bool {
        self.away(chunk, eyes) < distance * self.lattice.voxel(chunk.level) / self.lattice.voxel(BASE + 1)
    }

    fn is_buried(&self, chunk: Chunk) -> bool {
        self.lattice.bounds(chunk).max.y <= LAND_HEIGHTS[0]
    }

    /// The parts that may have a surface, nearest first. Those within `distance` of any of `eyes` have the world's own voxel, which
    /// doubles each time that the distance does. With no eye, all are as coarse as they get.
    pub fn view(&self, eyes: &[Vec3], distance: f32) -> Vec<Part> {
        let top = (BASE..BASE + 5)
            .take_while(|&level| self.lattice.voxel(level) <= COARSEST_BURIED_VOXEL)
            .last()
            .unwrap_or(BASE);
        let is_too_coarse = |chunk: Chunk| self.lattice.voxel(chunk.level) > COARSEST_VOXEL && !self.is_buried(chunk);
        let splits =
            |chunk: Chunk| is_too_coarse(chunk) || self.is_near(chunk, eyes, distance) && self.is_coarse(chunk, 0);
        let octree = Octree { top, splits };
        let (whole, mut parts, mut leaves) = (self.tape(), Vec::new(), Vec::new());
        for root in self.lattice.chunks_in(top, self.config.bounds()) {
            if let (tape, true) = whole.culled(self.lattice.bounds(root), 0.0) {
                octree.gather(root, &mut leaves);
                parts.extend(leaves.drain(..).filter(|part| tape.culled(self.lattice.bounds(part.chunk), 0.0).1));
            }
        }
        parts.sort_by_cached_key(|part| self.away(part.chunk, eyes).to_bits());
        parts
    }

    /// The same view in clusters. Parts above the ground that are finer than their distance needs share one with their neighbours,
    /// and others share one with those over and under them, unless they are close by.
    pub fn clusters(&self, eyes: &[Vec3], distance: f32) -> Vec<Cluster> {
        let (mut clusters, mut places) = (Vec::<Vec<Part>>::new(), BTreeMap::new());
        for part in self.view(eyes, distance) {
            let parent = Chunk { level: part.chunk.level + 1, at: part.chunk.at.map(|at| at >> 1) };
            let (next, is_close) = (clusters.len(), self.is_near(part.chunk, eyes, distance * CLOSE));
            let column = if self.is_near(parent, eyes, distance) { part.chunk } else { parent };
            let key = (part.chunk.level, column.level, column.at[0], column.at[2]);
            let place = if is_close || self.is_buried(part.chunk) { next } else { *places.entry(key).or_insert(next) };
            clusters.resize(next.max(place + 1), Vec::new());
            clusters[place].push(part);
        }
        clusters.iter_mut().for_each(|parts| parts.sort());
        clusters.into_iter().map(Cluster::from).collect()
    }

    /// The meshes of a cluster.
    pub fn merged_meshes(&self, cluster: &[Part]) -> Vec<Mesh> {
        let mut merged: Vec<Mesh> = Vec::new();
        for mesh in cluster.iter().flat_map(|&part| self.meshes(part)) {
            let has_room =
                |own: &&mut Mesh| cluster.len() > 1 && own.positions.len() + mesh.positions.len() <= MOST_VERTICES;
            match merged.iter_mut().find(has_room) {
                Some(own) => own.append(mesh),
                None => merged.push(mesh),
            }
        }
        merged
    }

    /// One part of a view, as small meshes.
    fn meshes(&self, part: Part) -> Vec<Mesh> {
        self.mesh(&self.tape(), part, true).meshes(&self.land)
    }

    /// The collision of a chunk at the world's own voxel size, in small groups of faces. It matches what is drawn from near by.
    pub fn faces(&self, chunk: Chunk) -> Vec<Vec<[Vec3; 3]>> {
        let (tape, parts) = (self.tape(), self.parts_in(self.lattice.bounds(chunk).grown(-0.1), 0));
        parts.into_iter().flat_map(|part| self.mesh(&tape, part, true).faces()).collect()
    }
}
