//! Finds the triangle that each texel of a map shows.

use glam::{Vec2, Vec3};

use crate::Mesh;

/// How far past a chart's border texels are painted, which is as far as bilinear filtering reads.
const MARGIN: f32 = 1.5;

/// One texel of one triangle.
#[derive(Clone, Copy)]
pub struct Texel {
    /// The texel's index in the map, row by row.
    pub index: usize,
    /// Barycentric weights at the texel's centre. Past the chart's border some are negative.
    pub weights: Vec3,
}

/// Which texels belong to which triangles.
pub struct Coverage {
    size: usize,
    /// Every triangle of every mesh, in texels.
    triangles: Vec<[Vec2; 3]>,
    /// Where each mesh's triangles start.
    starts: Vec<usize>,
    owners: Vec<u32>,
}

/// Calls `visit` with each texel near a triangle, and the texel's distance outside the triangle.
#[inline]
fn scan(corners: [Vec2; 3], size: usize, mut visit: impl FnMut(Texel, f32)) {
    let [a, b, c] = corners;
    let (sides, area) = ([c - b, a - c, b - a], (b - a).perp_dot(c - a));
    if area == 0.0 {
        return;
    }
    let (per_column, per_row) =
        (Vec3::from(sides.map(|side| -side.y)) / area, Vec3::from(sides.map(|side| side.x)) / area);
    let heights = area.abs() / Vec3::from(sides.map(Vec2::length));
    let [min, max] =
        [a.min(b).min(c) - MARGIN, a.max(b).max(c) + MARGIN + 0.5].map(|at| at.as_uvec2().min([size as u32; 2].into()));
    for row in min.y..max.y {
        let start = Vec3::X + per_row * (row as f32 + 0.5 - a.y);
        for column in min.x..max.x {
            let weights = start + per_column * (column as f32 + 0.5 - a.x);
            let outside = -(weights * heights).min_element();
            if outside < MARGIN {
                visit(Texel { index: row as usize * size + column as usize, weights }, outside);
            }
        }
    }
}

impl Coverage {
    /// For `meshes` that share a map `size` texels across.
    pub fn new(meshes: &[Mesh], size: usize) -> Self {
        let (mut triangles, mut starts) = (Vec::new(), Vec::new());
        for mesh in meshes {
            starts.push(triangles.len());
            triangles
                .extend(mesh.triangles.iter().map(|triangle| triangle.map(|at| mesh.uvs[at as usize] * size as f32)));
        }
        let (mut owners, mut nearest) = (vec![u32::MAX; size * size], vec![f32::MAX; size * size]);
        for (number, &corners) in (0..).zip(&triangles) {
            scan(corners, size, |Texel { index, .. }, outside| {
                // The lines of a sharp corner's sides run on close together, far past the corner itself.
                let centre = Vec3::new((index % size) as f32 + 0.5, (index / size) as f32 + 0.5, 0.0);
                let outside = if outside > 0.0 {
                    crate::triangle::distance(corners.map(|at| at.extend(0.0)), centre)
                } else {
                    outside
                };
                if outside < nearest[index].min(MARGIN) {
                    (owners[index], nearest[index]) = (number, outside);
                }
            });
        }
        Self { size, triangles, starts, owners }
    }

    /// Calls `visit` with each texel of one triangle of one mesh.
    #[inline]
    pub fn visit(&self, mesh: usize, triangle: usize, mut visit: impl FnMut(Texel)) {
        let number = self.starts[mesh] + triangle;
        scan(self.triangles[number], self.size, |texel, _| {
            if self.owners[texel.index] as usize == number {
                visit(texel);
            }
        });
    }

    /// The area in texels of one triangle of one mesh.
    pub fn area(&self, mesh: usize, triangle: usize) -> f32 {
        let [a, b, c] = self.triangles[self.starts[mesh] + triangle];
        (b - a).perp_dot(c - a).abs() * 0.5
    }
}
