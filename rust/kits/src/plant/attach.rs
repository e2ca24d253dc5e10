//! Leaves no card in the air. A coarse level drops the twigs that some grew on.

use glam::Vec3;
use strewn_geometry::{Aabb, Mesh, triangle};

/// Pulls one corner of each sheet that touches nothing onto the nearest thing that is held up: the ground, wood, or
/// another sheet. All solids are taken to be held up, and each sheet must have vertices of its own.
pub fn attach(mesh: &mut Mesh) {
    let face = |mesh: &Mesh, index: usize| mesh.triangles[index].map(|corner| mesh.positions[corner as usize]);
    let reach = mesh.bounds().size().max_element() * 2e-4;
    let mut loose = mesh.sheets.clone();
    let mut is_wood = vec![true; mesh.triangles.len()];
    loose.iter().for_each(|sheet| is_wood[sheet.clone()].fill(false));
    let boxed = |face: [Vec3; 3]| (face, Aabb::around(face).grown(reach));
    let mut held: Vec<_> =
        (0..is_wood.len()).filter(|&index| is_wood[index]).map(|index| boxed(face(mesh, index))).collect();
    let mut tried = 0;
    while !loose.is_empty() {
        let (fresh, mut caught) = (&held[tried..], Vec::new());
        loose.retain(|sheet| {
            let touches = |(own, bounds): ([Vec3; 3], Aabb)| {
                bounds.min.y < -reach
                    || fresh.iter().any(|(other, theirs)| theirs.touches(bounds) && triangle::touch(own, *other, reach))
            };
            let is_caught = sheet.clone().any(|index| touches(boxed(face(mesh, index))));
            caught.extend(sheet.clone().filter(|_| is_caught));
            !is_caught
        });
        tried = held.len();
        if caught.is_empty() {
            let corners = loose.iter().enumerate().flat_map(|(number, sheet)| {
                mesh.triangles[sheet.clone()].iter().flatten().map(move |&corner| (number, corner as usize))
            });
            // A face's middle, so that it is not on an edge by a rounding.
            let holds = |at: Vec3| {
                held.iter().map(|(face, _)| face.iter().sum::<Vec3>() / 3.0).chain([at.with_y(-reach * 2.0)])
            };
            let moves =
                corners.flat_map(|(number, corner)| holds(mesh.positions[corner]).map(move |to| (number, corner, to)));
            let shortest = moves.min_by_key(|&(_, corner, to)| mesh.positions[corner].distance_squared(to).to_bits());
            let Some((number, corner, to)) = shortest else { return };
            mesh.positions[corner] = to;
            caught.extend(loose.swap_remove(number));
        }
        held.extend(caught.into_iter().map(|index| boxed(face(mesh, index))));
    }
}
