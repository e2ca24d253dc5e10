//! Which piece of a wall is wanted, in any style.

use strewn_geometry::names::named;

/// The sides of a wall that runs from east to west. North is 1, east 2, south 4 and west 8.
pub const ALONG_X: u8 = 10;
/// The number of construction stages. At the last, the piece is whole.
pub const STAGES: u8 = 12;
/// The number of shards into which a piece breaks.
pub const SHARDS: u8 = 12;

named! {
    /// What a piece is. A gate is two posts, a frame and two leaves, along X.
    Section, "section": Tile "tile", Gate "gate", Post "post", Frame "frame", Leaf "leaf"
}

named! {
    /// What hangs on each free face.
    Ornament, "ornament": None "none", Banner "banner", Lantern "lantern", Plaque "plaque"
}

/// It is a small key, by which built pieces can be shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Form {
    /// What it is.
    pub section: Section,
    /// From 1.
    pub tier: u8,
    /// The sides on which a tile or a post is joined.
    pub mask: u8,
    /// The other sides, on which it has a broken shoulder.
    pub broken: u8,
    /// What hangs on it.
    pub ornament: Ornament,
    /// How far it has been built, from 1 to [`STAGES`].
    pub stage: u8,
    /// Which of its [`SHARDS`] it is, if it is not the whole. Some may have nothing in them.
    pub shard: Option<u8>,
}

impl Default for Form {
    fn default() -> Self {
        Self {
            section: Section::Tile,
            tier: 1,
            mask: ALONG_X,
            broken: 0,
            ornament: Ornament::None,
            stage: STAGES,
            shard: None,
        }
    }
}

impl Form {
    /// The stage for a share of the work. Only the whole of it gives the last.
    pub fn stage_at(progress: f32) -> u8 {
        (1 + (progress * f32::from(STAGES - 1)) as u8).min(STAGES)
    }

    /// The canonical rotation of this form, and the quarter turns about Y from that one to this. So the 16 neighbour
    /// combinations use six meshes, rotated.
    pub fn unturned(self) -> (Self, u8) {
        let back = |sides: u8, turns: u8| (sides << turns | sides >> (4 - turns)) & 15;
        let each = (0..4)
            .map(|turns| (Self { mask: back(self.mask, turns), broken: back(self.broken, turns), ..self }, turns));
        let may_turn = matches!(self.section, Section::Tile | Section::Post);
        each.filter(|_| may_turn).min_by_key(|(own, _)| (own.mask | own.broken != ALONG_X, *own)).unwrap_or((self, 0))
    }

    pub(super) fn is_straight(self) -> bool {
        self.section == Section::Tile && matches!(self.mask | self.broken, 5 | ALONG_X)
    }
}
