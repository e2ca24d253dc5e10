//! How a plant changes through the year. `shaders/season.gdshaderinc` draws it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::to_byte;

/// What becomes of a plant's green parts. The shader knows these by their order.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum LeafCycle {
    /// They stay.
    #[default]
    Evergreen,
    /// They bud, take the autumn colour, and fall.
    Deciduous,
    /// They take the autumn colour, and wilt until spring.
    Herb,
    /// They turn to straw, and stay standing.
    Grass,
    /// The plant is there only in its months.
    Flower,
    /// They stay, and the flowers in its picture show only in its months.
    FloweringShrub,
}

impl LeafCycle {
    /// Each with its name.
    pub const NAMED: [(&str, Self); 6] = [
        ("evergreen", Self::Evergreen),
        ("deciduous", Self::Deciduous),
        ("herb", Self::Herb),
        ("grass", Self::Grass),
        ("flower", Self::Flower),
        ("flowering_shrub", Self::FloweringShrub),
    ];
}

/// One plant's year. Colours are sRGB.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, PartialEq)]
pub struct Seasons {
    /// What becomes of its leaves.
    pub cycle: LeafCycle,
    /// The colour that they turn.
    pub autumn_color: [f32; 3],
    /// Black if it has no blossom.
    pub blossom_color: [f32; 3],
    /// The first and the last month of its blossom or flowers, from 1 to 12. A 0 is the usual one for its cycle.
    pub months: [u32; 2],
}

impl Seasons {
    /// As the shaders read it: the cycle and the autumn colour, and then the months and the blossom's colour.
    pub fn packed(&self) -> [[u8; 4]; 2] {
        let usual = if matches!(self.cycle, LeafCycle::Flower | LeafCycle::FloweringShrub) { [5, 8] } else { [3, 4] };
        let [first, last] = [0, 1].map(|end| if self.months[end] == 0 { usual[end] } else { self.months[end] });
        let row = |code: u32, [r, g, b]: [f32; 3]| [code as u8, to_byte(r), to_byte(g), to_byte(b)];
        [row(self.cycle as u32, self.autumn_color), row(first * 16 + last, self.blossom_color)]
    }
}
