//! The limits of a list of parts.

use strewn_geometry::Limit;

/// How deep groups and uses may nest.
pub const DEPTH: usize = 8;
/// Parts and groups in all, with every repeat and mirror at its most.
pub const PARTS: usize = 4096;
/// Points in all the solids' rings, which bounds the triangles.
pub const RING_POINTS: usize = 500_000;
/// Points in one path, profile or outline.
pub const POINTS: Limit = Limit::new(2.0, 64.0);
/// Nails, bands or lashings on one part.
pub const FITTINGS: Limit = Limit::new(0.0, 16.0);
/// Copies of one part.
pub const REPEAT: Limit = Limit::new(0.0, 256.0);
/// Sides of a round part.
pub const SIDES: Limit = Limit::new(3.0, 32.0);
/// A place, in metres, both as it is written and in the whole.
pub const PLACE: Limit = Limit::new(-200.0, 200.0);
/// A length, in metres.
pub const SIZE: Limit = Limit::new(0.002, 200.0);
/// A length that may be nothing.
pub const SIZE_OR_NONE: Limit = Limit::new(0.0, 200.0);
/// An angle, in degrees.
pub const TURN: Limit = Limit::new(-720.0, 720.0);
/// A multiple of a size.
pub const SCALE: Limit = Limit::new(0.01, 100.0);
/// A taper or a shade.
pub const FACTOR: Limit = Limit::new(0.0, 4.0);
/// A chance, or a fraction of a length.
pub const SHARE: Limit = Limit::new(0.0, 1.0);
/// A level of detail.
pub const LEVEL: Limit = Limit::new(0.0, super::LEVELS as f64 - 1.0);
/// Triangles in one LOD.
pub const BUDGET: Limit = Limit::new(12.0, 100_000.0);
