//! Beams and tubes: a section carried along a path.

use glam::{Vec2, Vec3, Vec3Swizzles};
use strewn_geometry::solids::bearing;

use super::{Tessellation, section};
use crate::assembly::loft::Loft;
use crate::assembly::part::Grain;
use crate::assembly::solid::Solid;

/// The subdivisions of a bowed path that has only one segment.
const BOW_STEPS: usize = 6;

pub struct Sweep {
    pub path: Vec<Vec3>,
    /// The section's half extents.
    pub half: Vec2,
    pub taper: Vec2,
    is_round: bool,
}

impl Sweep {
    pub fn new(mut path: Vec<Vec3>, bow: Option<Vec3>, half: Vec2, taper: Vec2, is_round: bool) -> Self {
        if let (Some(_), &[from, to]) = (bow, &path[..]) {
            path = (0..=BOW_STEPS).map(|step| from.lerp(to, step as f32 / BOW_STEPS as f32)).collect();
        }
        let last = (path.len().max(2) - 1) as f32;
        for (point, share) in path.iter_mut().enumerate().map(|(index, point)| (point, index as f32 / last)) {
            *point += bow.unwrap_or_default() * 4.0 * share * (1.0 - share);
        }
        Self { path, half, taper, is_round }
    }

    fn is_loop(path: &[Vec3]) -> bool {
        path.len() > 3 && path[0] == path[path.len() - 1]
    }

    /// For each point of `path`, its fraction of the length and its ring of `section`, mitred at the bends.
    fn rings(&self, path: &[Vec3], section: &[Vec2]) -> Vec<(f32, Vec<Vec3>)> {
        let ways: Vec<Vec3> = path.windows(2).map(|pair| (pair[1] - pair[0]).normalize_or(Vec3::Y)).collect();
        let Some((&first, &last)) = ways.first().zip(ways.last()) else { return Vec::new() };
        let length: f32 = path.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let ends = if Self::is_loop(path) { [last, first] } else { [first, last] };
        // A path that stays in one plane of X keeps its width across that plane.
        let mut deep = if ways.iter().all(|way| way.x.abs() < 0.02) {
            first.cross(Vec3::X)
        } else if first.z.abs() > 0.95 {
            Vec3::Y
        } else {
            Vec3::Z
        };
        let mut gone = 0.0;
        let ring = |(index, &at): (usize, &Vec3)| {
            let before = index.checked_sub(1).map_or(ends[0], |index| ways[index]);
            let after = ways.get(index).copied().unwrap_or(ends[1]);
            let (way, bend) = ((before + after).normalize_or(before), (after - before).normalize_or_zero());
            deep = deep.reject_from_normalized(way).normalize_or(way.any_orthonormal_vector());
            gone += index.checked_sub(1).map_or(0.0, |index| at.distance(path[index]));
            let share = if index == ways.len() { 1.0 } else { gone / length };
            let (by, stretch) = (Vec2::ONE + (self.taper - 1.0) * share, 1.0 / way.dot(before).max(0.6) - 1.0);
            let offsets = section.iter().map(|own| way.cross(deep) * own.x * by.x + deep * own.y * by.y);
            (share, offsets.map(|offset| at + offset + bend * offset.dot(bend) * stretch).collect())
        };
        path.iter().enumerate().map(ring).collect()
    }

    pub fn corners(&self) -> Vec<Vec3> {
        let square: Vec<Vec2> = section(self.half * if self.is_round { 0.88 } else { 1.0 }, 0.0, 0.0).collect();
        self.rings(&self.path, &square).into_iter().flat_map(|(_, ring)| ring).collect()
    }

    pub fn loft(&self, solid: &Solid, tessellation: Tessellation) -> Loft {
        let is_loop = Self::is_loop(&self.path);
        let tolerance = self.half.min_element() * [0.0, 0.9, 1.5][tessellation.level];
        let path = tessellation.thinned(self.path.clone(), tolerance, if is_loop { 5 } else { 2 });
        let is_plain = self.is_round || self.taper.min_element() < 0.05;
        let bevel = if is_plain { 0.0 } else { tessellation.bevel(solid.part.bevel, self.half.min_element() * 2.0) };
        let section: Vec<Vec2> = if self.is_round {
            let (sides, wider) = tessellation.sides(solid.part.sides, self.half.x);
            (0..sides).map(|side| bearing(side as f32 / sides as f32).xz() * self.half * wider).collect()
        } else {
            section(self.half, bevel, bevel).collect()
        };
        let is_smooth = self.is_round && (self.half.x < 0.03 || solid.part.sides.is_none_or(|sides| sides > 6));
        Loft {
            is_loop,
            bevel,
            is_coursed: solid.look.grain == Some(Grain::Round),
            smooth_degrees: [if is_smooth { 125.0 } else { 20.0 }, if self.is_round { 70.0 } else { 35.0 }],
            ..Loft::through(self.rings(&path, &section))
        }
    }
}
