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
mod ruins;
mod scatter;
mod ticker;
mod viewers;
mod walls;
mod wind;

use godot::prelude::*;
pub use keep_out::StrewnKeepOut3D;
pub use lay::Lay;
pub use piece::StrewnPiece3D;
pub use rooms::StrewnRooms3D;
pub use scatter::StrewnScatter3D;
pub use walls::StrewnWalls3D;

/// A node's global transform, or outside the tree its own.
fn place_of(node: &Gd<Node3D>) -> Transform3D {
    if node.is_inside_tree() { node.get_global_transform() } else { node.get_transform() }
}

/// Takes a node out of the world at once, and frees it.
fn discard(mut node: Gd<Node3D>) {
    node.queue_free();
    node.get_parent().iter_mut().for_each(|parent| parent.remove_child(&node));
}
