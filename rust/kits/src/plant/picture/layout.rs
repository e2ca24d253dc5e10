//! Where everything is in the picture. Users' own pictures follow this, so nothing here may move.

use glam::{Vec2, vec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Tiles across the picture. There are four rows of them.
pub const TILES_ACROSS: usize = 8;
/// Tiles in a picture.
pub const TILES: usize = TILES_ACROSS * 4;
/// Rows in its lower half.
pub const ROWS: usize = 16;
/// Where a tile's twig starts, as a share of the tile from its top left corner.
pub const FOOT: Vec2 = vec2(0.5, 0.975);
/// The share of a row's height that is left unused at its top and bottom, so that its neighbours do not bleed in.
pub const ROW_MARGIN: f32 = 0.14;

macro_rules! named {
    ($(#[$doc:meta])* $kind:ident, $count:literal: $($variant:ident $name:literal),* $(,)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
        #[serde(rename_all = "snake_case")]
        #[allow(missing_docs, reason = "docs/plants.md shows each")]
        pub enum $kind { $($variant),* }

        impl $kind {
            /// Each with its name, in the picture's order.
            pub const NAMED: [(&str, Self); $count] = [$(($name, Self::$variant)),*];
        }
    };
}

named! {
    /// A leaf card's picture. The fourth line is whole masses of foliage, and what follows that is in the second picture.
    Tile, 44:
    Broad "broad", Oak "oak", Birch "birch", Poplar "poplar", Willow "willow", Pine "pine", Spruce "spruce", Palm "palm",
    Hazel "hazel", Privet "privet", Holly "holly", Blossom "blossom", Fern "fern", Twigs "twigs", Tendrils "tendrils",
    Cap "cap",
    Grass "grass", TallGrass "tall_grass", Reed "reed", Poppy "poppy", Daisy "daisy", Lupin "lupin", Heather "heather",
    Block "block",
    Clump "clump", Airy "airy", Needles "needles", Cone "cone", Curtain "curtain", Star "star", Thicket "thicket",
    Sward "sward",
    Maple "maple", Beech "beech", Fir "fir", Larch "larch", Acacia "acacia", Juniper "juniper", Agave "agave",
    Bracken "bracken", Bramble "bramble", Ivy "ivy", Lily "lily", DeadLeaves "dead_leaves",
}

named! {
    /// A surface of wood or flesh.
    Row, 16:
    Stem "stem", Moss "moss", Furrowed "furrowed", Ropy "ropy", Scaly "scaly", Smooth "smooth", Ringed "ringed",
    Dead "dead", Pale "pale", Birch "birch", Stalk "stalk", Bone "bone", Cut "cut", Plated "plated", Flesh "flesh",
    Thorn "thorn",
}

impl Tile {
    /// Whether only the second built-in picture has it. There it takes the place of one of the first tiles.
    pub fn is_on_second_picture(self) -> bool {
        self as usize >= TILES
    }

    /// Its place in a picture, in rows from the top left.
    pub fn slot(self) -> usize {
        self as usize % TILES
    }

    /// The place in the picture of a place in this tile.
    pub fn uv(self, within: Vec2) -> Vec2 {
        let corner = vec2((self.slot() % TILES_ACROSS) as f32, (self.slot() / TILES_ACROSS) as f32);
        (corner + within.clamp(Vec2::splat(0.004), Vec2::splat(0.996))) / TILES_ACROSS as f32
    }
}

impl Row {
    /// The place in the picture that is `across` this row, with that much `light`, both from 0 to 1.
    pub fn uv(self, across: f32, light: f32) -> Vec2 {
        let down = ROW_MARGIN + (1.0 - 2.0 * ROW_MARGIN) * (1.0 - light.clamp(0.0, 1.0));
        vec2(across, 0.5 + (self as usize as f32 + down) / (2 * ROWS) as f32)
    }

    /// Whether its pattern makes rings round a limb, and not lines along it.
    pub fn is_ringed(self) -> bool {
        matches!(self, Self::Ringed | Self::Birch)
    }
}
