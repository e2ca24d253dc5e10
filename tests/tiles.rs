//! Maps of tiles that the tests and the benchmarks share.

use glam::IVec2;
use strewn_geometry::Hash;
use strewn_tiles::Grid;
use strewn_tiles::paths::PathGrid;

/// With no doors.
pub fn grid_of(size: IVec2, is_blocked: impl Fn(IVec2) -> bool) -> PathGrid {
    let mut grid = PathGrid::default();
    grid.resize(size);
    Grid::new(size, |_| ()).tiles().for_each(|tile| grid.set_blocked(tile, is_blocked(tile)));
    grid
}

/// Broken walls every 24 tiles, and boulders.
pub fn country() -> PathGrid {
    grid_of(IVec2::splat(192), |tile| {
        let is_gap = |along: i32, line: i32| Hash::new(3).at(along / 6, line).index(5) == 0;
        let is_wall = tile.x % 24 == 12 && !is_gap(tile.y, tile.x) || tile.y % 48 == 30 && !is_gap(tile.x, -tile.y);
        is_wall || Hash::new(4).at(tile.x / 2, tile.y / 2).unit() < 0.06
    })
}
