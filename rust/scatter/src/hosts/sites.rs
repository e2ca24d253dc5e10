//! Points on a surface, about evenly spread.
//!
//! Each triangle takes the points of a jittered lattice in the plane that it faces most. So they do not depend on how the surface is
//! cut into triangles, nor on which part of it is asked for.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use strewn_geometry::{Aabb, Hash, Rect, triangle};

use super::Face;

/// The least that a unit normal can have along its chief axis.
const LEAST_FACING: f32 = 0.577_350_3;

/// One point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub at: Vec3,
    pub normal: Vec3,
    pub color: Vec4,
    pub hash: Hash,
}

/// Passes `take` the sites of `face` that are over `rect`. There is one for each `spacing` squared of its area.
pub(crate) fn sites(face: &Face, spacing: f32, hash: Hash, rect: Rect, mut take: impl FnMut(Site)) {
    let Some(normal) = triangle::doubled_area(face.corners).try_normalize() else { return };
    let (axis, step) = (normal.abs().max_position(), spacing * LEAST_FACING.sqrt());
    let flat = |at: Vec3| [at.zy(), at.xz(), at.xy()][axis];
    let (Aabb { min, max }, [a, b, c]) = (Aabb::around(face.corners), face.corners.map(flat));
    let corner = |at: glam::DVec2, height: f32| Vec3::new(at.x as f32, height, at.y as f32);
    let [low, high] = [min.max(corner(rect.min, min.y)), max.min(corner(rect.max, max.y))]
        .map(|at| (flat(at) / step).floor().as_ivec2());
    let (hash, area) = (hash.with(axis as u64 * 2 + u64::from(normal[axis] < 0.0)), (b - a).perp_dot(c - a));
    for (u, v) in (low.y..=high.y).flat_map(|v| (low.x..=high.x).map(move |u| (u, v))) {
        let square = hash.at(u, v);
        let point = (Vec2::new(u as f32, v as f32) + Vec2::new(square.with(0).unit(), square.with(1).unit())) * step;
        let weights = Vec3::new(
            (b - point).perp_dot(c - point),
            (c - point).perp_dot(a - point),
            (a - point).perp_dot(b - point),
        ) / area;
        // A slanted face has more area than its shadow on the lattice, so it keeps more of the points.
        if weights.min_element() < 0.0 || square.with(2).unit() * normal[axis].abs() > LEAST_FACING {
            continue;
        }
        let at = face.corners[0] * weights.x + face.corners[1] * weights.y + face.corners[2] * weights.z;
        if rect.contains(at.xz().as_dvec2()) {
            // Two floors, one over the other, have the same squares.
            let storey = (at[axis] / spacing + 0.37).floor() as i64;
            take(Site { at, normal, color: face.color(weights), hash: square.with(storey as u64).with(3) });
        }
    }
}
