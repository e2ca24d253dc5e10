//! Hashing, noise, meshes and the [`Piece`]: what every other crate builds on.
//!
//! Metres, +Y up. Front faces are anticlockwise.

mod hash;
mod limit;
mod mesh;
mod noise;
mod piece;
mod random;
mod rect;
pub mod solids;

pub use hash::Hash;
pub use limit::{Limit, OutOfRange};
pub use mesh::{Aabb, Mesh};
pub use noise::{Noise, lerp, smoothstep};
pub use piece::{Footprint, LazyPiece, Level, Piece, REFERENCE_FOV_DEGREES, Recipe, Shape, Stance};
pub use random::Random;
pub use rect::Rect;
