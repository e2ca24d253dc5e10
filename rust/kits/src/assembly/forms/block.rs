//! Boxes and lumps.

use glam::{Vec2, Vec3};
use strewn_geometry::lerp;
use strewn_geometry::solids::bearing;

use super::{Tessellation, section};
use crate::assembly::loft::Loft;
use crate::assembly::part::Grain;
use crate::assembly::solid::Solid;

pub struct Block {
    pub size: Vec3,
    /// What X and Z are multiplied by at the top.
    pub taper: Vec2,
    pub is_lump: bool,
}

impl Block {
    /// Tapers a point of the box, which stands on its origin.
    fn tapered(&self, at: Vec3) -> Vec3 {
        let by = Vec2::ONE + (self.taper - 1.0) * (at.y / self.size.y);
        Vec3::new(at.x * by.x, at.y, at.z * by.y)
    }

    pub fn corners(&self) -> Vec<Vec3> {
        let half = Vec2::new(self.size.x, self.size.z) / 2.0;
        let ring =
            |y, share: f32| section(half * share, 0.0, 0.0).map(move |at| self.tapered(Vec3::new(at.x, y, at.y)));
        let share = if self.is_lump { 0.8 } else { 1.0 };
        let waist = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y]
            .map(|way| way * half)
            .map(|at| Vec3::new(at.x, self.size.y * 0.45, at.y));
        ring(0.0, share)
            .chain(ring(self.size.y, share * share))
            .chain(waist.into_iter().filter(|_| self.is_lump))
            .collect()
    }

    pub fn loft(&self, solid: &Solid, tessellation: Tessellation) -> Loft {
        let is_pointed = self.taper.min_element() < 0.05;
        let grain = solid.look.grain.or((solid.look.strip.is_coursed() || is_pointed).then_some(Grain::Round));
        let axis = match grain {
            _ if is_pointed => 1,
            Some(Grain::Round) => 1,
            Some(axis) => axis as usize,
            None => self.size.max_position(),
        };
        let across = [(axis + 1) % 3, (axis + 2) % 3];
        let (half, length) = (Vec2::from(across.map(|axis| self.size[axis] / 2.0)), self.size[axis]);
        let is_plain = is_pointed || grain == Some(Grain::Round) && solid.look.strip.lap() > 0.0;
        let bevel = if is_plain { 0.0 } else { tessellation.bevel(solid.part.bevel, self.size.min_element()) };
        // The ends of something long are seldom seen.
        let has_ends = bevel > 0.0 && (length < half.max_element() * 7.0 || solid.part.bevel.is_some());
        let rings: &[[f32; 3]] = match has_ends {
            true => &[[0.0, bevel, 0.0], [bevel, 0.0, bevel], [length - bevel, 0.0, bevel], [length, bevel, 0.0]],
            false => &[[0.0, 0.0, bevel], [length, 0.0, bevel]],
        };
        let rings = rings.iter().map(|&[along, inset, cut]| {
            let points = section(half - inset, bevel, cut).map(move |own| {
                let mut at = Vec3::Y * self.size.y / 2.0;
                at[across[0]] += own.x;
                at[across[1]] += own.y;
                at[axis] = along - if axis == 1 { 0.0 } else { length / 2.0 };
                self.tapered(at)
            });
            (along / length, points)
        });
        Loft { is_coursed: grain == Some(Grain::Round), bevel, ..Loft::through(rings) }
    }

    /// A few uneven rings. Coarser LODs use a subset of the same points. A lump that is given `sides` is smooth.
    pub fn lump(&self, solid: &Solid, tessellation: Tessellation) -> Loft {
        let (hash, is_smooth, start) = (solid.hash, solid.part.sides.is_some(), solid.hash.unit());
        let sides = (solid.part.sides.unwrap_or(7) as i32 * [7, 5, 4][tessellation.level] / 7).max(4);
        let rings: &[[f32; 2]] = match tessellation.level {
            0 => &[[0.0, 0.8], [0.35, 1.08], [0.8, 0.95], [1.0, 0.55]],
            1 => &[[0.0, 0.9], [0.5, 1.15], [1.0, 0.68]],
            _ => &[[0.0, 1.2], [0.92, 0.9]],
        };
        let rings = rings.iter().map(|&[height, width]| {
            let points = (0..sides).map(move |side| {
                let (column, own) = (hash.at(side, 0), hash.at(side, (height * 10.0) as i32 + 1));
                let way = bearing(start + (side as f32 + column.between(-0.22, 0.22)) / sides as f32);
                // Between a circle and a square.
                let way = way * lerp(1.0, 1.0 / way.abs().max_element(), 0.3) * width * own.between(0.86, 1.0) * 0.5;
                let lift = if height > 0.0 && height < 0.9 { own.with(1).between(-0.09, 0.09) } else { 0.0 };
                way.with_y(height + lift + way.x * height * hash.with(2).between(-0.3, 0.3)) * self.size
            });
            (height, points)
        });
        let is_coursed = solid.look.grain == Some(Grain::Round);
        let smooth_degrees = [if is_smooth { 100.0 } else { 28.0 }; 2];
        Loft { is_one_band: !is_coursed, is_coursed, smooth_degrees, ..Loft::through(rings) }
    }
}
