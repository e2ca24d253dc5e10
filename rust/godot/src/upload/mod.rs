//! Turns the core's meshes, maps and shapes into Godot's.

pub mod arrays;
pub mod crowds;
pub mod external;
pub mod maps;
pub mod panels;
pub mod pictured;
mod piece;
mod piece_cache;
pub mod rigid_body;
pub mod rooms;
mod shaders;
pub mod shapes;

pub use piece::StrewnPiece;
pub use piece_cache::PieceCache;
pub use shaders::Look;
