//! The lattice of samples, and the octree of chunks over it.
//!
//! Every level's points are also points of level 0, and a position is computed only from its integer index at level 0.

use glam::{IVec3, Vec3};
use strewn_geometry::Aabb;

/// Cells along the side of a chunk.
pub const CHUNK: i32 = 32;
/// The level of the world's own voxel. Each level below is twice as fine, for zones.
pub const BASE: u8 = 2;

/// A cube of cells of one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Chunk {
    /// A cell is `1 << level` of the finest cells wide.
    pub level: u8,
    /// The chunk's index among the chunks of its level.
    pub at: [i32; 3],
}

impl Chunk {
    /// The eight children.
    pub fn children(self) -> impl Iterator<Item = Self> {
        (0..8).map(move |number| Self { level: self.level - 1, at: (IVec3::from(self.at) * 2 + corner(number)).into() })
    }
}

/// One of a cube's eight corners.
pub fn corner(number: i32) -> IVec3 {
    IVec3::new(number & 1, number >> 1 & 1, number >> 2)
}

/// A chunk with the levels of its neighbours, which is all that its mesh depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part {
    /// The chunk to mesh.
    pub chunk: Chunk,
    /// For each of the 27 chunks round and including this one, how many levels coarser that chunk is, or -1 if it is finer.
    pub(super) rim: [i8; 27],
}

impl Part {
    /// The entry of `rim` for a cell, which is counted from the chunk's first cell.
    #[inline]
    pub(super) fn step_to(&self, cell: IVec3) -> i8 {
        self.rim[((cell >> CHUNK.ilog2()) + 1).dot(IVec3::new(1, 3, 9)) as usize]
    }
}

/// Where samples are taken.
#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    origin: Vec3,
    unit: f32,
    end: Vec3,
}

impl Lattice {
    /// A lattice over a solid that lies within `bounds`.
    pub fn new(bounds: Aabb, voxel: f32) -> Self {
        // The first point is in the air, and faces at round numbers miss the points of every level.
        let origin = bounds.min - voxel * Vec3::new(0.371, 0.389, 0.363);
        Self { origin, unit: voxel / (1 << BASE) as f32, end: bounds.max }
    }

    /// The metres along a cell of that level.
    #[inline]
    pub fn voxel(&self, level: u8) -> f32 {
        self.unit * (1 << level) as f32
    }

    /// Where a point of that level is.
    #[inline]
    pub fn point(&self, level: u8, index: IVec3) -> Vec3 {
        self.origin + (index << level).as_vec3() * self.unit
    }

    /// The box of the cells of that level from `first`, `side` each way.
    pub fn cube(&self, level: u8, first: IVec3, side: i32) -> Aabb {
        Aabb { min: self.point(level, first), max: self.point(level, first + side) }
    }

    /// The box of a chunk.
    pub fn bounds(&self, chunk: Chunk) -> Aabb {
        self.cube(chunk.level, IVec3::from(chunk.at) * CHUNK, CHUNK)
    }

    /// How many chunks of a level cover the lattice.
    pub fn chunk_counts(&self, level: u8) -> IVec3 {
        ((self.end - self.origin) / (self.voxel(level) * CHUNK as f32)).as_ivec3() + 1
    }

    /// The chunks of a level that touch `region`.
    pub fn chunks_in(&self, level: u8, region: Aabb) -> impl Iterator<Item = Chunk> + use<> {
        let place = |at: Vec3| ((at - self.origin) / (self.voxel(level) * CHUNK as f32)).floor().as_ivec3();
        let (first, last) = (place(region.min).max(IVec3::ZERO), place(region.max).min(self.chunk_counts(level) - 1));
        let rows = (first.x..=last.x).flat_map(move |x| (first.z..=last.z).map(move |z| [x, z]));
        rows.flat_map(move |[x, z]| (first.y..=last.y).map(move |y| Chunk { level, at: [x, y, z] }))
    }
}

/// Chunks of many levels that fill space once. Chunks of level `top` are split wherever `splits` says.
pub struct Octree<F> {
    /// The coarsest level.
    pub top: u8,
    /// Whether a chunk above level 0 is replaced by its children.
    pub splits: F,
}

impl<F: Fn(Chunk) -> bool> Octree<F> {
    fn is_split(&self, chunk: Chunk) -> bool {
        chunk.level > 0 && (self.splits)(chunk)
    }

    /// Adds the leaves under `chunk` to `parts`.
    pub fn gather(&self, chunk: Chunk, parts: &mut Vec<Part>) {
        if self.is_split(chunk) {
            return chunk.children().for_each(|child| self.gather(child, parts));
        }
        let rim = std::array::from_fn(|index| {
            let way = IVec3::new(index as i32 % 3, index as i32 / 3 % 3, index as i32 / 9) - 1;
            let at = IVec3::from(chunk.at) + way;
            // No edge is shared across a corner, and no surface reaches past the lattice's start.
            if way.abs().element_sum() % 3 == 0 || at.min_element() < 0 {
                return 0;
            }
            let above = |up: u8| Chunk { level: chunk.level + up, at: (at >> up).into() };
            (0..=self.top - chunk.level).rev().find(|&up| !self.is_split(above(up))).map_or(-1, |up| up as i8)
        });
        parts.push(Part { chunk, rim });
    }
}
