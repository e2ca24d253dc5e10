//! Built things, written as a list of parts. It is no kit, but what kits of built things share.
//!
//! 1. A list is read (`part`) and checked against its limits, whatever the seed (`check`).
//! 2. A seed turns it into solids, each a form in a place (`layout`). That is enough for footprint and collision.
//! 3. At each level of detail, a form is lofted through rings of points (`forms`), given its hardware (`hardware`), and
//!    skinned with faces that each lie along one strip of the trim sheet (`skin`).
//!
//! Every solid is closed, and is a hair larger than it is written, so solids that abut overlap and no two faces are flush.

mod caps;
mod check;
mod finish;
mod forms;
mod hardware;
mod layout;
mod levels;
pub mod limits;
mod loft;
mod nooks;
mod number;
mod palette;
mod part;
mod skin;
mod solid;

pub use check::{PartError, check};
pub use layout::{Layout, Library, Scope, Used};
pub use levels::{LEVELS, levels};
pub use nooks::shade_nooks;
pub use palette::{Biome, Hex, Palette, Role};
pub use part::Part;
