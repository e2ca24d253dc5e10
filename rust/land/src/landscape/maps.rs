//! The maps that a landscape adds to its terrain, as far as they come from the coarse grid.

use glam::DVec2;
use strewn_geometry::smoothstep;

use super::drainage::Drainage;
use super::grid::Grid;

/// The names of the maps that a landscape adds, each from 0 to 1. A source's own map of the same name is kept instead.
///
/// - `flow`: the logarithm of the area that drains through a point, from 1,000 m² to 10 km².
/// - `wetness`: valley floors, hollows and shores.
/// - `scree`: fallen rock below cliffs.
/// - `cliff`: ground that is too steep for soil.
pub const MAPS: [&str; 4] = ["flow", "wetness", "scree", "cliff"];

/// Metres over which fallen rock thins out to nothing.
const RUNOUT: f32 = 170.0;

pub struct CoarseMaps {
    flow: Grid,
    wetness: Grid,
    /// Rock that has rolled down from steep ground and come to rest.
    pub debris: Grid,
}

impl CoarseMaps {
    pub fn new(ground: &Grid, drainage: &Drainage) -> Self {
        let (cell, cell_area) = (ground.cell() as f32, ground.step.element_product() as f32);
        let flow = ground.map(|node, _| ((libm::log10f(drainage.areas[node] * cell_area) - 3.0) / 4.0).clamp(0.0, 1.0));
        // Beven and Kirkby's topographic wetness index.
        let index =
            ground.map(|node, _| libm::logf(drainage.areas[node] * cell.min(16.0) / (ground.slope(node) + 0.01)));
        let wetness = index.blurred(1).map(|_, index| smoothstep(6.0, 9.5, index));

        let mut fallen = ground.map(|node, _| smoothstep(0.8, 1.15, ground.slope(node)));
        for (node, receiver) in drainage.upstream().rev() {
            let carried = fallen.values[node] - drainage.distances[node] / RUNOUT;
            fallen.values[receiver] = fallen.values[receiver].max(carried);
        }
        let debris = fallen.blurred(1).map(|node, fallen| {
            let slope = ground.slope(node);
            smoothstep(0.15, 0.5, fallen) * smoothstep(0.85, 0.62, slope) * smoothstep(0.12, 0.3, slope)
        });
        Self { flow, wetness, debris }
    }

    /// The value of each of the [`MAPS`], given what a tile knows of the point.
    pub fn values(&self, at: DVec2, slope: f32, beside_water: f32, scree: f32) -> [f32; 4] {
        let cliff = smoothstep(0.85, 1.3, slope);
        let wetness = self.wetness.linear(at).max(beside_water) * (1.0 - cliff);
        let scree = self.debris.linear(at).max(scree) * (1.0 - cliff) * (1.0 - beside_water);
        [self.flow.linear(at), wetness, scree, cliff]
    }
}
