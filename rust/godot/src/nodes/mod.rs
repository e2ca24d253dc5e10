//! The nodes, and what they share.

mod bake;
mod batches;
mod borders;
mod builder;
mod collision_sources;
mod curve_segments;
mod driver;
mod earthworks;
mod fence;
mod fence_build;
mod grass;
mod ground;
mod ground_sampler;
mod interiors;
mod interiors_source;
mod keep_out;
mod keep_outs;
mod last_valid;
mod local_ground;
mod merging;
mod mesh_scatter;
mod navigation;
mod piece;
mod piece_clearing;
mod piece_view;
mod problems;
mod progress_signal;
mod quality_preset;
mod registry;
mod rooms;
mod ruins;
mod scatter;
mod season;
mod settlement;
mod shared_terrain;
mod shelter;
mod sky;
mod splitting;
mod static_batch;
mod sun;
mod surface_binding;
mod terrain_binding;
mod thread_transform;
mod ticker;
mod tile_reader;
mod trampler;
mod viewers;
mod walls;
mod wind;
mod world;

pub use batches::StrewnBatches3D;
pub use earthworks::{Sketch, StrewnPad3D, StrewnRoad3D, dragged_point};
use godot::prelude::*;
pub use grass::StrewnGrass3D;
pub use ground::StrewnGround3D;
pub use ground_sampler::GroundSampler;
pub use keep_out::StrewnKeepOut3D;
pub use piece::StrewnPiece3D;
pub use rooms::StrewnRooms3D;
pub use scatter::StrewnScatter3D;
pub use settlement::StrewnSettlement3D;
pub use walls::StrewnWalls3D;

/// A node's global transform. Outside the tree, that is what it would be if its topmost ancestor were added to the root.
fn place_of(node: &Gd<Node3D>) -> Transform3D {
    if node.is_inside_tree() {
        return node.get_global_transform();
    }
    let parent = |own: &Gd<Node3D>| own.get_parent().filter(|_| !own.is_set_as_top_level())?.try_cast().ok();
    std::iter::successors(Some(node.clone()), parent)
        .fold(Transform3D::IDENTITY, |inner, own| own.get_transform() * inner)
}

/// Takes a node out of the world at once, and frees it.
fn discard(node: Gd<impl Inherits<Node>>) {
    let mut node = node.upcast::<Node>();
    node.queue_free();
    node.get_parent().iter_mut().for_each(|parent| parent.remove_child(&node));
}
