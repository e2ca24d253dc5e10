//! Takes a world to the engine's servers, within the frame's budget. Collision comes before drawing.
//!
//! The [`Streamer`] decides what the [`Viewers`] need and has jobs mesh it. A [`Backend`] makes the engine's objects.

mod collision;
mod context;
mod drawing;
mod occluder;
mod streamer;
mod view;
mod view_buffer;

pub use context::{Backend, Faces, LazyWorld, Source, Viewers};
pub use streamer::{JobFailed, Streamer};
pub use view::Cluster;
pub use view_buffer::ViewBuffer;
