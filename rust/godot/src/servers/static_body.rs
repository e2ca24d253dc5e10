//! One body on the physics server.

use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::{BodyMode, BodyState, SpaceParameter};
use godot::prelude::*;

use super::Anchor;

/// It is freed when this is dropped. Add its shapes before it enters a space: the other way round, Jolt's cost is quadratic.
pub struct StaticBody(pub Rid);

impl StaticBody {
    pub fn new(anchor: &Anchor) -> Self {
        let mut server = PhysicsServer3D::singleton();
        let body = server.body_create();
        server.body_set_mode(body, BodyMode::STATIC);
        server.body_attach_object_instance_id(body, anchor.owner.map_or(0, |owner| owner.to_i64() as u64));
        Self(body)
    }

    /// On the anchor's layers, at a global `transform`.
    pub fn place(&self, anchor: &Anchor, transform: Transform3D) {
        let mut server = PhysicsServer3D::singleton();
        server.body_set_state(self.0, BodyState::TRANSFORM, &transform.to_variant());
        server.body_set_collision_layer(self.0, anchor.collision_layer);
        server.body_set_collision_mask(self.0, anchor.collision_mask);
    }

    pub fn add_shape(&self, shape: Rid, transform: Transform3D) {
        PhysicsServer3D::singleton().body_add_shape_ex(self.0, shape).transform(transform).done();
    }

    /// Waits until the physics server has carried out every call so far. On a thread of its own it only queues them,
    /// but a call that returns a value waits for the queue.
    pub fn flush(space: Rid) {
        if space.is_valid() {
            PhysicsServer3D::singleton().space_get_param(space, SpaceParameter::SOLVER_ITERATIONS);
        }
    }

    pub fn set_space(&self, space: Rid) {
        PhysicsServer3D::singleton().body_set_space(self.0, space);
    }
}

impl Drop for StaticBody {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.0);
    }
}
