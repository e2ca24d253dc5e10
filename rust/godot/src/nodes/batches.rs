//! `StrewnBatches3D`.

use std::collections::BTreeMap;

use glam::Affine3A;
use godot::classes::notify::Node3DNotification;
use godot::classes::{MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;

use super::splitting::{COPIED_PROPERTIES, Group, Splitter, drawn_bounds};
use super::ticker::Ticker;
use crate::convert;
use crate::upload::crowds;

/// The root of the nodes that `StrewnTileDressing.instantiate` makes. It lets every lamp light its MultiMeshInstance3D children.
///
/// The Mobile and Compatibility renderers give one MultiMesh only 8 omni and 8 spot lights. On those, a child that more lamps
/// reach is drawn in several parts. On Forward+ this is a plain Node3D.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnBatches3D {
    /// It is taken out while it works, since adding nodes runs scripts.
    #[init(val = Some(Children::default()))]
    children: Option<Children>,
    ticker: Ticker,
    base: Base<Node3D>,
}

#[godot_api]
impl StrewnBatches3D {
    /// Reads its children again. Call it after you edit the instances of a child's MultiMesh, since Godot signals no such edit.
    #[func]
    fn refresh(&mut self) {
        self.children.iter_mut().for_each(|children| children.count = None);
    }
}

#[godot_api]
impl INode3D for StrewnBatches3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if Ticker::heeds(what) && Splitter::is_needed() {
            let node = self.to_gd();
            self.refresh();
            self.ticker.notified(what, node, Self::tick);
        }
    }
}

impl StrewnBatches3D {
    fn tick(mut this: Gd<Self>) {
        let Some(mut children) = this.bind_mut().children.take() else { return };
        children.update(&this.clone().upcast());
        if this.is_instance_valid() {
            this.bind_mut().children = Some(children);
        }
    }
}

/// The LODs of one batch, and their settings when they were last read.
struct Batch {
    levels: Vec<Gd<MultiMeshInstance3D>>,
    settings: Vec<Variant>,
}

#[derive(Default)]
struct Children {
    /// How many children the node had when they were read.
    count: Option<i32>,
    batches: Vec<(InstanceId, Batch)>,
    /// The batch whose settings are checked in this frame.
    turn: usize,
    splitter: Splitter,
}

/// All that parts copy from `levels`, apart from instances.
fn settings(levels: &[Gd<MultiMeshInstance3D>]) -> Vec<Variant> {
    let own = ["multimesh", "transform", "visibility_range_begin", "visibility_range_end"];
    let each = levels.iter().flat_map(|node| {
        let multimesh = node
            .get_multimesh()
            .into_iter()
            .flat_map(|multimesh| ["mesh", "instance_count", "visible_instance_count"].map(|name| multimesh.get(name)));
        COPIED_PROPERTIES.into_iter().chain(own).map(|name| node.get(name)).chain(multimesh)
    });
    each.collect()
}

impl Children {
    fn update(&mut self, root: &Gd<Node3D>) {
        self.turn = (self.turn + 1) % self.batches.len().max(1);
        let is_intact = |(_, batch): &(_, Batch)| batch.levels.iter().all(Gd::is_instance_valid);
        if self.count.replace(root.get_child_count()) != self.count
            || !self.batches.get(self.turn).is_none_or(is_intact)
        {
            self.read(root);
        } else if let Some((key, batch)) = self.batches.get_mut(self.turn) {
            let now = settings(&batch.levels);
            if std::mem::replace(&mut batch.settings, now) != batch.settings {
                self.splitter.insert(*key, || group(&batch.levels));
            }
        }
        self.splitter.update(root);
    }

    fn read(&mut self, root: &Gd<Node3D>) {
        let mut by_name = BTreeMap::<String, Vec<Gd<MultiMeshInstance3D>>>::new();
        for child in root.get_children().iter_shared().filter_map(|node| node.try_cast::<MultiMeshInstance3D>().ok()) {
            by_name.entry(crowds::batch_name(&child.get_name().to_string()).into()).or_default().push(child);
        }
        self.batches.drain(..).for_each(|(key, _)| self.splitter.remove(key));
        for levels in by_name.into_values() {
            let key = levels[0].instance_id();
            self.splitter.insert(key, || group(&levels));
            self.batches.push((key, Batch { settings: settings(&levels), levels }));
        }
    }
}

fn group(levels: &[Gd<MultiMeshInstance3D>]) -> Option<Group> {
    let multimeshes: Vec<Gd<MultiMesh>> = levels.iter().map(|node| node.get_multimesh()).collect::<Option<_>>()?;
    let (place, count) = (levels[0].get_transform(), multimeshes[0].get_instance_count() as usize);
    levels.iter().all(|node| node.get_transform() == place).then_some(())?;
    let nodes: Vec<_> = levels.iter().map(|node| node.clone().upcast()).collect();
    let bounds = drawn_bounds(&nodes[0]);
    Some(Group::of_instances(nodes, convert::affine(&place), bounds, count, move || instances(&multimeshes)))
}

/// The transforms that all `levels` have, and the box round one instance. None if a game has edited them so that they differ.
fn instances(levels: &[Gd<MultiMesh>]) -> Option<(Vec<Affine3A>, strewn_geometry::Aabb)> {
    let transforms = crowds::transforms(&levels[0])?;
    levels[1..].iter().all(|level| crowds::transforms(level).as_ref() == Some(&transforms)).then_some(())?;
    let bounds = levels.iter().filter_map(|level| Some(level.get_mesh()?.get_aabb())).reduce(Aabb::merge)?;
    Some((transforms, convert::bounds(bounds)))
}
