//! 3D noise that is cheap enough to call a dozen times for each texel of a map.
//!
//! A map painted from 3D noise has no seams, because both sides of a UV seam have the same position. Nothing here branches or
//! looks anything up, so a loop over texels becomes SIMD.

use glam::{IVec3, Vec3};

use crate::lerp;
use crate::simd::floor;

const STRIDES: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];

#[inline(always)]
fn mixed(bits: u32) -> u32 {
    let bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
    (bits ^ (bits >> 13)).wrapping_mul(0x297a_2d39)
}

#[inline(always)]
fn key(cell: IVec3, seed: u32) -> u32 {
    seed.wrapping_add((cell.x as u32).wrapping_mul(STRIDES[0]))
        .wrapping_add((cell.y as u32).wrapping_mul(STRIDES[1]))
        .wrapping_add((cell.z as u32).wrapping_mul(STRIDES[2]))
}

/// The key of the lattice cell that holds `at`, and the place within that cell.
#[inline(always)]
fn split(at: Vec3, seed: u32) -> (u32, Vec3) {
    let cell = IVec3::new(floor(at.x), floor(at.y), floor(at.z));
    (key(cell, seed), at - cell.as_vec3())
}

/// Three numbers from -1 to 1, drawn from `bits`.
#[inline(always)]
pub fn scattered(bits: u32) -> Vec3 {
    let bits = mixed(bits);
    Vec3::new((bits >> 22) as f32, (bits >> 12 & 1023) as f32, (bits >> 2 & 1023) as f32) * (1.0 / 511.5) - 1.0
}

#[inline(always)]
fn corner(number: u32) -> IVec3 {
    IVec3::new((number & 1) as i32, (number >> 1 & 1) as i32, (number >> 2) as i32)
}

/// A number from -1 to 1 at one corner of the cell with that key.
#[inline(always)]
fn knot(cell: u32, number: u32) -> f32 {
    mixed(key(corner(number), cell)) as i32 as f32 * (1.0 / i32::MAX as f32)
}

/// Smooth value noise from -1 to 1, with features one unit across, and its gradient.
#[inline(always)]
pub fn lumps(at: Vec3, seed: u32) -> (f32, Vec3) {
    let (cell, within) = split(at, seed);
    let (ease, rate) = (within * within * (3.0 - 2.0 * within), 6.0 * within * (1.0 - within));
    let [a, b, c, d] = [knot(cell, 0), knot(cell, 1), knot(cell, 2), knot(cell, 3)];
    let rise = [knot(cell, 4) - a, knot(cell, 5) - b, knot(cell, 6) - c, knot(cell, 7) - d];
    let [a, b, c, d] = [a + rise[0] * ease.z, b + rise[1] * ease.z, c + rise[2] * ease.z, d + rise[3] * ease.z];
    let (near, far) = (lerp(a, b, ease.x), lerp(c, d, ease.x));
    let deep = lerp(lerp(rise[0], rise[1], ease.x), lerp(rise[2], rise[3], ease.x), ease.y);
    (lerp(near, far, ease.y), Vec3::new(lerp(b - a, d - c, ease.y), far - near, deep) * rate)
}

/// Value noise along a line, and its slope.
#[inline(always)]
pub fn bands(at: f32, seed: u32) -> (f32, f32) {
    let (cell, Vec3 { x: within, .. }) = split(Vec3::new(at, 0.0, 0.0), seed);
    let (low, high) = (knot(cell, 0), knot(cell, 1));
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

/// From the feature point of one corner of a cell to a place `within` the cell.
#[inline(always)]
fn from_feature(cell: u32, within: Vec3, number: u32) -> Vec3 {
    within - (corner(number).as_vec3() + scattered(key(corner(number), cell)) * 0.33)
}

/// Takes one more corner into the least two squared distances. Each carries its corner's number in its last bits.
#[inline(always)]
fn rank([nearest, second]: [u32; 2], cell: u32, within: Vec3, number: u32) -> [u32; 2] {
    let ranked = from_feature(cell, within, number).length_squared().to_bits() & !7 | number;
    [nearest.min(ranked), second.min(nearest.max(ranked))]
}

/// The Worley cell that holds a place. Only eight feature points are tested, so each is jittered by no more than a third of a cell.
#[inline(always)]
pub fn worley(at: Vec3, seed: u32) -> WorleyCell {
    let (cell, within) = split(at, seed);
    // A loop here would keep the caller's from becoming SIMD.
    macro_rules! rank_all {
        ($($number:literal)*) => {{
            let least = [u32::MAX; 2];
            $(let least = rank(least, cell, within, $number);)*
            least
        }};
    }
    let [nearest, second] = rank_all!(0 1 2 3 4 5 6 7);
    WorleyCell {
        bits: mixed(key(corner(nearest & 7), cell)),
        offset: from_feature(cell, within, nearest & 7),
        border: (f32::from_bits(second) - f32::from_bits(nearest)) * 0.5,
    }
}
