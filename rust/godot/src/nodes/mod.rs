//! The nodes, and what they share.

mod bake;
mod driver;
mod footing;
mod ground;
mod keep_out;
mod kept;
mod piece;
mod piece_view;
mod problems;
mod scatter;
mod viewers;
mod wind;

pub use keep_out::StrewnKeepOut3D;
pub use piece::StrewnPiece3D;
pub use scatter::StrewnScatter3D;
