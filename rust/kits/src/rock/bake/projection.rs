//! Finds the place on the finest LOD that a texel of a coarser one stands for, with a ray along the coarser face's normal.

use glam::Vec3;
use strewn_geometry::simd::{Vectors, normalized};
use strewn_geometry::{Aabb, Mesh, triangle};

use super::boxes::Boxes;
use super::{BATCH, blend, corners};

/// The finest LOD.
pub struct Finest<'a> {
    mesh: &'a Mesh,
    pub faces: Vec<[Vec3; 3]>,
    bounds: Boxes,
    /// How far from a coarser face it can be.
    reach: f32,
}

/// A triangle of the finest LOD, as one coarser face's rays meet it.
pub struct Target {
    index: u32,
    corner: Vec3,
    /// Dotted with a step from `corner`, these give the last two barycentric weights of the hit, and the distance to it.
    gradients: [Vec3; 3],
}

impl<'a> Finest<'a> {
    pub fn new(mesh: &'a Mesh, middle_size: f32) -> Self {
        let faces: Vec<_> = mesh.faces().collect();
        Self {
            mesh,
            bounds: Boxes::new(faces.iter().copied().map(Aabb::around).collect()),
            faces,
            reach: middle_size * 0.2,
        }
    }

    /// The triangles that a coarser `face` with that `normal` might stand for.
    pub fn beneath(&self, face: [Vec3; 3], normal: Vec3) -> Vec<Target> {
        let ends = face.iter().flat_map(|&corner| [corner + normal * self.reach, corner - normal * self.reach]);
        let sides = [0, 1, 2].map(|index| (face[index], normal.cross(face[(index + 1) % 3] - face[index])));
        let bounds = Aabb::around(ends);
        let target = |index: u32| {
            let other @ [a, b, c] = self.faces[index as usize];
            let area = triangle::doubled_area(other);
            let is_near = area.dot(normal) > 0.0
                && sides.iter().all(|&(start, inward)| other.iter().any(|&corner| (corner - start).dot(inward) > 0.0));
            let gradients = || [(c - a).cross(normal), normal.cross(b - a), -area].map(|own| own / area.dot(normal));
            is_near.then(|| Target { index, corner: a, gradients: gradients() })
        };
        self.bounds.touching(bounds).into_iter().filter_map(target).collect()
    }

    /// Moves each of `places` along `ray` to the outermost of `targets` that it meets, and gives it the normal there. Returns the
    /// triangle that each is then on.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "each lane indexes several arrays")]
    pub fn project(
        &self,
        targets: &[Target],
        ray: Vec3,
        places: &mut Vectors<BATCH>,
        normals: &mut Vectors<BATCH>,
    ) -> [Option<u32>; BATCH] {
        let (mut sources, mut hits) = ([u32::MAX; BATCH], Vectors::<BATCH>::ZERO);
        (0..BATCH).for_each(|lane| hits.set(lane, Vec3::NEG_Z * self.reach));
        for &Target { index, corner, gradients: [along, across, away] } in targets {
            for lane in 0..BATCH {
                let (from, best) = (places.get(lane) - corner, hits.get(lane));
                let hit = Vec3::new(from.dot(along), from.dot(across), from.dot(away));
                let is_inside = (hit.x >= 0.0) & (hit.y >= 0.0) & (hit.x + hit.y <= 1.0);
                let is_best = is_inside & (hit.z > best.z) & (hit.z < self.reach);
                sources[lane] = if is_best { index } else { sources[lane] };
                hits.set(lane, Vec3::select(glam::BVec3::splat(is_best), hit, best));
            }
        }
        for lane in (0..BATCH).filter(|&lane| sources[lane] != u32::MAX) {
            let (hit, own) = (hits.get(lane), corners(&self.mesh.normals, self.mesh.triangles[sources[lane] as usize]));
            places.set(lane, places.get(lane) + ray * hit.z);
            normals.set(lane, normalized(blend(own, Vec3::new(1.0 - hit.x - hit.y, hit.x, hit.y))));
        }
        sources.map(|source| (source != u32::MAX).then_some(source))
    }
}
