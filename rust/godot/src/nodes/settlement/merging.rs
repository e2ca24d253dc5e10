//! Draws a settlement's props and fences as a few merged meshes. Their own nodes are hidden, and stay solid.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::Affine3A;
use godot::classes::GeometryInstance3D;
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Recipe};
use strewn_kits::prop::merged::{Member, Merged, can_merge};
use strewn_runtime::{Frame, JobHandle, Task, Work};

use crate::nodes::StrewnPiece3D;
use crate::nodes::builder::{BuildError, Children, PieceJob, result_of};
use crate::nodes::fence::StrewnFence3D;
use crate::nodes::splitting::Group;
use crate::upload::StrewnPiece;
use crate::{background, convert};

/// The name of the far mesh's root. Its `Lod0` is the visibility parent of every square.
const FAR: &str = "Far";

pub enum Merging {
    /// It gives the nodes that must draw themselves, and the far mesh followed by the squares.
    Grouping(JobHandle<(Vec<InstanceId>, Vec<Merged>)>),
    Adding(VecDeque<(Merged, PieceJob)>),
}

/// What a built prop or fence shows, for a worker to call.
fn members_of(node: &Gd<Node3D>) -> Box<dyn FnOnce() -> Vec<Member> + Send> {
    let place = convert::affine(&node.get_transform());
    let prop = node.clone().try_cast::<StrewnPiece3D>().ok().and_then(|own| own.bind().shown_recipe());
    let fence = node.clone().try_cast::<StrewnFence3D>().map(|own| own.bind().stretches.clone()).unwrap_or_default();
    Box::new(move || {
        let stretches = fence
            .iter()
            .map(|own| (LazyPiece::new(own.clone()), place * Affine3A::from_translation(own.origin.as_vec3())));
        prop.map(|own| (own, place)).into_iter().chain(stretches).collect()
    })
}

impl Merging {
    /// `nodes` are built, hidden, and children of one root.
    pub fn start(nodes: &[Gd<Node3D>]) -> Self {
        let nodes = nodes.iter().filter(|node| node.is_instance_valid());
        let nodes: Vec<_> = nodes.map(|node| (node.instance_id(), members_of(node))).collect();
        Self::Grouping(background::submit(move |_| {
            let (merged, apart): (Vec<_>, Vec<_>) = (nodes.into_iter().map(|(id, members)| (id, members())))
                .partition(|(_, members)| members.iter().all(|(piece, _)| can_merge(piece.get())));
            let members: Vec<Member> = merged.into_iter().flat_map(|(_, members)| members).collect();
            let meshes = Merged::far(&members).into_iter().chain(Merged::squares(&members));
            (apart.into_iter().map(|(id, _)| id).collect(), meshes.collect())
        }))
    }

    pub fn advance(&mut self, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        if let Self::Grouping(job) = self {
            let (apart, meshes) = result_of(job)?;
            let start = |merged: Merged| (merged.clone(), PieceJob::start(move || Some(LazyPiece::new(merged))));
            *self = Self::Adding(meshes.into_iter().map(start).collect());
            apart
                .into_iter()
                .filter_map(|id| Gd::<Node3D>::try_from_instance_id(id).ok())
                .for_each(|mut node| node.show());
        }
        while let Self::Adding(meshes) = self
            && let Some((merged, job)) = meshes.front_mut()
        {
            if let Some(piece) = job.advance(frame)? {
                frame.spend(Work(Task::Nodes, 5), || add(children, merged, &piece.bind()))?;
            }
            meshes.pop_front();
        }
        Ok(())
    }
}

fn add(children: &mut Children, merged: &Merged, piece: &StrewnPiece) {
    let mut root = piece.instantiate_meshes();
    root.set_position(convert::vector3(merged.origin));
    let mut lods: Vec<Gd<GeometryInstance3D>> = root.get_children().iter_shared().map(Gd::cast).collect();
    if merged.start() > 0.0 {
        root.set_name(FAR);
        lods[0].set_visibility_range_begin(merged.start());
    } else {
        root.set_visibility_parent(&format!("../{FAR}/Lod0"));
        let (place, merged) = (Affine3A::from_translation(merged.origin), Arc::new(merged.clone()));
        let make = move || merged.build().levels.into_iter().map(|level| level.mesh).collect();
        let bounds = convert::bounds(piece.bounds);
        children.splitter.insert(root.instance_id(), || Some(Group::of_meshes(lods, place, bounds, make)));
    }
    children.add(root);
}
