//! Fills the ends of a loft.

use glam::{Vec2, Vec3};
use strewn_geometry::{Aabb, Hash, Mesh};

use super::finish::Finish;
use super::loft::{Cap, Loft, axis, centre, sides};
use super::skin::{Corner, add_face};
use crate::trim::Strip;

impl Loft {
    /// It must face outward.
    pub fn add_caps(&self, mesh: &mut Mesh, strip: Strip, finish: &Finish, hash: Hash) {
        for (end, ring) in [self.rings().next(), self.rings().next_back()].into_iter().flatten().enumerate() {
            let mut ring = ring.to_vec();
            if end == 0 {
                ring.reverse();
            }
            let (normal, hash) = (axis(&ring).normalize_or_zero(), hash.at(end as i32, 9));
            if self.cap == Cap::Boards {
                boards(mesh, &ring, normal, (strip, finish, hash));
                continue;
            }
            ring.dedup();
            ring.truncate(ring.len() - usize::from(ring.len() > 1 && ring.first() == ring.last()));
            let is_sawn = !self.is_coursed && matches!(strip, Strip::Timber | Strip::Bark);
            let sawn = is_sawn.then(|| finish.sawn(strip == Strip::Bark));
            if ring.len() > 2 && sides(&ring).any(|[from, to]| (from - ring[0]).cross(to - ring[0]).length() > 1e-9) {
                whole(
                    mesh,
                    &ring,
                    normal,
                    (if is_sawn { Strip::EndGrain } else { strip }, sawn.as_ref().unwrap_or(finish), hash),
                );
            }
        }
    }
}

fn boards(mesh: &mut Mesh, ring: &[Vec3], normal: Vec3, (strip, finish, hash): (Strip, &Finish, Hash)) {
    let last = ring.len() - 1;
    for index in 0..last / 2 {
        let points = [index, index + 1, last - index - 1, last - index].map(|index| ring[index]);
        let (way, own) = ((points[3] - points[0]).normalize_or_zero(), hash.with(index as u64));
        let corner = |(at, down): (Vec3, f32)| Corner {
            at,
            normal,
            uv: Vec2::new(own.unit() + at.dot(way) / (16.0 * strip.width()), strip.v(down)),
        };
        let corners = [0, 1, 2, 3].map(|index| corner((points[index], [0.0, 1.0, 1.0, 0.0][index])));
        add_face(mesh, &corners, finish, own.with(1).between(0.88, 1.1));
    }
}

/// The strip runs along its longest way, or for end grain one sawn end is fitted to it.
fn whole(mesh: &mut Mesh, ring: &[Vec3], normal: Vec3, (strip, finish, hash): (Strip, &Finish, Hash)) {
    let flat_along = |way: Vec3| {
        ring.iter().map(move |at| Vec3::new((at - ring[0]).dot(way), (at - ring[0]).dot(normal.cross(way)), 0.0))
    };
    let ways = sides(ring).map(|[from, to]| (to - from).normalize_or_zero());
    let height = |way: &Vec3| Aabb::around(flat_along(*way)).size().y;
    let way = ways.step_by(ring.len().div_ceil(12)).min_by(|a, b| height(a).total_cmp(&height(b))).unwrap_or(Vec3::X);
    let flat: Vec<Vec3> = flat_along(way).collect();
    let bounds = Aabb::around(flat.iter().copied());
    let (size, tile) = (bounds.size().max(Vec3::splat(1e-4)), hash.index(16) as f32);
    let corner = |at: Vec3, own: Vec3| {
        let own = (own - bounds.min) / size;
        let along = if strip == Strip::EndGrain { own.x } else { own.x * size.x / size.y.max(strip.width() * 0.4) };
        Corner { at, normal, uv: Vec2::new((tile + along) / 16.0, strip.v(own.y)) }
    };
    let mut corners: Vec<Corner> = ring.iter().zip(&flat).map(|(&at, &own)| corner(at, own)).collect();
    let ways: Vec<Vec3> = sides(&flat).map(|[from, to]| (to - from).normalize_or_zero()).collect();
    let bends = || sides(&ways).map(|[before, after]| before.cross(after).z);
    let (first, count, heart) = (mesh.positions.len() as u32, ring.len() as u32, centre(&flat));
    if bends().all(|bend| bend > 0.05) {
        mesh.triangles.extend((2..count).map(|next| [0, next - 1, next].map(|index| first + index)));
    } else if sides(&flat).all(|[from, to]| (from - heart).cross(to - heart).z > size.x * size.y * 1e-3) {
        // Points that are in line would make slivers of any triangle between them.
        corners.push(corner(centre(ring), heart));
        mesh.triangles.extend((0..count).map(|index| [count, index, (index + 1) % count].map(|index| first + index)));
    } else {
        let mut indices: Vec<u32> = Vec::new();
        earcut::Earcut::new().earcut(flat.iter().map(|at| [at.x, at.y]), &[], &mut indices);
        mesh.triangles
            .extend(indices.as_chunks().0.iter().map(|triangle: &[u32; 3]| triangle.map(|index| first + index)));
    }
    corners.iter().for_each(|corner| finish.add_vertex(mesh, corner, 1.0));
}
