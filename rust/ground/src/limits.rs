//! What users may set.

use strewn_geometry::Limit;

/// Entries in a ground's `materials`.
pub const MATERIAL_RULES: usize = 64;
/// Different sets of textures on one ground, with the built-in ones. A page stores each one's index in 5 bits.
pub const MATERIALS: usize = 32;
/// Kinds in one carpet of grass.
pub const GRASS_KINDS: usize = 8;
/// The sides that ground textures may have.
pub const TEXTURE_SIZES: [usize; 5] = [128, 256, 512, 1024, 2048];
/// Metres across one repeat of a texture, or 0 for the material's own.
pub const TILE_SIZE: Limit = Limit::new(0.0, 1000.0);
/// How far grass is drawn, in metres. The finest pages reach this far.
pub const GRASS_DISTANCE: Limit = Limit::new(8.0, 90.0);
/// The height of a blade, in metres.
pub const BLADE_HEIGHT: Limit = Limit::new(0.02, 2.5);
/// The width of a blade, in metres.
pub const BLADE_WIDTH: Limit = Limit::new(0.002, 0.1);
/// Metres between footpaths, or 0 for none.
pub const FOOTPATH_SPACING: Limit = Limit::new(0.0, 2000.0);
/// The radius of a patch that one call mows or burns.
pub const CUT_RADIUS: Limit = Limit::new(0.0, 128.0);
/// A trampler's radius.
pub const TRAMPLE_RADIUS: Limit = Limit::new(0.1, 4.0);
/// The seconds in which trampled plants rise again.
pub const RISE_TIME: Limit = Limit::new(0.1, 600.0);
