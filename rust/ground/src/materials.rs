//! Ground materials, and the rules that lay them.

use std::collections::BTreeMap;

use glam::Vec3;
use strewn_kits::rock::Family;
use strewn_scatter::rules::{Band, Mask, Patch};
use strewn_scatter::terrain::Layout;

use crate::textures::{Kind, Pattern};

/// One material.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// What `get_material_at` gives.
    pub name: String,
    /// Its textures.
    pub pattern: Pattern,
    /// Metres across one repeat of them.
    pub tile_size: f32,
    /// Multiplies its colour.
    pub tint: Vec3,
    /// The share of a carpet of grass that grows on it.
    pub grass: f32,
}

/// Lays a material over those before it.
#[derive(Clone, Debug, PartialEq)]
pub struct MaterialRule {
    /// What is laid.
    pub material: Material,
    /// The share of the ground that it covers where its mask is full.
    pub strength: f32,
    /// Where it is laid. With none, it takes the place of the built-in materials of its kind.
    pub mask: Option<Mask>,
}

impl Material {
    /// A built-in material with no changes.
    pub fn new(kind: &'static Kind, family: Family) -> Self {
        let pattern = Pattern { kind, family, seed: 0, given: Default::default() };
        Self { name: kind.name.into(), pattern, tile_size: kind.tile_size, tint: Vec3::ONE, grass: kind.grass }
    }
}

/// A band from `min` up, which is full `softness` above that.
pub(crate) fn over(min: f32, softness: f32) -> Band {
    Band { min, max: f32::INFINITY, softness }
}

/// A band up to `max`, which is full `softness` below that.
pub(crate) fn under(max: f32, softness: f32) -> Band {
    Band { min: f32::NEG_INFINITY, max, softness }
}

/// Patches of noise.
pub(crate) fn patches(seed: u64, size: f64, cover: f32, softness: f32) -> Mask {
    Mask { patch: Some(Patch { seed, size, cover, softness, inverted: false }), ..Mask::default() }
}

/// `mask`, and also where the map or biome of that `name` is within `band`.
pub(crate) fn on(name: &str, band: Band, mut mask: Mask) -> Mask {
    mask.maps.insert(name.into(), band);
    mask
}

/// The kinds that are laid wherever a map of one of these names is.
const PAINTED: [(&str, &[&str]); 8] = [
    ("sand", &["sand", "beach", "desert"]),
    ("mud", &["mud", "swamp"]),
    ("gravel", &["gravel"]),
    ("dirt", &["dirt", "road", "roads", "path", "paths"]),
    ("cobbles", &["cobbles"]),
    ("ash", &["ash"]),
    ("rock", &["rock"]),
    ("snow", &["snow"]),
];

/// What is left where no other material is laid.
pub(crate) fn bare_soil() -> MaterialRule {
    let material = Material::new(Kind::named("soil").expect("it is built in"), Family::default());
    MaterialRule { material, strength: 1.0, mask: Some(Mask::default()) }
}

/// The rules that suit any terrain, from the bottom up. Some name the island's biomes, and do nothing where there are none.
/// `cliff_slope` is where half of the ground is rock.
pub(crate) fn built_in_rules(layout: &Layout, cliff_slope: f32) -> Vec<MaterialRule> {
    let anywhere = Mask::default;
    let sloping = |from: f32, softness: f32, mask: Mask| Mask { slope: over(from, softness), ..mask };
    let cliff = || sloping(cliff_slope - 8.0, 16.0, anywhere());
    let steep =
        |mask: Mask| Mask { slope: Band { min: cliff_slope - 11.0, max: cliff_slope + 10.0, softness: 7.0 }, ..mask };
    let (half, most) = (over(0.0, 1.0), over(0.25, 0.5));
    let shore = |top: f32, softness: f32, mask: Mask| Mask {
        height: under(layout.sea_level.unwrap_or(f32::MIN) + top, softness),
        ..mask
    };
    let snowy = |mask: Mask| {
        on("highland", most, Mask { height: over(470.0, 170.0), slope: under(cliff_slope + 19.0, 16.0), ..mask })
    };
    let mut rows = vec![
        ("turf", "granite", 1.0, anywhere()),
        ("dry_grass", "granite", 0.55, patches(101, 130.0, 0.26, 0.5)),
        ("dry_grass", "granite", 0.75, on("highland", half, patches(102, 210.0, 0.55, 0.8))),
        // A landscape's ridges are parched, between green valleys.
        (
            "dry_grass",
            "granite",
            0.6,
            on("flow", under(0.14, 0.14), on("wetness", under(0.2, 0.2), patches(120, 700.0, 0.6, 0.5))),
        ),
        ("moss", "granite", 0.5, on("flow", over(0.2, 0.3), patches(122, 40.0, 0.75, 0.6))),
        ("dry_grass", "granite", 0.5, patches(113, 19.0, 0.14, 0.25)),
        ("soil", "granite", 0.6, sloping(cliff_slope - 17.0, 12.0, patches(103, 17.0, 0.35, 0.5))),
        ("scree", "granite", 0.8, sloping(cliff_slope - 13.0, 10.0, patches(106, 60.0, 0.4, 0.5))),
        (
            "scree",
            "granite",
            0.85,
            on("highland", most, Mask { height: over(330.0, 260.0), ..patches(107, 90.0, 0.6, 0.7) }),
        ),
        ("scree", "granite", 0.9, on("flow", Band::ANY, on("scree", over(0.15, 0.6), patches(117, 14.0, 0.75, 0.6)))),
        ("ash", "granite", 1.0, on("volcanic", half, anywhere())),
        ("scree", "clinker", 0.8, on("volcanic", most, patches(108, 24.0, 0.35, 0.6))),
        (
            "dry_grass",
            "granite",
            0.85,
            on("volcanic", over(0.0, 0.3), Mask { height: under(420.0, 330.0), ..patches(116, 8.0, 0.4, 0.5) }),
        ),
        // A wood makes its own soil, even on ash.
        ("moss", "granite", 0.9, on("volcanic", over(0.0, 0.3), on("canopy", over(0.05, 0.35), anywhere()))),
        ("leaf_litter", "granite", 0.9, on("canopy", over(0.42, 0.55), patches(104, 15.0, 0.66, 0.5))),
        ("needles", "granite", 0.9, on("conifers", over(0.4, 0.55), patches(104, 15.0, 0.75, 0.6))),
        ("moss", "granite", 0.75, on("canopy", over(0.3, 0.5), patches(105, 5.0, 0.24, 0.45))),
        ("soil", "granite", 0.6, on("contact", over(0.45, 0.5), anywhere())),
        ("dry_grass", "granite", 0.6, on("worn", over(0.0, 0.4), anywhere())),
        ("dirt", "granite", 0.9, on("worn", over(0.05, 0.5), patches(115, 2.6, 0.55, 0.6))),
        ("dirt", "granite", 0.9, on("worn", over(0.5, 0.5), anywhere())),
        ("dry_grass", "granite", 0.7, shore(3.2, 2.2, anywhere())),
        ("sand", "granite", 0.9, shore(2.4, 1.6, patches(110, 11.0, 0.35, 0.5))),
        ("sand", "granite", 1.0, shore(1.15, 0.7, anywhere())),
        ("gravel", "granite", 0.8, shore(1.2, 0.8, patches(109, 9.0, 0.4, 0.5))),
        ("rock", "granite", 1.0, cliff()),
        (
            "moss",
            "granite",
            0.62,
            Mask {
                slope: Band { min: cliff_slope - 8.0, max: cliff_slope + 24.0, softness: 14.0 },
                ..patches(112, 33.0, 0.4, 0.7)
            },
        ),
        // On a wooded slope, litter and moss hide most of the rock.
        ("leaf_litter", "granite", 1.0, steep(on("canopy", over(0.25, 0.4), patches(127, 7.0, 0.72, 0.2)))),
        ("needles", "granite", 1.0, steep(on("conifers", over(0.2, 0.4), patches(127, 7.0, 0.72, 0.2)))),
        ("moss", "granite", 0.9, steep(on("canopy", over(0.15, 0.4), patches(128, 4.0, 0.3, 0.25)))),
        ("rock", "plug_basalt", 1.0, on("volcanic", most, cliff())),
        ("snow", "granite", 1.0, snowy(patches(124, 60.0, 0.45, 0.4))),
        ("snow", "granite", 1.0, Mask { height: over(590.0, 150.0), ..snowy(patches(126, 90.0, 0.85, 0.3)) }),
        // Between the snowfields it lies in drifts.
        ("snow", "granite", 1.0, snowy(patches(125, 5.0, 0.5, 0.2))),
    ];
    rows.retain(|(.., mask)| mask.height.max > f32::MIN / 2.0);
    rows.extend(
        PAINTED
            .iter()
            .flat_map(|(kind, maps)| maps.iter().map(|map| (*kind, "granite", 1.0, on(map, half, anywhere())))),
    );
    rows.extend([
        ("mud", "granite", 0.7, on("river_bank", over(0.35, 0.6), patches(118, 3.0, 0.5, 0.6))),
        ("gravel", "granite", 1.0, on("river_bed", half, anywhere())),
        ("soil", "granite", 1.0, on("tilled_soil", half, anywhere())),
        ("dirt", "granite", 1.0, on("road_dirt", half, anywhere())),
        ("soil", "granite", 0.35, on("road_dirt", over(0.5, 0.5), patches(121, 9.0, 0.25, 0.6))),
        ("gravel", "granite", 0.55, on("road_dirt", over(0.5, 0.5), patches(119, 2.5, 0.3, 0.5))),
        ("cobbles", "granite", 1.0, on("road_cobbles", half, anywhere())),
        ("dirt", "granite", 0.5, on("road_cobbles", over(0.0, 0.5), patches(123, 3.4, 0.3, 0.6))),
    ]);
    let families: BTreeMap<_, _> = strewn_kits::rock::FAMILIES.map(|(name, make)| (name, make())).into();
    let rule = |(kind, family, strength, mask): (&str, &str, f32, Mask)| MaterialRule {
        material: Material::new(Kind::named(kind).expect("each row names a built-in kind"), families[family].clone()),
        strength,
        mask: Some(mask),
    };
    rows.into_iter().map(rule).collect()
}
