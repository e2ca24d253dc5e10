//! The allowed range of each of a landscape's [`Settings`](super::Settings).

use strewn_geometry::Limit;

/// How strongly the ground is eroded.
pub const EROSION: Limit = Limit::new(0.0, 1.0);
/// How small a stream still counts as a river.
pub const RIVERS: Limit = Limit::new(0.0, 1.0);
/// How many lakes there are.
pub const LAKES: Limit = Limit::new(0.0, 1.0);
/// How much of the steep ground and the coast is cliff.
pub const CLIFFS: Limit = Limit::new(0.0, 1.0);
