//! The parts that jobs hand to the main thread, ready to upload, and the tracks that build them.

mod body;
mod ground;
mod layers;
mod lit_chunks;
mod lods;
mod occluders;
mod page;
mod water;

pub use crate::maps::Palette;
pub use body::{Body, Collider, body_track, layers_of};
pub use ground::{CASTER_TRACK, CHUNK_TRACK, Chunk, Floor, caster_track, chunk_track, floor_track};
pub use layers::layer_tracks;
pub use lit_chunks::split_chunks;
pub use occluders::{Occluder, with_ground_occluders};
pub use page::Page;
pub use water::{WATER_TRACK, water_track};

use crate::batching::Batch;

/// One step's worth of a cell.
#[derive(Clone)]
pub enum Part {
    /// Instances of one level of one variant.
    Batch(Batch),
    /// The collision of a cell's pieces.
    Body(Body),
    /// The pieces of a collision cell that are announced.
    Announced(Vec<crate::proximity::AnnouncedPiece>),
    /// A square of drawn ground.
    Chunk(Chunk),
    /// A square of the surface of rivers and lakes.
    Water(Chunk),
    /// What a cell hides from view.
    Occluder(Occluder),
    /// A square of solid ground.
    Floor(Floor),
    /// A square of data for the ground's or the grass's shader.
    Page(std::sync::Arc<Page>),
}

impl From<Batch> for Part {
    fn from(batch: Batch) -> Self {
        Self::Batch(batch)
    }
}
