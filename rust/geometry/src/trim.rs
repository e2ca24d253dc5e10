//! The layout of the trim sheet, which props' meshes, their shader and their impostors all go by.

use crate::names::named;

/// Texels along each side of the sheet.
pub const SIZE: usize = 2048;
/// Texels across a strip.
pub const ROW: usize = SIZE / Strip::ALL.len();

named! {
    /// A row of the trim sheet, from the top.
    Strip, "strip":
    Plank "plank", Timber "timber", Bark "bark", EndGrain "end_grain", Riveted "riveted", Metal "metal", Rope "rope",
    Cloth "cloth", Carved "carved", Stone "stone", Masonry "masonry", Thatch "thatch", Shingle "shingle", Bone "bone",
    Wicker "wicker", Plaster "plaster"
}

impl Strip {
    /// The metres across it at which its painting has its natural size.
    pub fn width(self) -> f32 {
        match self {
            Self::Rope => 0.04,
            Self::Riveted => 0.08,
            Self::Bone | Self::Wicker => 0.18,
            Self::Plank => 0.2,
            Self::Metal | Self::Timber | Self::EndGrain => 0.26,
            Self::Carved | Self::Shingle => 0.3,
            Self::Bark | Self::Masonry => 0.34,
            Self::Thatch => 0.5,
            Self::Cloth | Self::Stone => 0.6,
            Self::Plaster => 1.0,
        }
    }

    /// Whether it is laid in level courses, and not along a part.
    pub fn is_coursed(self) -> bool {
        matches!(self, Self::Masonry | Self::Thatch | Self::Shingle | Self::Wicker | Self::Riveted | Self::Carved)
    }

    /// How far each course stands out over the one below, in metres.
    pub fn lap(self) -> f32 {
        if self == Self::Shingle { 0.03 } else { 0.0 }
    }

    /// The sheet's v for a share of the way down this strip. It keeps clear of the next.
    pub fn v(self, share: f32) -> f32 {
        ((self as usize * ROW) as f32 + 1.5 + share * (ROW as f32 - 3.0)) / SIZE as f32
    }

    /// The strip that is `v` of the way down the sheet.
    pub fn at(v: f32) -> Self {
        Self::ALL[((v * Self::ALL.len() as f32) as usize).min(Self::ALL.len() - 1)]
    }
}
