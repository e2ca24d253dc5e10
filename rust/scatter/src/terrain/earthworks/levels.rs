//! The levels of drawn rivers and lakes, which come from the ground along their whole length.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::Line;
use super::feature::Watercourse;
use crate::terrain::Terrain;

/// Metres from a river's lower bank down to its water.
const RIVER_FREEBOARD: f32 = 0.45;
/// Metres from a lake's lowest shore down to its water.
const LAKE_FREEBOARD: f32 = 0.2;
/// Metres outside the water at which a river's banks are sampled. The bed is not, so a bed that has been written into the
/// source is not cut again.
pub(super) const BANK_SAMPLE: f64 = 2.0;

/// A level for each point of a watercourse. It is NaN where there is no ground.
struct Levels {
    heights: Vec<f32>,
    /// Whether the water runs from the last point to the first.
    is_reversed: bool,
}

#[derive(Default)]
struct Entry {
    levels: OnceLock<Levels>,
    /// A lake's, which every tile that it touches shares.
    shore: OnceLock<Arc<[Line]>>,
}

/// What one snapshot of a terrain has computed, by the digest of the watercourse.
#[derive(Default)]
pub(super) struct LevelCache(Mutex<FxHashMap<u64, Arc<Entry>>>);

impl LevelCache {
    fn entry(&self, water: &Watercourse) -> Arc<Entry> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(water.digest).or_default().clone()
    }

    pub fn has(&self, water: &Watercourse) -> bool {
        self.entry(water).levels.get().is_some()
    }

    /// The lines round a lake.
    pub fn shore(&self, terrain: &Terrain, lake: &Watercourse) -> Arc<[Line]> {
        self.entry(lake).shore.get_or_init(|| self.lines(terrain, lake, None)).clone()
    }

    /// These `lines` of a river, or with None the shore of a lake.
    pub fn lines(&self, terrain: &Terrain, water: &Watercourse, lines: Option<Range<usize>>) -> Arc<[Line]> {
        let entry = (!water.has_levels).then(|| self.entry(water));
        let compute = || if lines.is_some() { river_levels(terrain, water) } else { lake_levels(terrain, water) };
        let levels = entry.as_ref().map(|entry| entry.levels.get_or_init(compute));
        let line = |first: usize| {
            let ends = if levels.is_some_and(|own| own.is_reversed) { [first + 1, first] } else { [first, first + 1] };
            let heights = ends.map(|end| levels.map_or(water.points[end].level, |levels| levels.heights[end]));
            let points = ends.map(|end| water.points[end]);
            Line::new(points.map(|point| point.at), heights, points.map(|point| point.width))
        };
        lines.clone().unwrap_or(0..water.points.len() - 1).filter_map(line).collect()
    }
}

fn above_sea(terrain: &Terrain, level: f32) -> f32 {
    terrain.layout.sea_level.filter(|&sea| level < sea).unwrap_or(level)
}

fn river_levels(terrain: &Terrain, river: &Watercourse) -> Levels {
    let points = &river.points;
    let lower_bank = |index: usize| {
        let run = points[(index + 1).min(points.len() - 1)].at - points[index.saturating_sub(1)].at;
        let across = run.perp().normalize_or_zero() * (f64::from(points[index].width) / 2.0 + BANK_SAMPLE);
        let [left, right] = [across, -across].map(|side| terrain.unshaped_height(points[index].at + side));
        left.min(right)
    };
    let mut heights: Vec<f32> = (0..points.len()).map(lower_bank).collect();
    let known: Vec<f32> = heights.iter().copied().filter(|height| !height.is_nan()).collect();
    let quarter = known.len().div_ceil(4);
    let is_reversed = known[..quarter].iter().sum::<f32>() < known[known.len() - quarter..].iter().sum::<f32>();
    let mut lowest = f32::INFINITY;
    let lower = |height: &mut f32| {
        if !height.is_nan() {
            lowest = lowest.min(*height - RIVER_FREEBOARD);
            *height = above_sea(terrain, lowest);
        }
    };
    if is_reversed {
        heights.iter_mut().rev().for_each(lower)
    } else {
        heights.iter_mut().for_each(lower)
    }
    Levels { heights, is_reversed }
}

fn lake_levels(terrain: &Terrain, shore: &Watercourse) -> Levels {
    let lowest = shore.points.iter().map(|point| terrain.unshaped_height(point.at)).fold(f32::NAN, f32::min);
    Levels { heights: vec![above_sea(terrain, lowest - LAKE_FREEBOARD); shore.points.len()], is_reversed: false }
}
