//! Samples a source terrain on the coarse grid that erosion and drainage use.

use std::collections::VecDeque;

use glam::{DVec2, UVec2};
use strewn_runtime::Cancel;
use strewn_scatter::terrain::{TILE_QUADS, Terrain};

use super::grid::Grid;

/// Cells along the side of a square terrain. Erosion's time goes by the square of this.
const CELLS: f64 = 640.0;
/// The most cells along the longer side of a narrow terrain.
const MOST_CELLS: f64 = 4096.0;
/// The least metres along a cell. Finer forms are left to the tiles.
const LEAST_CELL: f64 = 8.0;

/// The source on the coarse grid.
pub struct Survey {
    /// A hole has the height of the nearest ground.
    pub heights: Grid,
    /// 1 in a hole and 0 elsewhere.
    pub holes: Grid,
    pub sea_level: Option<f32>,
    /// Whether the source has more vertices than the grid has nodes.
    pub has_finer_detail: bool,
}

impl Survey {
    pub fn new(source: &Terrain, cancel: &Cancel) -> Option<Self> {
        let (size, quads) = (source.extent().size(), source.layout().quads);
        let cell = (size.element_product().sqrt() / CELLS).max(size.max_element() / MOST_CELLS).max(LEAST_CELL);
        let cells = (size / cell).round().as_uvec2().max(UVec2::splat(4));
        let mut heights = read(source, cells.min(quads), cancel)?;
        let holes = heights.map(|_, height| f32::from(height.is_nan()));
        fill_holes(&mut heights);
        Some(Self {
            heights: heights.resampled(cells),
            holes: Grid::from_fn(holes.extent, cells, |at| f32::from(holes.linear(at) > 0.01)),
            sea_level: source.layout().sea_level,
            has_finer_detail: quads.cmpgt(cells).any(),
        })
    }

    /// For each node of `heights`, whether water leaves the land there: in the sea, in a hole or at the border.
    pub fn outlets(&self, heights: &Grid) -> Vec<bool> {
        let is_outlet = |(node, &height): (usize, &f32)| {
            self.sea_level.is_some_and(|sea| height <= sea)
                || heights.is_border(node)
                || self.holes.linear(heights.position(node)) > 0.5
        };
        heights.values.iter().enumerate().map(is_outlet).collect()
    }
}

/// The height of `terrain` at `at` or at the nearest point of its extent. NaN in a hole.
pub fn height_or_nan(terrain: &Terrain, at: DVec2) -> f32 {
    terrain.height(at.clamp(terrain.extent().min, terrain.extent().max)).unwrap_or(f32::NAN)
}

fn read(source: &Terrain, cells: UVec2, cancel: &Cancel) -> Option<Grid> {
    let mut grid = Grid::from_fn(source.extent(), cells, |_| 0.0);
    let (mut private, mut tile_row) = (None, None);
    for z in 0..grid.depth {
        if cancel.is_set() {
            return None;
        }
        // A large source is read through a cache that holds one row of tiles.
        let row = z * source.layout().quads.y as usize / cells.y as usize / TILE_QUADS;
        if tile_row.replace(row) != Some(row) {
            private = source.with_private_cache();
        }
        for node in z * grid.width..(z + 1) * grid.width {
            grid.values[node] = height_or_nan(private.as_ref().unwrap_or(source), grid.position(node));
        }
    }
    Some(grid)
}

/// Spreads the ground's heights into its holes, breadth first.
fn fill_holes(grid: &mut Grid) {
    let (width, values) = (grid.width, &mut grid.values);
    let mut queue: VecDeque<usize> = (0..values.len()).filter(|&node| !values[node].is_nan()).collect();
    if queue.is_empty() {
        values.fill(0.0);
    }
    while let Some(node) = queue.pop_front() {
        let x = node % width;
        for next in [node - x.min(1), node + (width - 1 - x).min(1), node.wrapping_sub(width), node + width] {
            if values.get(next).is_some_and(|height| height.is_nan()) {
                values[next] = values[node];
                queue.push_back(next);
            }
        }
    }
}
