//! Gullies and ribs that run down any slope, after Johansen's erosion filter.
//!
//! Each octave is a triangle wave across the slope. Its own slope steers the next octave, so small gullies branch off
//! large ones. The wave's phase is blended between the corners of a lattice, so that it can follow a curving slope.

use glam::{DVec2, Vec2};
use strewn_geometry::Hash;

/// A lattice cell's side, in wavelengths. Larger cells give longer gullies, which warp more where the slope turns.
const CELL_WAVES: f32 = 1.4;
/// The wave's amplitude over its wavelength, on a slope of 45 degrees.
const DEPTH: f32 = 0.085;

/// The metres to add to ground with this `gradient`. Each of the `octaves` has half the wavelength of the last.
#[inline]
pub fn gullies(seed: Hash, at: DVec2, mut gradient: Vec2, mut wavelength: f32, octaves: u32) -> f32 {
    let (mut height, mut depth) = (0.0, DEPTH * gradient.length().min(1.0));
    for octave in 0..octaves {
        let across = gradient.normalize_or_zero().perp();
        let phasor = phasor(seed.with(octave.into()), at / f64::from(wavelength * CELL_WAVES), across * CELL_WAVES);
        // Where the corners cancel, the phase is undefined and the wave fades out.
        let wave = phasor / phasor.abs().element_sum().max(0.6);
        height += wavelength * depth * wave.x;
        gradient -= across * (4.5 * depth * wave.y / (wave.y.abs() + 0.25));
        wavelength *= 0.5;
        depth *= 1.1;
    }
    height
}

/// The cosine and sine of a wave of `frequency`, blended between the four corners round `at`.
#[inline]
fn phasor(seed: Hash, at: DVec2, frequency: Vec2) -> Vec2 {
    // Turned off the axes, and shifted so that truncating rounds down.
    let at = DVec2::new(0.8, 0.6).rotate(at) + f64::from(1 << 24);
    let (cell, frequency) = (at.as_ivec2(), Vec2::new(0.8, 0.6).rotate(frequency));
    let within = (at - cell.as_dvec2()).as_vec2();
    let eased = within * within * (3.0 - 2.0 * within);
    let corner = |x: i32, z: i32| {
        let turns = (within - Vec2::new(x as f32, z as f32)).dot(frequency) + seed.at(cell.x + x, cell.y + z).unit();
        Vec2::new(sine(turns + 0.25), sine(turns))
    };
    let row = |z| corner(0, z) * (1.0 - eased.x) + corner(1, z) * eased.x;
    row(0) * (1.0 - eased.y) + row(1) * eased.y
}

/// Two parabolas that are close to the sine of a number of `turns` above -8.
#[inline]
fn sine(turns: f32) -> f32 {
    let turns = turns + 8.0;
    let centred = 1.0 - 2.0 * (turns - turns as i32 as f32);
    4.0 * centred * (1.0 - centred.abs())
}
