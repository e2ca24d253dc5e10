//! Seeded Perlin noise that does not repeat, and the easing functions used with it.

use glam::{DVec2, IVec2};
use noise::core::perlin::perlin_2d;
use noise::permutationtable::NoiseHasher;

use crate::{Hash, lerp};

/// A noise field over the plane, anchored to the origin.
#[derive(Clone, Copy, Debug)]
pub struct Noise(Hash);

// The crate's own table repeats every 256 cells.
impl NoiseHasher for Noise {
    #[inline]
    fn hash(&self, corner: &[isize]) -> usize {
        self.0.at(corner[0] as i32, corner[1] as i32).index(256)
    }
}

impl Noise {
    /// The field for `seed`.
    pub const fn new(seed: Hash) -> Self {
        Self(seed)
    }

    /// Octave number `index`, from -1 to 1. Its features are `2^-index` units across.
    ///
    /// Perlin noise is zero on its lattice, so each octave is turned and shifted off the axes and off the others.
    #[inline]
    pub fn octave(&self, at: DVec2, index: u32) -> f32 {
        let turn = DVec2::new(0.8, 0.6);
        let at = (0..index).fold(turn.rotate(at), |at, _| turn.rotate(at) * 2.0);
        let seed = self.0.with(index.into());
        let shift = f64::from(seed.unit());
        perlin_2d([at.x + shift, at.y + shift * 7.0].into(), &Self(seed)) as f32
    }

    /// The sum of `octaves`, each half as strong as the last, from -1 to 1.
    #[inline]
    pub fn fractal(&self, at: DVec2, octaves: u32) -> f32 {
        let (mut sum, mut total, mut strength) = (0.0, 0.0, 1.0);
        for index in 0..octaves {
            sum += strength * self.octave(at, index);
            total += strength;
            strength *= 0.5;
        }
        sum / total
    }

    /// Sharp crests with smooth valleys between them, from 0 to 1.
    pub fn ridges(&self, at: DVec2, octaves: u32) -> f32 {
        let (mut sum, mut total, mut strength, mut gate) = (0.0, 0.0, 1.0, 1.0);
        for index in 0..octaves {
            let crest = 1.0 - self.octave(at, index).abs();
            let crest = crest * crest * gate;
            sum += strength * crest;
            total += strength;
            strength *= 0.45;
            gate = (crest * 1.6).min(1.0);
        }
        sum / total
    }

    /// Noise like that of [`Self::octave`], with no branch. `at` must be within 2^30 of zero.
    #[inline(always)]
    fn quick_octave(seed: Hash, at: DVec2) -> f32 {
        // Shifted so that truncating rounds down.
        let shifted = at + f64::from(seed.unit()) * DVec2::new(1.0, 7.0) + f64::from(1 << 30);
        let low = shifted.as_ivec2();
        let within = (shifted - low.as_dvec2()).as_vec2();
        let spread = |value: i32, salt: u64| (value as u64).wrapping_mul(Hash::new(salt).bits() | 1);
        let slope = |x: i32, z: i32| {
            let corner = spread(low.x.wrapping_add(x), 1) ^ spread(low.y.wrapping_add(z), 2) ^ seed.bits();
            let signs = ((corner ^ corner >> 32).wrapping_mul(Hash::new(3).bits() | 1) >> 32) as u32;
            let from = within - IVec2::new(x, z).as_vec2();
            let signed = |value: f32, sign: u32| f32::from_bits(value.to_bits() ^ (sign & 1 << 31));
            signed(from.x, signs) + signed(from.y, signs << 1)
        };
        let eased = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
        let row = |z| lerp(slope(0, z), slope(1, z), eased.x);
        lerp(row(0), row(1), eased.y) * std::f32::consts::SQRT_2
    }

    /// Two octaves, remapped to a nearly uniform distribution: about a fraction `s` of the plane is below `s`.
    #[inline]
    pub fn even(&self, at: DVec2) -> f32 {
        let turn = DVec2::new(0.8, 0.6);
        let coarse = turn.rotate(at);
        let fine = Self::quick_octave(self.0.rolled(Hash::new(1)), turn.rotate(coarse) * 2.0);
        0.5 + 0.5 * {
            let value = (Self::quick_octave(self.0, coarse) + 0.5 * fine) * (2.75 / 1.5);
            // A Padé form of tanh, which is close to the noise's own distribution function.
            value * (27.0 + value * value) / (27.0 + 9.0 * value * value)
        }
    }
}
