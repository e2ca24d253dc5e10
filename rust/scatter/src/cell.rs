//! The key of a streamed cell.

/// One square of one ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// Zero is the nearest.
    pub ring: u8,
    /// Its column.
    pub x: i32,
    /// Its row.
    pub z: i32,
}

impl Cell {
    /// The four cells of the next ring in. Ring zero has none.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let count = if self.ring == 0 { 0 } else { 4 };
        (0..count).map(move |index| Self { ring: self.ring - 1, x: self.x * 2 + index % 2, z: self.z * 2 + index / 2 })
    }

    /// The cell of `ring`, this one's or a farther one, that holds it.
    pub fn ancestor(self, ring: u8) -> Self {
        let up = ring - self.ring;
        Self { ring, x: self.x >> up, z: self.z >> up }
    }
}
