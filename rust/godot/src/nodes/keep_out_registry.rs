//! The nodes in the scene tree that keep scatter off some ground: each `StrewnKeepOut3D` and `StrewnPiece3D`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use strewn_scatter::place::KeepOut;

use super::{StrewnKeepOut3D, StrewnPiece3D};

/// The classes that [`area`] knows.
pub const CLASSES: [&str; 2] = ["StrewnKeepOut3D", "StrewnPiece3D"];

#[derive(Default)]
struct Registry {
    /// Goes up with every change to any node.
    revision: u64,
    /// Each node, with the revision at which it last changed.
    present: BTreeMap<InstanceId, u64>,
    /// Their parents, each with its global transform at the last [`catch_up`], and its children among them.
    parents: BTreeMap<InstanceId, (Option<Transform3D>, BTreeSet<InstanceId>)>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> =
        Mutex::new(Registry { revision: 0, present: BTreeMap::new(), parents: BTreeMap::new() });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn revision() -> u64 {
    registry().revision
}

pub fn present() -> BTreeMap<InstanceId, u64> {
    registry().present.clone()
}

/// Notices the nodes whose parents have moved, which Godot would tell of only later in the frame.
pub fn catch_up() {
    if !godot::init::is_main_thread() {
        return;
    }
    let mut moved = Vec::new();
    for (&parent, (transform, children)) in &mut registry().parents {
        let now = Gd::<Node3D>::try_from_instance_id(parent).ok().filter(|parent| parent.is_inside_tree());
        let now = now.map(|parent| parent.get_global_transform());
        if now != std::mem::replace(transform, now) {
            moved.extend(children.iter().copied());
        }
    }
    let nodes = moved.into_iter().filter_map(|id| Gd::<Node3D>::try_from_instance_id(id).ok());
    nodes.filter(|node| node.is_inside_tree()).for_each(|mut node| node.force_update_transform());
}

/// Notes a change to a node, if it is in the tree.
pub fn touch(id: InstanceId) {
    let Registry { revision, present, .. } = &mut *registry();
    if let Some(own) = present.get_mut(&id) {
        *revision += 1;
        *own = *revision;
    }
}

/// Whether [`notified`] needs a notification.
pub fn heeds(what: Notification) -> bool {
    use Notification as N;
    matches!(what, N::ENTER_WORLD | N::EXIT_WORLD | N::TRANSFORM_CHANGED | N::LOCAL_TRANSFORM_CHANGED)
}

pub fn notified(what: Notification, node: &mut Gd<Node3D>) {
    let (id, parent) = (node.instance_id(), node.get_parent().map(|parent| parent.instance_id()));
    if what == Notification::ENTER_WORLD {
        registry().present.insert(id, 0);
        parent.into_iter().for_each(|parent| _ = registry().parents.entry(parent).or_default().1.insert(id));
        node.set_notify_transform(true);
        // This one comes at once, so a query sees a move that was made just before it.
        node.set_notify_local_transform(true);
    }
    touch(id);
    let Registry { present, parents, .. } = &mut *registry();
    if what == Notification::EXIT_WORLD {
        present.remove(&id);
    }
    let Some((parent, (transform, children))) = parent.and_then(|own| Some((own, parents.get_mut(&own)?))) else {
        return;
    };
    // The parent may yet go back to where it was.
    *transform = None;
    if what == Notification::EXIT_WORLD && children.remove(&id) && children.is_empty() {
        parents.remove(&parent);
    }
}

/// The ground that `node` keeps clear, if any, in the space that `inverse` takes global points to.
pub fn area(node: Gd<Node3D>, inverse: Transform3D) -> Option<KeepOut> {
    match node.try_cast::<StrewnKeepOut3D>() {
        Ok(keep_out) => keep_out.bind().area(inverse).ok()?,
        Err(other) => other.try_cast::<StrewnPiece3D>().ok()?.bind().area(inverse),
    }
}
