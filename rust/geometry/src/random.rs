//! A random stream for recipes. Sites use a [`Hash`] instead.

use glam::Vec3;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::Hash;

/// The same numbers for the same seed, on every system.
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// The stream for `seed`.
    pub fn new(seed: Hash) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed.bits()))
    }

    /// Uniform in `low..high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        crate::lerp(low, high, (self.0.next_u64() >> 40) as f32 / (1 << 24) as f32)
    }

    /// Uniform in a cube that reaches `reach` from the origin.
    pub fn offset(&mut self, reach: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(-reach, reach)))
    }
}
