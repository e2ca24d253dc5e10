//! The built-in species. A released row's `habit`, `size`, `blocks`, `stems`, `girth`, `bole` and `lean` never change,
//! since footprints and collision come from them.

use strewn_geometry::names::{self, UnknownName};

use super::picture::{Row, Tile};
use super::species::{Habit, Species};

const BROAD_TREE: Species = Species {
    habit: Habit::Crown,
    size: [9.0, 12.0, 9.0],
    budgets: [1183, 283, 22, 10],
    blocks: true,
    stems: 1,
    girth: 0.024,
    bole: 0.24,
    lean: 0.2,
    leader: 0.25,
    widest: 0.42,
    fullness: 0.65,
    unevenness: 0.68,
    wander: 0.5,
    rise: 0.58,
    droop: 0.1,
    bark: Row::Smooth,
    leaves: Tile::Broad,
    mass: Some(Tile::Clump),
    cards: 190,
    card_size: 1.8,
    card_width: 1.0,
    leafy: 0.6,
    hang: 0.1,
    leaf_tint: [0.6, 0.68, 0.8],
    bark_tint: [1.0; 3],
    flex: 0.04,
};

const SPRUCE: Species = Species {
    habit: Habit::Whorls,
    size: [6.6, 16.0, 6.6],
    girth: 0.017,
    bole: 0.13,
    lean: 0.1,
    widest: 0.06,
    fullness: 0.04,
    unevenness: 0.3,
    wander: 0.15,
    rise: 0.2,
    droop: 0.7,
    bark: Row::Scaly,
    leaves: Tile::Spruce,
    mass: Some(Tile::Cone),
    cards: 300,
    card_size: 2.7,
    card_width: 0.72,
    leafy: 0.9,
    hang: 0.3,
    leaf_tint: [0.56, 0.66, 0.74],
    flex: 0.025,
    ..BROAD_TREE
};

const SHRUB: Species = Species {
    size: [2.2, 1.7, 2.2],
    budgets: [300, 80, 12, 10],
    blocks: false,
    stems: 4,
    girth: 0.014,
    bole: 0.0,
    leader: 0.1,
    widest: 0.15,
    fullness: 0.8,
    unevenness: 0.4,
    rise: 0.15,
    droop: 0.35,
    hang: 0.3,
    cards: 76,
    card_size: 1.85,
    leafy: 0.88,
    flex: 0.07,
    ..BROAD_TREE
};

const GRASS: Species = Species {
    habit: Habit::Tuft,
    size: [2.0, 0.5, 2.0],
    budgets: [56, 20, 10, 10],
    blocks: false,
    bole: 0.0,
    lean: 0.0,
    rise: 0.72,
    unevenness: 0.6,
    leaves: Tile::Grass,
    mass: Some(Tile::Sward),
    cards: 28,
    card_size: 1.0,
    card_width: 1.7,
    leaf_tint: [0.6, 0.67, 0.74],
    flex: 0.32,
    ..BROAD_TREE
};

const FLOWER: Species = Species {
    size: [1.0, 0.7, 1.0],
    budgets: [20, 12, 10, 10],
    rise: 0.8,
    unevenness: 0.4,
    mass: None,
    cards: 9,
    card_width: 0.9,
    leaf_tint: [0.85; 3],
    flex: 0.22,
    ..GRASS
};

const DEADWOOD: Species = Species { lean: 0.0, bark: Row::Furrowed, mass: None, cards: 0, flex: 0.0, ..BROAD_TREE };

/// Each with its name.
pub const SPECIES: [(&str, Species); 25] = [
    ("broad_tree", BROAD_TREE),
    (
        "oak",
        Species {
            size: [14.0, 11.5, 14.0],
            budgets: [1500, 340, 28, 10],
            girth: 0.046,
            bole: 0.22,
            leader: 0.05,
            widest: 0.3,
            fullness: 0.85,
            unevenness: 0.75,
            wander: 0.9,
            rise: 0.5,
            bark: Row::Furrowed,
            leaves: Tile::Oak,
            cards: 240,
            card_size: 1.8,
            leaf_tint: [0.6, 0.66, 0.76],
            flex: 0.025,
            ..BROAD_TREE
        },
    ),
    (
        "birch",
        Species {
            size: [5.8, 13.0, 5.8],
            girth: 0.0135,
            bole: 0.3,
            lean: 0.6,
            leader: 0.7,
            widest: 0.35,
            fullness: 0.4,
            unevenness: 0.7,
            rise: 0.75,
            droop: 0.25,
            bark: Row::Birch,
            leaves: Tile::Birch,
            mass: Some(Tile::Airy),
            card_size: 1.8,
            card_width: 0.85,
            hang: 0.55,
            leaf_tint: [0.65, 0.7, 0.78],
            flex: 0.055,
            ..BROAD_TREE
        },
    ),
    (
        "poplar",
        Species {
            size: [3.8, 18.0, 3.8],
            girth: 0.017,
            bole: 0.1,
            lean: 0.15,
            leader: 0.8,
            widest: 0.3,
            fullness: 0.55,
            unevenness: 0.2,
            wander: 0.15,
            rise: 1.0,
            droop: 0.0,
            bark: Row::Pale,
            leaves: Tile::Poplar,
            card_size: 2.1,
            card_width: 0.75,
            leafy: 0.85,
            hang: 0.0,
            ..BROAD_TREE
        },
    ),
    (
        "willow",
        Species {
            size: [11.0, 10.0, 11.0],
            budgets: [1500, 340, 22, 10],
            girth: 0.04,
            bole: 0.25,
            lean: 0.4,
            leader: 0.05,
            widest: 0.45,
            fullness: 0.9,
            unevenness: 0.45,
            wander: 0.5,
            droop: 0.35,
            bark: Row::Ropy,
            leaves: Tile::Willow,
            mass: Some(Tile::Curtain),
            cards: 160,
            card_size: 3.1,
            card_width: 0.42,
            hang: 1.0,
            leaf_tint: [0.62, 0.68, 0.76],
            flex: 0.055,
            ..BROAD_TREE
        },
    ),
    (
        "pine",
        Species {
            size: [8.6, 16.0, 8.6],
            girth: 0.018,
            bole: 0.45,
            lean: 0.45,
            widest: 0.35,
            fullness: 0.5,
            unevenness: 1.0,
            wander: 0.6,
            rise: 0.16,
            droop: 0.15,
            bark: Row::Plated,
            leaves: Tile::Pine,
            mass: Some(Tile::Needles),
            cards: 210,
            card_size: 1.75,
            card_width: 1.0,
            leafy: 0.32,
            hang: 0.0,
            leaf_tint: [0.6, 0.69, 0.72],
            ..SPRUCE
        },
    ),
    ("spruce", SPRUCE),
    (
        "palm",
        Species {
            habit: Habit::Fronds,
            size: [7.5, 11.0, 7.5],
            budgets: [640, 160, 22, 10],
            girth: 0.017,
            bole: 0.76,
            lean: 1.0,
            rise: 0.4,
            droop: 0.6,
            bark: Row::Ringed,
            leaves: Tile::Palm,
            mass: Some(Tile::Star),
            cards: 22,
            card_size: 1.0,
            card_width: 0.46,
            leaf_tint: [0.6, 0.67, 0.78],
            flex: 0.06,
            ..BROAD_TREE
        },
    ),
    (
        "dead_tree",
        Species {
            size: [7.0, 9.5, 7.0],
            girth: 0.032,
            lean: 0.5,
            unevenness: 1.0,
            wander: 0.9,
            bark: Row::Dead,
            leaves: Tile::Twigs,
            mass: Some(Tile::Thicket),
            cards: 40,
            card_size: 0.8,
            hang: 0.0,
            leaf_tint: [0.95; 3],
            flex: 0.012,
            ..BROAD_TREE
        },
    ),
    (
        "sapling",
        Species {
            size: [1.5, 3.0, 1.5],
            budgets: [260, 70, 16, 10],
            blocks: false,
            girth: 0.009,
            bole: 0.34,
            lean: 0.5,
            leader: 0.7,
            fullness: 0.4,
            leaves: Tile::Hazel,
            mass: Some(Tile::Airy),
            cards: 30,
            card_size: 1.1,
            leaf_tint: [0.62, 0.72, 0.78],
            flex: 0.09,
            ..BROAD_TREE
        },
    ),
    ("stump", Species { habit: Habit::Stump, size: [1.7, 0.65, 1.7], budgets: [260, 80, 24, 16], ..DEADWOOD }),
    ("fallen_log", Species { habit: Habit::Log, size: [5.5, 0.62, 1.5], budgets: [300, 80, 24, 16], ..DEADWOOD }),
    (
        "hazel",
        Species {
            size: [3.2, 3.2, 3.2],
            budgets: [420, 100, 18, 10],
            stems: 6,
            girth: 0.011,
            bole: 0.04,
            widest: 0.5,
            unevenness: 0.35,
            wander: 0.25,
            rise: 0.6,
            hang: 0.15,
            leafy: 0.68,
            leaves: Tile::Hazel,
            cards: 90,
            card_size: 1.6,
            leaf_tint: [0.6, 0.68, 0.78],
            ..SHRUB
        },
    ),
    (
        "holly",
        Species { size: [1.8, 2.0, 1.8], fullness: 0.4, leaves: Tile::Holly, leaf_tint: [1.0; 3], flex: 0.04, ..SHRUB },
    ),
    (
        "rhododendron",
        Species {
            size: [2.6, 1.7, 2.6],
            budgets: [340, 90, 40, 24],
            cards: 110,
            leaves: Tile::Blossom,
            mass: None,
            leaf_tint: [1.0; 3],
            ..SHRUB
        },
    ),
    (
        "hedge",
        Species {
            habit: Habit::Hedge,
            size: [3.0, 1.5, 1.0],
            budgets: [520, 130, 16, 10],
            lean: 0.0,
            unevenness: 0.2,
            leaves: Tile::Privet,
            mass: Some(Tile::Block),
            cards: 230,
            card_size: 2.1,
            leaf_tint: [0.56, 0.66, 0.76],
            flex: 0.015,
            ..SHRUB
        },
    ),
    (
        "fern",
        Species {
            habit: Habit::Fronds,
            size: [1.7, 0.75, 1.7],
            budgets: [84, 28, 12, 10],
            rise: 0.7,
            droop: 0.6,
            leaves: Tile::Fern,
            mass: None,
            cards: 14,
            card_width: 0.42,
            leaf_tint: [0.54, 0.63, 0.76],
            flex: 0.14,
            ..GRASS
        },
    ),
    (
        "reeds",
        Species {
            size: [1.7, 2.0, 1.7],
            budgets: [32, 16, 10, 10],
            rise: 0.84,
            leaves: Tile::Reed,
            cards: 16,
            card_width: 0.5,
            leaf_tint: [0.68, 0.72, 0.74],
            flex: 0.14,
            ..FLOWER
        },
    ),
    ("grass", GRASS),
    (
        "tall_grass",
        Species {
            size: [1.8, 1.15, 1.8],
            budgets: [36, 16, 10, 10],
            rise: 0.8,
            leaves: Tile::TallGrass,
            mass: None,
            cards: 18,
            card_width: 0.8,
            leaf_tint: [0.7, 0.7, 0.72],
            flex: 0.28,
            ..GRASS
        },
    ),
    ("poppy", Species { leaves: Tile::Poppy, ..FLOWER }),
    ("daisy", Species { size: [0.9, 0.6, 0.9], leaves: Tile::Daisy, ..FLOWER }),
    (
        "lupin",
        Species {
            size: [1.0, 1.1, 1.0],
            rise: 0.83,
            leaves: Tile::Lupin,
            cards: 7,
            card_width: 0.75,
            flex: 0.14,
            ..FLOWER
        },
    ),
    (
        "heather",
        Species {
            size: [1.6, 0.55, 1.6],
            budgets: [48, 20, 10, 10],
            rise: 0.76,
            leaves: Tile::Heather,
            cards: 24,
            card_width: 1.1,
            flex: 0.1,
            ..FLOWER
        },
    ),
    (
        "mushrooms",
        Species {
            habit: Habit::Caps,
            size: [0.55, 0.26, 0.55],
            budgets: [340, 120, 64, 48],
            blocks: false,
            stems: 5,
            bark: Row::Stalk,
            leaves: Tile::Cap,
            leaf_tint: [1.0; 3],
            ..DEADWOOD
        },
    ),
];

impl Default for Species {
    fn default() -> Self {
        BROAD_TREE
    }
}

impl Species {
    /// The built-in species of that name.
    pub fn named(name: &str) -> Result<Self, UnknownName> {
        names::find("species", name, SPECIES)
    }
}
