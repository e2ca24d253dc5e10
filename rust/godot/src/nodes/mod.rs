//! The nodes, and what they share.

mod bake;
mod driver;
mod fence;
mod footing;
mod ground;
mod interiors;
mod keep_out;
mod kept;
mod lay;
mod piece;
mod piece_view;
mod problems;
mod rooms;
mod scatter;
mod ticker;
mod viewers;
mod walls;
mod wind;

pub use keep_out::StrewnKeepOut3D;
pub use lay::Lay;
pub use piece::StrewnPiece3D;
pub use rooms::StrewnRooms3D;
pub use scatter::StrewnScatter3D;
pub use walls::StrewnWalls3D;

/// Takes a node out of the world at once, and frees it.
fn discard(mut node: godot::obj::Gd<godot::classes::Node3D>) {
    node.queue_free();
    node.get_parent().iter_mut().for_each(|parent| parent.remove_child(&node));
}
