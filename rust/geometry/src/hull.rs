//! The triangles of a collision shape, for rays and navigation. Convex hulls are built incrementally.

use glam::{DVec3, Vec3, vec3};

use crate::{Aabb, Shape};

/// A point is on a face if its distance is under this fraction of the hull's size.
const FLUSH: f64 = 1e-7;

fn normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

/// Anticlockwise from outside. Points in one plane give that plane's two sides, or nothing.
fn hull(points: &[DVec3]) -> Vec<[DVec3; 3]> {
    let farthest =
        |measure: &dyn Fn(DVec3) -> f64| points.iter().copied().max_by(|&a, &b| measure(a).total_cmp(&measure(b)));
    let Some(a) = farthest(&|point| point.x) else { return Vec::new() };
    let b = farthest(&|point| point.distance(a)).unwrap_or(a);
    let c = farthest(&|point| (point - a).cross(b - a).length()).unwrap_or(a);
    let apex = farthest(&|point| (point - a).dot(normal([a, b, c])).abs());
    let mut faces = vec![[a, b, c], [a, c, b]];
    for point in apex.into_iter().chain(points.iter().copied()) {
        let seen: Vec<_> =
            faces.extract_if(.., |face| (point - face[0]).dot(normal(*face)) > a.distance(b) * FLUSH).collect();
        let edges: Vec<[DVec3; 2]> = seen.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        faces.extend(
            edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from])).map(|&[from, to]| [from, to, point]),
        );
    }
    faces.retain(|&face| normal(face) != DVec3::ZERO);
    faces
}

/// Those of `points` that are farthest in each of 98 directions. Physics slows with a hull's points.
pub fn outermost(points: &[Vec3]) -> Vec<Vec3> {
    let steps = (0..125).map(|index| vec3((index % 5) as f32, (index / 5 % 5) as f32, (index / 25) as f32) - 2.0);
    let size = Aabb::around(points.iter().copied()).size().max(Vec3::splat(1e-4));
    let farthest = |towards: Vec3| points.iter().max_by(|a, b| a.dot(towards / size).total_cmp(&b.dot(towards / size)));
    let mut kept = Vec::new();
    for &point in steps.filter(|step| step.abs().max_element() == 2.0).filter_map(farthest) {
        kept.extend((!kept.contains(&point)).then_some(point));
    }
    kept
}

impl Shape {
    /// The points whose convex hull is this shape, or wraps it, in the piece's space.
    pub fn corners(&self) -> Vec<Vec3> {
        match self {
            Self::Cuboid { size, place } => {
                let corner = |index: u32| Vec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -0.5 } else { 0.5 }));
                (0..8).map(|index| place.transform_point3(corner(index) * *size)).collect()
            }
            Self::Hull(points) => points.clone(),
            Self::Concave(faces) => outermost(faces.as_flattened()),
        }
    }

    /// Its triangles in its piece's space, anticlockwise from outside.
    pub fn faces(&self) -> Vec<[Vec3; 3]> {
        if let Self::Concave(faces) = self {
            return faces.clone();
        }
        let points: Vec<DVec3> = self.corners().into_iter().map(|corner| corner.as_dvec3()).collect();
        hull(&points).into_iter().map(|face| face.map(|corner| corner.as_vec3())).collect()
    }
}
