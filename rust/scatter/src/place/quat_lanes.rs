//! A quaternion in each SIMD lane.

use glam::Quat;

use strewn_geometry::simd::Lanes;

#[inline(always)]
fn series(square: Lanes, [a, b, c, d, e, f]: [f32; 6]) -> Lanes {
    ((((square * f + e) * square + d) * square + c) * square + b) * square + a
}

/// The sine and cosine of angles within a quarter turn of zero, by their series, which are good to 1e-6 there.
#[inline(always)]
pub(super) fn sin_cos(angle: Lanes) -> (Lanes, Lanes) {
    let square = angle * angle;
    let sin = series(square, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0]);
    (sin * angle, series(square, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0]))
}

pub(super) struct QuatLanes {
    x: Lanes,
    y: Lanes,
    z: Lanes,
    w: Lanes,
}

impl QuatLanes {
    /// Rotations by twice `half_angle`.
    #[inline(always)]
    pub fn about_y(half_angle: Lanes) -> Self {
        let (y, w) = sin_cos(half_angle);
        Self { x: Lanes::splat(0.0), y, z: Lanes::splat(0.0), w }
    }

    /// These rotations, followed by rotations about horizontal axes, whose quaternions have this x, z and w.
    #[inline(always)]
    pub fn tilted(&self, [x, z, w]: [Lanes; 3]) -> Self {
        Self {
            x: w * self.x + x * self.w - z * self.y,
            y: w * self.y + z * self.x - x * self.z,
            z: w * self.z + z * self.w + x * self.y,
            w: w * self.w - x * self.x - z * self.z,
        }
    }

    /// The columns of the rotation matrices.
    #[inline(always)]
    pub fn axes(&self) -> [[Lanes; 3]; 3] {
        let (&Self { x, y, z, w }, one) = (self, Lanes::splat(1.0));
        [
            [one - (y * y + z * z) * 2.0, (x * y + w * z) * 2.0, (x * z - w * y) * 2.0],
            [(x * y - w * z) * 2.0, one - (x * x + z * z) * 2.0, (y * z + w * x) * 2.0],
            [(x * z + w * y) * 2.0, (y * z - w * x) * 2.0, one - (x * x + y * y) * 2.0],
        ]
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Quat {
        Quat::from_xyzw(self.x.0[lane], self.y.0[lane], self.z.0[lane], self.w.0[lane])
    }
}
