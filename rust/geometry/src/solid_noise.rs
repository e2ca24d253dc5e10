//! 3D noise that is cheap enough to call a dozen times for each texel of a map.
//!
//! A map painted from 3D noise has no seams, because both sides of a UV seam have the same position. Neighbouring texels are
//! mostly in the same lattice cell, so each noise caches the last cell's corners.

use glam::{IVec3, Vec3, Vec4};

use crate::lerp;

const STRIDES: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];

#[inline]
fn mixed(bits: u32) -> u32 {
    let bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
    (bits ^ (bits >> 13)).wrapping_mul(0x297a_2d39)
}

#[inline]
fn key(cell: IVec3, seed: u32) -> u32 {
    let [x, y, z] = cell.as_uvec3().to_array();
    seed.wrapping_add(x.wrapping_mul(STRIDES[0]))
        .wrapping_add(y.wrapping_mul(STRIDES[1]))
        .wrapping_add(z.wrapping_mul(STRIDES[2]))
}

/// The lattice cell that holds `at`, and the place within it. Plain x86-64 has no instruction for `floor`.
#[inline]
fn split(at: Vec3) -> (IVec3, Vec3) {
    let whole = |value: f32| (value as i32).wrapping_sub(i32::from(value < value as i32 as f32));
    let cell = IVec3::new(whole(at.x), whole(at.y), whole(at.z));
    (cell, at - cell.as_vec3())
}

/// Three numbers from -1 to 1, drawn from `bits`.
#[inline]
pub fn scattered(bits: u32) -> Vec3 {
    let bits = mixed(bits);
    Vec3::new((bits >> 22) as f32, (bits >> 12 & 1023) as f32, (bits >> 2 & 1023) as f32) * (1.0 / 511.5) - 1.0
}

#[inline]
fn corner(number: i32) -> IVec3 {
    IVec3::new(number & 1, number >> 1 & 1, number >> 2)
}

/// Smooth value noise from -1 to 1, with features one unit across.
pub struct ValueNoise {
    seed: u32,
    cell: Vec3,
    corners: [f32; 8],
}

impl ValueNoise {
    /// The noise for `seed`.
    pub fn new(seed: u32) -> Self {
        Self { seed, cell: Vec3::NAN, corners: [0.0; 8] }
    }

    /// The value and the gradient.
    #[inline(always)]
    pub fn at(&mut self, at: Vec3) -> (f32, Vec3) {
        if !is_within(at - self.cell) {
            let cell = split(at).0;
            let first = key(cell, self.seed);
            for (number, value) in (0..).zip(&mut self.corners) {
                *value = mixed(key(corner(number), first)) as i32 as f32 * (1.0 / i32::MAX as f32);
            }
            self.cell = cell.as_vec3();
        }
        let within = at - self.cell;
        let (ease, rate) = (within * within * (3.0 - 2.0 * within), 6.0 * within * (1.0 - within));
        let [a, b, c, d, e, f, g, h] = self.corners;
        let (rise, low) = (Vec4::new(e - a, f - b, g - c, h - d), Vec4::new(a, b, c, d));
        let sheet = low + rise * ease.z;
        let (near, far) = (lerp(sheet.x, sheet.y, ease.x), lerp(sheet.z, sheet.w, ease.x));
        let along = lerp(sheet.y - sheet.x, sheet.w - sheet.z, ease.y);
        let deep = lerp(lerp(rise.x, rise.y, ease.x), lerp(rise.z, rise.w, ease.x), ease.y);
        (lerp(near, far, ease.y), Vec3::new(along, far - near, deep) * rate)
    }
}

#[inline(always)]
fn is_within(place: Vec3) -> bool {
    (place.cmpge(Vec3::ZERO) & place.cmplt(Vec3::ONE)).all()
}

/// Value noise along a line, and its slope.
#[inline]
pub fn bands(at: f32, seed: u32) -> (f32, f32) {
    let (cell, Vec3 { x: within, .. }) = split(Vec3::X * at);
    let [low, high] =
        [cell, cell + IVec3::X].map(|cell| mixed(key(cell, seed)) as i32 as f32 * (1.0 / i32::MAX as f32));
    (low + (high - low) * within * within * (3.0 - 2.0 * within), (high - low) * 6.0 * within * (1.0 - within))
}

/// The Worley cell around a position. Cells are about one unit across.
#[derive(Clone, Copy, Debug)]
pub struct WorleyCell {
    /// Random bits that are the same all over the cell, for [`scattered`].
    pub bits: u32,
    /// From the cell's feature point to the position.
    pub offset: Vec3,
    /// The approximate distance to the next cell.
    pub border: f32,
}

/// Worley noise. Only eight feature points are tested, so each is jittered by no more than a third of a cell.
pub struct WorleyNoise {
    seed: u32,
    cell: Vec3,
    bits: [u32; 8],
    /// Each axis of the eight points, from the cell's low corner.
    points: [[f32; 8]; 3],
}

impl WorleyNoise {
    /// The cells for `seed`.
    pub fn new(seed: u32) -> Self {
        Self { seed, cell: Vec3::NAN, bits: [0; 8], points: [[0.0; 8]; 3] }
    }

    /// The cell that holds a place.
    #[inline(always)]
    pub fn at(&mut self, at: Vec3) -> WorleyCell {
        if !is_within(at - self.cell) {
            let cell = split(at).0;
            let first = key(cell, self.seed);
            for number in 0..8 {
                self.bits[number] = key(corner(number as i32), first);
                let point = corner(number as i32).as_vec3() + scattered(self.bits[number]) * 0.33;
                [self.points[0][number], self.points[1][number], self.points[2][number]] = point.to_array();
            }
            self.cell = cell.as_vec3();
        }
        let (within, [x, y, z]) = (at - self.cell, &self.points);
        let away = |number: usize| within - Vec3::new(x[number], y[number], z[number]);
        // Each distance carries its point's number in its last bits, so that picking needs no branches.
        let (mut nearest, mut second) = (u32::MAX, u32::MAX);
        for number in 0..8 {
            let ranked = away(number).length_squared().to_bits() & !7 | number as u32;
            (nearest, second) = (nearest.min(ranked), second.min(nearest.max(ranked)));
        }
        let (number, border) = (nearest as usize & 7, (f32::from_bits(second) - f32::from_bits(nearest)) * 0.5);
        WorleyCell { bits: mixed(self.bits[number]), offset: away(number), border }
    }
}
