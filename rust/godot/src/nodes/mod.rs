//! The nodes, and what they share.

mod bake;
mod driver;
mod fence;
mod footing;
mod ground;
mod keep_out;
mod kept;
mod lay;
mod piece;
mod piece_view;
mod problems;
mod scatter;
mod ticker;
mod viewers;
mod walls;
mod wind;

pub use keep_out::StrewnKeepOut3D;
pub use lay::Lay;
pub use piece::StrewnPiece3D;
pub use scatter::StrewnScatter3D;
pub use walls::StrewnWalls3D;
