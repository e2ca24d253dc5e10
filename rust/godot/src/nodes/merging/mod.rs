//! Draws props, fences and walls as a few merged meshes, for a settlement or a static batch. Their own meshes are hidden, and they stay solid.

mod batch_nodes;

use glam::Affine3A;
use godot::prelude::*;
use strewn_geometry::LazyPiece;
use strewn_kits::prop::merged::{Member, StaticBatch, can_merge, merge};
use strewn_runtime::{Frame, JobHandle, Postponed};

use super::builder::{self, BuildError, Children, result_of};
use super::fence::StrewnFence3D;
use super::{StrewnPiece3D, StrewnWalls3D};
use crate::threads::UserClass;
use crate::{background, convert};
use batch_nodes::BatchNodes;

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

/// The merged meshes of one node, from the start of their build for as long as they are shown.
pub struct Merging {
    grouping: Option<JobHandle<(Vec<InstanceId>, Vec<StaticBatch>)>>,
    batches: Vec<BatchNodes>,
    /// How many of them the build has finished.
    ready: usize,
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
        Self { grouping: Some(grouping), batches: Vec::new(), ready: 0, merged: Vec::new() }
    }

    /// Adds the meshes that the cameras need to `children`, and returns Ok once all are there.
    pub fn advance(&mut self, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        if let Some(job) = &self.grouping {
            let (merged, batches) = result_of(job)?;
            (self.grouping, self.merged, self.batches) =
                (None, merged, batches.into_iter().map(BatchNodes::new).collect());
        }
        self.batches.iter_mut().try_for_each(|batch| batch.add_far_mesh(children, frame))?;
        // Each is streamed only until it is first ready, or lamps in motion could keep the build from being shown.
        while let Some(batch) = self.batches.get_mut(self.ready) {
            batch.stream(frame)?;
            self.ready += 1;
        }
        Ok(())
    }

    fn stream(&mut self, frame: &mut Frame) -> Option<Postponed> {
        let mut is_busy = false;
        for batch in &mut self.batches {
            let result = batch.stream(frame);
            if let Err(BuildError::Failed(reason)) = &result {
                godot_error!("A merged mesh is missing: {reason}.");
            }
            is_busy |= result.is_err() || batch.follows_lamps();
        }
        (!self.batches.is_empty()).then_some(if is_busy { Postponed::Busy } else { Postponed::FollowingCameras })
    }
}

/// Has the meshes that `node` shows follow the cameras and the lamps. Returns why they need more turns, if they do.
pub fn stream<T: UserClass>(
    node: &mut Gd<T>,
    shown: fn(&mut T) -> &mut Option<Merging>,
    frame: &mut Frame,
) -> Option<Postponed> {
    // Nodes come and go, so scripts may run, and `node` must not be borrowed.
    let mut merging = node.is_instance_valid().then(|| shown(&mut node.bind_mut()).take())??;
    let reason = merging.stream(frame);
    node.is_instance_valid().then(|| *shown(&mut node.bind_mut()) = Some(merging))?;
    reason
}
