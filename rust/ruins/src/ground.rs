//! The ground that is open to the sky, as a height field, which scatter can stand on.

use glam::{Vec2, Vec3};
use strewn_geometry::Aabb;

use crate::World;
use crate::field::Tape;

/// Columns along the side of the smallest square that the program is culled for.
const SQUARE: usize = 4;

impl World {
    /// The heights at `side` by `side` points, in rows from `first`. Where the first thing under the sky is neither rock
    /// nor sand, the height is NaN.
    pub fn ground_heights(&self, first: Vec2, step: f32, side: usize) -> Vec<f32> {
        let (bounds, voxel, mut heights) = (self.config.bounds(), self.config.voxel, vec![f32::NAN; side * side]);
        let place = |index: usize| first + Vec2::new((index % side) as f32, (index / side) as f32) * step;
        let column = |from: Vec2, to: Vec2| Aabb {
            min: Vec3::new(from.x, bounds.min.y, from.y),
            max: Vec3::new(to.x, bounds.max.y + voxel, to.y),
        };
        let tape = self.tape().culled(column(first, place(side * side - 1)), voxel).0;
        for (x, z) in (0..side).step_by(SQUARE).flat_map(|x| (0..side).step_by(SQUARE).map(move |z| (x, z))) {
            let rows = (z..side.min(z + SQUARE)).map(|z| z * side);
            let indices = rows.flat_map(|row| row + x..row + side.min(x + SQUARE));
            let mut open: Vec<_> = indices.map(|index| (index, place(index))).collect();
            descend(&tape, column(open[0].1, open[open.len() - 1].1), voxel, &mut open, &mut heights);
        }
        heights
    }
}

/// Looks for the first solid in each `open` column, from the top of `region` down, and removes the columns that have one.
fn descend(tape: &Tape, region: Aabb, voxel: f32, open: &mut Vec<(usize, Vec2)>, heights: &mut [f32]) {
    if open.is_empty() {
        return;
    }
    let (tape, has_surface) = tape.culled(region, voxel);
    let middle = region.centre().y;
    if has_surface && region.size().y > voxel * 2.0 {
        descend(&tape, Aabb { min: region.min.with_y(middle), ..region }, voxel, open, heights);
        descend(&tape, Aabb { max: region.max.with_y(middle), ..region }, voxel, open, heights);
    } else if has_surface {
        open.retain(|&(index, place)| {
            let at = |y: f32| Vec3::new(place.x, y, place.y);
            let halves = [[middle, region.max.y], [region.min.y, middle]];
            let Some(mut ends) = halves.into_iter().find(|&[low, _]| tape.value(at(low)) < 0.0) else { return true };
            for _ in 0..8 {
                let between = ends[0].midpoint(ends[1]);
                ends[usize::from(tape.value(at(between)) >= 0.0)] = between;
            }
            if tape.probe(at(ends[0])).surface.is_some_and(|surface| surface.material.is_ground()) {
                heights[index] = ends[0];
            }
            false
        });
    }
}
