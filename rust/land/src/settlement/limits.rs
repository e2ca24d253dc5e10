//! The limits of a settlement.

use strewn_geometry::Limit;

/// A settlement's radius, in metres.
pub const RADIUS: Limit = Limit::new(10.0, 250.0);
/// How many metres past the radius the site may be sampled. The whole plan lies within this margin.
pub const MARGIN: f64 = 40.0;
