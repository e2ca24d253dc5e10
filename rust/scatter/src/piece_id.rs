//! Piece ids. From the top: 6 bits of layer key, 20 of site z, 20 of site x, 2 of slot and 5 of group member.
//!
//! That is 53 bits, which JSON and doubles hold exactly. Layer key 0 is kept for planted pieces, and id 0 is none.

use glam::IVec2;

const MEMBER_BITS: u32 = 5;
const SLOT_BITS: u32 = 2;
const SITE_BITS: u32 = 20;
const LAYER_BITS: u32 = 6;

/// Sites are numbered from `-SITE_REACH` to `SITE_REACH - 1` on each axis.
pub const SITE_REACH: i32 = 1 << (SITE_BITS - 1);

/// A piece's id, which is the same in every run and on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PieceId(pub u64);

/// The fields of a scattered piece's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    /// From 1 to 63.
    pub layer_key: u8,
    /// The lattice square that holds the piece.
    pub site: IVec2,
    /// From 0 to 3.
    pub slot: u8,
    /// From 0 to 31. A piece on its own is member 0.
    pub member: u8,
}

impl Address {
    /// Packs the fields.
    #[inline]
    pub fn id(self) -> PieceId {
        let site = (self.site + SITE_REACH).as_uvec2();
        let fields = [
            (site.y, SITE_BITS),
            (site.x, SITE_BITS),
            (self.slot.into(), SLOT_BITS),
            (self.member.into(), MEMBER_BITS),
        ];
        PieceId(fields.iter().fold(self.layer_key.into(), |id: u64, &(value, bits)| id << bits | u64::from(value)))
    }
}

impl PieceId {
    /// The ids of pieces that were placed in the editor. A planted piece would need a tile past the edge of any terrain to have one.
    pub const BY_HAND: std::ops::Range<u64> = 1..1 << 27;

    /// Whether it was placed in the editor.
    pub fn is_placed_by_hand(self) -> bool {
        Self::BY_HAND.contains(&self.0)
    }

    /// The site of a scattered piece.
    #[inline]
    pub(crate) fn site(self) -> IVec2 {
        let field = |shift: u32| (self.0 >> (MEMBER_BITS + SLOT_BITS + shift)) as i32 & ((1 << SITE_BITS) - 1);
        IVec2::new(field(0), field(SITE_BITS)) - SITE_REACH
    }

    /// Whether the rules placed the piece. If not, the game planted it or it was placed by hand.
    pub fn is_scattered(self) -> bool {
        self.address().is_some()
    }

    /// Unpacks the id of a scattered piece. Any other number gives nothing.
    pub fn address(self) -> Option<Address> {
        let mut rest = self.0;
        let [member, slot, x, z, layer_key] = [MEMBER_BITS, SLOT_BITS, SITE_BITS, SITE_BITS, LAYER_BITS].map(|bits| {
            let field = rest & ((1 << bits) - 1);
            rest >>= bits;
            field as i32
        });
        (rest == 0 && layer_key != 0).then(|| Address {
            layer_key: layer_key as u8,
            site: IVec2::new(x, z) - SITE_REACH,
            slot: slot as u8,
            member: member as u8,
        })
    }
}
