//! Sorts the pieces of many cells into few batches, each holding only the instances that can reach its LOD.
//!
//! A cell keeps its pieces in [`InstanceGroup`]s. The groups of rules with like variants are a family, and one job rebuilds
//! a family's batches:
//!
//! 1. Each camera has an anchor for each LOD boundary: where the camera is, give or take a margin (`anchors`).
//! 2. Each instance gets the LODs that any camera may need before it leaves its anchors (`selection`).
//! 3. The instances of one mesh make one batch, or several if they have many triangles (`split`) or lamps need that (`lighting`).
//! 4. Only batches that differ from those on screen are packed, with their tints (`job`).
//!
//! So cameras, zoom and tints change batches but never cells. A camera that outruns its anchors only sees LODs swap late.

mod anchors;
mod batch;
mod draw_cost;
mod instances;
mod job;
mod lighting;
mod overruns;
mod selection;
mod split;
mod style;

pub(crate) use anchors::{LodAnchors, Speed};
pub use batch::{Batch, FLOATS_PER_INSTANCE, MAX_BATCH, Role, Span};
pub use draw_cost::{DrawCost, Summary, cost_by_rule, worst_case_cost};
pub use instances::InstanceGroup;
pub(crate) use instances::{GroupRule, LodChain, LodDraw, PackedInstance};
pub(crate) use job::{BatchJob, BatchKey, BatchUpdate};
pub use overruns::Overruns;
pub use style::{Lens, Tints};

/// The most LOD bands that a piece is drawn with: six meshes, and two of its impostor.
pub const MAX_LEVELS: usize = 8;
