//! Geometric queries on one or two triangles.

use glam::{Vec2, Vec3};

use crate::Aabb;

/// The face normal, with a length of twice the area.
#[inline]
pub fn doubled_area([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// Intersects a line with a triangle. Returns the multiple of `direction` from `origin`, and the barycentric weights.
#[inline]
pub fn hit([a, b, c]: [Vec3; 3], origin: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
    let (ab, ac, from) = (b - a, c - a, origin - a);
    let (across, up) = (direction.cross(ac), from.cross(ab));
    let scale = ab.dot(across).recip();
    let (u, v) = (from.dot(across) * scale, direction.dot(up) * scale);
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then(|| (ac.dot(up) * scale, Vec3::new(1.0 - u - v, u, v)))
}

/// The point between `from` and `to` that is nearest to `point`.
#[inline]
pub fn nearest_on_segment([from, to]: [Vec3; 2], point: Vec3) -> Vec3 {
    let along = to - from;
    from + along * ((point - from).dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The distance from `point` to the triangle.
pub fn distance(face @ [a, b, c]: [Vec3; 3], point: Vec3) -> f32 {
    match hit(face, point, doubled_area(face).normalize_or_zero()) {
        Some((height, _)) => height.abs(),
        None => [[a, b], [b, c], [c, a]]
            .map(|side| nearest_on_segment(side, point).distance(point))
            .into_iter()
            .fold(f32::INFINITY, f32::min),
    }
}

/// Whether the triangle intersects `bounds`, by the separating axis test.
pub fn enters(face: [Vec3; 3], bounds: Aabb) -> bool {
    if !Aabb::around(face).touches(bounds) {
        return false;
    }
    let ([a, b, c], half) = (face.map(|corner| corner - bounds.centre()), bounds.size() * 0.5);
    let crossings = [b - a, c - b, a - c].into_iter().flat_map(|side| Vec3::AXES.map(|axis| side.cross(axis)));
    crossings.chain([doubled_area(face)]).all(|axis| {
        let (along, reach) = (Vec3::new(a.dot(axis), b.dot(axis), c.dot(axis)), half.dot(axis.abs()));
        along.min_element() <= reach && along.max_element() >= -reach
    })
}

/// Whether two anticlockwise triangles share more than a border.
pub fn overlap(a: &[Vec2; 3], b: &[Vec2; 3]) -> bool {
    let divides = |own: &[Vec2; 3], other: &[Vec2; 3]| {
        (0..3).any(|index| {
            let side = own[(index + 1) % 3] - own[index];
            other.iter().all(|&corner| side.perp_dot(corner - own[index]) <= side.length_squared() * 1e-4)
        })
    };
    !divides(a, b) && !divides(b, a)
}

/// Whether two triangles cross, or a corner of one is within `reach` of the other.
pub fn touch(a: [Vec3; 3], b: [Vec3; 3], reach: f32) -> bool {
    let reaches = |own: [Vec3; 3], other: [Vec3; 3]| {
        (0..3).any(|index| {
            let crossing = hit(other, own[index], own[(index + 1) % 3] - own[index]);
            crossing.is_some_and(|(share, _)| (0.0..=1.0).contains(&share)) || distance(other, own[index]) <= reach
        })
    };
    reaches(a, b) || reaches(b, a)
}
