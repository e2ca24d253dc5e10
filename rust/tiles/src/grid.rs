//! A value for each tile of a map, and square blocks of tiles.

use glam::IVec2;

/// Row after row, from the least Z.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid<T> {
    size: IVec2,
    values: Vec<T>,
}

/// A square of tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// Its least tile.
    pub corner: IVec2,
    /// Tiles along each side.
    pub side: i32,
}

fn tiles(corner: IVec2, size: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    (0..size.y).flat_map(move |z| (0..size.x).map(move |x| corner + IVec2::new(x, z)))
}

impl Block {
    /// Row after row.
    pub fn tiles(self) -> impl Iterator<Item = IVec2> + Clone {
        tiles(self.corner, IVec2::splat(self.side))
    }

    /// With the ring of tiles round it.
    pub fn ringed(self) -> Self {
        Self { corner: self.corner - 1, side: self.side + 2 }
    }

    /// Whether the two share a tile.
    pub fn overlaps(self, other: Self) -> bool {
        self.corner.cmplt(other.corner + other.side).all() && other.corner.cmplt(self.corner + self.side).all()
    }
}

impl<T: Copy> Grid<T> {
    /// With what `value` gives for each tile.
    pub fn new(size: IVec2, value: impl FnMut(IVec2) -> T) -> Self {
        Self { size, values: tiles(IVec2::ZERO, size).map(value).collect() }
    }

    /// Tiles along X and Z.
    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// Row after row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Every tile, row after row.
    pub fn tiles(&self) -> impl Iterator<Item = IVec2> + use<T> {
        tiles(IVec2::ZERO, self.size)
    }

    #[inline]
    fn index(&self, tile: IVec2) -> Option<usize> {
        (tile.cmpge(IVec2::ZERO).all() && tile.cmplt(self.size).all()).then(|| (tile.y * self.size.x + tile.x) as usize)
    }

    /// None off the map.
    #[inline]
    pub fn get(&self, tile: IVec2) -> Option<T> {
        self.index(tile).map(|index| self.values[index])
    }

    /// Does nothing off the map.
    #[inline]
    pub fn set(&mut self, tile: IVec2, value: T) {
        self.index(tile).into_iter().for_each(|index| self.values[index] = value);
    }
}
