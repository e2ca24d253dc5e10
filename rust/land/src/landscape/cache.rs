//! Keeps the eroded grid on disk. Everything else is quick to derive from it.

use strewn_geometry::{DiskCache, Hash};
use strewn_runtime::Cancel;

use super::Settings;
use super::erosion::erode;
use super::grid::Grid;
use super::survey::Survey;

/// The eroded heights, from `cache` if it has them. None if cancelled.
pub fn eroded(
    survey: &Survey,
    settings: &Settings,
    cache: Option<&DiskCache>,
    cancel: &Cancel,
    report: &dyn Fn(f32),
) -> Option<Grid> {
    let Some(cache) = cache else { return erode(survey, settings, cancel, report) };
    let bytes = cache.get_or_try(&format!("landscape {:016x}", digest(survey, settings)), || {
        Some(erode(survey, settings, cancel, report)?.values.into_iter().flat_map(f32::to_le_bytes).collect())
    })?;
    Some(survey.heights.with_values(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()))
}

/// A hash of all that erosion depends on.
fn digest(survey: &Survey, settings: &Settings) -> u64 {
    let Grid { extent, width, ref values, .. } = survey.heights;
    let corners = [extent.min.x, extent.min.y, extent.max.x, extent.max.y].map(f64::to_bits);
    let numbers = [settings.erosion, survey.sea_level.unwrap_or(f32::MIN)];
    let singles = values.iter().chain(&survey.holes.values).chain(&numbers).map(|value| u64::from(value.to_bits()));
    singles.chain(corners).fold(Hash::new(settings.seed).with(width as u64), Hash::with).bits()
}
