//! `StrewnStaticBatch3D`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::notify::Node3DNotification as Notification;
use godot::classes::{Engine, INode3D};
use godot::prelude::*;
use strewn_macros::thread_guard;
use strewn_runtime::{Frame, Task, Work};

use super::StrewnPiece3D;
use super::builder::{self, BuildError, Builder, Builds, Children};
use super::earthworks::relative_transform;
use super::fence::StrewnFence3D;
use super::merging::{self, Merging};
use crate::resources::Watch;
use crate::scheduler;

/// The batch that watches each prop and fence.
fn batches() -> MutexGuard<'static, BTreeMap<InstanceId, InstanceId>> {
    static BATCHES: Mutex<BTreeMap<InstanceId, InstanceId>> = Mutex::new(BTreeMap::new());
    BATCHES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Draws the props and fences under it as a few merged meshes, as for a town that you have placed by hand.
///
/// It merges every `StrewnFence3D`, and every `StrewnPiece3D` that shows a prop which does not spin. It does so in a game, and again
/// when one is added, edited or removed. One that moves, or is hidden, is drawn by itself from then on.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnStaticBatch3D {
    builder: Builder<BatchBuild>,
    /// Each member's transform, as the latest build read it.
    places: BTreeMap<InstanceId, Transform3D>,
    /// The members' own roots that it has hidden.
    hidden: Vec<InstanceId>,
    /// The members that have moved or been hidden.
    dynamic: BTreeSet<InstanceId>,
    base: Base<Node3D>,
}

pub struct BatchBuild {
    node: Gd<StrewnStaticBatch3D>,
    members: Vec<Gd<Node3D>>,
    merging: Option<Merging>,
}

/// Whether that notification may change how a prop or a fence is merged.
pub fn handles(what: Notification) -> bool {
    use Notification as N;
    matches!(what, N::ENTER_TREE | N::EXIT_TREE | N::TRANSFORM_CHANGED | N::VISIBILITY_CHANGED)
}

/// Pass it each notification of a prop or a fence that it [`handles`].
pub fn member_notified(what: Notification, member: &Gd<Node3D>) {
    if what == Notification::ENTER_TREE {
        return member_edited(member);
    }
    let id = member.instance_id_unchecked();
    let Some(batch) = batches().get(&id).copied() else { return };
    scheduler::later_with(batch, move |batch| StrewnStaticBatch3D::check(batch, id));
}

/// Call when what a prop or a fence shows has changed.
pub fn member_edited(member: &Gd<Node3D>) {
    let parent = |node: &Gd<Node>| node.get_parent();
    let mut ancestors = std::iter::successors(member.is_inside_tree().then(|| member.get_parent()).flatten(), parent);
    if let Some(batch) = ancestors.find(|node| node.is_class("StrewnStaticBatch3D")) {
        let member = member.instance_id();
        scheduler::later_with::<StrewnStaticBatch3D>(batch.instance_id(), move |batch| {
            if !batch.bind().dynamic.contains(&member) {
                StrewnStaticBatch3D::release(batch);
            }
        });
    }
}

fn shown_root(member: InstanceId) -> Option<Gd<Node3D>> {
    let of_piece = Gd::<StrewnPiece3D>::try_from_instance_id(member)
        .ok()
        .and_then(|mut own| own.bind_mut().builder().shown_root());
    of_piece.or_else(|| Gd::<StrewnFence3D>::try_from_instance_id(member).ok()?.bind_mut().builder().shown_root())
}

/// Where `member` is in `batch`, unless it is hidden there, or does not move with it.
fn place_in(batch: &Gd<Node3D>, member: &Gd<Node3D>) -> Option<Transform3D> {
    let mut node = member.is_instance_valid().then(|| member.clone())?;
    while node != *batch {
        node = node.get_parent().filter(|_| node.is_visible() && !node.is_set_as_top_level())?.try_cast().ok()?;
    }
    relative_transform(member, batch)
}

#[thread_guard]
#[godot_api]
impl StrewnStaticBatch3D {
    /// It has merged what is under it.
    #[signal]
    fn built();

    /// Whether it has merged what was under it at the start of this frame.
    #[any_thread]
    #[func(gd_self)]
    fn is_built(this: Gd<Self>) -> bool {
        builder::is_built_now(&this, |node| node.builder.is_edited())
    }
}

#[godot_api]
impl INode3D for StrewnStaticBatch3D {
    fn on_notification(&mut self, what: Notification) {
        if scheduler::handles(what) {
            scheduler::notified(what, &self.to_gd(), Self::update);
        }
        if what == Notification::PREDELETE {
            self.forget_places();
        }
    }
}

impl StrewnStaticBatch3D {
    fn update(mut this: Gd<Self>, frame: &mut Frame) {
        builder::update(&mut this, frame);
        if this.is_instance_valid() {
            this.bind().builder.rest(this.instance_id(), frame, false);
        }
    }

    fn forget_places(&mut self) {
        let (id, places) = (self.base().instance_id_unchecked(), std::mem::take(&mut self.places));
        let mut all = batches();
        for member in places.keys() {
            // It may have moved to another batch.
            if all.get(member) == Some(&id) {
                all.remove(member);
            }
        }
    }

    /// Merges again if `member` is no longer as it was merged.
    fn check(mut this: Gd<Self>, member: InstanceId) {
        let Some(then) = this.bind().places.get(&member).copied() else { return };
        let node = Gd::<Node3D>::try_from_instance_id(member).ok();
        if node.as_ref().and_then(|node| place_in(&this.clone().upcast(), node)) != Some(then) {
            this.bind_mut().dynamic.extend(node.map(|_| member));
            Self::release(this);
        }
    }

    /// Has its members draw themselves at once, until they have been merged again.
    fn release(mut this: Gd<Self>) {
        let (id, mut node) = (this.instance_id(), this.bind_mut());
        node.builder.clear();
        node.builder.invalidate(id);
        node.forget_places();
        let (own, hidden) = (node.builder.shown_root(), std::mem::take(&mut node.hidden));
        drop(node);
        own.into_iter().for_each(|mut root| root.hide());
        hidden
            .into_iter()
            .filter_map(|id| Gd::try_from_instance_id(id).ok())
            .for_each(|mut root| merging::set_merged(&mut root, false));
    }
}

impl Builds for StrewnStaticBatch3D {
    type Build = BatchBuild;

    fn builder(&mut self) -> &mut Builder<BatchBuild> {
        &mut self.builder
    }

    fn start(&mut self, _watch: &mut Watch) -> Result<BatchBuild, String> {
        let merges = scheduler::is_drawing() && !Engine::singleton().is_editor_hint();
        let (mut open, mut members): (Vec<_>, _) =
            (self.base().get_children().iter_shared().filter(|_| merges).collect(), Vec::new());
        self.dynamic.retain(|member| member.lookup_validity());
        while let Some(node) = open.pop() {
            open.extend(node.get_children().iter_shared().filter(|_| !node.is_class("StrewnStaticBatch3D")));
            if (node.is_class("StrewnPiece3D") || node.is_class("StrewnFence3D"))
                && !self.dynamic.contains(&node.instance_id())
            {
                members.push(node.cast());
            }
        }
        Ok(BatchBuild { node: self.to_gd(), members, merging: None })
    }

    fn advance(build: &mut BatchBuild, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        let BatchBuild { node, members, merging } = build;
        if merging.is_none() {
            let is_done = |own: &Gd<Node3D>| merging::is_done(own) || !own.is_inside_tree();
            members.iter().all(is_done).then_some(()).ok_or(BuildError::Waiting)?;
            *merging = Some(frame.spend(Work(Task::Sample, members.len() * 4), || {
                let (id, batch) = (node.instance_id(), node.clone().upcast());
                let placed: Vec<_> =
                    members.iter().filter_map(|own| Some((own.clone(), place_in(&batch, own)?))).collect();
                node.bind_mut().places = placed.iter().map(|(own, place)| (own.instance_id(), *place)).collect();
                batches().extend(placed.iter().map(|(own, _)| (own.instance_id(), id)));
                Merging::start(placed.into_iter())
            })?);
        }
        merging.iter_mut().try_for_each(|merging| merging.advance(children, frame))
    }

    fn finish(this: &mut Gd<Self>, build: BatchBuild) {
        let mut roots: Vec<_> = build.merging.into_iter().flat_map(|own| own.merged).filter_map(shown_root).collect();
        this.bind_mut().hidden = roots.iter().map(Gd::instance_id).collect();
        roots.iter_mut().for_each(|root| merging::set_merged(root, true));
    }
}
