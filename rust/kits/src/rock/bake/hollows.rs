//! A cavity map: the fraction of the space around each point that is stone, from a blurred grid.

use glam::{UVec3, Vec3, Vec3Swizzles};
use strewn_geometry::{Aabb, triangle};

use crate::rock::Rock;

/// Empty cells around the rock, which is as far as the blur reaches.
const BORDER: f32 = 3.0;

pub struct Hollows {
    origin: Vec3,
    step: Vec3,
    counts: UVec3,
    stone: Vec<f32>,
}

impl Hollows {
    pub fn new(rock: &Rock, faces: &[[Vec3; 3]]) -> Self {
        let bounds = Aabb::around(faces.iter().flatten().copied());
        let finest = if rock.texture_size > 512 { 72.0 } else { 28.0 };
        let cell = libm::cbrtf(bounds.size().element_product()) / finest;
        let inner = (bounds.size() / cell).clamp(Vec3::splat(4.0), Vec3::splat(finest * 2.5)).ceil();
        let (step, counts) = (bounds.size() / inner, (inner + BORDER * 2.0).as_uvec3());
        let mut hollows = Self {
            origin: bounds.min - step * BORDER,
            step,
            counts,
            stone: vec![0.0; counts.element_product() as usize],
        };
        faces.iter().for_each(|&face| hollows.mark(face));
        // Summed up each column, the marks give the fraction of each cell that is stone.
        for column in hollows.stone.chunks_mut(counts.y as usize) {
            (1..column.len()).for_each(|index| column[index] += column[index - 1]);
        }
        for stride in [1, counts.y, counts.y * counts.x].repeat(3).into_iter().map(|stride| stride as usize) {
            let old = hollows.stone.clone();
            let neighbours = old.iter().zip(&old[stride * 2..]);
            for (cell, (before, after)) in hollows.stone[stride..].iter_mut().zip(neighbours) {
                *cell = (before + *cell + after) / 3.0;
            }
        }
        hollows
    }

    fn index(&self, cell: UVec3) -> usize {
        ((cell.z * self.counts.x + cell.x) * self.counts.y + cell.y) as usize
    }

    /// Notes where upright lines through the cells' centres enter or leave the stone by `face`.
    fn mark(&mut self, face: [Vec3; 3]) {
        let face = face.map(|corner| (corner - self.origin) / self.step);
        let (bounds, entering) = (Aabb::around(face), -triangle::doubled_area(face).y.signum());
        let (low, high) = (bounds.min.xz().as_uvec2(), bounds.max.xz().as_uvec2());
        for (x, z) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |z| (x, z))) {
            let foot = Vec3::new(x as f32 + 0.500_37, 0.0, z as f32 + 0.499_29);
            if let Some((height, _)) = triangle::hit(face, foot, Vec3::Y) {
                let height = height.clamp(bounds.min.y, bounds.max.y);
                let index = self.index(UVec3::new(x, height as u32, z));
                self.stone[index] += entering * (1.0 - height.fract());
                self.stone[index + 1] += entering * height.fract();
            }
        }
    }

    /// About 0 on a flat face, rising to 1 in a cleft and falling to -1 on a point.
    #[inline]
    pub fn at(&self, at: Vec3) -> f32 {
        let place = ((at - self.origin) / self.step - 0.5).clamp(Vec3::ZERO, self.counts.as_vec3() - 1.001);
        let (cell, within) = (place.as_uvec3(), place - place.as_uvec3().as_vec3());
        let lerp = strewn_geometry::lerp;
        let up = |index: usize| lerp(self.stone[index], self.stone[index + 1], within.y);
        let across = |index: usize| lerp(up(index), up(index + self.counts.y as usize), within.x);
        (lerp(across(self.index(cell)), across(self.index(cell + UVec3::Z)), within.z) - 0.5) * 2.5
    }
}
