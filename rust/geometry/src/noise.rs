//! Seeded Perlin noise that does not repeat, and the easing functions used with it.

use glam::{DVec2, Vec2};
use noise::core::perlin::perlin_2d;
use noise::permutationtable::NoiseHasher;

use crate::simd::Instructions;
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
        // From here up, a double's last bit is worth one. Unlike `as`, rounding by this has SIMD.
        const WHOLE: f64 = (1_u64 << 52) as f64;
        let split = |shifted: f64| {
            let rounded = shifted + WHOLE;
            let low = rounded - if rounded - WHOLE > shifted { 1.0 } else { 0.0 };
            (low.to_bits() & u64::from(u32::MAX), (shifted - (low - WHOLE)) as f32)
        };
        let shifted = at + f64::from(seed.unit()) * DVec2::new(1.0, 7.0) + f64::from(1 << 30);
        let (x, z) = (split(shifted.x), split(shifted.y));
        let (low, within) = ([x.0, z.0], Vec2::new(x.1, z.1));
        let spread = |value: u64, salt: u64| value.wrapping_mul(Hash::new(salt).bits() | 1);
        let slope = |x: u8, z: u8| {
            let corner =
                spread(low[0].wrapping_add(x.into()), 1) ^ spread(low[1].wrapping_add(z.into()), 2) ^ seed.bits();
            let signs = ((corner ^ corner >> 32).wrapping_mul(Hash::new(3).bits() | 1) >> 32) as u32;
            let from = within - Vec2::new(x.into(), z.into());
            let signed = |value: f32, sign: u32| f32::from_bits(value.to_bits() ^ (sign & 1 << 31));
            signed(from.x, signs) + signed(from.y, signs << 1)
        };
        let eased = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
        let row = |z| lerp(slope(0, z), slope(1, z), eased.x);
        lerp(row(0), row(1), eased.y) * std::f32::consts::SQRT_2
    }

    /// Two octaves, remapped to a nearly uniform distribution: about a fraction `s` of the plane is below `s`.
    #[inline(always)]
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

    /// [`Self::even`] at each of `xs`, in a row for each of `zs`. It has the same bits, and is several times as fast.
    pub fn even_grid(&self, xs: &[f64], zs: &[f64]) -> Vec<f32> {
        let (mut values, noise) = (vec![0.0; xs.len() * zs.len()], *self);
        Instructions::widest().run(
            #[inline(always)]
            || {
                for (row, &z) in values.chunks_mut(xs.len().max(1)).zip(zs) {
                    for (value, &x) in row.iter_mut().zip(xs) {
                        *value = noise.even(DVec2::new(x, z));
                    }
                }
            },
        );
        values
    }
}
