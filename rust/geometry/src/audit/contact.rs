//! The faults that lie between faces: those that coincide, and parts that touch nothing.

use glam::{Vec2, Vec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{Fault, Parts};
use crate::groups::Links;
use crate::{Aabb, triangle};

/// Parts touch within this fraction of the whole mesh's size.
const TOUCHING: f32 = 1e-3;
/// Faces are coplanar within this fraction of the mesh's size.
const FLUSH: f32 = 2e-6;

type Tree = RTree<GeomWithData<Rectangle<[f32; 3]>, usize>>;

fn near(tree: &Tree, bounds: Aabb) -> impl Iterator<Item = usize> {
    tree.locate_in_envelope_intersecting(&AABB::from_corners(bounds.min.into(), bounds.max.into()))
        .map(|entry| entry.data)
}

/// Whether two triangles are duplicates, in either winding, or face the same way and would z-fight.
fn coincide(a: [Vec3; 3], b: [Vec3; 3], flush: f32) -> bool {
    let normal = triangle::doubled_area(a).normalize_or_zero();
    if normal == Vec3::ZERO || b.iter().any(|&corner| (corner - a[0]).dot(normal).abs() > flush) {
        return false;
    }
    let across = normal.any_orthonormal_vector();
    let flat =
        |face: [Vec3; 3]| face.map(|at| Vec2::new((at - a[0]).dot(across), (at - a[0]).dot(normal.cross(across))));
    a.iter().all(|corner| b.contains(corner))
        || (triangle::doubled_area(b).dot(normal) > 0.0 && triangle::overlap(&flat(a), &flat(b)))
}

/// The solids that contain `point`: an upward ray leaves such a solid more often than it enters.
fn holders(parts: &Parts, tree: &Tree, point: Vec3) -> Vec<usize> {
    let mut crossings: Vec<(usize, f32)> = near(tree, Aabb { min: point, max: point.with_y(f32::MAX) })
        .filter(|&index| triangle::hit(parts.faces[index], point, Vec3::Y).is_some_and(|(height, _)| height > 0.0))
        .map(|index| (parts.owners[index], triangle::doubled_area(parts.faces[index]).y.signum()))
        .collect();
    crossings.sort_by_key(|crossing| crossing.0);
    let held =
        crossings.chunk_by(|a, b| a.0 == b.0).filter(|run| run.iter().map(|crossing| crossing.1).sum::<f32>() > 0.0);
    held.map(|run| run[0].0).filter(|&part| !parts.sheets[part]).collect()
}

pub(super) fn faults(parts: &Parts) -> Vec<(Fault, usize)> {
    let size = Aabb::around(parts.faces.iter().flatten().copied()).size().max_element();
    let (reach, ground) = (size * TOUCHING, parts.members.len());
    let entry = |(index, &face): (usize, &[Vec3; 3])| {
        let bounds = Aabb::around(face);
        GeomWithData::new(Rectangle::from_corners(bounds.min.into(), bounds.max.into()), index)
    };
    let tree = Tree::bulk_load(parts.faces.iter().enumerate().map(entry).collect());

    let (mut links, mut faults) = (Links::new(ground + 1), Vec::new());
    for (index, (&face, &part)) in parts.faces.iter().zip(&parts.owners).enumerate() {
        let bounds = Aabb::around(face).grown(reach);
        if bounds.min.y <= 0.0 {
            links.link(part, ground);
        }
        for other in near(&tree, bounds).filter(|&other| other < index) {
            let (theirs, owner) = (parts.faces[other], parts.owners[other]);
            // A sheet may be drawn once for each of its sides.
            let backed = parts.sheets[part] && triangle::doubled_area(face).dot(triangle::doubled_area(theirs)) < 0.0;
            if links.root(part) != links.root(owner) && triangle::touch(face, theirs, reach) {
                links.link(part, owner);
            }
            if !backed && coincide(face, theirs, size * FLUSH) {
                faults.push((Fault::Coincident, index));
                break;
            }
        }
    }
    for (part, members) in parts.members.iter().enumerate() {
        if links.root(part) != links.root(ground) {
            // Off the triangle's middle, which in a regular mesh is often right under an edge.
            let [a, b, c] = parts.faces[members[0]];
            holders(parts, &tree, a * 0.291 + b * 0.337 + c * 0.372)
                .into_iter()
                .for_each(|holder| links.link(part, holder));
        }
    }
    let floating = (0..ground).filter(|&part| links.root(part) != links.root(ground));
    faults.extend(floating.map(|part| (Fault::Floating, parts.members[part][0])));
    faults
}
