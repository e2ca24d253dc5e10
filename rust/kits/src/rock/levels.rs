//! Simplifies a rock's surface to each budget in turn, and unwraps the three LODs into one atlas.

use glam::{DVec3, Vec3, Vec3Swizzles};
use strewn_geometry::atlas::{self, UnwrapInput};
use strewn_geometry::shell::{Rules, Simplifier};
use strewn_geometry::{Mesh, Shell, triangle};

use super::Rock;
use super::extents::Extents;

/// Texels along a metre of each LOD, relative to the finest. A coarser LOD is only seen from further off.
const DENSITIES: [f32; 3] = [1.0, 0.3, 0.16];

/// The distance at which each LOD ends.
pub fn reaches(rock: &Rock) -> [f32; 3] {
    let across = libm::cbrtf(rock.size.element_product()).max(rock.size.max_element() * 0.5);
    [10.0 + 11.0 * across, 30.0 + 45.0 * across, f32::INFINITY]
}

pub fn meshes(rock: &Rock, skin: Shell) -> Vec<Mesh> {
    let extents = Extents::new(rock);
    let allows = |face: [DVec3; 3]| {
        let face = face.map(|corner| corner.as_vec3());
        let fits =
            |corner: &Vec3| extents.bounds.contains(*corner) && corner.xz().length() <= extents.radius_at(corner.y);
        face.iter().all(fits) && !extents.cuttings().any(|cutting| triangle::enters(face, cutting))
    };
    // How much of a face is likely to be seen.
    let exposure = |face: [Vec3; 3]| {
        let heights = Vec3::from(face.map(|corner| corner.y / extents.depth()));
        match (extents.lying, heights.max_element(), heights.element_sum() / 3.0) {
            (true, ..-0.3, _) => 0.7,
            (false, ..-0.95, _) => 0.1,
            (false, ..0.05, ..-0.25) => 0.5,
            _ => 1.0,
        }
    };
    let weight = |face: [DVec3; 3]| f64::from(exposure(face.map(|corner| corner.as_vec3()))).max(0.4);
    let anchored = |point: DVec3| extents.is_on_sole(point.as_vec3());
    let mut simplifier = Simplifier::new(skin, Rules { weight: &weight, allows: &allows, anchored: &anchored });
    let shells = rock.budgets.map(|budget| simplifier.reduce(budget as usize));

    let densities = DENSITIES.map(|density| move |face| density * exposure(face));
    let crease = libm::cosf((12.0 + 16.0 * rock.family.weathering).to_radians());
    let inputs = [0, 1, 2].map(|level| UnwrapInput {
        shell: &shells[level],
        density: &densities[level],
        smooth_cosine: if level == 0 { crease } else { 0.5 },
    });
    atlas::unwrap(&inputs, rock.texture_size as usize)
}
