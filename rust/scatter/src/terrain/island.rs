//! The 10 km demo ground: a ragged coast round meadow and forest, highlands in the north-west, a volcano in the
//! north-east, and meat spreading from the south-east.
//!
//! The landforms are worked out every 16 m and smoothed to 4 m with Catmull-Rom splines; one octave of bumps is added.

use std::array;
use std::sync::Arc;

use glam::{DVec2, UVec2};
use strewn_geometry::{Hash, Noise, lerp, smoothstep, to_byte};

use super::{Layout, Source, TILE_QUADS, TILE_SIDE, Terrain, Tile};

const SIZE: f64 = 10_240.0;
const STEP: f64 = 4.0;
const SEA_FLOOR: f32 = -30.0;
const BIOMES: [&str; 5] = ["coast", "meadow", "forest", "highland", "volcanic"];
const HIGHLANDS: DVec2 = DVec2::new(-1500.0, -1900.0);
const VOLCANO: DVec2 = DVec2::new(2150.0, -1350.0);
const MEAT_HEART: DVec2 = DVec2::new(1900.0, 1500.0);
/// Quads between samples of a landform, a biome or a map.
const MAP_STRIDE: usize = 4;
/// Samples of a biome or map along a side of a tile.
const MAP_SIDE: usize = TILE_QUADS / MAP_STRIDE + 1;
/// Landform samples along a tile: its own, one before and two after for the splines.
const FORM_SIDE: usize = MAP_SIDE + 3;

/// The island's settings.
#[derive(Clone, Copy, Debug)]
pub struct Island {
    /// Changes the coast, hills and woods, but not where the highlands, the volcano and the meat are.
    pub seed: u64,
    /// How far the meat has spread: 0 is none, and 1 is most of the island. It changes no height.
    pub meat_spread: f32,
    /// Multiplies the height of the lowland's hills.
    pub hills: f32,
    /// Multiplies the height of the highlands.
    pub mountains: f32,
    /// The height in metres of the headlands along the coast.
    pub headlands: f32,
}

impl Default for Island {
    fn default() -> Self {
        Self { seed: 0, meat_spread: 0.3, hills: 1.0, mountains: 1.0, headlands: 0.0 }
    }
}

struct Landform {
    height: f32,
    /// The height of the finest bumps.
    roughness: f32,
    /// The biomes, then meat.
    channels: [f32; 6],
}

#[derive(Clone, Copy)]
enum Feature {
    Shore,
    Hills,
    Ranges,
    Crests,
    Gullies,
    Woods,
    Borders,
    Meat,
    Bumps,
    Crags,
    Headlands,
}

impl Island {
    /// The ground that it describes.
    pub fn into_terrain(self) -> Terrain {
        let highest = 1500.0 * self.hills.max(self.mountains).max(1.0) + self.headlands;
        let layout = Layout {
            sea_level: Some(0.0),
            biomes: BIOMES.map(String::from).into(),
            maps: vec!["meat".into()],
            channel_shift: MAP_STRIDE.ilog2(),
            ..Layout::centred(DVec2::splat(SIZE), UVec2::splat((SIZE / STEP) as u32), [SEA_FLOOR - 10.0, highest])
        };
        Terrain::new(layout, Some(Arc::new(self)))
    }

    fn noise(&self, feature: Feature) -> Noise {
        Noise::new(Hash::new(self.seed).with(feature as u64))
    }

    fn landform(&self, at: DVec2) -> Landform {
        let from = |centre: DVec2| at.distance(centre) as f32;
        let radius = from(DVec2::ZERO);
        // Roughly the metres to the shore. The last term keeps the land off the terrain's edge.
        let inland = 4450.0 - radius + 1700.0 * self.noise(Feature::Shore).fractal(at / 2300.0, 5)
            - 1500.0 * smoothstep(4500.0, 5100.0, radius);
        if inland < -900.0 {
            return Landform { height: SEA_FLOOR, roughness: 0.0, channels: [1.0, 0.0, 0.0, 0.0, 0.0, 0.0] };
        }
        let border = self.noise(Feature::Borders).fractal(at / 260.0, 3);
        let beach = SEA_FLOOR * smoothstep(0.0, -900.0, inland)
            + (inland * 0.035).clamp(-6.0, 4.0)
            + 6.0 * smoothstep(-170.0, -900.0, inland);
        let hills = 48.0 + 78.0 * self.noise(Feature::Hills).fractal(at / 820.0, 4);
        let hills = hills.max(0.0) * smoothstep(40.0, 900.0, inland);
        let lowland = beach + hills;
        // The biomes follow the height without this, so that higher hills are no highland.
        let lift = (self.hills - 1.0) * hills + self.headland(at, inland);

        let ranges = 700.0 * self.noise(Feature::Ranges).fractal(at / 1500.0, 2);
        let upland = smoothstep(2300.0, 500.0, from(HIGHLANDS) + ranges) * smoothstep(0.0, 900.0, inland);
        let crests = if upland > 0.0 { self.crests(at) * self.mountains } else { 0.0 };
        let height = lowland + upland * crests + self.volcano(at) * smoothstep(-100.0, 600.0, inland);

        let coast = smoothstep(4.2, 2.4, height + lift + 1.5 * border);
        let volcanic = smoothstep(1450.0, 1150.0, from(VOLCANO) + 500.0 * border) * (1.0 - coast);
        let highland = smoothstep(130.0, 210.0, height + 110.0 * border) * (1.0 - coast - volcanic);
        let low = 1.0 - coast - volcanic - highland;
        let wooded = smoothstep(-0.06, 0.03, self.noise(Feature::Woods).fractal(at / 900.0, 3) + 0.16 * border);
        let forest = low * wooded * smoothstep(100.0, 350.0, inland);
        Landform {
            height: height + lift,
            roughness: lerp(0.35, 1.3, highland + volcanic) * (1.0 - 0.8 * coast),
            channels: [coast, low - forest, forest, highland, volcanic, self.meat(at, border)],
        }
    }

    /// Stretches of high coast, which run on inland as ridges.
    fn headland(&self, at: DVec2, inland: f32) -> f32 {
        if self.headlands == 0.0 {
            return 0.0;
        }
        let share = smoothstep(-0.1, 0.3, self.noise(Feature::Headlands).fractal(at / 1100.0, 3));
        self.headlands * share * smoothstep(-70.0, 150.0, inland)
    }

    /// Long ranges, with crags and gullies that grow with height.
    fn crests(&self, at: DVec2) -> f32 {
        let ranges = self.noise(Feature::Crests).ridges(at / 1700.0, 4);
        40.0 + 480.0 * ranges + 130.0 * (0.25 + ranges) * self.noise(Feature::Crags).ridges(at / 330.0, 3)
    }

    /// A concave cone with a crater, and gullies that run down it.
    fn volcano(&self, at: DVec2) -> f32 {
        let offset = at - VOLCANO;
        let radius = offset.length() as f32;
        let rise = 1.0 - radius.max(190.0) / 1900.0;
        if rise <= 0.0 {
            return 0.0;
        }
        let gullies = self.noise(Feature::Gullies).ridges(offset.normalize_or_zero() * 2.6 + at / 900.0, 3);
        let cone = 800.0 * rise * rise * (0.55 + 0.45 * rise) + 95.0 * rise * gullies * smoothstep(60.0, 420.0, radius);
        cone - 120.0 * smoothstep(200.0, 30.0, radius)
    }

    /// Solid at the heart, and reaching out along veins.
    fn meat(&self, at: DVec2, border: f32) -> f32 {
        let reach = 4000.0 * self.meat_spread;
        let distance = at.distance(MEAT_HEART) as f32;
        if distance >= reach {
            return 0.0;
        }
        let veins = self.noise(Feature::Meat).ridges(at / 520.0, 3);
        let depth = 1.0 - distance / reach;
        smoothstep(0.62, 1.0, depth * 1.05 + (0.75 * veins + 0.3 * border) * smoothstep(0.0, 0.25, depth))
    }
}

/// The Catmull-Rom spline through four even samples, at `index` quads past the second.
fn spline(sample: impl Fn(usize) -> f32, index: usize) -> f32 {
    let [a, b, c, d] = array::from_fn(|offset| sample(index / MAP_STRIDE + offset));
    let t = (index % MAP_STRIDE) as f32 / MAP_STRIDE as f32;
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}

impl Source for Island {
    fn tile(&self, first: UVec2) -> Tile {
        let place = |x: f64, z: f64| (first.as_dvec2() + DVec2::new(x, z)) * STEP - SIZE / 2.0;
        let quads = |sample: usize| (sample as f64 - 1.0) * MAP_STRIDE as f64;
        let forms: Vec<[Landform; FORM_SIDE]> =
            (0..FORM_SIDE).map(|z| array::from_fn(|x| self.landform(place(quads(x), quads(z))))).collect();
        let smooth_rows = |of: fn(&Landform) -> f32| -> Vec<[f32; TILE_SIDE]> {
            forms.iter().map(|row| array::from_fn(|x| spline(|sample| of(&row[sample]), x))).collect()
        };
        let (heights, roughness) = (smooth_rows(|form| form.height), smooth_rows(|form| form.roughness));
        let bumps = self.noise(Feature::Bumps);
        let heights = (0..TILE_SIDE * TILE_SIDE).map(|index| {
            let (x, z) = (index % TILE_SIDE, index / TILE_SIDE);
            let roughness = spline(|row| roughness[row][x], z);
            let bump = if roughness > 0.0 { bumps.octave(place(x as f64, z as f64) / 19.0, 0) } else { 0.0 };
            spline(|row| heights[row][x], z) + roughness * bump
        });
        let channel = |channel: usize| {
            let form = |index: usize| &forms[index / MAP_SIDE + 1][index % MAP_SIDE + 1];
            (0..MAP_SIDE * MAP_SIDE).map(|index| to_byte(form(index).channels[channel])).collect()
        };
        Tile::new(&heights.collect::<Vec<_>>(), (0..=BIOMES.len()).map(channel))
    }
}
