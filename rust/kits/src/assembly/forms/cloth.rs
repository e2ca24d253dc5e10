//! Cloths. Each is a thin solid, so it has two lit sides and passes the audit.

use glam::Vec3;
use strewn_geometry::{Hash, lerp};

use super::Tessellation;
use crate::assembly::loft::{Cap, Loft};
use crate::trim::Strip;

/// Half of a cloth's thickness.
const THICKNESS: f32 = 0.007;

pub struct Cloth {
    pub corners: [Vec3; 4],
    pub bow: Vec3,
}

impl Cloth {
    pub fn normal(&self) -> Vec3 {
        let [a, b, c, d] = self.corners;
        Some((c - a).cross(d - b)).filter(|own| own.length() > 1e-6).map_or(Vec3::ZERO, Vec3::normalize)
    }

    /// The depth of the pleats.
    pub fn pleat(&self) -> f32 {
        (self.corners[0].distance(self.corners[1]).max(self.corners[2].distance(self.corners[3])) * 0.04).min(0.035)
    }

    pub fn corners(&self) -> Vec<Vec3> {
        let (middle, out) = (self.corners.iter().sum::<Vec3>() / 4.0, self.normal() * 0.02);
        let points = self.corners.into_iter().chain([middle + self.bow]);
        let edges = [[0, 3], [1, 2]].map(|[a, b]| self.corners[a].midpoint(self.corners[b]) + self.bow * 0.55);
        points.chain(edges).flat_map(|at| [at + out, at - out]).collect()
    }

    pub fn loft(&self, hash: Hash, tessellation: Tessellation) -> Loft {
        let ([a, b, c, d], normal) = (self.corners, self.normal());
        let widest = a.distance(b).max(c.distance(d));
        let panels = (widest / Strip::Cloth.width()).round().clamp(1.0, 6.0) as usize;
        let (columns, rows) = [(panels * 2 + usize::from(panels == 1), 4), (panels, 2), (1, 1)][tessellation.level];
        let rings = (0..=rows).map(|row| {
            let down = row as f32 / rows as f32;
            let [left, right] =
                [(a, d), (b, c)].map(|(top, bottom)| if row == rows { bottom } else { top + (bottom - top) * down });
            let point = move |column: usize| {
                let across = column as f32 / columns as f32;
                let (belly, inner) = (4.0 * down * (1.0 - down), 4.0 * across * (1.0 - across));
                let pleat = if column % 2 == 1 { 1.0 } else { -1.0 }
                    * hash.with(column as u64).between(0.3, 1.0)
                    * inner.min(1.0).sqrt();
                let pleat = pleat * self.pleat() * down * left.distance(right) / widest;
                left + (right - left) * across + self.bow * belly * lerp(0.55, 1.0, inner) + normal * pleat
            };
            let side = move |sign: f32| move |column| point(column) + normal * THICKNESS * sign;
            (down, (0..=columns).map(side(1.0)).chain((0..=columns).rev().map(side(-1.0))))
        });
        Loft { cap: Cap::Boards, smooth_degrees: [60.0, 80.0], is_cloth: true, ..Loft::through(rings) }
    }
}
