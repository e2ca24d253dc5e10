//! Simple solids, each as a mesh of one colour.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec3};

use crate::Mesh;

/// The level unit vector that is `turns` of a full circle from +X, anticlockwise from above.
#[inline]
pub fn bearing(turns: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(turns * TAU);
    Vec3::new(cos, 0.0, -sin)
}

/// Adds each quad of a cube with `cuts` quads along an edge, its corners from -1 to 1, to `quad`.
pub fn cube_quads(cuts: u32, mut quad: impl FnMut([Vec3; 4])) {
    let axes = [Vec3::X, Vec3::Y, Vec3::Z];
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let (out, across, up) = (axes[axis] * side, axes[(axis + 1) % 3] * side, axes[(axis + 2) % 3]);
        let along = |index: u32| (2.0 * index as f32 - cuts as f32) / cuts as f32;
        for (u, v) in (0..cuts).flat_map(|u| (0..cuts).map(move |v| (u, v))) {
            quad(
                [(u, v), (u + 1, v), (u + 1, v + 1), (u, v + 1)].map(|(u, v)| out + across * along(u) + up * along(v)),
            );
        }
    }
}

/// A box of `size`, centred on `place`. 12 triangles.
pub fn cuboid(size: Vec3, place: Affine3A, color: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    cube_quads(1, |quad| mesh.push_face(&quad.map(|corner| place.transform_point3(corner * size * 0.5)), color));
    mesh
}

/// A tube through `spine`, a list of centres and radii, with a flat foot and a pointed tip. `2 * sides` triangles a segment.
pub fn tube(spine: &[(Vec3, f32)], sides: u32, color: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    let along = (spine[spine.len() - 1].0 - spine[0].0).normalize();
    // An upright tube has level rings, so that its foot lies flat.
    let along = if along.y > 0.95 { Vec3::Y } else { along };
    let across = along.any_orthonormal_vector();
    let rings = spine.len() as u32 - 1;
    for &(centre, radius) in &spine[..rings as usize] {
        for side in 0..sides {
            let round = bearing(side as f32 / sides as f32);
            let out = across * round.x + across.cross(along) * round.z;
            mesh.push_vertex(centre + out * radius, out, color);
        }
    }
    for (ring, side) in (0..rings - 1).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
        let (a, b) = (ring * sides + side, ring * sides + (side + 1) % sides);
        mesh.triangles.extend([[a, b, b + sides], [a, b + sides, a + sides]]);
    }
    let (foot, tip) =
        (mesh.push_vertex(spine[0].0, -along, color), mesh.push_vertex(spine[rings as usize].0, along, color));
    for (a, b) in (0..sides).map(|side| (side, (side + 1) % sides)) {
        mesh.triangles.extend([[b, a, foot], [a + (rings - 1) * sides, b + (rings - 1) * sides, tip]]);
    }
    mesh
}

/// A ring of points, anticlockwise as seen from `top`, joined to `top` and `bottom`. Two triangles a point.
pub fn spindle(ring: &[Vec3], top: Vec3, bottom: Vec3, color: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    let centre = ring.iter().sum::<Vec3>() / ring.len() as f32;
    for &point in ring.iter().chain([&top, &bottom]) {
        mesh.push_vertex(point, point - centre, color);
    }
    let count = ring.len() as u32;
    for (a, b) in (0..count).map(|index| (index, (index + 1) % count)) {
        mesh.triangles.extend([[a, b, count], [b, a, count + 1]]);
    }
    mesh
}

/// An icosahedron with a corner at each pole. `place` takes each corner from the unit sphere. 20 triangles.
pub fn icosahedron(mut place: impl FnMut(Vec3) -> Vec3, color: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    let belt = (0..10).map(|index| bearing(index as f32 / 10.0) * 2.0 + Vec3::Y * (1 - index % 2 * 2) as f32);
    for corner in belt.map(Vec3::normalize).chain([Vec3::Y, Vec3::NEG_Y]) {
        mesh.push_vertex(place(corner), corner, color);
    }
    for upper in (0..10).step_by(2) {
        let [lower, next_upper, next_lower] = [1, 2, 3].map(|step| (upper + step) % 10);
        mesh.triangles.extend([
            [upper, next_upper, 10],
            [upper, lower, next_upper],
            [lower, next_lower, next_upper],
            [next_lower, lower, 11],
        ]);
    }
    mesh
}
