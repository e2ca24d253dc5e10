//! Draws props, fences and walls as a few merged meshes, for a settlement or a static batch. Their own meshes are hidden, and they stay solid.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::Affine3A;
use godot::classes::GeometryInstance3D;
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Recipe};
use strewn_kits::prop::merged::{Member, Merged, can_merge, merge};
use strewn_runtime::{Frame, JobHandle, Task, Work};

use super::builder::{self, BuildError, Children, PieceJob, result_of};
use super::fence::StrewnFence3D;
use super::splitting::Group;
use super::{StrewnPiece3D, StrewnWalls3D};
use crate::upload::StrewnPiece;
use crate::{background, convert};

/// Metadata on an internal node: whether it would be seen if nothing were merged.
const SEEN_UNMERGED: &str = "_strewn_seen_unmerged";

/// Whether `node` would be visible if nothing were merged. What grows on meshes goes by this, so merging moves none of it.
pub fn is_seen_unmerged(node: &Gd<Node3D>) -> bool {
    if node.has_meta(SEEN_UNMERGED) { node.get_meta(SEEN_UNMERGED).booleanize() } else { node.is_visible() }
}

/// Hides an internal node while merged meshes draw it.
pub fn set_merged(node: &mut Gd<Node3D>, is_merged: bool) {
    node.set_meta(SEEN_UNMERGED, &if is_merged { true.to_variant() } else { Variant::nil() });
    node.set_visible(!is_merged);
}

/// Whether a prop, a fence or walls will show nothing more without an edit.
pub fn is_done(node: &Gd<Node3D>) -> bool {
    !node.is_instance_valid()
        || builder::is_built(node)
        || node.clone().try_cast().is_ok_and(|own: Gd<StrewnFence3D>| own.bind().has_failed())
        || node.clone().try_cast().is_ok_and(|own: Gd<StrewnPiece3D>| own.bind().has_failed())
        || node.clone().try_cast().is_ok_and(|own: Gd<StrewnWalls3D>| own.bind().has_failed())
}

/// What a prop, a fence or walls show, for a worker to call.
fn members_of(node: &Gd<Node3D>, place: Affine3A) -> impl FnOnce() -> Vec<Member> + Send + use<> {
    let prop = node.clone().try_cast::<StrewnPiece3D>().ok().and_then(|own| own.bind().mergeable());
    let fence = node.clone().try_cast::<StrewnFence3D>().map(|own| own.bind().stretches.clone()).unwrap_or_default();
    let walls = node.clone().try_cast::<StrewnWalls3D>().map(|own| own.bind().shown_tiles()).unwrap_or_default();
    move || {
        let tiles = walls.into_iter().flat_map(|(recipe, places)| {
            let piece = LazyPiece::new(recipe);
            places.into_iter().map(move |own| (piece.clone(), place * own))
        });
        let stretches = fence
            .iter()
            .map(|own| (LazyPiece::new(own.clone()), place * Affine3A::from_translation(own.origin.as_vec3())));
        prop.map(|own| (own, place)).into_iter().chain(stretches).chain(tiles).collect()
    }
}

pub struct Merging {
    grouping: Option<JobHandle<(Vec<InstanceId>, Vec<Merged>)>>,
    meshes: VecDeque<(Merged, PieceJob)>,
    /// How many far meshes have been added. The last is the visibility parent of the squares that follow it.
    far_meshes: usize,
    /// The nodes that the meshes draw.
    pub merged: Vec<InstanceId>,
}

impl Merging {
    /// Each node [`is_done`], and has its transform into the space of the meshes.
    pub fn start(nodes: impl Iterator<Item = (Gd<Node3D>, Transform3D)>) -> Self {
        let nodes: Vec<_> =
            nodes.map(|(node, place)| (node.instance_id(), members_of(&node, convert::affine(&place)))).collect();
        let grouping = background::submit(move |_| {
            let (ids, members): (_, Vec<_>) = (nodes.into_iter().map(|(id, members)| (id, members())))
                .filter(|(_, members)| !members.is_empty() && members.iter().all(can_merge))
                .unzip();
            (ids, merge(members.concat()))
        });
        Self { grouping: Some(grouping), meshes: VecDeque::new(), far_meshes: 0, merged: Vec::new() }
    }

    pub fn advance(&mut self, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        if let Some(job) = &self.grouping {
            let (merged, meshes) = result_of(job)?;
            let start = |merged: Merged| (merged.clone(), PieceJob::start(move || Some(LazyPiece::new(merged))));
            (self.grouping, self.merged, self.meshes) = (None, merged, meshes.into_iter().map(start).collect());
        }
        while let Some((merged, job)) = self.meshes.front_mut() {
            if let Some(piece) = job.advance(frame)? {
                frame.spend(Work(Task::Nodes, 5), || add(children, merged, &piece.bind(), &mut self.far_meshes))?;
            }
            self.meshes.pop_front();
        }
        Ok(())
    }
}

fn add(children: &mut Children, merged: &Merged, piece: &StrewnPiece, far_meshes: &mut usize) {
    let mut root = piece.instantiate_meshes();
    root.set_position(convert::vector3(merged.origin));
    root.set_meta(SEEN_UNMERGED, &false.to_variant());
    let mut lods: Vec<Gd<GeometryInstance3D>> = root.get_children().iter_shared().map(Gd::cast).collect();
    if merged.start() > 0.0 {
        *far_meshes += 1;
        root.set_name(&format!("Far{far_meshes}"));
        lods[0].set_visibility_range_begin(merged.start());
    } else {
        root.set_visibility_parent(&format!("../Far{far_meshes}/Lod0"));
        let (place, merged) = (Affine3A::from_translation(merged.origin), Arc::new(merged.clone()));
        let make = move || merged.build().levels.into_iter().map(|level| level.mesh).collect();
        let bounds = convert::bounds(piece.bounds);
        children.splitter.insert(root.instance_id(), || Some(Group::of_meshes(lods, place, bounds, make)));
    }
    children.add(root);
}
