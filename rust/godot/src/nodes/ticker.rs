//! Calls a node in each frame from one of the tree's signals, which neither a script's `_process` nor a pause can stop.

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

pub struct Ticker {
    signal: &'static str,
    callable: Option<Callable>,
}

impl Default for Ticker {
    fn default() -> Self {
        Self { signal: "process_frame", callable: None }
    }
}

impl Ticker {
    pub const PHYSICS: Self = Self { signal: "physics_frame", callable: None };

    /// Whether it needs a notification. Some others come before the node is whole, or after, when it cannot be had.
    pub fn heeds(what: Node3DNotification) -> bool {
        matches!(what, Node3DNotification::ENTER_TREE | Node3DNotification::EXIT_TREE)
    }

    /// Give it each of the node's notifications that it heeds.
    pub fn notified<T: Inherits<Node>>(&mut self, what: Node3DNotification, node: Gd<T>, tick: fn(Gd<T>)) {
        let (id, entering) = (node.instance_id(), what == Node3DNotification::ENTER_TREE);
        let tick = move |_: &[&Variant]| Gd::try_from_instance_id(id).into_iter().for_each(tick);
        let ticker = self.callable.get_or_insert_with(|| Callable::from_sync_fn("strewn_tick", tick));
        let mut tree = node.upcast::<Node>().get_tree();
        tree.call(if entering { "connect" } else { "disconnect" }, vslice![self.signal, *ticker]);
    }
}
