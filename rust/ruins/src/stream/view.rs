//! Which chunks the cameras need. A view is the leaves of one octree, which meet with no crack.

use glam::Vec3;
use strewn_geometry::Mesh;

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

    /// One part of a view, as small meshes.
    pub fn meshes(&self, part: Part) -> Vec<Mesh> {
        self.mesh(&self.tape(), part, true).meshes(&self.land)
    }

    /// The collision of a chunk at the world's own voxel size, in small groups of faces. It matches what is drawn from near by.
    pub fn faces(&self, chunk: Chunk) -> Vec<Vec<[Vec3; 3]>> {
        let (tape, parts) = (self.tape(), self.parts_in(self.lattice.bounds(chunk).grown(-0.1), 0));
        parts.into_iter().flat_map(|part| self.mesh(&tape, part, true).faces()).collect()
    }
}
