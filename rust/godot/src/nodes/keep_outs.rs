//! The keep-outs in a node's world, in that node's own space.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use godot::classes::Viewport;
use godot::prelude::*;
use strewn_ground::surface::GRASS_LAYER;
use strewn_scatter::place::{KeepOut, KeepOutIndex, Placer};

use crate::nodes::{keep_out_registry as registry, place_of};

/// These make their keep-outs as they build, which they do only in the tree.
const BUILDERS: [&str; 4] = ["StrewnFence3D", "StrewnInteriors3D", "StrewnRooms3D", "StrewnWalls3D"];

#[derive(Default)]
pub struct KeepOuts {
    /// The registry's revision, and the node's global transform and world, when they were last read.
    read_for: Option<(u64, Transform3D, Option<InstanceId>)>,
    /// Only the nodes that clear some ground.
    by_node: BTreeMap<InstanceId, Vec<Arc<KeepOut>>>,
    index: KeepOutIndex,
}

fn state(node: &Gd<Node3D>) -> Option<(u64, Transform3D, Option<InstanceId>)> {
    let world = || node.get_world_3d().map(|world| world.instance_id());
    node.is_inside_tree().then(|| (registry::revision(), node.get_global_transform(), world()))
}

fn viewport_with_own_world(node: Gd<Node>) -> Option<Gd<Viewport>> {
    let ancestors = std::iter::successors(node.get_parent(), |own| own.get_parent());
    let mut viewports = ancestors.filter_map(|own| own.try_cast::<Viewport>().ok());
    viewports.find(|own| own.is_using_own_world_3d() || own.get_world_3d().is_some())
}

impl KeepOuts {
    /// Out of the tree, only [`Self::update_detached`] changes them.
    pub fn are_outdated(&self, node: &Gd<Node3D>) -> bool {
        let is_idle = self.by_node.is_empty() && self.read_for.is_some_and(|(then, ..)| then == registry::revision());
        !is_idle && state(node).is_some_and(|now| now.1.is_finite() && Some(now) != self.read_for)
    }

    /// Reads the node `id` again, for a scatter at `transform`, and returns the areas that have changed. With no `source`,
    /// the node is forgotten.
    fn reread(&mut self, id: InstanceId, source: Option<Gd<Node3D>>, transform: Transform3D) -> Vec<Arc<KeepOut>> {
        let source = source.filter(|_| transform.basis.determinant().is_normal());
        let new = source.map(|source| registry::areas(source, transform.affine_inverse())).unwrap_or_default();
        let mut areas = self.by_node.remove(&id).unwrap_or_default();
        let changed = self.index.replace(&mut areas, new);
        self.by_node.extend((!areas.is_empty()).then_some((id, areas)));
        changed
    }

    /// Reads the keep-outs that have changed, and returns the areas whose cells must be rebuilt.
    pub fn update(&mut self, node: &Gd<Node3D>) -> Vec<Arc<KeepOut>> {
        let Some(now @ (_, transform, world)) = state(node).filter(|_| self.are_outdated(node)) else {
            return Vec::new();
        };
        let then = self.read_for.replace(now).filter(|then| (then.1, then.2) == (transform, world));
        let changed = then.and_then(|(revision, ..)| registry::changed_since(revision));
        let changed =
            changed.unwrap_or_else(|| registry::present().into_iter().chain(self.by_node.keys().copied()).collect());
        let reread = |id| {
            let source = Gd::<Node3D>::try_from_instance_id(id).ok().filter(|_| registry::is_present(id));
            let source = source.filter(|source| source.get_world_3d().map(|own| own.instance_id()) == world);
            self.reread(id, source, transform)
        };
        changed.into_iter().flat_map(reread).collect()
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
        let mut gone: BTreeSet<_> = self.by_node.keys().copied().filter(|&id| !registry::is_present(id)).collect();
        let (mut changed, transform) = (Vec::new(), place_of(node));
        for source in registry::CLASSES.into_iter().flat_map(all_of).map(Gd::cast::<Node3D>) {
            gone.remove(&source.instance_id());
            changed.extend(self.reread(source.instance_id(), Some(source), transform));
        }
        changed.extend(gone.into_iter().flat_map(|id| self.reread(id, None, transform)));
        self.read_for = None;
        Ok(changed)
    }

    pub fn all(&self) -> KeepOutIndex {
        self.index.clone()
    }

    pub fn problems(&self, placer: &Placer) -> Vec<String> {
        let unknown = self
            .index
            .layer_names()
            .filter(|name| *name != GRASS_LAYER && placer.layers().all(|layer| layer.name != **name));
        let known = || placer.layers().map(|layer| layer.name.as_str()).collect::<Vec<_>>().join(", ");
        let problem = |name| {
            format!("A StrewnKeepOut3D names the layer \"{name}\", which these rules lack. They have: {}.", known())
        };
        unknown.map(problem).collect()
    }
}
