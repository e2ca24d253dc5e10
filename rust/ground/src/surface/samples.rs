//! A terrain and its maps, read on a grid.

use glam::{DVec2, Vec2, Vec3, Vec4};
use strewn_geometry::{Noise, Rect};
use strewn_runtime::Cancel;
use strewn_scatter::terrain::TILE_QUADS;

use super::Surface;

/// A square grid of points.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    /// The first point.
    pub origin: DVec2,
    /// Metres between points.
    pub step: f64,
    /// Points along a side.
    pub side: usize,
}

impl Grid {
    pub fn len(&self) -> usize {
        self.side * self.side
    }

    pub fn point(&self, index: usize) -> DVec2 {
        self.origin + DVec2::new((index % self.side) as f64, (index / self.side) as f64) * self.step
    }

    /// The x of each column and the z of each row, in units of `size` metres.
    pub fn axes(&self, size: f64) -> [Vec<f64>; 2] {
        self.origin
            .to_array()
            .map(|first| (0..self.side).map(|index| (first + index as f64 * self.step) / size).collect())
    }

    /// [`Noise::even`] at each point, with features about `size` metres across.
    pub fn noise(&self, noise: Noise, size: f64) -> Vec<f32> {
        let [xs, zs] = self.axes(size);
        noise.even_grid(&xs, &zs)
    }

    /// Holds every point.
    pub fn rect(&self) -> Rect {
        Rect { min: self.origin, max: self.point(self.len() - 1) }.grown(1e-3)
    }

    /// The index and the position of each point in `rect`.
    pub fn points_in(self, rect: Rect) -> impl Iterator<Item = (usize, DVec2)> {
        let low = ((rect.min - self.origin) / self.step).ceil().max(DVec2::ZERO);
        let end = (((rect.max - self.origin) / self.step).floor() + 1.0).min(DVec2::splat(self.side as f64));
        let row = move |z: usize| {
            (low.x as usize..end.x as usize)
                .map(move |x| (z * self.side + x, self.origin + DVec2::new(x as f64, z as f64) * self.step))
        };
        (low.y as usize..end.y as usize).flat_map(row)
    }
}

/// Each list has a value for each point of the grid.
pub(super) struct Samples {
    pub grid: Grid,
    sea_level: f32,
    /// False at holes, and past the terrain's edge.
    pub has_ground: Vec<bool>,
    /// Where there is no ground, this is the height of some ground nearby.
    pub heights: Vec<f32>,
    /// The rise in one metre along x and z.
    pub gradients: Vec<Vec2>,
    /// How far a point stands above the ground round it, over the distance to that ground. It is negative in a hollow.
    pub bulges: Vec<f32>,
    /// In degrees.
    pub slopes: Vec<f32>,
    /// One for each name that a mask uses.
    pub maps: Vec<Vec<f32>>,
    /// The share of the grass that pieces and keep-outs leave.
    pub open: Vec<f32>,
    /// What ruts multiply the colour by.
    pub shade: Vec<f32>,
    /// What the user's colours for biomes multiply the materials by.
    pub tints: Vec<Vec3>,
    /// What the user's colours for maps paint over them, with premultiplied alpha.
    pub paint: Vec<Vec4>,
}

/// The gradient and the bulge at `at`, from the points that are `reach` to each side.
fn shape(ground: impl Fn(DVec2) -> Option<f32>, at: DVec2, reach: f64) -> (Vec2, f32) {
    let height = ground(at).unwrap_or(0.0);
    let [x, z] = [DVec2::X, DVec2::Y].map(|axis| match [-reach, reach].map(|side| ground(at + axis * side)) {
        [Some(back), Some(on)] => [(on - back) / 2.0, height - back.midpoint(on)],
        [back, on] => [on.unwrap_or(height) - back.unwrap_or(height), 0.0],
    });
    (Vec2::new(x[0], z[0]) / reach as f32, (x[1] + z[1]) / reach as f32)
}

impl Samples {
    /// A point's height above the sea, which is huge if there is no sea.
    pub fn above_sea(&self, index: usize) -> f32 {
        self.heights[index] - self.sea_level
    }

    pub fn take(surface: &Surface, grid: Grid, cancel: &Cancel) -> Self {
        let (land, count) = (&surface.inputs.land, grid.len());
        let mut samples = Self {
            grid,
            sea_level: land.terrain.layout().sea_level.unwrap_or(f32::MIN),
            has_ground: vec![false; count],
            heights: vec![f32::NAN; count],
            gradients: vec![Vec2::ZERO; count],
            bulges: vec![0.0; count],
            slopes: vec![0.0; count],
            maps: vec![vec![0.0; count]; surface.names.inputs.len()],
            open: vec![1.0; count],
            shade: vec![1.0; count],
            tints: vec![Vec3::ONE; count],
            paint: vec![Vec4::ZERO; count],
        };
        let (extent, quad) = (land.terrain.extent(), land.terrain.step().max_element());
        // A coarse grid takes its slopes over less than its step, so that cliffs keep their area at a distance.
        let (reach, [own, default]) = (quad.max(grid.step * 0.3), &surface.palettes);
        let is_reshaped = grid.step < 8.0 && land.terrain.is_reshaped(grid.rect());
        let is_tinted = !own.has_biome_colors_of(default);
        // A coarse grid reads a great deal of ground once, which on a large terrain would fill the shared cache.
        let rows_in_a_tile = ((TILE_QUADS as f64 * quad / grid.step) as usize).clamp(1, grid.side);
        for first in (0..count).step_by(rows_in_a_tile * grid.side).take_while(|_| !cancel.is_set()) {
            let private = (grid.step > quad * 2.0).then(|| land.terrain.with_private_cache()).flatten();
            let terrain = private.as_ref().unwrap_or(&land.terrain);
            for index in first..(first + rows_in_a_tile * grid.side).min(count) {
                let point = grid.point(index);
                let at = point.clamp(extent.min, extent.max);
                // Points just past the edge repeat it, for filtering. Ground farther in may not have been read for them.
                let Some(spot) = (at.distance(point) <= grid.step * 1.5).then(|| terrain.spot(at)).flatten() else {
                    continue;
                };
                let unshaped = |at| Some(terrain.unshaped_height(at)).filter(|height| !height.is_nan());
                (samples.has_ground[index], samples.heights[index]) = (at == point, spot.height());
                (samples.gradients[index], samples.bulges[index]) = shape(unshaped, at, reach);
                // Earthworks are finer than the terrain's quads, so near them the slope is taken over a shorter reach.
                if is_reshaped && terrain.nearby(at).is_some() {
                    let moved = (spot.height() - terrain.unshaped_height(at)).abs();
                    let fine =
                        shape(|at| terrain.height(at), at, terrain.fine_step().max_element().max(grid.step * 0.3));
                    samples.gradients[index] = samples.gradients[index].lerp(fine.0, (moved * 20.0).min(1.0));
                }
                samples.slopes[index] = libm::atanf(samples.gradients[index].length()).to_degrees();
                for (map, input) in samples.maps.iter_mut().zip(&surface.names.inputs) {
                    map[index] = input.map_or(0.0, |input| land.value(input, &spot, at));
                }
                if is_tinted {
                    samples.tints[index] = own.biome_color(&spot) / default.biome_color(&spot);
                }
                samples.paint[index] = own.paint(&spot, at);
            }
        }
        let mut last = samples.heights.iter().copied().find(|height| !height.is_nan()).unwrap_or(0.0);
        for height in &mut samples.heights {
            last = if height.is_nan() { last } else { *height };
            *height = last;
        }
        samples
    }
}
