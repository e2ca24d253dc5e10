//! Splits ordinary mesh and MultiMesh nodes by the lamps round them, on the renderers that need it.
//!
//! A node that is split stays in the tree with all its properties, but is detached from its mesh on the rendering server. Its
//! parts are its internal children, so they move and hide with it, and are never saved.

mod group;
mod part_nodes;

use std::collections::{BTreeMap, BTreeSet};

use godot::prelude::*;
use strewn_geometry::Aabb;
use strewn_runtime::Frame;

pub use group::{COPIED_PROPERTIES, Group};
pub use part_nodes::drawn_bounds;

use crate::scheduler;
use crate::servers::{LampLimits, LampQuery, LampWatch};

/// The groups under one node.
#[derive(Default)]
pub struct Splitter {
    watch: LampWatch,
    groups: BTreeMap<InstanceId, Group>,
    /// Holds every group that there has been.
    bounds: Option<Aabb>,
    /// Groups that have work to do.
    busy: BTreeSet<InstanceId>,
    last_advanced: Option<InstanceId>,
}

impl Splitter {
    /// Whether the renderer limits the lamps of a mesh instance. If not, nothing is ever split.
    pub fn is_needed() -> bool {
        LampLimits::get().per_instance.is_some() && scheduler::is_drawing()
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// Keeps a group split from the next update on, in place of any that has the same `key`. Where splitting is not needed, `group`
    /// is not called.
    pub fn insert(&mut self, key: InstanceId, group: impl FnOnce() -> Option<Group>) {
        self.remove(key);
        if let Some(group) = Self::is_needed().then(group).flatten() {
            self.bounds = Some(self.bounds.map_or(group.bounds(), |bounds| bounds.union(group.bounds())));
            self.groups.insert(key, group);
            self.busy.insert(key);
        }
    }

    /// Draws a group's nodes whole again, if they still exist.
    pub fn remove(&mut self, key: InstanceId) {
        self.groups.remove(&key).iter_mut().for_each(Group::make_whole);
        self.busy.remove(&key);
    }

    /// Call in each frame. The groups are in the space of `root`. Nodes come and go, so scripts may run.
    ///
    /// Returns whether every group that needs splitting has been split at least once.
    pub fn update(&mut self, root: &Gd<Node3D>, frame: &mut Frame) -> bool {
        let Some(query) = self.query(root) else { return true };
        let old = self.watch.update(query);
        let lamps = self.watch.lamps();
        if let Some(changes) = old.as_ref().map(|old| lamps.changes_since(old)) {
            for (&key, group) in self.groups.iter_mut().filter(|(_, group)| changes.affect(group.bounds())) {
                group.invalidate();
                self.busy.insert(key);
            }
        }
        // Groups take turns from the one after the last, so that a lamp which keeps moving starves none of them.
        let mut keys: Vec<InstanceId> = self.busy.iter().copied().collect();
        let first = keys.partition_point(|&key| Some(key) <= self.last_advanced);
        keys.rotate_left(first);
        for key in keys {
            let Ok(is_done) = self.groups.get_mut(&key).map_or(Ok(true), |group| group.advance(lamps, frame)) else {
                break;
            };
            if is_done {
                self.busy.remove(&key);
            }
            self.last_advanced = Some(key);
        }
        self.busy.iter().all(|key| !self.groups[key].is_new())
    }

    /// None if nothing is drawn, as when `root` is scaled to nothing.
    fn query(&self, root: &Gd<Node3D>) -> Option<LampQuery> {
        (!self.groups.is_empty() && root.is_instance_valid() && root.is_inside_tree()).then_some(())?;
        let transform = root.get_global_transform();
        (transform.is_finite() && transform.basis.determinant().is_normal()).then_some(())?;
        Some(LampQuery {
            scenario: root.get_world_3d()?.get_scenario(),
            transform,
            bounds: self.bounds,
            wants_shadows: false,
        })
    }
}
