//! The ways in which a map can be the same for each player.

use glam::IVec2;

use crate::Block;

/// What leaves a map as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    /// Nothing.
    None,
    /// Swapping left and right.
    MirrorX,
    /// Swapping near and far.
    MirrorZ,
    /// Either, or both.
    MirrorBoth,
    /// Swapping X and Z. The map is square.
    MirrorDiagonal,
    /// Half a turn.
    HalfTurn,
    /// Any number of quarter turns. The map is square.
    QuarterTurns,
}

/// One of those changes: whether X and Z are swapped, and then which are reversed.
#[derive(Clone, Copy)]
pub(crate) struct Change(bool, [i32; 2]);

impl Symmetry {
    /// Every one, in order.
    pub const ALL: [Self; 7] = [
        Self::None,
        Self::MirrorX,
        Self::MirrorZ,
        Self::MirrorBoth,
        Self::MirrorDiagonal,
        Self::HalfTurn,
        Self::QuarterTurns,
    ];

    /// The first changes nothing.
    pub(crate) fn changes(self) -> impl Iterator<Item = Change> + Clone {
        let others: &[Change] = match self {
            Self::None => &[],
            Self::MirrorX => &[Change(false, [-1, 1])],
            Self::MirrorZ => &[Change(false, [1, -1])],
            Self::MirrorBoth => &[Change(false, [-1, 1]), Change(false, [1, -1]), Change(false, [-1, -1])],
            Self::MirrorDiagonal => &[Change(true, [1, 1])],
            Self::HalfTurn => &[Change(false, [-1, -1])],
            Self::QuarterTurns => &[Change(true, [-1, 1]), Change(false, [-1, -1]), Change(true, [1, -1])],
        };
        [Change(false, [1, 1])].into_iter().chain(others.iter().copied())
    }

    /// Whether only a square map can have it.
    pub fn needs_a_square(self) -> bool {
        self.changes().any(|change| change.0)
    }

    /// The tiles that answer to `tile` on a map of `size`, from that tile itself.
    pub fn images(self, tile: IVec2, size: IVec2) -> impl Iterator<Item = IVec2> + Clone {
        self.changes().map(move |change| change.block(Block { corner: tile, side: 1 }, size).corner)
    }
}

impl Change {
    pub fn way(self, way: IVec2) -> IVec2 {
        IVec2::from(self.1) * if self.0 { IVec2::new(way.y, way.x) } else { way }
    }

    pub fn block(self, Block { corner, side }: Block, size: IVec2) -> Block {
        // In half tiles, from the middle of the map to that of the block.
        Block { corner: (self.way(corner * 2 + side - size) + size - side) / 2, side }
    }
}
