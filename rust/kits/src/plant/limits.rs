//! What a plant's numbers may be.

use strewn_geometry::Limit;

/// Shares and colour channels.
pub const UNIT: Limit = Limit::new(0.0, 1.0);
/// Metres along each axis.
pub const SIZE: Limit = Limit::new(0.05, 80.0);
/// The greatest ratio of a plant's longest axis to its shortest.
pub const PROPORTION: f32 = 12.0;
/// Triangles in a LOD.
pub const BUDGET: Limit = Limit::new(10.0, 20_000.0);
/// From healthy to the last stage.
pub const MEAT: Limit = Limit::new(0.0, 3.0);
/// A LOD's number.
pub const LEVEL: Limit = Limit::new(0.0, 3.0);
/// The same, or -1 for none.
pub const LEVEL_OR_NONE: Limit = Limit::new(-1.0, 3.0);
/// Trunks, or mushrooms.
pub const STEMS: Limit = Limit::new(1.0, 16.0);
/// A trunk's radius, as a fraction of the plant's height.
pub const GIRTH: Limit = Limit::new(0.002, 0.2);
/// The bare fraction of the height.
pub const BOLE: Limit = Limit::new(0.0, 0.9);
/// Leaf cards at a species' own budget.
pub const CARDS: Limit = Limit::new(0.0, 5000.0);
/// A card's size or proportion.
pub const CARD_SIZE: Limit = Limit::new(0.1, 4.0);
/// The fraction of its height by which the top moves in a full wind.
pub const FLEX: Limit = Limit::new(0.0, 0.5);
/// Texels along the side of a user's picture.
pub const PICTURE_SIZES: [usize; 5] = [256, 512, 1024, 2048, 4096];
/// A month of the year, or 0 for the usual one.
pub const MONTH: Limit = Limit::new(0.0, 12.0);
