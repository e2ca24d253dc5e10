//! The state of a node that its instances and bodies must follow.

use godot::prelude::*;

/// Where a node is, and how it is seen and touched.
#[derive(Clone, Copy, PartialEq)]
pub struct Anchor {
    /// Invalid outside a world.
    pub scenario: Rid,
    /// Invalid outside a world, and while the node is disabled.
    pub space: Rid,
    /// Global, and always invertible.
    pub transform: Transform3D,
    pub visible: bool,
    pub render_layers: u32,
    pub collision_layer: u32,
    pub collision_mask: u32,
    /// What a ray reports as its collider.
    pub owner: Option<InstanceId>,
}

impl Default for Anchor {
    fn default() -> Self {
        Self {
            scenario: Rid::Invalid,
            space: Rid::Invalid,
            transform: Transform3D::IDENTITY,
            visible: false,
            render_layers: 1,
            collision_layer: 1,
            collision_mask: 1,
            owner: None,
        }
    }
}
