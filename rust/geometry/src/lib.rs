//! Hashing, noise, meshes and the [`Piece`]: what every other crate builds on.
//!
//! Metres, +Y up. Front faces are anticlockwise.

pub mod atlas;
pub mod audit;
mod compression;
mod convex;
mod disk_cache;
pub mod envelope;
pub mod gltf;
pub mod groups;
mod hash;
mod hull;
mod image;
pub mod impostor;
mod impostor_surface;
mod interpolation;
pub mod json;
pub mod lamps;
mod limit;
mod mesh;
pub mod names;
mod noise;
mod piece;
mod quadric;
mod random;
mod recipe;
mod rect;
mod seasons;
pub mod shader_text;
pub mod shell;
pub mod simd;
pub mod solid_noise;
pub mod solids;
mod state;
pub mod textures;
pub mod thumbnail;
pub mod triangle;
pub mod trim;

pub use compression::Compression;
pub use convex::{Convex, Plane};
pub use disk_cache::DiskCache;
pub use hash::Hash;
pub use hull::outermost;
pub use image::{Channels, Image, to_byte, to_linear, to_srgb};
pub use interpolation::{lerp, smoothstep};
pub use limit::{Limit, OutOfRange};
pub use mesh::{Aabb, Mesh};
pub use noise::Noise;
pub use piece::{Detail, Footprint, Level, Maps, Material, Piece, REFERENCE_FOV_DEGREES, Shape, Stance};
pub use quadric::Quadric;
pub use random::Random;
pub use recipe::{GroundEffect, HasStates, LazyPiece, Member, Recipe};
pub use rect::Rect;
pub use seasons::{LeafCycle, Seasons};
pub use shell::Shell;
pub use state::VariantState;
