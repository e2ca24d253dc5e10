//! Tile maps: their symmetry, their dressing, their walls and gates, and paths across them.

mod dressing;
mod grid;
pub mod paths;
mod players;
mod routes;
mod symmetry;
pub mod walls;

pub use dressing::{Choice, Dressing, DressingError, Placement, limits};
pub use grid::{Block, Grid};
pub use players::{Alliances, NoPlayer, Player};
pub use routes::Moves;
pub use symmetry::Symmetry;
