//! Turns a field into triangles, a chunk at a time: the topology of surface nets, with the points of dual contouring.
//!
//! The chunks of one [`Octree`] make a closed surface together, with every edge used as often one way as the other. It
//! is not always a manifold, since a cell has one point however many sheets pass through it.

mod cell;
mod contour;
mod lattice;
mod pieces;
mod simplify;

pub use contour::contour;
use glam::Vec3;
pub use lattice::{BASE, CHUNK, Chunk, Lattice, Octree, Part};
use strewn_geometry::groups::Links;

use crate::Material;
use crate::field::Surface;

/// A vertex: a point with the normal and surface of some of the triangles round it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    /// An index into the patch's points.
    pub point: u32,
    /// Of unit length.
    pub normal: Vec3,
    /// The same at all three corners of a triangle.
    pub surface: Surface,
}

/// The mesh of one chunk.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    /// One for each cell.
    pub points: Vec<Vec3>,
    /// For each point, whether another chunk may use it too.
    pub is_shared: Vec<bool>,
    /// Some may be in no triangle.
    pub corners: Vec<Corner>,
    /// Anticlockwise, as indices into `corners`.
    pub triangles: Vec<[u32; 3]>,
}

impl Patch {
    #[inline]
    fn points_of(&self, triangle: [u32; 3]) -> [usize; 3] {
        triangle.map(|corner| self.corners[corner as usize].point as usize)
    }

    /// The positions of a triangle's corners.
    #[inline]
    pub fn positions(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        self.points_of(triangle).map(|point| self.points[point])
    }

    /// A triangle's material and feature.
    pub fn surface(&self, triangle: [u32; 3]) -> Surface {
        self.corners[triangle[0] as usize].surface
    }

    /// The corners that `triangles` use, and the triangles as indices into that list.
    pub fn compacted(&self, triangles: impl Iterator<Item = [u32; 3]>) -> (Vec<Corner>, Vec<[u32; 3]>) {
        let (mut places, mut used) = (vec![u32::MAX; self.corners.len()], Vec::new());
        let mut place = |corner: u32| {
            if places[corner as usize] == u32::MAX {
                places[corner as usize] = used.len() as u32;
                used.push(self.corners[corner as usize]);
            }
            places[corner as usize]
        };
        let triangles = triangles.map(|triangle| triangle.map(&mut place)).collect();
        (used, triangles)
    }

    /// Drops the fragments that a break has left floating, if they are wholly in this chunk.
    pub(crate) fn drop_scraps(&mut self) {
        let is_broken = |corner: &&Corner| matches!(corner.surface.material, Material::Broken | Material::Glass);
        if !self.corners.iter().any(|corner| is_broken(&corner)) {
            return;
        }
        let (mut links, mut is_scrap) = (Links::new(self.points.len()), vec![false; self.points.len()]);
        for [a, b, c] in self.triangles.iter().map(|&triangle| self.points_of(triangle)) {
            links.link(a, b);
            links.link(a, c);
        }
        self.corners.iter().filter(is_broken).for_each(|corner| is_scrap[links.root(corner.point as usize)] = true);
        (0..self.points.len())
            .filter(|&point| self.is_shared[point])
            .for_each(|point| is_scrap[links.root(point)] = false);
        self.triangles.retain(|triangle| !is_scrap[links.root(self.corners[triangle[0] as usize].point as usize)]);
    }
}
