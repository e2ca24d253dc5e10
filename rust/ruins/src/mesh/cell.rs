//! Where the surface crosses an edge, and the one vertex that represents it in a cell (Ju and others, "Dual contouring of
//! Hermite data", 2002).

use glam::{IVec3, Mat3, Vec3};
use strewn_geometry::Aabb;

use crate::Material;
use crate::field::{Surface, Tape};

/// A crossing is found to this share of a voxel, or for this many tries.
const PRECISION: f32 = 0.002;
const MOST_TRIES: usize = 12;
/// Planes that differ by less than this do not pull a vertex along them.
const DAMPING: f32 = 0.04;
/// How many cells outside its own a point may be. A sharp edge often clips a cell without crossing its edges.
const STRAY: f32 = 0.9;

/// Where the surface crosses one edge.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub point: Vec3,
    pub normal: Vec3,
    pub surface: Surface,
}

/// The two axes round `axis`, in right-handed order.
#[inline]
pub fn sides(axis: usize) -> [IVec3; 2] {
    [IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3]]
}

/// From a cell's first corner to the start of one of its four edges along `axis`.
#[inline]
pub fn edge_offset(axis: usize, number: usize) -> IVec3 {
    let [u, v] = sides(axis);
    u * (number & 1) as i32 + v * (number >> 1) as i32
}

impl Crossing {
    /// Finds the crossing on the edge from `start` along `axis`, by the Illinois method. The ends' `values` differ in sign.
    pub fn find(tape: &Tape, start: Vec3, axis: usize, voxel: f32, mut values: [f32; 2]) -> Self {
        let (starts_solid, mut ends, mut moved, mut point) = (values[0] < 0.0, [0.0, voxel], 2, start);
        for _ in 0..MOST_TRIES {
            let along = ends[0] + (ends[1] - ends[0]) * values[0] / (values[0] - values[1]);
            point[axis] = start[axis] + along;
            let value = tape.value(point);
            if value.abs() < voxel * PRECISION {
                break;
            }
            let end = usize::from((value < 0.0) != starts_solid);
            if std::mem::replace(&mut moved, end) == end {
                values[1 - end] *= 0.5;
            }
            (ends[end], values[end]) = (along, value);
        }
        let (probe, out) = (tape.probe(point), Vec3::AXES[axis] * if starts_solid { 1.0 } else { -1.0 });
        let normal = probe.gradient.try_normalize().filter(|normal| normal.dot(out) >= 0.0).unwrap_or(out);
        Self { point, normal, surface: probe.surface.unwrap_or(Surface { material: Material::Rock, feature: 0 }) }
    }
}

/// The point that is nearest the planes of a cell's crossings, of which there must be one.
pub fn fit<'a>(cell: Aabb, crossings: impl Iterator<Item = &'a Crossing>) -> Vec3 {
    let (mut square, mut linear, mut sum, mut count) = (Mat3::ZERO, Vec3::ZERO, Vec3::ZERO, 0.0);
    for &Crossing { point, normal, .. } in crossings {
        square += Mat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
        linear += normal * normal.dot(point - cell.min);
        (sum, count) = (sum + (point - cell.min), count + 1.0);
    }
    let (mean, damped) = (sum / count, (square + Mat3::from_diagonal(Vec3::splat(DAMPING))).inverse());
    let best = cell.min + (0..4).fold(mean, |near, _| near + damped * (linear - square * near));
    if cell.grown(cell.size().x * STRAY).contains(best) { best } else { cell.min + mean }
}

/// The point of a coarse cell that only a finer neighbour's edges cross.
pub fn nearest(tape: &Tape, cell: Aabb) -> Vec3 {
    (0..3).fold(cell.centre(), |at, _| {
        let probe = tape.probe(at);
        (at - probe.gradient * probe.value / probe.gradient.length_squared().max(0.1)).clamp(cell.min, cell.max)
    })
}
