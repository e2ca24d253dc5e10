//! Keeps each generated LOD of a model as large on screen as the finest. Simplifying shrinks solids, and grown cards overlap.

use std::collections::HashMap;

use glam::Vec3;
use strewn_geometry::impostor::{self, Cylinder, Surface, View};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Aabb, triangle};

/// The sine of each view's angle over the horizon.
const RISES: [f32; 6] = [0.1, 0.1, 0.1, 0.3, 0.5, 0.9];
/// Pixels along each side of a view.
const SIDE: usize = 64;
/// The search ends within this share of the finest LOD's cover.
const CLOSE_ENOUGH: f32 = 0.02;
/// A LOD that is farther than this from it in some view is not used.
const MOST_GAP: f32 = 0.15;
/// How far the growth moves after each try.
const STEPS: [f32; 5] = [0.5, 0.25, 0.125, 0.0625, 0.0];

/// The pixels that a model's finest LOD covers, from several sides.
pub struct Cover {
    views: [View; RISES.len()],
    pixels: [f32; RISES.len()],
}

fn pixels(surfaces: &[Surface], view: &View) -> f32 {
    impostor::render(surfaces, view, SIDE).iter().flatten().count() as f32
}

impl Cover {
    /// Measures the `finest` LOD.
    pub fn of(finest: &[Surface]) -> Self {
        let bounds = Cylinder::around(finest.iter().flat_map(|surface| surface.mesh.positions.iter().copied()));
        let views = std::array::from_fn(|index| {
            let (level, rise) = (bearing(0.05 + index as f32 * 0.382), RISES[index]);
            View::from((level * (1.0 - rise * rise).sqrt()).with_y(rise), bounds)
        });
        Self { pixels: views.each_ref().map(|view| pixels(finest, view)), views }
    }

    /// The least and the greatest share by which `surfaces` cover more than the finest LOD, among the views.
    fn gaps(&self, surfaces: &[Surface]) -> [f32; 2] {
        let gap = |(view, own): (&View, f32)| (pixels(surfaces, view) - own) / own.max(SIDE as f32);
        let all = self.views.iter().zip(self.pixels).map(gap);
        all.fold([f32::MAX, f32::MIN], |[least, most], gap| [least.min(gap), most.max(gap)])
    }

    /// The growth from -1 to 1 at which `lod` has this cover, if there is one. A greater growth must cover more.
    pub fn fit(&self, lod: impl Fn(f32) -> Vec<Surface>) -> Option<f32> {
        let (mut growth, mut best) = (0.0, (f32::MAX, 0.0));
        for step in STEPS {
            let [least, most] = self.gaps(&lod(growth));
            if most.max(-least) < best.0 {
                best = (most.max(-least), growth);
            }
            if least.midpoint(most).abs() < CLOSE_ENOUGH {
                break;
            }
            growth -= step.copysign(least + most);
        }
        (best.0 <= MOST_GAP).then_some(best.1)
    }
}

/// Moves the corners of the clockwise triangles of `indices` outwards by `distance`, within `bounds`. No seam opens.
pub fn inflate(positions: &mut [Vec3], indices: &[i32], distance: f32, bounds: Aabb) {
    let point = |at: Vec3| at.to_array().map(f32::to_bits);
    let mut normals = HashMap::<_, Vec3>::new();
    for face in indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| positions[index as usize])) {
        let normal = -triangle::doubled_area(face).normalize_or_zero();
        face.into_iter().for_each(|at| *normals.entry(point(at)).or_default() += normal);
    }
    for at in positions {
        let normal = normals.get(&point(*at)).map_or(Vec3::ZERO, |normal| normal.normalize_or_zero());
        *at = (*at + normal * distance).clamp(bounds.min, bounds.max);
    }
}
