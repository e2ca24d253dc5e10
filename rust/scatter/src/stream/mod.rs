//! Streaming: which cells are wanted, who builds them, and how they reach the engine within a frame budget.
//!
//! The [`Streamer`] knows no engine. It takes viewers and a clock, and calls a [`Stage`] in small steps.

mod budget;
mod claims;
mod footing;
mod gatherer;
mod lamp_pacer;
mod plan;
mod quadtree;
mod rings;
mod streamer;
mod track;
mod urgent;
mod workers;
mod yard;

pub use budget::{Clock, Costs, Frame, OutOfTime, Task, Work};
pub use footing::Footing;
pub use lamp_pacer::LampPacer;
pub use rings::{Cell, Rings, RingsError};
pub use streamer::{Counts, Stage, Streamer};
pub use track::{Built, Follows, Source, TrackSpec, Viewers};
pub use workers::{Cancel, Ticket, Workers};
