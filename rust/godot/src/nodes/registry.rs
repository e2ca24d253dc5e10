//! The nodes in the scene tree that act on every land in their world: keep-outs, pieces, roads, rivers, pads and settlements.
//!
//! The registry logs which nodes have changed, so that a [`Reader`] reads only those again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::Viewport;
use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use strewn_runtime::ChangeLog;

/// The classes that reshape the ground.
pub const EARTHWORKS: [&str; 4] = ["StrewnRoad3D", "StrewnRiver3D", "StrewnPad3D", "StrewnSettlement3D"];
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
    /// Each with the revision of its last change.
    present: BTreeMap<InstanceId, u64>,
    /// Those that reshape the ground, and the revision of the last change to any of them.
    earthworks: (BTreeSet<InstanceId>, u64),
    /// The node of each recent change.
    log: ChangeLog<InstanceId>,
    parents: BTreeMap<InstanceId, Parent>,
    /// The parents whose children were last added or moved, newest first.
    polled_parents: VecDeque<InstanceId>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
        present: BTreeMap::new(),
        earthworks: (BTreeSet::new(), 0),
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
    registry().present.contains_key(&id)
}

fn present() -> BTreeSet<InstanceId> {
    registry().present.keys().copied().collect()
}

/// A number that differs after each change to a node. None if the node is not in the tree.
pub fn edits_of(id: InstanceId) -> Option<u64> {
    registry().present.get(&id).copied()
}

/// The nodes that have come, changed or gone since `revision`. None if the log does not reach that far back.
fn changed_since(revision: u64) -> Option<BTreeSet<InstanceId>> {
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
    let Registry { present, log, earthworks, .. } = &mut *registry();
    if present.contains_key(&id) {
        log.push(id, MIN_LOG + 4 * present.len());
        present.insert(id, log.revision());
        if earthworks.0.contains(&id) {
            earthworks.1 = log.revision();
        }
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
        registry().present.insert(id, 0);
        let is_earthwork = EARTHWORKS.iter().any(|&class| node.is_class(class));
        registry().earthworks.0.extend(is_earthwork.then_some(id));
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
        self.earthworks.0.remove(&id);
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

/// Tells one node which registered nodes of its world to read again. With `ONLY_EARTHWORKS`, no other change outdates it.
#[derive(Default)]
pub struct Reader<const ONLY_EARTHWORKS: bool> {
    /// The registry's revision, and the node's global transform and world, when they were last read.
    read_for: Option<(u64, Transform3D, Option<InstanceId>)>,
}

fn state(node: &Gd<Node3D>) -> Option<(u64, Transform3D, Option<InstanceId>)> {
    let world = || node.get_world_3d().map(|world| world.instance_id());
    node.is_inside_tree().then(|| (revision(), node.get_global_transform(), world()))
}

fn viewport_with_own_world(node: Gd<Node>) -> Option<Gd<Viewport>> {
    let ancestors = std::iter::successors(node.get_parent(), |own| own.get_parent());
    let mut viewports = ancestors.filter_map(|own| own.try_cast::<Viewport>().ok());
    viewports.find(|own| own.is_using_own_world_3d() || own.get_world_3d().is_some())
}

/// The nodes of these `classes` that share the topmost ancestor and the world of `node`, which is out of the tree.
pub fn detached_neighbours(node: &Gd<Node3D>, classes: &[&str]) -> Vec<Gd<Node3D>> {
    let top = std::iter::successors(Some(node.clone().upcast::<Node>()), |own| own.get_parent()).last();
    let (top, own_viewport) = (top.expect("it starts with the node"), viewport_with_own_world(node.clone().upcast()));
    let all_of = |&class: &&str| {
        let below = top.find_children_ex("*").type_(class).owned(false).done();
        below.iter_shared().chain(top.is_class(class).then(|| top.clone())).collect::<Vec<_>>()
    };
    let all = classes.iter().flat_map(all_of);
    all.filter(|own| viewport_with_own_world(own.clone()) == own_viewport).map(Gd::cast).collect()
}

/// Nodes to read again. One that is None has gone from the world.
pub type Changes = Vec<(InstanceId, Option<Gd<Node3D>>)>;

impl<const ONLY_EARTHWORKS: bool> Reader<ONLY_EARTHWORKS> {
    /// It is false out of the tree. With `has_none`, `node` holds nothing that its own move could outdate.
    pub fn is_outdated(&self, node: &Gd<Node3D>, has_none: bool) -> bool {
        let last_change = if ONLY_EARTHWORKS { registry().earthworks.1 } else { revision() };
        let place = self.read_for.filter(|then| then.0 >= last_change).map(|then| (then.1, then.2));
        let is_idle = has_none && place.is_some();
        !is_idle && state(node).is_some_and(|now| now.1.is_finite() && Some((now.1, now.2)) != place)
    }

    /// What has changed for `node`, which holds something of the `known` nodes.
    pub fn changes(&mut self, node: &Gd<Node3D>, known: impl ExactSizeIterator<Item = InstanceId>) -> Changes {
        let Some(now @ (_, transform, world)) = state(node).filter(|_| self.is_outdated(node, known.len() == 0)) else {
            return Vec::new();
        };
        let then = self.read_for.replace(now).filter(|then| (then.1, then.2) == (transform, world));
        let changed = then.and_then(|(revision, ..)| changed_since(revision));
        let in_world = |id| {
            let source = Gd::<Node3D>::try_from_instance_id(id).ok().filter(|_| is_present(id));
            (id, source.filter(|source| source.get_world_3d().map(|own| own.instance_id()) == world))
        };
        changed.unwrap_or_else(|| present().into_iter().chain(known).collect()).into_iter().map(in_world).collect()
    }

    /// The same for a node that is out of the tree: its `neighbours`, and the `known` nodes that are neither among those
    /// nor left behind in the tree.
    pub fn detached_changes(
        &mut self,
        neighbours: Vec<Gd<Node3D>>,
        known: impl Iterator<Item = InstanceId>,
    ) -> Changes {
        self.read_for = None;
        let mut all: BTreeMap<_, _> = known.filter(|&id| !is_present(id)).map(|id| (id, None)).collect();
        all.extend(neighbours.into_iter().map(|own| (own.instance_id(), Some(own))));
        all.into_iter().collect()
    }
}
