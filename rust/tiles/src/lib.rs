//! Bounded tile maps: their symmetry, their paths and their dressing.

mod dressing;
mod grid;
mod routes;
mod symmetry;

pub use dressing::{Choice, Dressing, DressingError, Placement, limits};
pub use grid::{Block, Grid};
pub use routes::Moves;
pub use symmetry::Symmetry;
