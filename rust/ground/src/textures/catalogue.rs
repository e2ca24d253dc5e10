//! The built-in kinds of ground.

use strewn_geometry::names::{self, UnknownName};

use super::stamps::Shape::{Blade, Leaf, Pebble, Shard, Stick};
use super::stamps::{Bed, Shape, Stamps};

/// One kind of ground.
#[derive(Debug, PartialEq)]
pub struct Kind {
    /// As users write it.
    pub name: &'static str,
    /// Metres across one repeat of its textures.
    pub tile_size: f32,
    /// The share of a carpet of grass that grows on it.
    pub grass: f32,
    /// The mean colour, in sRGB.
    pub(super) color: [f32; 3],
    /// How much of that colour is replaced by the stone family's, and what the family's is multiplied by.
    pub(super) stone: f32,
    pub(super) stone_shade: f32,
    /// In its hollows, and on its tops.
    pub(super) roughness: [f32; 2],
    /// The depth in metres at which a hollow is half as bright.
    pub(super) cavity_depth: f32,
    /// None for bedrock.
    pub(super) bed: Option<Bed>,
    pub(super) stamps: &'static [Stamps],
}

impl Kind {
    /// The built-in kind of that name.
    pub fn named(name: &str) -> Result<&'static Self, UnknownName> {
        names::find("kind", name, KINDS.iter().map(|kind| (kind.name, kind)))
    }

    /// Bedrock is projected from the side on cliffs, and keeps its relief from far away.
    pub fn is_bedrock(&self) -> bool {
        self.bed.is_none()
    }
}

type Colors = [[f32; 3]; 3];

const GREEN: Colors = [[0.24, 0.36, 0.13], [0.36, 0.48, 0.18], [0.5, 0.56, 0.24]];
const STRAW: Colors = [[0.45, 0.42, 0.22], [0.6, 0.53, 0.3], [0.72, 0.65, 0.42]];
const FALLEN: Colors = [[0.31, 0.25, 0.17], [0.43, 0.31, 0.18], [0.55, 0.44, 0.24]];
const RUST: Colors = [[0.3, 0.21, 0.14], [0.45, 0.31, 0.19], [0.56, 0.44, 0.29]];
const WOOD: Colors = [[0.2, 0.16, 0.12], [0.32, 0.26, 0.2], [0.46, 0.41, 0.34]];
const STONE: Colors = [[0.37, 0.37, 0.38], [0.5, 0.48, 0.45], [0.63, 0.6, 0.55]];
const EARTHY: Colors = [[0.38, 0.32, 0.25], [0.5, 0.43, 0.34], [0.6, 0.56, 0.49]];
const SHELL: Colors = [[0.5, 0.45, 0.38], [0.72, 0.66, 0.56], [0.9, 0.87, 0.8]];
const CINDER: Colors = [[0.14, 0.13, 0.13], [0.24, 0.21, 0.2], [0.36, 0.27, 0.23]];

/// `spread` is the number in a square metre, the clumping, and the depth of the pile. `size` is the least and the greatest
/// length, and the aspect.
const fn stamps(shape: Shape, colors: Colors, spread: [f32; 3], size: [f32; 3]) -> Stamps {
    let ([per_square_metre, clumping, pile], [least, greatest, aspect]) = (spread, size);
    Stamps { shape, per_square_metre, lengths: [least, greatest], aspect, colors, clumping, pile }
}

const EARTH: Bed = Bed {
    colors: [[0.24, 0.19, 0.13], [0.36, 0.28, 0.2]],
    mounds: 0.015,
    clods: 0.005,
    grain: 0.07,
    ripples: 0.0,
    cells: None,
};
const GRIT: Bed = Bed { colors: [[0.33, 0.31, 0.28], [0.45, 0.43, 0.39]], grain: 0.12, ..EARTH };
const TWIGS: Stamps = stamps(Stick, WOOD, [9.0, 0.4, 0.012], [0.1, 0.5, 0.028]);

const SOIL: Kind = Kind {
    name: "soil",
    tile_size: 2.5,
    grass: 0.35,
    color: [0.34, 0.275, 0.19],
    stone: 0.0,
    stone_shade: 0.88,
    roughness: [1.0, 0.9],
    cavity_depth: 0.022,
    bed: Some(EARTH),
    stamps: &[
        stamps(Pebble, WOOD, [700.0, 0.7, 0.0], [0.012, 0.06, 0.8]),
        stamps(Shard, EARTHY, [30.0, 0.8, 0.0], [0.02, 0.12, 0.7]),
        TWIGS,
    ],
};

/// Every kind.
pub static KINDS: [Kind; 15] = [
    Kind {
        name: "turf",
        grass: 1.0,
        color: [0.35, 0.43, 0.21],
        cavity_depth: 0.035,
        bed: Some(Bed { colors: [[0.2, 0.22, 0.11], [0.27, 0.34, 0.14]], ..EARTH }),
        stamps: &[
            stamps(Blade, STRAW, [600.0, 0.7, 0.004], [0.06, 0.16, 0.06]),
            stamps(Blade, GREEN, [6500.0, 0.45, 0.012], [0.05, 0.17, 0.075]),
            stamps(Leaf, GREEN, [350.0, 1.0, 0.004], [0.02, 0.05, 0.8]),
        ],
        ..SOIL
    },
    Kind {
        name: "dry_grass",
        grass: 0.9,
        color: [0.48, 0.47, 0.26],
        cavity_depth: 0.035,
        bed: Some(Bed { colors: [[0.33, 0.28, 0.18], [0.45, 0.39, 0.25]], ..EARTH }),
        stamps: &[
            stamps(Blade, GREEN, [700.0, 0.9, 0.004], [0.05, 0.14, 0.07]),
            stamps(Blade, STRAW, [4200.0, 0.6, 0.012], [0.07, 0.26, 0.045]),
        ],
        ..SOIL
    },
    SOIL,
    Kind {
        name: "mud",
        tile_size: 3.0,
        grass: 0.0,
        color: [0.29, 0.235, 0.175],
        roughness: [0.05, 0.9],
        cavity_depth: 0.05,
        bed: Some(Bed { mounds: 0.035, clods: 0.004, grain: 0.03, cells: Some([0.2, 0.012, 0.0]), ..EARTH }),
        stamps: &[stamps(Pebble, WOOD, [60.0, 0.9, 0.0], [0.015, 0.07, 0.8])],
        ..SOIL
    },
    Kind {
        name: "leaf_litter",
        grass: 0.2,
        color: [0.45, 0.36, 0.22],
        roughness: [1.0, 0.75],
        cavity_depth: 0.04,
        stamps: &[
            stamps(Leaf, FALLEN, [1200.0, 0.45, 0.018], [0.06, 0.15, 0.6]),
            TWIGS,
            stamps(Leaf, GREEN, [24.0, 0.9, 0.004], [0.04, 0.1, 0.65]),
        ],
        ..SOIL
    },
    Kind {
        name: "needles",
        tile_size: 2.0,
        grass: 0.12,
        color: [0.42, 0.335, 0.22],
        stamps: &[
            stamps(Stick, RUST, [7000.0, 0.4, 0.01], [0.05, 0.11, 0.04]),
            TWIGS,
            stamps(Pebble, WOOD, [7.0, 0.6, 0.002], [0.06, 0.11, 0.55]),
        ],
        ..SOIL
    },
    Kind {
        name: "moss",
        tile_size: 2.0,
        grass: 0.8,
        color: [0.31, 0.365, 0.175],
        cavity_depth: 0.03,
        bed: Some(Bed {
            colors: [[0.17, 0.24, 0.1], [0.36, 0.45, 0.15]],
            mounds: 0.035,
            clods: 0.014,
            grain: 0.12,
            ..EARTH
        }),
        stamps: &[
            stamps(Blade, GREEN, [9000.0, 0.7, 0.002], [0.012, 0.03, 0.3]),
            stamps(Leaf, FALLEN, [14.0, 0.8, 0.004], [0.05, 0.11, 0.6]),
        ],
        ..SOIL
    },
    Kind {
        name: "gravel",
        grass: 0.0,
        color: [0.48, 0.44, 0.38],
        stone: 0.6,
        roughness: [1.0, 0.7],
        bed: Some(GRIT),
        stamps: &[
            stamps(Pebble, STONE, [3800.0, 0.35, 0.008], [0.018, 0.06, 0.75]),
            stamps(Pebble, STONE, [45.0, 0.8, 0.0], [0.05, 0.17, 0.72]),
        ],
        ..SOIL
    },
    Kind {
        name: "scree",
        tile_size: 4.5,
        grass: 0.0,
        color: [0.46, 0.43, 0.38],
        stone: 0.7,
        stone_shade: 0.98,
        cavity_depth: 0.06,
        bed: Some(Bed { mounds: 0.04, ..GRIT }),
        stamps: &[
            stamps(Shard, STONE, [700.0, 0.3, 0.015], [0.04, 0.16, 0.65]),
            stamps(Shard, STONE, [26.0, 0.7, 0.02], [0.14, 0.62, 0.62]),
        ],
        ..SOIL
    },
    Kind {
        name: "sand",
        tile_size: 3.5,
        grass: 0.0,
        color: [0.58, 0.52, 0.41],
        cavity_depth: 0.07,
        bed: Some(Bed {
            colors: [[0.68, 0.6, 0.46], [0.77, 0.7, 0.55]],
            mounds: 0.02,
            clods: 0.001,
            grain: 0.05,
            ripples: 0.011,
            cells: None,
        }),
        stamps: &[stamps(Pebble, SHELL, [45.0, 1.0, 0.0], [0.012, 0.06, 0.75])],
        ..SOIL
    },
    Kind {
        name: "dirt",
        tile_size: 3.0,
        grass: 0.0,
        color: [0.5, 0.425, 0.32],
        cavity_depth: 0.042,
        bed: Some(Bed {
            colors: [[0.44, 0.35, 0.25], [0.58, 0.48, 0.35]],
            mounds: 0.02,
            clods: 0.007,
            grain: 0.09,
            ..EARTH
        }),
        stamps: &[
            stamps(Pebble, EARTHY, [1100.0, 0.8, 0.002], [0.014, 0.07, 0.75]),
            TWIGS,
            stamps(Shard, EARTHY, [40.0, 0.7, 0.002], [0.04, 0.2, 0.7]),
            stamps(Blade, STRAW, [60.0, 1.0, 0.002], [0.05, 0.15, 0.05]),
        ],
        ..SOIL
    },
    Kind {
        name: "cobbles",
        grass: 0.0,
        color: [0.47, 0.425, 0.34],
        stone: 0.25,
        roughness: [1.0, 0.7],
        cavity_depth: 0.075,
        bed: Some(Bed {
            colors: [[0.45, 0.44, 0.42], [0.54, 0.52, 0.49]],
            clods: 0.003,
            cells: Some([0.13, 0.024, 0.55]),
            ..EARTH
        }),
        stamps: &[stamps(Blade, GREEN, [200.0, 1.0, 0.0], [0.02, 0.06, 0.14])],
        ..SOIL
    },
    Kind {
        name: "snow",
        tile_size: 5.0,
        grass: 0.0,
        color: [0.83, 0.865, 0.92],
        roughness: [0.75, 0.5],
        cavity_depth: 0.18,
        bed: Some(Bed {
            colors: [[0.83, 0.87, 0.93], [0.9, 0.91, 0.93]],
            mounds: 0.09,
            clods: 0.008,
            grain: 0.05,
            ripples: 0.012,
            cells: None,
        }),
        stamps: &[],
        ..SOIL
    },
    Kind {
        name: "ash",
        tile_size: 3.5,
        grass: 0.0,
        color: [0.32, 0.3, 0.28],
        cavity_depth: 0.04,
        bed: Some(Bed {
            colors: [[0.22, 0.21, 0.21], [0.36, 0.34, 0.33]],
            mounds: 0.03,
            clods: 0.006,
            grain: 0.14,
            ripples: 0.004,
            cells: None,
        }),
        stamps: &[
            stamps(Pebble, CINDER, [1100.0, 0.55, 0.0], [0.014, 0.045, 0.8]),
            stamps(Shard, CINDER, [380.0, 0.95, 0.0], [0.02, 0.14, 0.8]),
        ],
        ..SOIL
    },
    Kind {
        name: "rock",
        tile_size: 9.0,
        grass: 0.0,
        stone: 1.0,
        stone_shade: 0.73,
        roughness: [1.0, 0.75],
        cavity_depth: 0.3,
        bed: None,
        stamps: &[],
        ..SOIL
    },
];
