//! Streaming: which cells are wanted, which jobs build them, and how they reach the engine within the frame's budget.
//!
//! A [`Streamer`] has tracks. For each track, a planner decides which cells the [`Viewers`] want, as swaps of old cells for new.
//! Jobs build the new cells, and a [`Backend`] creates and shows their parts in small steps. The batcher draws their pieces.

mod backend;
mod batcher;
mod collision_planner;
mod context;
mod family;
mod plan;
mod progress;
mod quadtree;
mod rings;
mod spec;
mod streamer;
mod swaps;
mod terrain_dependency;
mod track;
mod updates;

pub use crate::cell::Cell;
pub use backend::Backend;
pub use progress::{ALMOST_DONE, Loading};
pub use rings::{Rings, RingsError};
pub use spec::{Built, Follows, Source, TrackSpec, Viewers};
pub use streamer::{Counts, Streamer};
pub use terrain_dependency::TerrainDependency;
pub use updates::Restart;
