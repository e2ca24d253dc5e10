//! Turns a map of walls into batches, bodies and keep-outs, and keeps those up to date within a frame budget.
//!
//! `strewn_tiles` has the state of the walls, and `strewn_kits` builds their pieces. This crate joins the two, and knows no engine.

mod dirty;
mod doors;
mod heights;
mod parts;
mod settings;
mod shard;
mod tile;
mod view;

pub use dirty::{DirtyTiles, MOST_SQUARES_TOGETHER, SQUARE};
pub use doors::DoorState;
pub use heights::Ground;
pub use parts::Part;
pub use settings::{PieceKey, Settings};
pub use shard::Shard;
pub use tile::{tile_at, tile_centre};
pub use view::{Backend, Source, Stats, View};
