//! Splits ordinary mesh and MultiMesh nodes by the lamps round them, on the renderers that need it.
//!
//! A node that is split stays in the tree with all its properties, but is detached from its mesh on the rendering server. Its
//! parts are its internal children, so they move and hide with it, and are never saved.

mod group;
mod shapes;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use godot::prelude::*;
use strewn_geometry::Aabb;

pub use group::{COPIED_PROPERTIES, Group};

pub use shapes::drawn_bounds;

use crate::servers::{LampLimits, LampQuery, LampWatch};

/// The main thread's time for splitting groups again in one frame. One step always runs.
const BUDGET: Duration = Duration::from_micros(500);

/// The groups under one node.
#[derive(Default)]
pub struct Splitter {
    watch: LampWatch,
    groups: BTreeMap<InstanceId, Group>,
    /// Holds every group that there has been.
    bounds: Option<Aabb>,
    /// Groups that have been added since the last update.
    added: BTreeSet<InstanceId>,
    /// Groups that have work to do.
    busy: BTreeSet<InstanceId>,
    last_advanced: Option<InstanceId>,
    /// Whether the node was drawn at the last update. A node that is scaled to nothing is not.
    is_drawn: bool,
}

impl Splitter {
    /// Whether the renderer limits the lamps of a mesh instance. If not, nothing is ever split.
    pub fn is_needed() -> bool {
        LampLimits::get().per_instance.is_some()
    }

    /// Keeps a group split from the next update on, in place of any that has the same `key`. Where splitting is not needed, `group`
    /// is not called.
    pub fn insert(&mut self, key: InstanceId, group: impl FnOnce() -> Option<Group>) {
        self.remove(key);
        if let Some(group) = Self::is_needed().then(group).flatten() {
            self.bounds = Some(self.bounds.map_or(group.bounds(), |all| all.union(group.bounds())));
            self.groups.insert(key, group);
            self.added.insert(key);
        }
    }

    /// Has a group's nodes drawn whole again, if they still exist.
    pub fn remove(&mut self, key: InstanceId) {
        self.groups.remove(&key).iter_mut().for_each(Group::make_whole);
        self.added.remove(&key);
        self.busy.remove(&key);
    }

    /// Whether, at the last update, every group had been split at least once if it needed to be.
    fn is_ready(&self) -> bool {
        !self.is_drawn || self.added.is_empty() && self.busy.iter().all(|key| !self.groups[key].is_new())
    }

    /// Call in each frame, after adding groups. `root` is the node in whose space they are. Nodes come and go, so scripts may run.
    pub fn update(&mut self, root: &Gd<Node3D>) {
        let query = self.query(root);
        self.is_drawn = query.is_some();
        let Some(query) = query else { return };
        let old = self.watch.update(query);
        let lamps = self.watch.lamps();
        if let Some(changes) = old.as_ref().map(|old| lamps.changes_since(old)) {
            for (&key, group) in self.groups.iter_mut().filter(|(_, group)| changes.affect(group.bounds())) {
                group.invalidate();
                self.busy.insert(key);
            }
        }
        for key in std::mem::take(&mut self.added) {
            if self.groups.get_mut(&key).is_some_and(|group| !group.begin(lamps)) {
                self.busy.insert(key);
            }
        }
        if !self.busy.is_empty() {
            self.advance();
        }
    }

    /// Updates the splitter that is a `field` of `node`, with the node unborrowed. Returns whether the node still exists, and is ready.
    pub fn update_in<T>(node: &mut Gd<T>, field: fn(&mut T) -> &mut Self) -> bool
    where
        T: godot::obj::WithBaseField + Inherits<Node3D>,
    {
        if !node.is_instance_valid() {
            return false;
        }
        let mut own = std::mem::take(field(&mut node.bind_mut()));
        own.update(&node.clone().upcast());
        let is_ready = own.is_ready();
        node.is_instance_valid().then(|| *field(&mut node.bind_mut()) = own).is_some() && is_ready
    }

    fn query(&self, root: &Gd<Node3D>) -> Option<LampQuery> {
        (!self.groups.is_empty() && root.is_instance_valid() && root.is_inside_tree()).then_some(())?;
        let transform = root.get_global_transform();
        (transform.is_finite() && transform.basis.determinant().is_normal()).then_some(())?;
        Some(LampQuery { scenario: root.get_world_3d()?.get_scenario(), transform, bounds: self.bounds })
    }

    /// Takes the busy groups in turn, from the one after the last, so that a lamp which keeps moving starves none of them.
    fn advance(&mut self) {
        let start = Instant::now();
        let has_time = || start.elapsed() < BUDGET;
        let mut keys: Vec<InstanceId> = self.busy.iter().copied().collect();
        let first = keys.partition_point(|&key| Some(key) <= self.last_advanced);
        keys.rotate_left(first);
        for key in keys {
            if self.groups.get_mut(&key).is_none_or(|group| group.advance(self.watch.lamps(), &has_time)) {
                self.busy.remove(&key);
            }
            self.last_advanced = Some(key);
            if !has_time() {
                return;
            }
        }
    }
}
