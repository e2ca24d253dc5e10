//! The keep-outs in a scatter node's world, in its own space.

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::classes::Viewport;
use godot::prelude::*;
use strewn_scatter::place::{KeepOut, Placer};

use crate::nodes::{keep_out_registry as registry, place_of};

/// These make their keep-outs as they build, which they do only in the tree.
const BUILDERS: [&str; 4] = ["StrewnFence3D", "StrewnInteriors3D", "StrewnRooms3D", "StrewnWalls3D"];

#[derive(Default)]
pub struct KeepOuts {
    /// The registry's revision, and the node's global transform and world, when they were last read.
    read_for: Option<(u64, Transform3D, Option<InstanceId>)>,
    /// Each with its own revision.
    areas: BTreeMap<InstanceId, (u64, Option<Arc<KeepOut>>)>,
}

fn state(node: &Gd<Node3D>) -> Option<(u64, Transform3D, Option<InstanceId>)> {
    let world = || node.get_world_3d().map(|world| world.instance_id());
    node.is_inside_tree().then(|| (registry::revision(), node.get_global_transform(), world()))
}

/// Sets `area` to `source`'s, for a scatter at `transform`. If that is a change, it gives the old area and the new.
fn reread(area: &mut Option<Arc<KeepOut>>, source: Option<Gd<Node3D>>, transform: Transform3D) -> Vec<Arc<KeepOut>> {
    let source = source.filter(|_| transform.basis.determinant().is_normal());
    let new = source.and_then(|source| registry::area(source, transform.affine_inverse())).map(Arc::new);
    if new == *area { Vec::new() } else { std::mem::replace(area, new.clone()).into_iter().chain(new).collect() }
}

fn viewport_with_own_world(node: Gd<Node>) -> Option<Gd<Viewport>> {
    let ancestors = std::iter::successors(node.get_parent(), |own| own.get_parent());
    let mut viewports = ancestors.filter_map(|own| own.try_cast::<Viewport>().ok());
    viewports.find(|own| own.is_using_own_world_3d() || own.get_world_3d().is_some())
}

impl KeepOuts {
    /// Out of the tree, only [`Self::update_detached`] changes them.
    pub fn are_outdated(&self, node: &Gd<Node3D>) -> bool {
        let is_idle = self.areas.is_empty() && self.read_for.is_some_and(|(then, ..)| then == registry::revision());
        !is_idle && state(node).is_some_and(|now| now.1.is_finite() && Some(now) != self.read_for)
    }

    /// Reads those that have changed, and gives each of them as it was and as it is.
    pub fn update(&mut self, node: &Gd<Node3D>) -> Vec<Arc<KeepOut>> {
        let Some(now @ (_, transform, world)) = state(node).filter(|_| self.are_outdated(node)) else {
            return Vec::new();
        };
        let has_moved = self.read_for.replace(now).is_none_or(|then| (then.1, then.2) != (transform, world));
        let (mut old, mut changed) = (std::mem::take(&mut self.areas), Vec::new());
        for (id, revision) in registry::present() {
            let (then, mut area) = old.remove(&id).unwrap_or_default();
            if has_moved || then != revision {
                let source = Gd::<Node3D>::try_from_instance_id(id).ok();
                let source = source.filter(|source| source.get_world_3d().map(|own| own.instance_id()) == world);
                changed.extend(reread(&mut area, source, transform));
            }
            self.areas.insert(id, (revision, area));
        }
        changed.into_iter().chain(old.into_values().filter_map(|(_, area)| area)).collect()
    }

    /// The same for a node that is out of the tree. It reads those that share its topmost ancestor, and keeps those
    /// that it left behind in the tree.
    pub fn update_detached(&mut self, node: &Gd<Node3D>) -> Result<Vec<Arc<KeepOut>>, String> {
        let top = std::iter::successors(Some(node.clone().upcast::<Node>()), |own| own.get_parent()).last();
        let top = top.expect("it starts with the node");
        let own_viewport = viewport_with_own_world(node.clone().upcast());
        let all_of = |class: &str| {
            let below = top.find_children_ex("*").type_(class).owned(false).done();
            let all = below.iter_shared().chain(top.is_class(class).then(|| top.clone()));
            all.filter(|own| viewport_with_own_world(own.clone()) == own_viewport).collect::<Vec<_>>()
        };
        let clears = |own: &Gd<Node>| own.get("keep_scatter_out") != false.to_variant();
        if let Some(builder) = BUILDERS.into_iter().flat_map(all_of).find(clears) {
            return Err(format!(
                "the scatter is out of the scene tree, where the {} \"{}\" cannot clear its ground. Add the scene to the tree first",
                builder.get_class(),
                builder.get_name()
            ));
        }
        let (in_tree, transform) = (registry::present(), place_of(node));
        let mut old: BTreeMap<_, _> = self.areas.extract_if(.., |id, _| !in_tree.contains_key(id)).collect();
        let mut changed = Vec::new();
        for source in registry::CLASSES.into_iter().flat_map(all_of).map(Gd::cast::<Node3D>) {
            let (id, (_, mut area)) = (source.instance_id(), old.remove(&source.instance_id()).unwrap_or_default());
            changed.extend(reread(&mut area, Some(source), transform));
            self.areas.insert(id, (0, area));
        }
        self.read_for = None;
        Ok(changed.into_iter().chain(old.into_values().filter_map(|(_, area)| area)).collect())
    }

    pub fn all(&self) -> Vec<Arc<KeepOut>> {
        self.areas.values().filter_map(|(_, area)| area.clone()).collect()
    }

    pub fn problems(&self, placer: &Placer) -> Vec<String> {
        let names = self.areas.values().filter_map(|(_, area)| area.as_ref()).flat_map(|area| &area.layers);
        let strangers = names.filter(|name| placer.layers().all(|layer| layer.name != **name));
        let known = || placer.layers().map(|layer| layer.name.as_str()).collect::<Vec<_>>().join(", ");
        let problem = |name| {
            format!("A StrewnKeepOut3D names the layer \"{name}\", which these rules lack. They have: {}.", known())
        };
        strangers.collect::<std::collections::BTreeSet<_>>().into_iter().map(problem).collect()
    }
}
