//! Stream-power erosion, solved implicitly (Braun and Willett, 2013), on three grids from coarse to fine.
//!
//! Each step cuts channels by their drainage area, limits slopes, lets soil creep, and lifts the land back toward the
//! source's broad shape. So valleys deepen and ridges sharpen, but mountains stay where and about as high as they were.

use glam::UVec2;
use strewn_geometry::{lerp, smoothstep};
use strewn_runtime::Cancel;

use super::drainage::Drainage;
use super::grid::Grid;
use super::survey::Survey;
use super::{Feature, Settings};

/// The work on one grid.
struct Pass {
    /// How many times larger a cell is than the survey's.
    coarseness: u32,
    steps: u32,
    /// The share of its drop that a node with no upstream area loses in a step, at full erosion.
    incision: f32,
    /// The share of the lost height that a step gives back.
    uplift: f32,
}

const PASSES: [Pass; 3] = [
    Pass { coarseness: 4, steps: 36, incision: 0.035, uplift: 0.25 },
    Pass { coarseness: 2, steps: 26, incision: 0.04, uplift: 0.2 },
    Pass { coarseness: 1, steps: 14, incision: 0.04, uplift: 0.15 },
];
/// Uplift is blurred over this many of the survey's cells, so that it does not refill single valleys.
const UPLIFT_RADIUS: u32 = 24;
/// Channels are not cut to a gentler slope than this.
const LEAST_SLOPE: f32 = 0.006;
/// Ground less than this many metres above the sea is beach, and is kept.
const BEACH_HEIGHT: f32 = 3.5;

/// The survey's heights after erosion. None if cancelled. `report` is given the share of the work that is done.
pub fn erode(survey: &Survey, settings: &Settings, cancel: &Cancel, report: &dyn Fn(f32)) -> Option<Grid> {
    let smooth = survey.heights.blurred(1);
    let mut change = Grid::from_fn(smooth.extent, UVec2::ONE, |_| 0.0);
    let cost_of_a_step = |pass: &Pass| 1.0 / (pass.coarseness * pass.coarseness) as f32;
    let (total, mut done) = (PASSES.iter().map(|pass| pass.steps as f32 * cost_of_a_step(pass)).sum::<f32>(), 0.0);
    for pass in &PASSES {
        let cells = (smooth.cells() / pass.coarseness).max(UVec2::splat(4));
        let source = if pass.coarseness == 1 { survey.heights.clone() } else { smooth.resampled(cells) };
        let mut simulation = Simulation::new(&source, &change.resampled(cells), survey, settings);
        for step in 0..pass.steps {
            if cancel.is_set() {
                return None;
            }
            // The last steps have no uplift, which would leave hollows in the valleys.
            if step + 3 < pass.steps {
                simulation.lift(pass);
            }
            simulation.creep();
            let seed = settings.hash(Feature::Routing).with((step / 4).into());
            let drainage = Drainage::new(&simulation.heights, &simulation.outlets, survey.sea_level, seed);
            simulation.incise(&drainage, pass.incision * settings.erosion);
            done += cost_of_a_step(pass);
            report(done / total);
        }
        simulation.creep();
        change = simulation.heights.map(|node, height| height - source.values[node]);
    }
    // Creep and the filling of hollows do not depend on the strength, so slight erosion is faded in.
    let share = smoothstep(0.0, 0.25, settings.erosion);
    Some(survey.heights.map(|node, height| height + share * change.values[node]))
}

struct Simulation<'a> {
    source: &'a Grid,
    heights: Grid,
    outlets: Vec<bool>,
    /// From 0 for soil to 1 for the bare rock of mountains.
    rockiness: Vec<f32>,
    /// From -1 to 1. Hard rock erodes slowly and stands steeply.
    hardness: Vec<f32>,
    sea_level: f32,
}

impl<'a> Simulation<'a> {
    fn new(source: &'a Grid, change: &Grid, survey: &Survey, settings: &Settings) -> Self {
        let (cell, outlets) = (source.cell(), survey.outlets(source));
        let slopes = source.map(|node, _| source.slope(node)).blurred((100.0 / cell) as usize + 1);
        let [hardness, roughness] = [Feature::Hardness, Feature::Roughness].map(|feature| settings.noise(feature));
        let mut simulation = Self {
            source,
            heights: source.clone(),
            rockiness: slopes.values.iter().map(|&slope| smoothstep(0.1, 0.45, slope)).collect(),
            hardness: source.map(|node, _| hardness.fractal(source.position(node) / 520.0, 2)).values,
            sea_level: survey.sea_level.unwrap_or(-1e9),
            outlets,
        };
        for node in 0..source.values.len() {
            // Channels need unevenness to start from.
            let noise = roughness.fractal(source.position(node) / (cell * 5.0), 2);
            let uneven = noise * cell as f32 * slopes.values[node].min(0.6) * 0.7 * settings.erosion;
            simulation.set(node, source.values[node] + change.values[node] + uneven);
        }
        simulation
    }

    /// Sets a height, as far as the outlets and the beaches allow.
    #[inline]
    fn set(&mut self, node: usize, height: f32) {
        if !self.outlets[node] {
            let (source, beach_top) = (self.source.values[node], self.sea_level + BEACH_HEIGHT);
            self.heights.values[node] = height.min(source + (source - beach_top).max(0.0)).max(source.min(beach_top));
        }
    }

    fn lift(&mut self, pass: &Pass) {
        let lost = self.source.map(|node, height| height - self.heights.values[node]);
        for (node, lost) in lost.blurred((UPLIFT_RADIUS / pass.coarseness) as usize).values.into_iter().enumerate() {
            self.set(node, self.heights.values[node] + lost * pass.uplift * lerp(0.3, 1.0, self.rockiness[node]));
        }
    }

    /// Rounds off soil, and fills the narrowest trenches in rock.
    fn creep(&mut self) {
        let (old, width) = (self.heights.values.clone(), self.heights.width);
        for node in width..old.len() - width {
            let rise = (old[node - 1] + old[node + 1] + old[node - width] + old[node + width]) * 0.25 - old[node];
            let on_rock = if rise > 0.0 { 0.12 } else { 0.02 };
            self.set(node, old[node] + rise * lerp(0.3, on_rock, self.rockiness[node]));
        }
    }

    fn incise(&mut self, drainage: &Drainage, incision: f32) {
        let cell = self.heights.cell() as f32;
        for (node, receiver) in drainage.upstream() {
            let (height, distance, hardness) =
                (self.heights.values[node], drainage.distances[node], self.hardness[node]);
            let below = self.heights.values[receiver].max(self.sea_level);
            let base = below + LEAST_SLOPE * distance;
            if height > base {
                let power = incision * (1.0 - 0.9 * hardness) * drainage.areas[node].sqrt() * cell / distance;
                let cut = (height + power * base) / (1.0 + power);
                let steepest = below + (1.05 + 0.9 * hardness).max(0.6) * distance;
                self.set(node, lerp(cut, cut.min(steepest), 0.3));
            } else if height < below {
                // Sediment settles in hollows.
                self.set(node, height + ((below - height) * 0.3).min(0.012 * cell));
            }
        }
    }
}
