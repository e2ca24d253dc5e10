//! The ways in which a map can be the same for each player.

use glam::IVec2;

use crate::Block;

/// The reflections and rotations that leave a map unchanged.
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

/// One reflection or rotation: whether X and Z are swapped, and then which are reversed.
#[derive(Clone, Copy)]
pub(crate) struct Transform(bool, [i32; 2]);

impl Symmetry {
    /// Every symmetry, in order.
    pub const ALL: [Self; 7] = [
        Self::None,
        Self::MirrorX,
        Self::MirrorZ,
        Self::MirrorBoth,
        Self::MirrorDiagonal,
        Self::HalfTurn,
        Self::QuarterTurns,
    ];

    /// Every transform of the symmetry, starting with the identity.
    pub(crate) fn transforms(self) -> impl Iterator<Item = Transform> + Clone {
        let others: &[Transform] = match self {
            Self::None => &[],
            Self::MirrorX => &[Transform(false, [-1, 1])],
            Self::MirrorZ => &[Transform(false, [1, -1])],
            Self::MirrorBoth => &[Transform(false, [-1, 1]), Transform(false, [1, -1]), Transform(false, [-1, -1])],
            Self::MirrorDiagonal => &[Transform(true, [1, 1])],
            Self::HalfTurn => &[Transform(false, [-1, -1])],
            Self::QuarterTurns => &[Transform(true, [-1, 1]), Transform(false, [-1, -1]), Transform(true, [1, -1])],
        };
        [Transform(false, [1, 1])].into_iter().chain(others.iter().copied())
    }

    /// Whether the symmetry needs a square map.
    pub fn needs_a_square(self) -> bool {
        self.transforms().any(|transform| transform.0)
    }

    /// The images of `tile` on a map of `size`, starting with the tile itself.
    pub fn images(self, tile: IVec2, size: IVec2) -> impl Iterator<Item = IVec2> + Clone {
        self.transforms().map(move |transform| transform.block(Block { corner: tile, side: 1 }, size).corner)
    }
}

impl Transform {
    pub fn direction(self, way: IVec2) -> IVec2 {
        IVec2::from(self.1) * if self.0 { IVec2::new(way.y, way.x) } else { way }
    }

    pub fn block(self, Block { corner, side }: Block, size: IVec2) -> Block {
        // In half tiles, from the middle of the map to the middle of the block.
        Block { corner: (self.direction(corner * 2 + side - size) + size - side) / 2, side }
    }
}
