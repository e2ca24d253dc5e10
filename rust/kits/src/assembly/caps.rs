//! Fills the ends of a loft.

use glam::{Vec2, Vec3};
use strewn_geometry::{Aabb, Hash, Mesh};

use super::loft::{Cap, Loft, axis, centre, sides};
use super::painter::VertexPainter;
use super::skin::{Corner, add_face};
use crate::trim::Strip;

const MOST_BOARDS: f32 = 16.0;

/// The unit direction in which `ring` is longest. The ring is perpendicular to `normal`.
fn longest_way(ring: &[Vec3], normal: Vec3) -> Vec3 {
    let ways = sides(ring).filter_map(|[from, to]| (to - from).try_normalize());
    let width = |way: &Vec3| Aabb::around(ring.iter().map(|at| Vec3::splat(at.dot(normal.cross(*way))))).size().x;
    ways.step_by(ring.len().div_ceil(12)).min_by(|a, b| width(a).total_cmp(&width(b))).unwrap_or(Vec3::X)
}

impl Loft {
    /// Adds points to the rings, so that each cap can be made of boards about `width` wide. The boards run along `way`, or
    /// else along the cap's longest direction. A cap that some board would cross twice is left whole.
    pub fn cut_caps(&mut self, width: f32, way: Option<Vec3>) {
        let Some(ring) = self.rings().next_back().filter(|_| self.is_coursed && !self.is_loop) else { return };
        let normal = axis(ring).normalize_or_zero();
        let across = normal.cross(way.unwrap_or_else(|| longest_way(ring, normal)));
        let span = Aabb::around(ring.iter().map(|at| Vec3::splat(at.dot(across))));
        let count = (span.size().x / width).round().min(MOST_BOARDS);
        if count < 2.0 {
            return;
        }
        let row = |at: &Vec3| (at.dot(across) - span.min.x) / span.size().x * count;
        let rows: Vec<f32> =
            ring.iter().map(row).map(|row| if (row - row.round()).abs() < 0.15 { row.round() } else { row }).collect();
        // Each point as a side, how far along that side it is, and its row.
        let mut points = Vec::new();
        for (side, &from) in rows.iter().enumerate() {
            let (to, first) = (rows[(side + 1) % rows.len()], points.len());
            let seams = (1..count as usize).map(|seam| seam as f32).filter(|seam| (seam - from) * (seam - to) < 0.0);
            points.push((side, 0.0, from));
            points.extend(seams.map(|seam| (side, (seam - from) / (to - from), seam)));
            points[first..].sort_by(|a, b| a.1.total_cmp(&b.1));
        }
        if (1..count as usize).all(|seam| points.iter().filter(|point| point.2 == seam as f32).count() == 2) {
            let on = |ring: &[Vec3], side: usize, share: f32| {
                ring[side] + (ring[(side + 1) % ring.len()] - ring[side]) * share
            };
            self.points = self.rings().flat_map(|ring| points.iter().map(move |own| on(ring, own.0, own.1))).collect();
            (self.rows, self.cap) = (points.iter().map(|point| point.2).collect(), Cap::Whole);
        }
    }

    /// Adds both end caps. The loft must face outward.
    pub fn add_caps(&self, mesh: &mut Mesh, strip: Strip, painter: &VertexPainter, hash: Hash) {
        for (end, ring) in [self.rings().next(), self.rings().next_back()].into_iter().flatten().enumerate() {
            let (mut ring, mut rows) = (ring.to_vec(), self.rows.clone());
            if end == 0 {
                ring.reverse();
                rows.reverse();
            }
            let (normal, hash) = (axis(&ring).normalize_or_zero(), hash.at(end as i32, 9));
            let is_sawn = !self.is_coursed && matches!(strip, Strip::Timber | Strip::Bark);
            if self.cap == Cap::Boards {
                boards(mesh, &ring, normal, (strip, painter, hash));
            } else if is_sawn {
                whole(mesh, ring, normal, (Strip::EndGrain, &painter.sawn(strip == Strip::Bark), hash));
            } else if rows.is_empty() {
                whole(mesh, ring, normal, (strip, painter, hash));
            } else {
                for board in 0..rows.iter().fold(0.0, |most, row| row.max(most)) as usize {
                    let own = ring.iter().zip(&rows).filter(|(_, row)| (0.0..=1.0).contains(&(*row - board as f32)));
                    whole(mesh, own.map(|(&at, _)| at).collect(), normal, (strip, painter, hash.with(board as u64)));
                }
            }
        }
    }
}

fn boards(mesh: &mut Mesh, ring: &[Vec3], normal: Vec3, (strip, painter, hash): (Strip, &VertexPainter, Hash)) {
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
        add_face(mesh, &corners, painter, own.with(1).between(0.88, 1.1));
    }
}

/// Adds a cap as one face. The strip runs along the longest direction. For end grain, one sawn end is fitted to the cap.
fn whole(mesh: &mut Mesh, mut ring: Vec<Vec3>, normal: Vec3, (strip, painter, hash): (Strip, &VertexPainter, Hash)) {
    ring.dedup();
    ring.truncate(ring.len() - usize::from(ring.len() > 1 && ring.first() == ring.last()));
    if ring.len() < 3 || sides(&ring).all(|[from, to]| (from - ring[0]).cross(to - ring[0]).length() <= 1e-9) {
        return;
    }
    let way = longest_way(&ring, normal);
    let flat = ring.iter().map(|at| Vec3::new((at - ring[0]).dot(way), (at - ring[0]).dot(normal.cross(way)), 0.0));
    let flat: Vec<Vec3> = flat.collect();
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
        corners.push(corner(centre(&ring), heart));
        mesh.triangles.extend((0..count).map(|index| [count, index, (index + 1) % count].map(|index| first + index)));
    } else {
        let mut indices: Vec<u32> = Vec::new();
        earcut::Earcut::new().earcut(flat.iter().map(|at| [at.x, at.y]), &[], &mut indices);
        mesh.triangles
            .extend(indices.as_chunks().0.iter().map(|triangle: &[u32; 3]| triangle.map(|index| first + index)));
    }
    corners.iter().for_each(|corner| painter.add_vertex(mesh, corner, 1.0));
}
