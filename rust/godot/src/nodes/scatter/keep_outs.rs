//! The keep-outs in a scatter node's world, in its own space.

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::prelude::*;
use strewn_scatter::place::{Field, KeepOut};

use crate::nodes::keep_out::{self, StrewnKeepOut3D};

#[derive(Default)]
pub struct KeepOuts {
    /// The registry's revision, and the node's global transform and world, when they were last read.
    read_for: Option<(u64, Transform3D, Option<InstanceId>)>,
    /// Each with its own revision.
    areas: BTreeMap<InstanceId, (u64, Option<Arc<KeepOut>>)>,
}

fn state(node: &Gd<Node3D>) -> Option<(u64, Transform3D, Option<InstanceId>)> {
    let world = || node.get_world_3d().map(|world| world.instance_id());
    node.is_inside_tree().then(|| (keep_out::revision(), node.get_global_transform(), world()))
}

impl KeepOuts {
    /// Out of the tree, it keeps those that it had.
    pub fn are_outdated(&self, node: &Gd<Node3D>) -> bool {
        let is_idle = self.areas.is_empty() && self.read_for.is_some_and(|(then, ..)| then == keep_out::revision());
        !is_idle && state(node).is_some_and(|now| now.1.is_finite() && Some(now) != self.read_for)
    }

    /// Reads those that have changed, and gives each of them as it was and as it is.
    pub fn update(&mut self, node: &Gd<Node3D>) -> Vec<Arc<KeepOut>> {
        let Some(now @ (_, transform, world)) = state(node).filter(|_| self.are_outdated(node)) else {
            return Vec::new();
        };
        let has_moved = self.read_for.replace(now).is_none_or(|then| (then.1, then.2) != (transform, world));
        let inverse = transform.basis.determinant().is_normal().then(|| transform.affine_inverse());
        let (mut old, mut changed) = (std::mem::take(&mut self.areas), Vec::new());
        for (id, revision) in keep_out::present() {
            let (then, mut area) = old.remove(&id).unwrap_or_default();
            if has_moved || then != revision {
                let source = Gd::<StrewnKeepOut3D>::try_from_instance_id(id).ok();
                let source = source.filter(|source| source.get_world_3d().map(|own| own.instance_id()) == world);
                let new =
                    source.zip(inverse).and_then(|(source, inverse)| source.bind().area(inverse).ok()?).map(Arc::new);
                if new != area {
                    changed.extend(std::mem::replace(&mut area, new.clone()).into_iter().chain(new));
                }
            }
            self.areas.insert(id, (revision, area));
        }
        changed.into_iter().chain(old.into_values().filter_map(|(_, area)| area)).collect()
    }

    pub fn all(&self) -> Vec<Arc<KeepOut>> {
        self.areas.values().filter_map(|(_, area)| area.clone()).collect()
    }

    pub fn problems(&self, field: &Field) -> Vec<String> {
        let names = self.areas.values().filter_map(|(_, area)| area.as_ref()).flat_map(|area| &area.layers);
        let strangers = names.filter(|name| field.layers().all(|layer| layer.name != **name));
        let known = || field.layers().map(|layer| layer.name.as_str()).collect::<Vec<_>>().join(", ");
        let problem = |name| {
            format!("A StrewnKeepOut3D names the layer \"{name}\", which these rules lack. They have: {}.", known())
        };
        strangers.collect::<std::collections::BTreeSet<_>>().into_iter().map(problem).collect()
    }
}
