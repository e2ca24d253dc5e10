//! A regular grid of numbers over a rectangle, with interpolation and blurring.

use std::array;

use glam::{DVec2, UVec2, Vec2};
use strewn_geometry::{Rect, lerp};

/// Values in rows. The corner nodes are on the rectangle's corners.
#[derive(Clone)]
pub struct Grid {
    pub extent: Rect,
    /// Nodes in x.
    pub width: usize,
    /// Nodes in z.
    pub depth: usize,
    /// Metres between nodes.
    pub step: DVec2,
    pub values: Vec<f32>,
}

impl Grid {
    pub fn from_fn(extent: Rect, cells: UVec2, mut value: impl FnMut(DVec2) -> f32) -> Self {
        let (width, depth) = (cells.x as usize + 1, cells.y as usize + 1);
        let mut grid = Self { extent, width, depth, step: extent.size() / cells.as_dvec2(), values: Vec::new() };
        grid.values = (0..width * depth).map(|node| value(grid.position(node))).collect();
        grid
    }

    /// The same nodes with other values.
    pub fn with_values(&self, values: Vec<f32>) -> Self {
        Self { values, ..*self }
    }

    /// The same nodes, each with a function of its index and its value.
    pub fn map(&self, mut value: impl FnMut(usize, f32) -> f32) -> Self {
        self.with_values(self.values.iter().enumerate().map(|(node, &old)| value(node, old)).collect())
    }

    pub fn cells(&self) -> UVec2 {
        UVec2::new(self.width as u32, self.depth as u32) - 1
    }

    /// Metres along a cell's longer side.
    pub fn cell(&self) -> f64 {
        self.step.max_element()
    }

    pub fn position(&self, node: usize) -> DVec2 {
        self.extent.min + DVec2::new((node % self.width) as f64, (node / self.width) as f64) * self.step
    }

    pub fn is_border(&self, node: usize) -> bool {
        let (x, z) = (node % self.width, node / self.width);
        x == 0 || z == 0 || x == self.width - 1 || z == self.depth - 1
    }

    /// What to add to an inner node's index, with wrapping, to reach each of its neighbours, and the metres to it.
    pub fn neighbours(&self) -> [(usize, f32); 8] {
        [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)].map(|(x, z): (isize, isize)| {
            ((z * self.width as isize + x) as usize, (DVec2::new(x as f64, z as f64) * self.step).length() as f32)
        })
    }

    /// The rise in one metre at a node.
    pub fn slope(&self, node: usize) -> f32 {
        let (x, z) = ((node % self.width).clamp(1, self.width - 2), (node / self.width).clamp(1, self.depth - 2));
        let rise = |offset| self.values[z * self.width + x + offset] - self.values[z * self.width + x - offset];
        (Vec2::new(rise(1), rise(self.width)) / (2.0 * self.step.as_vec2())).length()
    }

    /// The cell that holds `at`, or the nearest, and the place within it.
    #[inline]
    fn locate(&self, at: DVec2) -> (usize, usize, Vec2) {
        let at = ((at - self.extent.min) / self.step).clamp(DVec2::ZERO, self.cells().as_dvec2());
        let cell = at.as_uvec2().min(self.cells() - 1);
        (cell.x as usize, cell.y as usize, (at - cell.as_dvec2()).as_vec2())
    }

    /// Bilinear interpolation.
    #[inline]
    pub fn linear(&self, at: DVec2) -> f32 {
        let (x, z, within) = self.locate(at);
        let row = |z: usize| lerp(self.values[z * self.width + x], self.values[z * self.width + x + 1], within.x);
        lerp(row(z), row(z + 1), within.y)
    }

    /// Catmull-Rom interpolation, and its gradient.
    #[inline]
    pub fn cubic(&self, at: DVec2) -> (f32, Vec2) {
        let (x, z, within) = self.locate(at);
        let columns: [usize; 4] = array::from_fn(|offset| (x + offset).clamp(1, self.width) - 1);
        let rows: [(f32, f32); 4] = array::from_fn(|offset| {
            let first = ((z + offset).clamp(1, self.depth) - 1) * self.width;
            spline(columns.map(|column| self.values[first + column]), within.x)
        });
        let (value, along_z) = spline(rows.map(|row| row.0), within.y);
        (value, Vec2::new(spline(rows.map(|row| row.1), within.y).0, along_z) / self.step.as_vec2())
    }

    pub fn resampled(&self, cells: UVec2) -> Self {
        Self::from_fn(self.extent, cells, |at| self.cubic(at).0)
    }

    /// A tent filter: two box filters that each reach `radius` nodes.
    pub fn blurred(&self, radius: usize) -> Self {
        let mut values = self.values.clone();
        for _ in 0..2 {
            values = blur_rows_and_transpose(&values, self.width, radius);
            values = blur_rows_and_transpose(&values, self.depth, radius);
        }
        self.with_values(values)
    }

    /// The least and the greatest value.
    pub fn range(&self) -> [f32; 2] {
        self.values.iter().fold([f32::MAX, f32::MIN], |[low, high], &value| [low.min(value), high.max(value)])
    }
}

/// The value and the derivative of a Catmull-Rom spline, `t` past its second sample.
#[inline]
fn spline([a, b, c, d]: [f32; 4], t: f32) -> (f32, f32) {
    let (a, c, d) = (a - b, c - b, d - b);
    let (first, second, third) = (0.5 * (c - a), a + 2.0 * c - 0.5 * d, 0.5 * (d - a) - 1.5 * c);
    (b + t * (first + t * (second + t * third)), first + t * (2.0 * second + 3.0 * t * third))
}

fn blur_rows_and_transpose(values: &[f32], width: usize, radius: usize) -> Vec<f32> {
    let (depth, share) = (values.len() / width, 1.0 / (2 * radius + 1) as f64);
    let mut result = vec![0.0; values.len()];
    for (z, row) in values.chunks(width).enumerate() {
        let padded = |x: usize| f64::from(row[x.saturating_sub(radius).min(width - 1)]);
        let mut sum: f64 = (0..2 * radius).map(padded).sum();
        for x in 0..width {
            sum += padded(x + 2 * radius);
            result[x * depth + z] = (sum * share) as f32;
            sum -= padded(x);
        }
    }
    result
}
