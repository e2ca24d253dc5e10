//! Profiles turned about Y.

use glam::Vec3;
use strewn_geometry::Aabb;
use strewn_geometry::solids::bearing;

use super::Tessellation;
use crate::assembly::loft::{Cap, Loft};
use crate::assembly::part::Grain;
use crate::assembly::solid::Solid;
use crate::trim::Strip;

pub struct Lathe {
    /// A radius in X and a height in Y.
    pub profile: Vec<Vec3>,
}

fn ring(point: Vec3, sides: usize) -> impl Iterator<Item = Vec3> {
    // Rotated by half a side, so that the faces of a four-sided lathe are aligned with the axes.
    (0..sides).map(move |side| (bearing((side as f32 + 0.5) / sides as f32 - 0.25) * point.x).with_y(point.y))
}

impl Lathe {
    pub fn radius(&self) -> f32 {
        self.profile.iter().map(|point| point.x).fold(0.0, f32::max)
    }

    fn is_loop(&self) -> bool {
        self.profile.len() > 3 && self.profile.first() == self.profile.last()
    }

    pub fn problem(&self) -> Option<&'static str> {
        let bounds = Aabb::around(self.profile.iter().copied());
        (bounds.max.x < 1e-4 || bounds.size().y < 1e-4).then_some("a lathe's profile has no radius, or no height")
    }

    /// Its lowest, widest and highest rings.
    pub fn corners(&self) -> Vec<Vec3> {
        let most = |score: fn(&Vec3) -> f32| self.profile.iter().copied().max_by(|a, b| score(a).total_cmp(&score(b)));
        let mut points: Vec<Vec3> = [
            most(|at| at.x * 1e-3 - at.y),
            most(|at| at.x - at.y * 1e-3),
            most(|at| at.x + at.y * 1e-3),
            most(|at| at.x * 1e-3 + at.y),
        ]
        .into_iter()
        .flatten()
        .collect();
        points.dedup();
        let octagon = |point: Vec3| (0..8).map(move |side| (bearing(side as f32 / 8.0) * point.x).with_y(point.y));
        points.into_iter().flat_map(octagon).collect()
    }

    pub fn loft(&self, solid: &Solid, tessellation: Tessellation) -> Loft {
        let (bounds, is_loop) = (Aabb::around(self.profile.iter().copied()), self.is_loop());
        let (sides, wider) = tessellation.sides(solid.part.sides, self.radius());
        let profile = tessellation.thinned(
            self.profile.clone(),
            bounds.size().y.min(self.radius()) * 0.2,
            if is_loop { 5 } else { 2 },
        );
        let has_staves =
            matches!(solid.look.strip, Strip::Plank | Strip::Timber | Strip::Bark | Strip::Bone | Strip::Cloth);
        let is_coursed = solid.look.grain.map_or(!has_staves, |grain| grain == Grain::Round);
        let is_flat = solid.part.sides.is_some_and(|sides| sides <= 6);
        let rings = profile
            .iter()
            .map(|point| ((point.y - bounds.min.y) / bounds.size().y, ring(point.with_x(point.x * wider), sides)));
        Loft {
            is_loop,
            is_coursed,
            is_hollow: is_loop || profile.windows(2).any(|pair| pair[1].y < pair[0].y - bounds.size().y * 0.15),
            smooth_degrees: if is_flat { [20.0; 2] } else { [125.0, 42.0] },
            cap: if solid.look.strip == Strip::Plank { Cap::Boards } else { Cap::Whole },
            ..Loft::through(rings)
        }
    }
}
