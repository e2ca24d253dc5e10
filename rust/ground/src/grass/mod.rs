//! A carpet of grass. The vertex shader places every blade, so the CPU only picks the [`patches`] round each camera, and builds
//! one `mesh` for each LOD.

mod kinds;
mod mesh;
pub mod patches;
mod thumbnail;

pub(crate) use kinds::built_in_rules;
pub use kinds::{GrassKind, GrassRule, KINDS, STUBBLE};
pub use mesh::{Density, patch_mesh};
