//! What a row of the table of pieces holds.
//!
//! Places and radii are fractions of the piece: x and z run from -1 to 1, and y from 0 at its foot to 1 at its top.

use glam::Vec3;
use strewn_geometry::Limit;

/// One kind of piece.
#[derive(Debug, PartialEq)]
pub struct Form {
    /// As users write it.
    pub name: &'static str,
    /// Its default size above the ground.
    pub size: Vec3,
    /// What each of its three sizes may be.
    pub sizes: Limit,
    /// Its default triangle budgets, finest first.
    pub budgets: [u32; 3],
    /// The least budget that it is sure to meet.
    pub least_budget: u32,
    /// The default side of its maps.
    pub texture_size: u32,
    /// The fraction of its height that is below the ground, if it lies. A plumb piece has a skirt instead.
    pub(super) sunk: Option<f32>,
    pub(super) masses: &'static [Mass],
    pub(super) holes: &'static [Hole],
    /// The fewest and most blocks at its surface. The family's spacings are scaled to keep within them.
    pub(super) blocks: [f64; 2],
    /// How many planes cut each mass, and the greatest fraction of its radius that one takes.
    pub(super) cuts: (usize, f64),
    /// How many tries it has at a scar where a slab has fallen away. With any, its masses are tilted too.
    pub(super) scars: usize,
    /// Scales the family's ledges.
    pub(super) ledges: f64,
    /// 0 shows every block. At 1 most are flush with their neighbours, and it reads as one worn body.
    pub(super) worn: f64,
    /// If its beds are laid level, how many times thicker they are than the family's.
    pub(super) level_beds: Option<f64>,
    /// Whether it is made of whole prisms, whatever its family.
    pub(super) prisms: bool,
    pub(super) collision: Collision,
}

/// A rounded lump. All those of a piece are melted together.
#[derive(Debug, PartialEq)]
pub(super) struct Mass {
    pub centre: [f64; 3],
    pub radii: [f64; 3],
    /// 0 is an ellipsoid, and 1 a well-rounded box.
    pub square: f64,
    /// How much narrower it is at its top than at its middle.
    pub taper: f64,
}

/// An opening from front to back, which runs down through the skirt.
#[derive(Debug, PartialEq)]
pub(super) struct Hole {
    pub x: f64,
    /// The width and height that are kept clear, in metres at the default size.
    pub clear: [f32; 2],
    /// How many times wider and taller than that the opening is.
    pub wider: [f64; 2],
}

#[derive(Debug, PartialEq)]
pub(super) enum Collision {
    Box,
    /// A hull for each of so many slices along x and y.
    Hulls([usize; 2]),
}
