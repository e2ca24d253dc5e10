//! An occluder just under the land, which keeps the underground from being drawn from above. It is open wherever anything is dug.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use strewn_geometry::{Aabb, Mesh};

use crate::World;
use crate::field::LAND_HEIGHTS;
use crate::mesh::{CHUNK, Chunk};

/// A quad is this many voxels wide.
const STRIDE: u32 = 4;
const QUADS: u32 = CHUNK as u32 / STRIDE;
/// How many voxels it is under the land.
const DEPTH: f32 = 1.5;

fn grid(side: u32) -> impl Iterator<Item = UVec2> {
    (0..side * side).map(move |index| UVec2::new(index % side, index / side))
}

impl World {
    /// The occluder for the land whose surface is in `chunk`. It may have no triangles.
    pub fn occluder(&self, chunk: Chunk) -> Mesh {
        let (bounds, voxel) = (self.lattice.bounds(chunk), self.lattice.voxel(chunk.level));
        if bounds.max.y < LAND_HEIGHTS[0] || bounds.min.y > LAND_HEIGHTS[1] {
            return Mesh::default();
        }
        // At each voxel, with an apron of one quad, so that neighbours agree on their edge.
        let side = (QUADS + 2) * STRIDE + 1;
        let place = |at: UVec2| bounds.min.xz() + (at.as_vec2() - STRIDE as f32) * voxel;
        let heights: Vec<f32> = grid(side).map(|at| self.land.height(place(at))).collect();
        let height = |at: UVec2| heights[(at.y * side + at.x) as usize];
        let vertex = |at: UVec2| {
            let lowest = grid(STRIDE * 2 + 1).map(|step| height(at * STRIDE + step)).fold(f32::INFINITY, f32::min);
            let Vec2 { x, y: z } = place((at + 1) * STRIDE);
            Vec3::new(x, lowest - voxel * DEPTH, z)
        };
        let mut mesh = Mesh { positions: grid(QUADS + 1).map(vertex).collect(), ..Mesh::default() };
        let tape = self.tape().culled(mesh.bounds(), voxel).0;
        let is_own = |quad: &UVec2| (bounds.min.y..bounds.max.y).contains(&height((quad + 1) * STRIDE + STRIDE / 2));
        for quad in grid(QUADS).filter(is_own) {
            let [first, next_x, next_z, far] =
                [0, 1, QUADS + 1, QUADS + 2].map(|step| quad.y * (QUADS + 1) + quad.x + step);
            for triangle in [[first, next_z, next_x], [far, next_x, next_z]] {
                let face @ [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
                let steps = (Aabb::around(face).size().max_element() / voxel).ceil() as u32;
                let tape = tape.culled(Aabb::around(face), voxel).0;
                let mut shares =
                    grid(steps + 1).filter(|at| at.element_sum() <= steps).map(|at| at.as_vec2() / steps as f32);
                if shares.all(|share| tape.value(a + (b - a) * share.x + (c - a) * share.y) < voxel * -0.5) {
                    mesh.triangles.push(triangle);
                }
            }
        }
        mesh
    }
}
