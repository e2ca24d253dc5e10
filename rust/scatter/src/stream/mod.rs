//! Streaming: which cells are wanted, who builds them, and how they reach the engine within a frame budget.
//!
//! The [`Streamer`] knows no engine. It takes viewers and a clock, and calls a [`Stage`] in small steps.

mod budget;
mod claims;
mod gatherer;
mod lamp_pacer;
mod plan;
mod quadtree;
mod rings;
mod streamer;
mod terrain_dependency;
mod track;
mod urgent;
mod workers;
mod yard;

pub use budget::{Clock, Costs, Frame, OutOfTime, Task, Work};
pub use lamp_pacer::LampPacer;
pub use rings::{Cell, Rings, RingsError};
pub use streamer::{Counts, Stage, Streamer};
pub use terrain_dependency::TerrainDependency;
pub use track::{Built, Follows, Source, TrackSpec, Viewers};
pub use workers::{Cancel, JobHandle, Workers};
