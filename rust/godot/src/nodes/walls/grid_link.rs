//! A walls node's link to a path grid, which other walls nodes and the game may write to as well.

use glam::IVec2;
use godot::prelude::*;
use strewn_tiles::Alliances;
use strewn_tiles::paths::Writer;
use strewn_tiles::walls::Walls;

use crate::resources::StrewnPathGrid;

/// Dropping it takes the node's walls and alliances out of the grid, and nothing else.
pub struct GridLink {
    pub grid: Gd<StrewnPathGrid>,
    writer: Writer,
}

impl GridLink {
    /// Writes all of `walls` into `grid`.
    pub fn new(mut grid: Gd<StrewnPathGrid>, walls: &Walls) -> Self {
        let writer = grid.bind_mut().grid.add_writer();
        let mut link = Self { grid, writer };
        link.write(walls, walls.tiles());
        link
    }

    /// Brings the alliances and those `tiles` up to date in the grid.
    pub fn write(&mut self, walls: &Walls, tiles: impl IntoIterator<Item = IVec2>) {
        let grid = &mut self.grid.bind_mut().grid;
        grid.set_alliances(self.writer, walls.alliances);
        tiles.into_iter().for_each(|tile| grid.set_barrier(self.writer, tile, walls.barrier(tile)));
    }

    /// The alliances that the game has set on the grid itself.
    pub fn game_alliances(&self) -> Alliances {
        self.grid.bind().grid.alliances(Writer::GAME)
    }

    pub fn can_build_on(&self, tile: IVec2) -> bool {
        self.grid.bind().grid.can_build_on(tile)
    }
}

impl Drop for GridLink {
    fn drop(&mut self) {
        self.grid.bind_mut().grid.remove_writer(self.writer);
    }
}
