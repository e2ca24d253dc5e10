//! Keeps each generated LOD of a model as large on screen as the finest. Simplifying shrinks solids, and grown cards overlap.

use std::collections::HashMap;

use glam::Vec3;
use strewn_geometry::impostor::{self, Cylinder, Surface, View};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Aabb, triangle};

/// The sine of each view's angle over the horizon.
const RISES: [f32; 9] = [0.1, 0.1, 0.1, 0.1, 0.3, 0.5, 0.7, 0.8, 0.95];
/// Those from this one on are from above.
const FIRST_STEEP: usize = 6;
/// Pixels along each side of a view.
const SIDE: usize = 64;
/// The search ends within this share of the finest LOD's cover.
const CLOSE_ENOUGH: f32 = 0.02;
/// A LOD that is farther than this from it in some view is not used. That leaves room within 15% for the sides in between.
const MOST_GAP: f32 = 0.125;
/// How far the growth and the flattening move after each try.
const STEPS: [f32; 6] = [0.5, 0.25, 0.15, 0.1, 0.05, 0.0];

/// How a LOD is reshaped to have the finest's cover. Each is from -1 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fit {
    /// More of it covers more from every side.
    pub growth: f32,
    /// More of it covers more from above, and less from the side.
    pub flattening: f32,
}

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

    /// The share by which `surfaces` cover more than the finest LOD, in each view.
    fn gaps(&self, surfaces: &[Surface]) -> [f32; RISES.len()] {
        let gap = |view: &View, own: f32| (pixels(surfaces, view) - own) / own.max(SIDE as f32);
        std::array::from_fn(|index| gap(&self.views[index], self.pixels[index]))
    }

    /// The fit with which `lod` has this cover, if there is one.
    pub fn fit(&self, lod: impl Fn(Fit) -> Vec<Surface>) -> Option<Fit> {
        let middle = |gaps: &[f32]| {
            let [least, most] = [f32::min, f32::max].map(|pick| gaps.iter().copied().reduce(pick).unwrap_or_default());
            least.midpoint(most)
        };
        let (mut fit, mut best) = (Fit::default(), (f32::MAX, Fit::default()));
        for step in STEPS {
            let gaps = self.gaps(&lod(fit));
            let worst = gaps.into_iter().map(f32::abs).fold(0.0, f32::max);
            if worst < best.0 {
                best = (worst, fit);
            }
            let (low, steep) = gaps.split_at(FIRST_STEEP);
            let errors = [middle(&gaps), (middle(steep) - middle(low)) / 2.0];
            let [growth, flattening] =
                errors.map(|own| if own.abs() < CLOSE_ENOUGH { 0.0 } else { step.copysign(own) });
            if growth == 0.0 && flattening == 0.0 {
                break;
            }
            fit = Fit {
                growth: (fit.growth - growth).clamp(-1.0, 1.0),
                flattening: (fit.flattening - flattening).clamp(-1.0, 1.0),
            };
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
