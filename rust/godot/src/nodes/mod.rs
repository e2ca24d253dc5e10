//! The nodes, and what they share.

mod driver;
mod ground;
mod piece;
mod problems;
mod queries;
mod scatter;
mod scatter_setup;
mod viewers;

pub use piece::StrewnPiece3D;
