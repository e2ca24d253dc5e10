//! Sea cliffs. Waves cut back the coast where high ground meets the sea, and leave low shores as beaches and coves.

use glam::DVec2;
use strewn_geometry::{Noise, lerp, smoothstep};

use super::grid::Grid;
use super::{Feature, Settings};

/// The most metres that the coast retreats.
const RETREAT: f32 = 110.0;
/// A cliff's rise in one metre.
const STEEPNESS: f32 = 3.2;
/// Metres of water at the foot of a cliff.
const FOOT_DEPTH: f32 = 3.0;

pub struct Coast {
    /// Metres inland of the cliff line.
    inland: Grid,
    /// From 0 at a beach to 1 where the cliff is fully cut.
    exposure: Grid,
    sea_level: f32,
    noise: Noise,
}

impl Coast {
    pub fn new(heights: &Grid, sea_level: Option<f32>, settings: &Settings) -> Option<Self> {
        let (sea_level, noise) = (sea_level.filter(|_| settings.cliffs > 0.0)?, settings.noise(Feature::Coast));
        let distances = distances_to_sea(heights, sea_level);
        // The mean height of the land just behind the shore.
        let strip = distances.map(|_, distance| f32::from(distance > 0.0 && distance < RETREAT));
        let radius = (45.0 / heights.cell()) as usize + 1;
        let sums = strip.map(|node, weight| weight * (heights.values[node] - sea_level)).blurred(radius);
        let backing = strip.blurred(radius).map(|node, weight| sums.values[node] / (weight + 0.01));
        let strength = (settings.cliffs * 1.5).min(1.0) * smoothstep(0.0, 0.5, settings.erosion);
        let inland = distances.blurred(1).map(|node, distance| {
            let share = (0.62 + 0.7 * noise.fractal(heights.position(node) / 170.0, 2)).min(1.0);
            distance - RETREAT * strength * share * smoothstep(3.0, 14.0, backing.values[node])
        });
        let exposure = backing.map(|_, height| smoothstep(3.0, 6.0, height) * smoothstep(0.0, 0.2, strength));
        Some(Self { inland, exposure, sea_level, noise })
    }

    /// The ground of `height` at `at`, after the waves have cut it.
    #[inline]
    pub fn cut(&self, at: DVec2, height: f32) -> f32 {
        let (exposure, foot) = (self.exposure.linear(at), self.sea_level - FOOT_DEPTH);
        if exposure <= 0.0 || height <= foot {
            return height;
        }
        let inland = self.inland.linear(at) + 17.0 * self.noise.fractal(at / 42.0, 3);
        let rubble = (FOOT_DEPTH + 1.0) * smoothstep(-22.0, 0.0, inland);
        lerp(height, height.min(foot + rubble + STEEPNESS * inland.max(0.0)), exposure)
    }

    pub fn cut_grid(&self, heights: &Grid) -> Grid {
        heights.map(|node, height| self.cut(heights.position(node), height))
    }
}

/// A chamfer distance transform, which stops at a few times the retreat.
fn distances_to_sea(heights: &Grid, sea_level: f32) -> Grid {
    let mut distances = heights.map(|_, height| if height <= sea_level { 0.0 } else { 6.0 * RETREAT });
    let (neighbours, count) = (heights.neighbours(), heights.values.len());
    for node in (0..count).chain((0..count).rev()).filter(|&node| !heights.is_border(node)) {
        for (offset, distance) in neighbours {
            distances.values[node] = distances.values[node].min(distances.values[node.wrapping_add(offset)] + distance);
        }
    }
    distances
}
