//! Streaming: which cells are wanted, who builds them, and how they reach the engine within a frame budget.
//!
//! The [`Streamer`] knows no engine. It takes viewers and a clock, and calls a [`Backend`] in small steps.

mod batcher;
mod collision_planner;
mod lamp_pacer;
mod plan;
mod quadtree;
mod rings;
mod streamer;
mod terrain_dependency;
mod track;
mod updates;

mod context;

pub use lamp_pacer::LampPacer;
pub use rings::{Cell, Rings, RingsError};
pub use streamer::{Backend, Counts, Streamer};
pub use terrain_dependency::TerrainDependency;
pub use track::{Built, Follows, Source, TrackSpec, Viewers};
