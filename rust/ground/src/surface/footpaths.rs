//! Footpaths that wander over gentle ground, along the zero contour of a noise. They only wear the ground, and lead nowhere.

use glam::{DVec2, Vec2};
use strewn_geometry::{Hash, Noise, smoothstep};

use super::samples::Samples;
use super::write_back::WORN;

/// Metres from the middle of a path to the end of its verge.
const REACH: f32 = 2.1;
/// Metres from one small bend to the next.
const BEND: f64 = 23.0;

/// Wears paths that are about `spacing` metres apart.
pub(super) fn wear(spacing: f64, seed: u64, samples: &mut Samples) {
    let (step, size) = (samples.grid.step as f32, spacing.max(10.0) * 2.0);
    if spacing == 0.0 || step > REACH * 2.0 {
        return;
    }
    let [course, bends] = [1, 2].map(|salt| Noise::new(Hash::new(seed).with(salt)));
    let combined = |course: f32, bends: f32| course - 0.5 + (bends - 0.5) * (5.0 / size) as f32;
    let field = |at: DVec2| combined(course.even(at / size), bends.even(at / BEND));
    // On a coarse grid a path is wider and fainter, or it would break into dots.
    let reach = REACH.max(step * 1.5);
    let noises = samples.grid.noise(course, size).into_iter().zip(samples.grid.noise(bends, BEND));
    for (index, value) in noises.map(|(course, bends)| combined(course, bends)).enumerate() {
        // The field is never steeper than this.
        if value.abs() < reach * 8.0 / size as f32 {
            let at = samples.grid.point(index);
            let slope =
                Vec2::new(field(at + DVec2::X * 0.5) - value, field(at + DVec2::Y * 0.5) - value).length() * 2.0;
            let is_walked =
                smoothstep(27.0, 19.0, samples.slopes[index]) * smoothstep(0.8, 1.6, samples.above_sea(index));
            let share = smoothstep(reach, 0.0, value.abs() / slope.max(0.5 / size as f32)) * is_walked * REACH / reach;
            samples.maps[WORN][index] = samples.maps[WORN][index].max(share);
        }
    }
}
