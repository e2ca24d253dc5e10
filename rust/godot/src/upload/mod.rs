//! Turns the core's meshes, textures, materials and shapes into Godot's.
//!
//! Each can be made at once, or by an `...Upload` in steps that fit a frame's budget. The caller asks for the upload's
//! [`Progress`], and calls `step` if there is time for the next step. Whatever is too large for one step goes to a worker.

pub mod arrays;
pub mod cache;
pub mod crowds;
pub mod landscape;
pub mod materials;
pub mod meshes;
pub mod panels;
mod piece;
mod piece_cache;
mod piece_upload;
mod progress;
pub mod rigid_body;
pub mod season;
mod shaders;
pub mod shapes;
pub mod standard;
pub mod sub_meshes;
pub mod texture_array;
pub mod textures;
pub mod wind;
pub mod worker;

pub use piece::StrewnPiece;
pub use piece_cache::PieceCache;
pub use piece_upload::PieceUpload;
pub use progress::Progress;
pub use shaders::{GLOSS_INCLUDE, Look, code_has, shared_shader};
