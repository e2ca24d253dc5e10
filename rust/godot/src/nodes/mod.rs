//! The nodes, and what they share.

mod bake;
mod driver;
mod ground;
mod piece;
mod piece_view;
mod problems;
mod queries;
mod scatter;
mod scatter_setup;
mod viewers;

pub use piece::StrewnPiece3D;
mod wind;
