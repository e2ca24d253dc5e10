//! A small procedural ground: a valley that winds along z, with its floor at a height of 0 at the origin.

use glam::DVec2;
use strewn_geometry::{Hash, Noise, lerp, smoothstep};

use super::{TILE_SIDE, Terrain};

/// Metres between vertices.
const STEP: f64 = 4.0;
/// The middle of the valley passes this many metres from the origin, so that its river does not run through the start.
const OFFSET: f64 = 45.0;

/// What is round the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Landform {
    /// Rounded, and about 200 m high.
    Hills,
    /// Ridges of up to 900 m.
    Mountains,
    /// Dunes between flat-topped rocks.
    Mesas,
    /// A wide flat with many hollows, and low hills far off.
    Marsh,
}

/// A valley's settings.
#[derive(Clone, Copy, Debug)]
pub struct Valley {
    /// Its kind.
    pub landform: Landform,
    /// Each gives another valley of that kind.
    pub seed: u64,
    /// Metres along a side.
    pub size: f64,
    /// Multiplies every height.
    pub relief: f32,
}

#[derive(Clone, Copy)]
enum Feature {
    Course,
    Sides,
    Floor,
    Crags,
    Dunes,
    Bumps,
}

impl Valley {
    /// The ground that it describes.
    pub fn into_terrain(self) -> Terrain {
        let (at_origin, most) = (self.height(DVec2::ZERO), 1500.0 * self.relief.max(1.0));
        Terrain::of_function(self.size, (self.size / STEP).ceil() as u32, [-most, most], move |corner, step| {
            let place =
                |index: usize| corner + DVec2::new((index % TILE_SIDE) as f64, (index / TILE_SIDE) as f64) * step;
            (0..TILE_SIDE * TILE_SIDE).map(|index| (self.height(place(index)) - at_origin) * self.relief).collect()
        })
    }

    fn noise(&self, feature: Feature) -> Noise {
        Noise::new(Hash::new(self.seed).with(feature as u64))
    }

    /// Metres from the middle of the valley, which closes toward -z. It is open toward +z, or a landscape would flood it.
    fn distance_from_course(&self, at: DVec2) -> f32 {
        let bend = |z: f64| f64::from(self.noise(Feature::Course).fractal(DVec2::new(0.3, z / 1100.0), 2)) * 520.0;
        DVec2::new(at.x - OFFSET - bend(at.y) + bend(0.0), (at.y + 350.0).min(0.0) * 0.62).length() as f32
    }

    fn height(&self, at: DVec2) -> f32 {
        let (away, radius, along) = (self.distance_from_course(at), at.length() as f32, at.y as f32);
        let fractal = |feature, size: f64, octaves| self.noise(feature).fractal(at / size, octaves);
        let bumps = self.noise(Feature::Bumps).octave(at / 17.0, 0);
        match self.landform {
            Landform::Hills => {
                let sides = smoothstep(40.0, 950.0, away) * (150.0 + 170.0 * fractal(Feature::Sides, 760.0, 4));
                let knolls = 15.0 * fractal(Feature::Floor, 190.0, 3) * smoothstep(10.0, 260.0, away);
                sides + knolls + away.min(200.0) * 0.035 - along * 0.008 + bumps * 0.3
            }
            Landform::Mountains => {
                let ridges = self.noise(Feature::Sides).ridges(at / 1250.0, 4);
                let crags = 120.0 * (0.2 + ridges) * self.noise(Feature::Crags).ridges(at / 300.0, 3);
                let sides = smoothstep(50.0, 1350.0, away) * (260.0 + 560.0 * ridges + crags);
                let knolls = 20.0 * fractal(Feature::Floor, 150.0, 3) * smoothstep(10.0, 240.0, away);
                sides + knolls + away.min(200.0) * 0.06 - along * 0.02 + bumps * 0.55
            }
            Landform::Mesas => {
                let rock = fractal(Feature::Sides, 430.0, 5)
                    + lerp(-0.6, 0.03, smoothstep(40.0, 300.0, away) * smoothstep(60.0, 260.0, radius))
                    + 0.25 * smoothstep(900.0, 1900.0, away);
                let talus = smoothstep(-0.1, 0.2, rock);
                let tiers = 62.0 * smoothstep(0.125, 0.16, rock) + 34.0 * smoothstep(0.29, 0.315, rock);
                let bent = at + f64::from(fractal(Feature::Floor, 120.0, 2)) * 45.0;
                let crests = self.noise(Feature::Dunes).ridges(bent / DVec2::new(95.0, 210.0), 1);
                let dunes = 7.0 * crests * smoothstep(-0.15, 0.3, fractal(Feature::Crags, 520.0, 2)) * (1.0 - talus);
                let floor = 5.0 * fractal(Feature::Floor, 330.0, 3) + away * 0.02 - along * 0.016;
                44.0 * talus + tiers + dunes + floor + bumps * (0.25 + talus)
            }
            Landform::Marsh => {
                let sides = smoothstep(420.0, 1700.0, away) * (85.0 + 110.0 * fractal(Feature::Sides, 800.0, 4));
                let hollows = smoothstep(0.06, 0.3, fractal(Feature::Floor, 95.0, 3)) * smoothstep(12.0, 34.0, radius);
                sides - 1.9 * hollows + away.min(420.0) * 0.003 - along * 0.002 + bumps * 0.2
            }
        }
    }
}
