//! The language of parts, in which props, fences and walls are written.
//!
//! 1. A list of parts is read (`part`) and checked against its limits, for any seed (`check`).
//! 2. A seed turns the list into solids, each a form with a transform (`layout`). That is enough for footprint and
//!    collision.
//! 3. For each LOD, a form is lofted through rings of points (`forms`), given its hardware (`hardware`), and meshed with
//!    faces that each lie along one strip of the trim sheet (`skin`).
//!
//! Every solid is closed, and is slightly larger than written. So solids that touch overlap, and no two faces z-fight.

mod caps;
mod check;
mod forms;
mod hardware;
mod layout;
mod levels;
pub mod limits;
mod loft;
mod number;
mod occlusion;
mod painter;
mod palette;
mod part;
mod skin;
mod solid;

pub use check::{PartError, check};
pub use layout::{Layout, Library, Scope, Used};
pub use levels::{LEVELS, levels};
pub use occlusion::bake_occlusion;
pub(crate) use painter::{is_plain, spins};
pub use palette::{Biome, Hex, Palette, Role};
pub use part::Part;
