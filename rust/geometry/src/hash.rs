//! A chained 64-bit hash, with SplitMix64's finaliser as its mixer.
//!
//! Every stored id and world depends on these exact bits.

/// A well-mixed value from which further independent ones can be derived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hash(u64);

impl Hash {
    /// The root of a chain.
    #[inline]
    pub const fn new(seed: u64) -> Self {
        Self(0).with(seed)
    }

    /// The hash of this one and `value`.
    #[inline]
    pub const fn with(self, value: u64) -> Self {
        let mut bits = self.0.wrapping_add(value.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ (bits >> 31))
    }

    /// The hash of this one and a lattice point.
    #[inline]
    pub const fn at(self, x: i32, z: i32) -> Self {
        self.with((x as u32 as u64) << 32 | z as u32 as u64)
    }

    /// A cheap value for each `salt`, at the cost of one multiplication. Only the high bits are well mixed, so use the
    /// result for [`Self::unit`], [`Self::between`] and [`Self::index`], and not for further hashing.
    #[inline]
    pub const fn rolled(self, salt: Self) -> Self {
        Self(self.0.wrapping_mul(salt.0 | 1))
    }

    /// All 64 bits.
    #[inline]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// Uniform in `0..1`, in steps of 2^-24.
    #[inline]
    pub fn unit(self) -> f32 {
        (self.0 >> 40) as i32 as f32 / (1 << 24) as f32
    }

    /// Uniform in `low..high`.
    #[inline]
    pub fn between(self, low: f32, high: f32) -> f32 {
        crate::lerp(low, high, self.unit())
    }

    /// Uniform in `0..count`.
    #[inline]
    pub fn index(self, count: usize) -> usize {
        (((self.0 >> 32) * count as u64) >> 32) as usize
    }
}
