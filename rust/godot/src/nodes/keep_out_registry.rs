//! The nodes in the scene tree that keep scatter off some ground: each `StrewnKeepOut3D` and `StrewnPiece3D`.
//!
//! The registry logs which nodes have changed, so that a scatter reads only those again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use strewn_runtime::ChangeLog;
use strewn_scatter::place::KeepOut;

use super::{StrewnKeepOut3D, StrewnPiece3D};

/// The classes that [`areas`] knows.
pub const CLASSES: [&str; 2] = ["StrewnKeepOut3D", "StrewnPiece3D"];
/// How many parents [`catch_up`] checks. Each costs every query three calls into the engine.
const POLLED_PARENTS: usize = 128;
/// The log holds this many changes, and four more for each node. A scatter that falls further behind reads every node.
const MIN_LOG: usize = 1024;

struct Parent {
    /// The global transform that the children have been notified of. None if that is not known.
    transform: Option<Transform3D>,
    children: BTreeSet<InstanceId>,
}

struct Registry {
    present: BTreeSet<InstanceId>,
    /// The node of each recent change.
    log: ChangeLog<InstanceId>,
    parents: BTreeMap<InstanceId, Parent>,
    /// The parents whose children were last added or moved, newest first.
    polled_parents: VecDeque<InstanceId>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
        present: BTreeSet::new(),
        log: ChangeLog::new(),
        parents: BTreeMap::new(),
        polled_parents: VecDeque::new(),
    });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn revision() -> u64 {
    registry().log.revision()
}

pub fn is_present(id: InstanceId) -> bool {
    registry().present.contains(&id)
}

pub fn present() -> BTreeSet<InstanceId> {
    registry().present.clone()
}

/// The nodes that have come, changed or gone since `revision`. None if the log does not reach that far back.
pub fn changed_since(revision: u64) -> Option<BTreeSet<InstanceId>> {
    Some(registry().log.since(revision)?.copied().collect())
}

fn global_transform(id: InstanceId) -> Option<Transform3D> {
    let node = Gd::<Node3D>::try_from_instance_id(id).ok().filter(|node| node.is_inside_tree())?;
    Some(node.get_global_transform())
}

/// Notices the nodes whose parents have just moved.
///
/// Godot reports an ancestor's move only later in the frame, and has no way to ask for pending moves, so this polls.
/// Nodes under other parents than the [`POLLED_PARENTS`] most recent ones wait for Godot's report.
pub fn catch_up() {
    if !godot::init::is_main_thread() {
        return;
    }
    let (mut moved, mut guard) = (Vec::new(), registry());
    let Registry { parents, polled_parents, .. } = &mut *guard;
    for &id in polled_parents.iter() {
        let (Some(parent), now) = (parents.get_mut(&id), global_transform(id)) else { continue };
        if now != std::mem::replace(&mut parent.transform, now) {
            moved.extend(parent.children.iter().copied());
        }
    }
    drop(guard);
    let nodes = moved.into_iter().filter_map(|id| Gd::<Node3D>::try_from_instance_id(id).ok());
    nodes.filter(|node| node.is_inside_tree()).for_each(|mut node| node.force_update_transform());
}

/// Logs a change to a node, if the node is in the tree.
pub fn touch(id: InstanceId) {
    let Registry { present, log, .. } = &mut *registry();
    if present.contains(&id) {
        log.push(id, MIN_LOG + 4 * present.len());
    }
}

/// Whether [`notified`] needs a notification.
pub fn handles(what: Notification) -> bool {
    use Notification as N;
    matches!(what, N::ENTER_WORLD | N::EXIT_WORLD | N::TRANSFORM_CHANGED | N::LOCAL_TRANSFORM_CHANGED)
}

pub fn notified(what: Notification, node: &mut Gd<Node3D>) {
    let id = node.instance_id();
    if what == Notification::ENTER_WORLD {
        registry().present.insert(id);
        node.set_notify_transform(true);
        // This notification comes at once, so a query sees a move that was made just before it.
        node.set_notify_local_transform(true);
    }
    touch(id);
    let parent = node.get_parent().filter(|parent| parent.is_class("Node3D")).map(|parent| parent.instance_id());
    if what == Notification::EXIT_WORLD {
        registry().remove(id, parent);
    } else if let Some(parent) = parent.filter(|_| is_present(id)) {
        let transform = godot::init::is_main_thread().then(|| global_transform(parent)).flatten();
        registry().poll(parent, id, transform);
    }
}

impl Registry {
    fn remove(&mut self, id: InstanceId, parent: Option<InstanceId>) {
        self.present.remove(&id);
        let Some((parent, entry)) = parent.and_then(|parent| Some((parent, self.parents.get_mut(&parent)?))) else {
            return;
        };
        if entry.children.remove(&id) && entry.children.is_empty() {
            self.parents.remove(&parent);
            self.polled_parents.retain(|&other| other != parent);
        }
    }

    /// Notes that `child` has been notified while `parent` is at `transform`.
    fn poll(&mut self, parent: InstanceId, child: InstanceId, transform: Option<Transform3D>) {
        let entry = self.parents.entry(parent).or_insert(Parent { transform, children: BTreeSet::new() });
        entry.children.insert(child);
        // The parent may yet move back to where it was, which must not look like no move at all.
        entry.transform.take_if(|known| Some(*known) != transform);
        if self.polled_parents.front() != Some(&parent) {
            self.polled_parents.retain(|&other| other != parent);
            self.polled_parents.push_front(parent);
            self.polled_parents.truncate(POLLED_PARENTS);
        }
    }
}

/// The ground that `node` keeps clear, in the space that `inverse` takes global points to.
pub fn areas(node: Gd<Node3D>, inverse: Transform3D) -> Vec<Arc<KeepOut>> {
    match node.try_cast::<StrewnKeepOut3D>() {
        Ok(keep_out) => keep_out.bind().areas(inverse),
        Err(other) => {
            let piece = other.try_cast::<StrewnPiece3D>().ok();
            piece.and_then(|piece| piece.bind().area(inverse)).map(Arc::new).into_iter().collect()
        }
    }
}
