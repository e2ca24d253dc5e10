//! The forms that are too small for the coarse grid: gullies, cliff bands, crags, and banks and hollows.

use glam::{DVec2, Vec2};
use strewn_geometry::{Hash, Noise, lerp, smoothstep};

use super::gullies::gullies;
use super::{Feature, Settings};

/// Metres of height from one band of cliffs to the next.
const BAND_HEIGHT: f32 = 64.0;
/// The same for the ledges of steep ground.
const LEDGE_HEIGHT: f32 = 19.0;
/// The share of a band's slope that becomes its cliff.
const CLIFF_SHARE: f32 = 0.2;

pub struct Detail {
    strength: f32,
    cliffs: f32,
    /// Metres between the largest gullies.
    wavelength: f32,
    octaves: u32,
    sea_level: f32,
    gullies: Hash,
    strata: Noise,
    outcrops: Noise,
    bumps: Noise,
}

/// The ground at one point, with its detail.
pub struct Detailed {
    pub height: f32,
    /// From 0 to 1: how much rock has fallen here from a cliff band.
    pub scree: f32,
}

impl Detail {
    /// For a coarse grid with `cell` metres between nodes, and a terrain with `step` metres between vertices.
    pub fn new(settings: &Settings, cell: f64, step: f64, sea_level: Option<f32>) -> Self {
        let wavelength = Self::wavelength(cell);
        Self {
            strength: (settings.erosion / 0.7).min(1.15),
            cliffs: settings.cliffs,
            wavelength,
            octaves: (0..4).filter(|octave| wavelength / (1 << octave) as f32 > 3.5 * step as f32).count() as u32,
            sea_level: sea_level.unwrap_or(-1e9),
            gullies: settings.hash(Feature::Gullies),
            strata: settings.noise(Feature::Strata),
            outcrops: settings.noise(Feature::Outcrops),
            bumps: settings.noise(Feature::Bumps),
        }
    }

    fn wavelength(cell: f64) -> f32 {
        4.5 * cell as f32
    }

    /// More metres than detail can move the ground.
    pub fn reach(cell: f64) -> f32 {
        0.25 * Self::wavelength(cell) + BAND_HEIGHT + LEDGE_HEIGHT
    }

    /// Adds detail to the coarse ground of this `height` and `gradient`. `debris` is the coarse map of fallen rock.
    #[inline]
    pub fn apply(&self, at: DVec2, height: f32, gradient: Vec2, debris: f32) -> Detailed {
        // Beaches and the sea bed stay smooth.
        let strength = self.strength * smoothstep(2.5, 9.0, height - self.sea_level);
        if strength <= 0.0 {
            return Detailed { height, scree: 0.0 };
        }
        let (slope, patches) = (gradient.length(), self.outcrops.octave(at / 190.0, 0));
        let mut change = self.banks_and_hollows(at, patches);
        let gullied = smoothstep(0.07, 0.4, slope) * (1.0 - 0.7 * debris) * (0.9 + 0.5 * patches);
        if gullied > 0.0 {
            change += gullied * gullies(self.gullies, at, gradient, self.wavelength, self.octaves);
        }
        let rocky = smoothstep(0.3, 0.62, slope + 0.25 * patches) * (1.0 - debris);
        let mut scree = 0.0;
        if rocky > 0.0 {
            let (step, foot) = self.cliff_band(at, height + change);
            let crags = 0.3 - self.outcrops.octave(at / 52.0, 1).abs();
            let steep = smoothstep(0.5, 0.85, slope);
            change += rocky * (step + (2.6 + 1.4 * steep) * crags * (1.0 - foot));
            // On a cliff, the risers would be sheer walls a single quad wide.
            change += rocky * steep * smoothstep(1.5, 0.9, slope) * self.ledge(at, height + change, crags);
            scree = rocky * foot;
        }
        Detailed { height: height + strength * change, scree }
    }

    /// The metres that break a steep slope into ledges and risers. `crags` makes them wander.
    fn ledge(&self, at: DVec2, height: f32, crags: f32) -> f32 {
        let beds = (height + (0.2 * at.x + 0.12 * at.y) as f32) / LEDGE_HEIGHT + 0.7 * crags;
        let within = beds - beds.floor();
        (smoothstep(0.2, 0.8, within) - within) * 0.8 * LEDGE_HEIGHT
    }

    /// Low swells everywhere, and in patches the short banks of old terraces.
    fn banks_and_hollows(&self, at: DVec2, patches: f32) -> f32 {
        let (swell, hummocks) = (self.bumps.octave(at / 74.0, 0), self.bumps.octave(at / 54.0, 1));
        let bank = smoothstep(-0.09, 0.09, swell + 0.25 * hummocks - 0.15) - 0.4;
        1.0 * swell + 0.5 * hummocks * (0.8 + patches) + 1.5 * bank * smoothstep(0.05, 0.5, patches)
    }

    /// The metres that turn an even slope into a cliff over a gentler apron, and how near this is to the cliff's foot.
    /// The beds dip and wander, and each crops out only in stretches, so that the bands do not look like contour lines.
    fn cliff_band(&self, at: DVec2, height: f32) -> (f32, f32) {
        let dip = (0.16 * at.x + 0.09 * at.y) as f32 + 42.0 * self.strata.fractal(at / 330.0, 2);
        let beds = (height + dip) / BAND_HEIGHT;
        let (bed, within) = (beds.floor(), beds - beds.floor());
        let stretch = self.strata.octave(at / 300.0 + f64::from(bed) * 17.3, 1);
        let exposed = smoothstep(0.0, 0.45, stretch + 1.1 * self.cliffs - 0.6) * (4.0 * self.cliffs).min(1.0);
        let stepped = smoothstep(0.6 - CLIFF_SHARE / 2.0, 0.6 + CLIFF_SHARE / 2.0, within);
        let foot = smoothstep(0.08, 0.4, within) * smoothstep(0.56, 0.48, within);
        ((lerp(within, stepped, 0.42 * exposed) - within) * BAND_HEIGHT, foot * exposed)
    }
}
