//! Attaches floating leaf cards. A coarse LOD drops the twigs that some cards grew on.

use std::ops::Range;

use glam::Vec3;
use strewn_geometry::{Aabb, Mesh, triangle};

/// A card that is not yet supported.
struct DetachedCard {
    triangles: Range<usize>,
    /// The shortest move found that would attach the card: its squared length, the vertex, and the vertex's target.
    pull: (f32, usize, Vec3),
}

impl DetachedCard {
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

/// Pulls one corner of each floating card onto the nearest support: the ground, wood, or a supported card. All solids count
/// as supported, and each card must have vertices of its own.
pub fn attach(mesh: &mut Mesh) {
    let face = |mesh: &Mesh, index: usize| mesh.triangles[index].map(|corner| mesh.positions[corner as usize]);
    let reach = mesh.bounds().size().max_element() * 2e-4;
    let unmeasured = |triangles| DetachedCard { triangles, pull: (f32::INFINITY, 0, Vec3::ZERO) };
    let mut loose: Vec<DetachedCard> = mesh.sheets.iter().cloned().map(unmeasured).collect();
    let mut is_wood = vec![true; mesh.triangles.len()];
    mesh.sheets.iter().for_each(|sheet| is_wood[sheet.clone()].fill(false));
    let boxed = |face: [Vec3; 3]| (face, Aabb::around(face).grown(reach));
    let mut held: Vec<_> =
        (0..is_wood.len()).filter(|&index| is_wood[index]).map(|index| boxed(face(mesh, index))).collect();
    // How many supports the detached cards have been tested against, and measured to.
    let (mut tried, mut measured) = (0, 0);
    while !loose.is_empty() {
        let (fresh, mut caught) = (&held[tried..], Vec::new());
        loose.retain(|DetachedCard { triangles, .. }| {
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
            // A face's centre, so that rounding cannot leave the card on an edge.
            let holds: Vec<Vec3> = held[measured..].iter().map(|(face, _)| face.iter().sum::<Vec3>() / 3.0).collect();
            measured = held.len();
            loose.iter_mut().for_each(|sheet| sheet.consider(mesh, &holds, -reach * 2.0));
            let nearest = (0..loose.len()).min_by_key(|&number| loose[number].pull.0.to_bits());
            let Some(DetachedCard { triangles, pull: (_, corner, to) }) =
                nearest.map(|number| loose.swap_remove(number))
            else {
                return;
            };
            mesh.positions[corner] = to;
            caught.extend(triangles);
        }
        held.extend(caught.into_iter().map(|index| boxed(face(mesh, index))));
    }
}
