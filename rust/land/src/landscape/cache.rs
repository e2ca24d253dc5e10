//! Keeps the eroded grid on disk. Everything else is quick to derive from it.

use strewn_geometry::{DiskCache, Hash};
use strewn_runtime::Cancel;

use super::Settings;
use super::erosion::erode;
use super::grid::Grid;
use super::survey::Survey;

/// The disk cache stores whatever a cancelled run returns, which is nothing. The next run then tries the next key.
const KEYS: u32 = 16;

/// The eroded heights, from `cache` if it has them. None if cancelled.
pub fn eroded(survey: &Survey, settings: &Settings, cache: Option<&DiskCache>, cancel: &Cancel) -> Option<Grid> {
    let Some(cache) = cache else { return erode(survey, settings, cancel) };
    let digest = digest(survey, settings);
    for key in 0..KEYS {
        let bytes = cache.get_or_make(&format!("landscape {digest:016x} {key}"), || {
            let heights = erode(survey, settings, cancel).map(|grid| grid.values).unwrap_or_default();
            heights.into_iter().flat_map(f32::to_le_bytes).collect()
        });
        let heights: Vec<f32> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        if cancel.is_set() {
            return None;
        } else if heights.len() == survey.heights.values.len() {
            return Some(survey.heights.with_values(heights));
        }
    }
    erode(survey, settings, cancel)
}

/// A hash of all that erosion depends on.
fn digest(survey: &Survey, settings: &Settings) -> u64 {
    let Grid { extent, width, ref values, .. } = survey.heights;
    let corners = [extent.min.x, extent.min.y, extent.max.x, extent.max.y].map(f64::to_bits);
    let numbers = [settings.erosion, survey.sea_level.unwrap_or(f32::MIN)];
    let singles = values.iter().chain(&survey.holes.values).chain(&numbers).map(|value| u64::from(value.to_bits()));
    singles.chain(corners).fold(Hash::new(settings.seed).with(width as u64), Hash::with).bits()
}
