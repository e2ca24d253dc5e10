//! Calls a node in each frame from the tree's `process_frame`, which neither a script's `_process` nor a pause can stop.

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

#[derive(Default)]
pub struct Ticker(Option<Callable>);

impl Ticker {
    /// Give it each of the node's notifications.
    pub fn notified<T: Inherits<Node>>(&mut self, what: Node3DNotification, node: Gd<T>, tick: fn(Gd<T>)) {
        let (id, entering) = (node.instance_id(), what == Node3DNotification::ENTER_TREE);
        if entering || what == Node3DNotification::EXIT_TREE {
            let tick = move |_: &[&Variant]| Gd::try_from_instance_id(id).into_iter().for_each(tick);
            let ticker = self.0.get_or_insert_with(|| Callable::from_sync_fn("strewn_tick", tick));
            node.upcast::<Node>()
                .get_tree()
                .call(if entering { "connect" } else { "disconnect" }, vslice!["process_frame", *ticker]);
        }
    }
}
