//! Leaves no card in the air. A coarse level drops the twigs that some grew on.

use std::ops::Range;

use glam::Vec3;
use strewn_geometry::{Aabb, Mesh, triangle};

/// A sheet that is not yet held up.
struct Loose {
    triangles: Range<usize>,
    /// The shortest move found that would attach it: its length squared, the vertex, and where that would go.
    pull: (f32, usize, Vec3),
}

impl Loose {
    fn consider(&mut self, mesh: &Mesh, holds: &[Vec3], floor: f32) {
        for &corner in mesh.triangles[self.triangles.clone()].iter().flatten() {
            let at = mesh.positions[corner as usize];
            for &to in holds.iter().chain([&at.with_y(floor)]) {
                if at.distance_squared(to) < self.pull.0 {
                    self.pull = (at.distance_squared(to), corner as usize, to);
                }
            }
        }
    }
}

/// Pulls one corner of each sheet that touches nothing onto the nearest thing that is held up: the ground, wood, or
/// another sheet. All solids are taken to be held up, and each sheet must have vertices of its own.
pub fn attach(mesh: &mut Mesh) {
    let face = |mesh: &Mesh, index: usize| mesh.triangles[index].map(|corner| mesh.positions[corner as usize]);
    let reach = mesh.bounds().size().max_element() * 2e-4;
    let unmeasured = |triangles| Loose { triangles, pull: (f32::INFINITY, 0, Vec3::ZERO) };
    let mut loose: Vec<Loose> = mesh.sheets.iter().cloned().map(unmeasured).collect();
    let mut is_wood = vec![true; mesh.triangles.len()];
    mesh.sheets.iter().for_each(|sheet| is_wood[sheet.clone()].fill(false));
    let boxed = |face: [Vec3; 3]| (face, Aabb::around(face).grown(reach));
    let mut held: Vec<_> =
        (0..is_wood.len()).filter(|&index| is_wood[index]).map(|index| boxed(face(mesh, index))).collect();
    // How many of those the loose have been tested against, and measured to.
    let (mut tried, mut measured) = (0, 0);
    while !loose.is_empty() {
        let (fresh, mut caught) = (&held[tried..], Vec::new());
        loose.retain(|Loose { triangles, .. }| {
            let touches = |(own, bounds): ([Vec3; 3], Aabb)| {
                bounds.min.y < -reach
                    || fresh.iter().any(|(other, theirs)| theirs.touches(bounds) && triangle::touch(own, *other, reach))
            };
            let is_caught = triangles.clone().any(|index| touches(boxed(face(mesh, index))));
            caught.extend(triangles.clone().filter(|_| is_caught));
            !is_caught
        });
        tried = held.len();
        if caught.is_empty() {
            // A face's middle, so that it is not on an edge by a rounding.
            let holds: Vec<Vec3> = held[measured..].iter().map(|(face, _)| face.iter().sum::<Vec3>() / 3.0).collect();
            measured = held.len();
            loose.iter_mut().for_each(|sheet| sheet.consider(mesh, &holds, -reach * 2.0));
            let nearest = (0..loose.len()).min_by_key(|&number| loose[number].pull.0.to_bits());
            let Some(Loose { triangles, pull: (_, corner, to) }) = nearest.map(|number| loose.swap_remove(number))
            else {
                return;
            };
            mesh.positions[corner] = to;
            caught.extend(triangles);
        }
        held.extend(caught.into_iter().map(|index| boxed(face(mesh, index))));
    }
}
