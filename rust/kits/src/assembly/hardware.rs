//! Nails, rivets, bands and lashings. Each is a small closed solid, sunk into the loft that it is fitted to.

use glam::Vec3;
use strewn_geometry::solids::bearing;

use super::loft::{Loft, axis, centre, girth, grown, sides};
use crate::trim::Strip;

/// Metres between rivets, at least.
const RIVET_PITCH: f32 = 0.17;

/// A low pyramid, whose base is under the surface that is `at`.
fn stud(at: Vec3, out: Vec3, along: Vec3, radius: f32, count: usize) -> Loft {
    let along = along.reject_from_normalized(out).normalize_or(out.any_orthonormal_vector());
    let rim = (0..count).map(|side| bearing((side as f32 + 0.3) / count as f32));
    let rim: Vec<Vec3> =
        rim.map(|way| at + (along * way.x + out.cross(along) * way.z) * radius - out * 0.003).collect();
    let rings = [(0.0, rim), (1.0, vec![at + out * radius * 0.62; count])];
    Loft { smooth_degrees: [if count > 4 { 90.0 } else { 20.0 }; 2], ..Loft::through(rings) }
}

/// For each edge of `ring`: its midpoint, its outward normal, and the edge vector.
fn faces(ring: &[Vec3]) -> impl Iterator<Item = (Vec3, Vec3, Vec3)> + Clone {
    let axis = axis(ring);
    let faces = sides(ring)
        .filter_map(move |[from, to]| Some((from.midpoint(to), (to - from).cross(axis).try_normalize()?, to - from)));
    faces.collect::<Vec<_>>().into_iter()
}

impl Loft {
    /// The loft's length in metres, over which its stations go from 0 to 1.
    fn length(&self) -> f32 {
        let [from, to] = [0.4, 0.6].map(|station| centre(&self.section(station)));
        (from.distance(to) * 5.0).max(1e-3)
    }

    /// A row of nails across the front, or across the top if the top is wider.
    pub fn nails(&self, station: f32) -> Vec<Loft> {
        let ring = self.section(station);
        let showing = |&(_, out, side): &(Vec3, Vec3, Vec3)| side.length() * (out.z + out.y * 0.95 + out.x * 0.9);
        let Some((middle, out, side)) = faces(&ring).max_by(|a, b| showing(a).total_cmp(&showing(b))) else {
            return Vec::new();
        };
        let count = (side.length() / Strip::Plank.width()).round().clamp(1.0, 12.0) as usize;
        let radius = (side.length() * 0.22).min(0.021);
        (0..count)
            .map(|nail| stud(middle + side * ((nail as f32 + 0.5) / count as f32 - 0.5), out, side, radius, 4))
            .collect()
    }

    /// A band around the loft, `share` times as thick as usual. None if the loft has no girth at `station`.
    pub fn sleeve(&self, station: f32, strip: Strip, share: f32) -> Option<Loft> {
        let (girth, length) = (girth(&self.section(station)), self.length());
        let (width, thickness) = match strip {
            Strip::Rope => ((girth * 0.22).clamp(0.05, 0.12), (girth * 0.03).clamp(0.008, 0.018)),
            _ => ((0.035 + girth * 0.016).min(0.11), 0.009),
        };
        let half = (width / length).min(0.8) / 2.0;
        let station = station.clamp(half + 0.004, 0.996 - half);
        let [low, middle, high] = [-half, 0.0, half].map(|step| self.section(station + step));
        if [&low, &high].iter().any(|ring| axis(ring).length() < 1e-6) {
            return None;
        }
        let mut rings = vec![grown(&low, thickness * share), grown(&high, thickness * share)];
        if self.is_hollow {
            rings.extend([grown(&middle, -0.006), rings[0].clone()]);
        }
        let loft = Loft::through(rings.into_iter().zip([0.0, 1.0, 0.5, 0.0]).map(|(ring, station)| (station, ring)));
        Some(Loft { is_loop: self.is_hollow, is_coursed: true, smooth_degrees: [self.smooth_degrees[0], 20.0], ..loft })
    }

    /// The rivets of a band.
    pub fn rivets(&self) -> Vec<Loft> {
        let (ring, mut since) = (self.section(0.5), RIVET_PITCH);
        let radius = (self.length() * 0.3).min(0.022);
        let mut rivets = Vec::new();
        for (middle, out, side) in faces(&ring) {
            since += side.length();
            if since >= RIVET_PITCH && side.length() > radius * 3.0 {
                let count = (side.length() / RIVET_PITCH).clamp(1.0, 6.0) as usize;
                rivets.extend((0..count).map(|index| {
                    stud(middle + side * ((index as f32 + 0.5) / count as f32 - 0.5), out, side, radius, 5)
                }));
                since = 0.0;
            }
        }
        rivets
    }
}
