//! Finds the triangle that each texel of a map shows.

use glam::{Vec2, Vec3};

use crate::Mesh;
use crate::simd::{Instructions, LANES};

/// How far past a chart's border texels are painted, which is as far as bilinear filtering reads.
const MARGIN: f32 = 1.5;

/// A triangle on a map, in texels.
#[derive(Clone, Copy)]
pub struct MapTriangle {
    corners: [Vec2; 3],
    /// How the barycentric weights change from one column to the next, and from one row to the next.
    rates: [Vec3; 2],
    /// In texels.
    pub area: f32,
}

impl MapTriangle {
    fn new(corners @ [a, b, c]: [Vec2; 3]) -> Self {
        let (sides, doubled) = ([c - b, a - c, b - a], (b - a).perp_dot(c - a));
        let rates = [sides.map(|side| -side.y), sides.map(|side| side.x)].map(|rate| Vec3::from(rate) / doubled);
        Self { corners, rates, area: doubled.abs() * 0.5 }
    }

    /// The barycentric weights at a place. Past the chart's border some are negative.
    #[inline(always)]
    pub fn weights(&self, at: Vec2) -> Vec3 {
        Vec3::X + self.rates[1] * (at.y - self.corners[0].y) + self.rates[0] * (at.x - self.corners[0].x)
    }

    /// The square of the distance from `at` to its outline, which is negative inside it.
    #[inline(always)]
    fn signed_square(&self, at: Vec2) -> f32 {
        let (weights, [a, b, c]) = (self.weights(at), self.corners);
        let to_side = |from: Vec2, side: Vec2| {
            (at - from - side * ((at - from).dot(side) * side.length_squared().recip()).clamp(0.0, 1.0))
                .length_squared()
        };
        let square = to_side(a, b - a).min(to_side(b, c - b)).min(to_side(c, a - c));
        if (weights.x >= 0.0) & (weights.y >= 0.0) & (weights.z >= 0.0) { -square } else { square }
    }

    /// Gives `number` each texel that is nearer to this than to its owner so far. The rows of both maps have [`LANES`] to spare.
    #[inline(always)]
    fn claim(self, number: u32, size: usize, owners: &mut [u32], nearest: &mut [f32]) {
        let [a, b, c] = self.corners;
        let [min, max] = [a.min(b).min(c) - MARGIN, a.max(b).max(c) + MARGIN + 0.5]
            .map(|at| at.as_uvec2().min([size as u32; 2].into()));
        // A whole number of lanes leaves no slow remainder.
        let width = ((max.x - min.x) as usize).next_multiple_of(LANES);
        for row in min.y..max.y {
            let first = row as usize * (size + LANES) + min.x as usize;
            let (owners, nearest) = (&mut owners[first..][..width], &mut nearest[first..][..width]);
            for (step, (owner, nearest)) in owners.iter_mut().zip(nearest).enumerate() {
                let column = (min.x as i32).wrapping_add(step as i32);
                let square = self.signed_square(Vec2::new(column as f32, row as f32) + 0.5);
                (*owner, *nearest) = if square < *nearest { (number, square) } else { (*owner, *nearest) };
            }
        }
    }
}

/// Which texels belong to which triangles.
pub struct Coverage {
    /// Every triangle of every mesh.
    triangles: Vec<MapTriangle>,
    /// Where each mesh's triangles start.
    starts: Vec<usize>,
    /// The column and the row of each texel, in order of their triangles.
    texels: Vec<[u16; 2]>,
    /// Where each triangle's texels start, and then where the last one's end.
    firsts: Vec<usize>,
}

impl Coverage {
    /// For `meshes` that share a map `size` texels across.
    pub fn new(meshes: &[Mesh], size: usize) -> Self {
        let (mut triangles, mut starts) = (Vec::new(), Vec::new());
        for mesh in meshes {
            starts.push(triangles.len());
            let corners = |triangle: &[u32; 3]| triangle.map(|at| mesh.uvs[at as usize] * size as f32);
            triangles.extend(mesh.triangles.iter().map(corners).map(MapTriangle::new));
        }
        let (nobody, padded) = (triangles.len() as u32, (size + LANES) * size);
        let (mut owners, mut nearest) = (vec![nobody; padded], vec![MARGIN * MARGIN; padded]);
        for (number, triangle) in (0..).zip(&triangles).filter(|(_, triangle)| triangle.area > 0.0) {
            Instructions::widest().run(
                #[inline(always)]
                || triangle.claim(number, size, &mut owners, &mut nearest),
            );
        }
        // A counting sort, by runs of one owner.
        let runs = |row: usize| owners[row * (size + LANES)..][..size].chunk_by(u32::eq);
        let mut firsts = vec![0; triangles.len() + 2];
        (0..size).flat_map(runs).for_each(|run| firsts[run[0] as usize + 1] += run.len());
        (1..firsts.len()).for_each(|index| firsts[index] += firsts[index - 1]);
        let (mut texels, mut next) = (vec![[0; 2]; size * size], firsts.clone());
        for row in 0..size {
            let mut columns = 0..size as u16;
            for run in runs(row) {
                let first = &mut next[run[0] as usize];
                let places = texels[*first..][..run.len()].iter_mut().zip(&mut columns);
                places.for_each(|(texel, column)| *texel = [column, row as u16]);
                *first += run.len();
            }
        }
        Self { triangles, starts, texels, firsts }
    }

    /// One triangle of one mesh, with the column and the row of each of its texels.
    pub fn of(&self, mesh: usize, triangle: usize) -> (MapTriangle, &[[u16; 2]]) {
        let number = self.starts[mesh] + triangle;
        (self.triangles[number], &self.texels[self.firsts[number]..self.firsts[number + 1]])
    }
}
