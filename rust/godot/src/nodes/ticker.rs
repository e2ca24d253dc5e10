//! Calls a node in each frame from the tree's `process_frame`, which neither a script's `_process` nor a pause can stop.

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

#[derive(Default)]
pub struct Ticker(Option<Callable>);

impl Ticker {
    /// Whether it needs a notification. Some others come before the node is whole, or after, when it cannot be had.
    pub fn heeds(what: Node3DNotification) -> bool {
        matches!(what, Node3DNotification::ENTER_TREE | Node3DNotification::EXIT_TREE)
    }

    /// Give it each of the node's notifications that it heeds.
    pub fn notified<T: Inherits<Node>>(&mut self, what: Node3DNotification, node: Gd<T>, tick: fn(Gd<T>)) {
        let (id, entering) = (node.instance_id(), what == Node3DNotification::ENTER_TREE);
        let tick = move |_: &[&Variant]| Gd::try_from_instance_id(id).into_iter().for_each(tick);
        let ticker = self.0.get_or_insert_with(|| Callable::from_sync_fn("strewn_tick", tick));
        let mut tree = node.upcast::<Node>().get_tree();
        tree.call(if entering { "connect" } else { "disconnect" }, vslice!["process_frame", *ticker]);
    }
}
