//! The eroded land: a plain of dunes and dry washes, under mesas whose beds have worn back in fluted cliffs and scree.

use glam::Vec2;

use super::numbers::Number;

/// The lowest and the highest that any ground can be.
pub const HEIGHTS: [f32; 2] = [-6.0, 150.0];

/// Each hard bed: the upland value at which its cliff stands, and the metres of that cliff and of the scree under it.
const BEDS: [[f32; 3]; 3] = [[0.13, 13.0, 12.0], [0.27, 24.0, 14.0], [0.42, 17.0, 9.0]];

/// A height function.
#[derive(Clone, Copy, Debug)]
pub struct Land {
    /// The seed of its noise.
    pub seed: u32,
    /// Noise with a shorter wavelength is left out.
    pub least_wavelength: f32,
}

impl Land {
    /// The height at a point, in metres.
    pub fn height(&self, at: Vec2) -> f32 {
        self.at([at.x, at.y])
    }

    pub(super) fn at<T: Number>(&self, [x, z]: [T; 2]) -> T {
        // Each noise is turned and shifted, so that no two lattices line up.
        let wave = |number: u32, length: f32, stretch: f32| {
            const TURNS: [[f32; 2]; 4] = [[0.8, 0.6], [0.28, 0.96], [-0.47, 0.88], [0.97, -0.23]];
            let ([cos, sin], shift) = (TURNS[number as usize % 4], number as f32 * 0.37);
            let at = [(x * cos + z * sin) * (1.0 / length), (z * cos - x * sin) * (1.0 / (length * stretch))];
            let seed = self.seed.wrapping_add(number.wrapping_mul(0x632b_e5ab));
            if length < self.least_wavelength { 0.0.into() } else { T::noise(seed, [at[0] + shift, at[1] - shift]) }
        };
        let (bays, gullies, flutes) = (wave(2, 130.0, 1.0), wave(3, 52.0, 1.0), wave(4, 19.0, 1.0));
        let broad = wave(0, 640.0, 1.0) * 0.95 + wave(1, 290.0, 1.0) * 0.42 + bays * 0.14;
        let upland = broad + gullies.size() * 0.085 + flutes.size() * 0.028 - 0.03;
        let rise = |from: f32, over: f32| ((upland - from) * (1.0 / over)).saturate();

        let mut height = (broad + 1.0).greater(0.0.into()) * 15.0 + 2.0;
        for [edge, cliff, scree] in BEDS {
            let slope = rise(edge - 0.13, 0.13);
            height = height + slope * slope * scree + rise(edge, 0.016) * cliff;
        }
        let wash = (-(wave(5, 430.0, 1.0) + bays * 0.16 + gullies * 0.04).size() * 22.0 + 1.5).saturate();
        let dunes = -(wave(6, 46.0, 2.6) + gullies * 0.2).size() * 6.0 + 2.0;
        height + (dunes * (-wash + 1.0) - wash * 6.0) * (-rise(-0.06, 0.14) + 1.0)
    }
}
