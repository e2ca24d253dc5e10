//! Gathers the pieces of many cells into few batches, each holding only those that can reach its level.
//!
//! A cell's pieces are kept in [`InstanceGroup`]s. The lots of one rule are a family, which is gathered on a worker:
//!
//! 1. Each edge between two levels has a post, which is where the eye was, give or take a margin (`posts`).
//! 2. A piece that the eye can take across an edge without leaving the margin is given to the levels on both sides, and
//!    the shader picks one. Any other is given to one level, at all distances (`lot`).
//! 3. A level's pieces make one batch, or several if they have many triangles (`split`), or too many lamps.
//! 4. Only batches that differ from those on screen are packed (`order`).
//!
//! So a piece has exactly one level from anywhere. An eye that outruns its posts only sees levels swap late.

mod anchors;
mod batch;
mod chunks;
mod instances;
mod job;
mod load;
mod split;

pub(crate) use anchors::LodAnchors;
pub use batch::{Batch, FLOATS_PER_INSTANCE, MAX_BATCH, Role, Span};
pub use chunks::split_chunks;
pub use instances::InstanceGroup;
pub(crate) use instances::{LodChain, LodDraw, PackedInstance};
pub(crate) use job::{BatchJob, BatchKey, Gathered};
pub use load::{Load, Summary, worst_load};

/// The most levels that a piece is drawn with.
pub const MAX_LEVELS: usize = 6;
