//! Noise with exact gradients and known bounds, which culling needs.

use glam::Vec3;

use super::numbers::{Real, floor};

/// No second derivative of [`flat`] is greater: the easing gives up to 6 times a step of 1.42, and twice 1.5 times a
/// change in slope of 2.
pub const MOST_BEND: f32 = 15.0;

/// Well-mixed bits for a lattice point.
#[inline(always)]
pub fn bits(seed: u32, [x, y, z]: [i32; 3]) -> u32 {
    let spread = |value: i32, odd: u32| (value as u32).wrapping_mul(odd);
    let key = seed ^ spread(x, 0x9e37_79b1) ^ spread(y, 0x85eb_ca77) ^ spread(z, 0xc2b2_ae3d);
    let key = (key ^ key >> 16).wrapping_mul(0x7feb_352d);
    (key ^ key >> 15).wrapping_mul(0x846c_a68b)
}

#[inline(always)]
fn mix<T: Real>(from: T, to: T, share: T) -> T {
    from + (to - from) * share
}

#[inline(always)]
fn eased<T: Real>(share: T) -> T {
    share * share * (share * -2.0 + 3.0)
}

/// Gradient noise over a plane, within 0.71 of zero.
#[inline(always)]
pub fn flat<T: Real>(seed: u32, [x, z]: [T; 2]) -> T {
    const LONG: f32 = 0.923_879_5;
    const SHORT: f32 = 0.382_683_4;
    const WAYS: [f32; 10] = [LONG, SHORT, -SHORT, -LONG, -LONG, -SHORT, SHORT, LONG, LONG, SHORT];
    let (column, row) = (floor(x.value()), floor(z.value()));
    let (x, z) = (x - column as f32, z - row as f32);
    let slope = |right: i32, down: i32| {
        let way = (bits(seed, [column + right, 0, row + down]) >> 29) as usize;
        (x - right as f32) * WAYS[way] + (z - down as f32) * WAYS[way + 2]
    };
    let across = eased(x);
    mix(mix(slope(0, 0), slope(1, 0), across), mix(slope(0, 1), slope(1, 1), across), eased(z))
}

/// Noise that is added to a shape's distance.
#[derive(Clone, Copy, Debug)]
pub struct Roughness {
    /// The seed of the noise.
    pub seed: u32,
    /// The amplitude, in metres.
    pub depth: f32,
    /// The frequency along each axis, in cycles per metre.
    pub scale: Vec3,
    /// Whether the noise is terraced, as broken masonry is.
    pub is_blocky: bool,
}

impl Roughness {
    /// The edge of a terrace takes this share of a cycle.
    const STEP: f32 = 0.25;

    /// The Lipschitz bound: the most that the noise changes in a metre.
    pub(super) fn steepness(&self) -> f32 {
        self.depth * 2.0 * self.scale.length() * if self.is_blocky { 1.0 / Self::STEP } else { 1.5 }
    }

    /// The noise at a point.
    pub fn value(&self, at: Vec3) -> f32 {
        self.at(at.to_array())
    }

    #[inline(always)]
    pub(super) fn at<T: Real>(&self, at: [T; 3]) -> T {
        let along = |axis: usize| {
            let own = at[axis] * self.scale[axis];
            let cell = floor(own.value());
            let share = own - cell as f32;
            (cell, if self.is_blocky { ((share - 0.5) * (1.0 / Self::STEP) + 0.5).saturate() } else { eased(share) })
        };
        let ((x, across), (y, up), (z, deep)) = (along(0), along(1), along(2));
        let lump = |x, y, z| bits(self.seed, [x, y, z]) as i32 as f32 * (1.0 / i32::MAX as f32);
        let row = |y, z| across * (lump(x + 1, y, z) - lump(x, y, z)) + lump(x, y, z);
        let layer = |y| mix(row(y, z), row(y, z + 1), deep);
        (if self.scale.y == 0.0 { layer(0) } else { mix(layer(y), layer(y + 1), up) }) * self.depth
    }
}
