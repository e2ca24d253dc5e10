//! Extruded outlines.

use glam::{Vec2, Vec3, Vec3Swizzles};
use strewn_geometry::Aabb;

use super::Tessellation;
use crate::assembly::loft::Loft;
use crate::assembly::solid::Solid;

pub struct Slab {
    /// Anticlockwise, and not closed.
    pub outline: Vec<Vec3>,
    pub depth: f32,
}

fn edges(outline: &[Vec3]) -> impl Iterator<Item = [Vec2; 2]> + Clone {
    outline.iter().zip(outline.iter().cycle().skip(1)).map(|(from, to)| [from.xy(), to.xy()])
}

fn doubled_area(outline: &[Vec3]) -> f32 {
    edges(outline).map(|[from, to]| from.perp_dot(to)).sum()
}

fn crosses_itself(outline: &[Vec3]) -> bool {
    let parts = |[a, b]: [Vec2; 2], [c, d]: [Vec2; 2]| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0;
    edges(outline).any(|one| edges(outline).any(|other| parts(one, other) && parts(other, one)))
}

impl Slab {
    pub fn new(mut outline: Vec<Vec3>, depth: f32) -> Self {
        if outline.len() > 1 && outline.first() == outline.last() {
            outline.pop();
        }
        if doubled_area(&outline) < 0.0 {
            outline.reverse();
        }
        Self { outline, depth }
    }

    pub fn problem(&self) -> Option<&'static str> {
        let is_bad = doubled_area(&self.outline) < 1e-7 || crosses_itself(&self.outline);
        is_bad.then_some("a slab's outline crosses itself, or has no area")
    }

    pub fn corners(&self) -> Vec<Vec3> {
        [-0.5, 0.5]
            .into_iter()
            .flat_map(|side| self.outline.iter().map(move |at| at.with_z(side * self.depth)))
            .collect()
    }

    pub fn loft(&self, solid: &Solid, tessellation: Tessellation) -> Loft {
        let narrowest = Aabb::around(self.outline.iter().copied()).size().xy().min_element();
        let thinned = tessellation.thinned(self.outline.clone(), narrowest * 0.08, 4);
        let outline = if crosses_itself(&thinned) { &self.outline } else { &thinned };
        let ways: Vec<Vec2> = edges(outline).map(|[from, to]| (to - from).normalize_or_zero()).collect();
        let inset = |by: f32| -> Vec<Vec3> {
            let corners = outline.iter().zip(ways.iter().cycle().skip(ways.len() - 1).zip(&ways));
            corners
                .map(|(at, (before, after))| {
                    *at + ((before + after).perp() * by / (1.0 + before.dot(*after)).max(0.4)).extend(0.0)
                })
                .collect()
        };
        let bevel = tessellation.bevel(solid.part.bevel, self.depth.min(narrowest));
        let (face, half) = (inset(bevel), self.depth / 2.0);
        // A chamfer that would reverse a short edge is left out.
        let fits =
            edges(&face).zip(&ways).all(|([from, to], way)| (to - from).dot(*way) > 1e-3) && !crosses_itself(&face);
        let rings: &[(f32, &Vec<Vec3>)] = match bevel > 0.0 && fits {
            true => &[(-half, &face), (bevel - half, outline), (half - bevel, outline), (half, &face)],
            false => &[(-half, outline), (half, outline)],
        };
        let rings = rings.iter().map(|&(z, points)| (z / self.depth + 0.5, points.iter().map(move |at| at.with_z(z))));
        Loft { bevel, is_coursed: true, is_one_band: true, smooth_degrees: [35.0, 20.0], ..Loft::through(rings) }
    }
}
