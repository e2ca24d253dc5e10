//! A cavity map: the fraction of the space around each point that is stone, from a blurred grid.

use glam::{IVec3, UVec3, Vec3, Vec3Swizzles};
use strewn_geometry::simd::{Vectors, floor};
use strewn_geometry::{Aabb, lerp, triangle};

use super::BATCH;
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
        let mut old = vec![0.0; hollows.stone.len()];
        for stride in [1, counts.y, counts.y * counts.x].repeat(3).into_iter().map(|stride| stride as usize) {
            std::mem::swap(&mut old, &mut hollows.stone);
            let end = old.len() - stride;
            [0..stride, end..old.len()]
                .into_iter()
                .for_each(|edge| hollows.stone[edge.clone()].copy_from_slice(&old[edge]));
            let neighbours = old.iter().zip(&old[stride..]).zip(&old[stride * 2..]);
            for (cell, ((before, own), after)) in hollows.stone[stride..].iter_mut().zip(neighbours) {
                *cell = (before + own + after) * (1.0 / 3.0);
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
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "each lane indexes several arrays")]
    pub fn at(&self, places: &Vectors<BATCH>) -> [f32; BATCH] {
        let (mut cells, mut shares) = ([0; BATCH], Vectors::<BATCH>::ZERO);
        let (per_step, last) = (self.step.recip(), self.counts.as_vec3() - 1.001);
        let strides = IVec3::new(self.counts.y as i32, 1, (self.counts.x * self.counts.y) as i32);
        for lane in 0..BATCH {
            let place = ((places.get(lane) - self.origin) * per_step - 0.5).max(Vec3::ZERO).min(last);
            let cell = IVec3::new(floor(place.x), floor(place.y), floor(place.z));
            let offsets = cell.wrapping_mul(strides);
            cells[lane] = offsets.x.wrapping_add(offsets.y).wrapping_add(offsets.z);
            shares.set(lane, place - cell.as_vec3());
        }
        let (mut corners, mut hollows) = ([[0.0; BATCH]; 8], [0.0; BATCH]);
        for (pair, offset) in corners.as_chunks_mut().0.iter_mut().zip([0, strides.x, strides.z, strides.x + strides.z])
        {
            let ([low, high], stone) = (pair, &self.stone[offset as usize..]);
            for lane in 0..BATCH {
                (high[lane], low[lane]) = (stone[cells[lane] as usize + 1], stone[cells[lane] as usize]);
            }
        }
        for lane in 0..BATCH {
            let within = shares.get(lane);
            let up = |first: usize| lerp(corners[first][lane], corners[first + 1][lane], within.y);
            hollows[lane] = (lerp(lerp(up(0), up(2), within.x), lerp(up(4), up(6), within.x), within.z) - 0.5) * 2.5;
        }
        hollows
    }
}
