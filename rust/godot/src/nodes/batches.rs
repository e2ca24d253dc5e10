//! `StrewnBatches3D`.

use std::collections::BTreeMap;

use glam::Affine3A;
use godot::classes::notify::Node3DNotification;
use godot::classes::{MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;
use strewn_macros::thread_guard;
use strewn_runtime::{Frame, OutOfTime, Task, Work};

use super::splitting::{COPIED_PROPERTIES, Group, Splitter, drawn_bounds};
use crate::upload::crowds;
use crate::{convert, scheduler};

/// The root of the nodes that `StrewnTileDressing.instantiate` makes. It lets every lamp light its MultiMeshInstance3D children.
///
/// The Mobile and Compatibility renderers give one MultiMesh only 8 omni and 8 spot lights. On those, a child that more lamps
/// reach is drawn in several parts. On Forward+ this is a plain Node3D.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnBatches3D {
    /// Taken out during an update, since adding nodes runs scripts.
    #[init(val = Some(Children::default()))]
    children: Option<Children>,
    base: Base<Node3D>,
}

#[thread_guard]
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
        if scheduler::handles(what) && Splitter::is_needed() {
            self.refresh();
            scheduler::notified(what, &self.to_gd(), Self::update);
        }
    }
}

impl StrewnBatches3D {
    fn update(mut this: Gd<Self>, frame: &mut Frame) {
        let Some(mut children) = this.bind_mut().children.take() else { return };
        let root = this.clone().upcast();
        // What does not fit in this frame goes on in the next.
        _ = children.read(&root, frame);
        children.splitter.update(&root, frame);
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
    /// How many batches have had their settings read since then.
    read_count: usize,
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
    /// Reads every new batch, and checks one old batch for edits.
    fn read(&mut self, root: &Gd<Node3D>, frame: &mut Frame) -> Result<(), OutOfTime> {
        if self.count != Some(root.get_child_count()) {
            frame.spend(Work(Task::Plan, root.get_child_count() as usize * 4), || self.list(root))?;
        }
        while self.read_count < self.batches.len() {
            frame.spend(Work(Task::Nodes, 2), || self.read_batch(self.read_count))?;
            self.read_count += 1;
        }
        // This check is always quick, and as a step it would take the frame's first from the splitter.
        self.turn = (self.turn + 1) % self.batches.len().max(1);
        self.read_batch(self.turn);
        Ok(())
    }

    fn read_batch(&mut self, index: usize) {
        let Some((key, batch)) = self.batches.get_mut(index) else { return };
        if !batch.levels.iter().all(Gd::is_instance_valid) {
            self.count = None;
        } else if std::mem::replace(&mut batch.settings, settings(&batch.levels)) != batch.settings {
            self.splitter.insert(*key, || group(&batch.levels));
        }
    }

    fn list(&mut self, root: &Gd<Node3D>) {
        let mut by_name = BTreeMap::<String, Vec<Gd<MultiMeshInstance3D>>>::new();
        for child in root.get_children().iter_shared().filter_map(|node| node.try_cast::<MultiMeshInstance3D>().ok()) {
            by_name.entry(crowds::batch_name(&child.get_name().to_string()).into()).or_default().push(child);
        }
        self.batches.drain(..).for_each(|(key, _)| self.splitter.remove(key));
        let batch =
            |levels: Vec<Gd<MultiMeshInstance3D>>| (levels[0].instance_id(), Batch { levels, settings: Vec::new() });
        self.batches.extend(by_name.into_values().map(batch));
        (self.count, self.read_count) = (Some(root.get_child_count()), 0);
    }
}

fn group(levels: &[Gd<MultiMeshInstance3D>]) -> Option<Group> {
    let multimeshes: Vec<Gd<MultiMesh>> = levels.iter().map(|node| node.get_multimesh()).collect::<Option<_>>()?;
    let place = levels[0].get_transform();
    levels.iter().all(|node| node.get_transform() == place).then_some(())?;
    let nodes: Vec<_> = levels.iter().map(|node| node.clone().upcast()).collect();
    let bounds = drawn_bounds(&nodes[0]);
    Some(Group::of_instances(nodes, convert::affine(&place), bounds, move || instances(&multimeshes)))
}

/// The transforms that all `levels` have, and the box round one instance. None if a game has edited them so that they differ.
fn instances(levels: &[Gd<MultiMesh>]) -> Option<(Vec<Affine3A>, strewn_geometry::Aabb)> {
    let transforms = crowds::transforms(&levels[0])?;
    levels[1..].iter().all(|level| crowds::transforms(level).as_ref() == Some(&transforms)).then_some(())?;
    let bounds = levels.iter().filter_map(|level| Some(level.get_mesh()?.get_aabb())).reduce(Aabb::merge)?;
    Some((transforms, convert::bounds(bounds)))
}
