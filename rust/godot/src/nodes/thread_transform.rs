//! A node's global transform for other threads, which Godot does not let read a node that is in the tree.

use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;

use crate::thread_snapshots::{self, Publisher};

/// Whether [`publish`] should be called for a notification.
pub fn handles(what: Notification) -> bool {
    matches!(what, Notification::ENTER_WORLD | Notification::TRANSFORM_CHANGED | Notification::LOCAL_TRANSFORM_CHANGED)
}

/// Publishes the node's transform, and asks Godot to notify the node when that changes.
pub fn publish(mut node: Gd<Node3D>, snapshots: &mut Publisher) {
    node.set_notify_transform(true);
    node.set_notify_local_transform(true);
    snapshots.publish(node.instance_id(), super::place_of(&node));
}

/// The global transform, on any thread. Another thread sees an ancestor's move once Godot has sent its notifications.
pub fn get(node: &Gd<impl Inherits<Node3D>>) -> Transform3D {
    let node = node.clone().upcast::<Node3D>();
    if godot::init::is_main_thread() || !node.is_inside_tree() {
        return super::place_of(&node);
    }
    thread_snapshots::read::<Transform3D>(node.instance_id()).map_or(Transform3D::IDENTITY, |transform| *transform)
}

/// Takes global points into the node's space. None if the node is scaled to nothing.
pub fn inverse(node: &Gd<impl Inherits<Node3D>>) -> Option<Transform3D> {
    Some(get(node))
        .filter(|transform| transform.basis.determinant().is_normal())
        .map(|transform| transform.affine_inverse())
}
