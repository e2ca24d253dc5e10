//! What a rock's numbers may be. Sizes and least budgets are in each piece's row.

use strewn_geometry::Limit;

use super::RockError;

/// Shares, strengths and colour channels.
pub const UNIT: Limit = Limit::new(0.0, 1.0);
/// Degrees.
pub const BEARING: Limit = Limit::new(-360.0, 360.0);
/// Degrees.
pub const DIP: Limit = Limit::new(0.0, 90.0);
/// Metres between beds or joints.
pub const SPACING: Limit = Limit::new(0.02, 50.0);
/// Metres between pits.
pub const PIT_CELL: Limit = Limit::new(0.002, 1.0);
/// The most bed thicknesses in a family.
pub const BEDS: usize = 16;
/// The most joint sets in a family.
pub const JOINTS: usize = 6;
/// Metres along each axis, over the whole kit.
pub const SIZE: Limit = Limit::new(0.1, 40.0);
/// The greatest triangle budget.
pub const MOST_TRIANGLES: u32 = 20_000;
/// Texels along a map's side.
pub const TEXTURE_SIZES: [u32; 6] = [64, 128, 256, 512, 1024, 2048];

pub(super) fn count(field: &'static str, count: usize, most: usize) -> Result<(), RockError> {
    if (1..=most).contains(&count) { Ok(()) } else { Err(RockError::Count { field, count, most }) }
}
