//! Kinds of grass, and the rules that lay them.

use strewn_geometry::names::{self, UnknownName};
use strewn_scatter::rules::Mask;

use crate::materials::{on, over, patches, under};

/// How one kind of grass looks. Shares are from 0 to 1, and colours are sRGB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GrassKind {
    /// The mean length of a blade, in metres.
    pub height: f32,
    /// The width of a blade at its root, in metres.
    pub width: f32,
    /// The share of the carpet's blades that it has.
    pub density: f32,
    /// How much blades and clumps differ in height.
    pub unevenness: f32,
    /// How closely blades gather into tufts.
    pub clumping: f32,
    /// How far blades arch over.
    pub droop: f32,
    /// Its own colour.
    pub color: [f32; 3],
    /// How much of its own colour it has. The rest is the ground's.
    pub color_share: f32,
    /// The share of its stalks that carry a seed head.
    pub seed_heads: f32,
    /// The colour of those.
    pub seed_color: [f32; 3],
    /// The share of the ground that has drifts of flowers.
    pub flowers: f32,
    /// The colour of some drifts.
    pub flower_color: [f32; 3],
    /// The colour of the others.
    pub second_flower_color: [f32; 3],
    /// The share that still grows on ground which has no grass, such as sand, and under trees.
    pub hardiness: f32,
}

/// Lays a kind of grass in place of those before it.
#[derive(Clone, Debug, PartialEq)]
pub struct GrassRule {
    /// What the brush calls its kind.
    pub name: String,
    /// What is laid.
    pub kind: GrassKind,
    /// The share of the ground that it takes where its mask is full.
    pub strength: f32,
    /// Where it is laid.
    pub mask: Mask,
}

const MEADOW: GrassKind = GrassKind {
    height: 0.48,
    width: 0.0165,
    density: 1.0,
    unevenness: 0.55,
    clumping: 0.15,
    droop: 0.55,
    color: [0.38, 0.48, 0.19],
    color_share: 0.0,
    seed_heads: 0.14,
    seed_color: [0.63, 0.6, 0.38],
    flowers: 0.42,
    flower_color: [0.9, 0.89, 0.82],
    second_flower_color: [0.93, 0.76, 0.16],
    hardiness: 0.0,
};

/// What mowing leaves.
pub const STUBBLE: GrassKind =
    GrassKind { height: 0.09, unevenness: 0.2, clumping: 0.0, droop: 0.25, seed_heads: 0.0, flowers: 0.0, ..MEADOW };

const DRY: GrassKind = GrassKind {
    height: 0.4,
    width: 0.014,
    density: 0.9,
    clumping: 0.55,
    droop: 0.65,
    color: [0.6, 0.54, 0.3],
    color_share: 0.55,
    seed_heads: 0.35,
    seed_color: [0.72, 0.63, 0.42],
    flowers: 0.1,
    flower_color: [0.58, 0.4, 0.68],
    ..MEADOW
};

/// Each with its name.
pub const KINDS: [(&str, GrassKind); 7] = [
    (
        "lawn",
        GrassKind {
            height: 0.16,
            width: 0.015,
            unevenness: 0.35,
            clumping: 0.1,
            seed_heads: 0.0,
            flowers: 0.3,
            ..MEADOW
        },
    ),
    ("meadow", MEADOW),
    (
        "tall",
        GrassKind {
            height: 0.7,
            clumping: 0.4,
            droop: 0.5,
            color: [0.42, 0.48, 0.22],
            color_share: 0.45,
            seed_heads: 0.55,
            flowers: 0.36,
            flower_color: [0.52, 0.42, 0.8],
            second_flower_color: [0.9, 0.89, 0.82],
            ..MEADOW
        },
    ),
    ("dry", DRY),
    (
        "dune",
        GrassKind {
            height: 0.7,
            density: 0.6,
            clumping: 0.9,
            color: [0.45, 0.5, 0.27],
            color_share: 1.0,
            flowers: 0.0,
            hardiness: 1.0,
            ..DRY
        },
    ),
    (
        "sedge",
        GrassKind {
            height: 0.42,
            width: 0.013,
            density: 0.55,
            clumping: 0.9,
            droop: 0.95,
            color: [0.33, 0.45, 0.2],
            color_share: 0.9,
            seed_heads: 0.0,
            flowers: 0.0,
            hardiness: 0.7,
            ..MEADOW
        },
    ),
    (
        "wheat",
        GrassKind {
            height: 0.95,
            density: 1.0,
            unevenness: 0.12,
            clumping: 0.0,
            droop: 0.15,
            color: [0.72, 0.6, 0.29],
            color_share: 1.0,
            seed_heads: 1.0,
            seed_color: [0.83, 0.68, 0.36],
            flowers: 0.02,
            flower_color: [0.8, 0.14, 0.1],
            second_flower_color: [0.8, 0.14, 0.1],
            hardiness: 1.0,
            ..DRY
        },
    ),
];

impl GrassKind {
    /// The built-in kind of that name.
    pub fn named(name: &str) -> Result<Self, UnknownName> {
        names::find("kind", name, KINDS)
    }
}

impl Default for GrassKind {
    fn default() -> Self {
        MEADOW
    }
}

/// A meadow, with taller and shorter patches. Some rules name the island's biomes, and do nothing where there are none.
pub(crate) fn built_in_rules() -> Vec<GrassRule> {
    let rows = [
        ("meadow", 1.0, Mask::default()),
        ("tall", 0.85, patches(201, 6.5, 0.17, 0.25)),
        ("dry", 0.9, on("highland", over(0.2, 0.7), patches(102, 210.0, 0.6, 0.8))),
        ("sedge", 0.9, on("canopy", over(0.35, 0.4), patches(202, 3.5, 0.5, 0.8))),
        ("lawn", 0.9, on("worn", over(0.0, 0.25), Mask::default())),
        (
            "dune",
            0.9,
            on(
                "coast",
                over(0.2, 0.3),
                Mask {
                    above_sea: 0.45,
                    height: under(2.6, 0.4),
                    slope: under(30.0, 8.0),
                    ..patches(203, 4.5, 0.35, 0.35)
                },
            ),
        ),
    ];
    let kind = |name| GrassKind::named(name).expect("each row names a built-in kind");
    rows.into_iter()
        .map(|(name, strength, mask)| GrassRule { name: String::from(name), kind: kind(name), strength, mask })
        .collect()
}
