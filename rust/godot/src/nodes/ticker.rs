//! Calls a node in each physics frame from the tree's signal, which a script's own `_physics_process` cannot stop.

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

#[derive(Default)]
pub struct PhysicsTicker(Option<Callable>);

impl PhysicsTicker {
    /// Call when the node enters or exits the tree.
    pub fn notified<T: Inherits<Node>>(&mut self, what: Node3DNotification, node: Gd<T>, tick: fn(Gd<T>)) {
        let (id, is_entering) = (node.instance_id(), what == Node3DNotification::ENTER_TREE);
        let tick = move |_: &[&Variant]| Gd::try_from_instance_id(id).into_iter().for_each(tick);
        let callable = self.0.get_or_insert_with(|| Callable::from_sync_fn("strewn_tick", tick));
        let mut tree = node.upcast::<Node>().get_tree();
        tree.call(if is_entering { "connect" } else { "disconnect" }, vslice!["physics_frame", *callable]);
    }
}
