//! Shadows of hills and forests, beyond the reach of the sun's shadow map.
//!
//! The map holds the height below which a point is in shadow, so it shades trees and rocks as rightly as the ground. One sweep
//! away from the sun fills it.

use glam::{DVec2, Vec3};
use half::f16;
use strewn_geometry::{Rect, lerp};
use strewn_runtime::Cancel;
use strewn_scatter::terrain::{TILE_QUADS, Terrain};

use crate::surface::Surface;

/// Texels along a side of the map.
pub const SIDE: usize = 384;
/// The farthest that the map reaches from a camera.
const MOST_REACH: f64 = 6000.0;
/// The height in metres of a closed forest.
const FOREST_HEIGHT: f32 = 13.0;

/// The heights of what casts shadows.
pub struct Relief {
    /// From the first texel to the last. It is square.
    pub area: Rect,
    /// The ground, and the top of the forest.
    heights: Vec<[f32; 2]>,
}

/// The square to map for a camera over `at`. It moves in large steps.
pub fn area_for(at: DVec2, terrain: &Terrain, view_distance: f64) -> Rect {
    // The main thread reads supplied ground, and all of the square must fit in the cache at once.
    let most = if terrain.is_supplied() { terrain.step().min_element() * (TILE_QUADS * 14) as f64 } else { f64::MAX };
    let extent = terrain.extent();
    let reach = (view_distance * 0.6).min(MOST_REACH).min(most).min(extent.size().max_element() / 2.0);
    let room = (extent.size() / 2.0 - reach).max(DVec2::ZERO);
    let (middle, step) = (extent.min.midpoint(extent.max), reach / 5.0);
    Rect::around(middle + (((at - middle) / step).round() * step).clamp(-room, room), reach)
}

impl Relief {
    /// Flat ground, which is yet to be sampled.
    pub fn new(area: Rect) -> Self {
        Self { area, heights: vec![[0.0; 2]; SIDE * SIDE] }
    }

    /// The first texel and the side of a square of texels that holds `rect`.
    fn square_round(&self, rect: Rect) -> ([usize; 2], usize) {
        let texel = |at: DVec2| (at - self.area.min) / self.area.size() * (SIDE - 1) as f64;
        let (low, high) = (texel(rect.min).floor().max(DVec2::ZERO), texel(rect.max).ceil());
        let side = (((high - low).max_element() + 1.0).min(SIDE as f64) as usize).max(1);
        (low.to_array().map(|first| (first as usize).min(SIDE - side)), side)
    }

    fn grid_of(&self, [x, z]: [usize; 2]) -> (DVec2, f64) {
        let step = self.area.size().x / (SIDE - 1) as f64;
        (self.area.min + DVec2::new(x as f64, z as f64) * step, step)
    }

    /// The ground that must have been read before [`Self::resample`].
    pub fn ground_for(&self, surface: &Surface, rect: Rect) -> Rect {
        let (first, side) = self.square_round(rect);
        let (origin, step) = self.grid_of(first);
        Rect { min: origin, max: origin + side as f64 * step }.grown(surface.margin() + step * 2.5)
    }

    /// Samples the texels in `rect` again.
    pub fn resample(&mut self, surface: &Surface, rect: Rect, cancel: &Cancel) {
        let ([x, z], side) = self.square_round(rect);
        let (origin, step) = self.grid_of([x, z]);
        for (index, [ground, canopy]) in surface.heights_and_canopy(origin, step, side, cancel).into_iter().enumerate()
        {
            self.heights[(z + index / side) * SIDE + x + index % side] = [ground, ground + canopy * FOREST_HEIGHT];
        }
    }

    /// Two half floats for each texel: the top of the hills' shadow, and that of the forests' too.
    pub fn shadows(&self, to_sun: Vec3) -> Vec<u8> {
        let along_x = to_sun.x.abs() > to_sun.z.abs();
        let (main, side) = if along_x { (to_sun.x, to_sun.z) } else { (to_sun.z, to_sun.x) };
        let texel = self.area.size().x as f32 / (SIDE - 1) as f32;
        // From one line of texels to the next, a ray towards the sun moves this far sideways and rises this much.
        let (shift, rise) = (side / main.abs().max(1e-4), to_sun.y.max(0.0) / main.abs().max(1e-4) * texel);
        let index = |line: usize, across: usize| {
            let line = if main > 0.0 { SIDE - 1 - line } else { line };
            if along_x { across * SIDE + line } else { line * SIDE + across }
        };
        let mut tops = vec![[f32::from(f16::MIN); 2]; self.heights.len()];
        for (line, across) in (1..SIDE).flat_map(|line| (0..SIDE).map(move |across| (line, across))) {
            let from = (across as f32 + shift).clamp(0.0, SIDE as f32 - 1.001);
            tops[index(line, across)] = [0, 1].map(|channel| {
                let top = |across: usize| {
                    tops[index(line - 1, across)][channel].max(self.heights[index(line - 1, across)][channel])
                };
                lerp(top(from as usize), top(from as usize + 1), from.fract()) - rise.min(1000.0)
            });
        }
        tops.as_flattened()
            .iter()
            .flat_map(|&top| f16::from_f32(top.clamp(-60_000.0, 60_000.0)).to_le_bytes())
            .collect()
    }
}
