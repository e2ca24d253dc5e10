//! `StrewnStaticBatch3D`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::notify::Node3DNotification as Notification;
use godot::classes::{Engine, INode3D};
use godot::prelude::*;
use strewn_macros::thread_guard;
use strewn_runtime::{Frame, Task, Work};

use super::builder::{self, BuildError, Builder, Builds, Children};
use super::earthworks::relative_transform;
use super::fence::StrewnFence3D;
use super::merging::{self, Merging};
use super::{StrewnPiece3D, StrewnWalls3D};
use crate::resources::Watch;
use crate::scheduler;

/// Which batch watches each member: a prop, a fence or a walls node.
struct Watched {
    batches: BTreeMap<InstanceId, InstanceId>,
    /// The batches that will check their members at the end of this frame.
    due: BTreeSet<InstanceId>,
    /// The members that have been edited in this frame, and that no batch has read since.
    edited: BTreeSet<InstanceId>,
}

fn watched() -> MutexGuard<'static, Watched> {
    static WATCHED: Mutex<Watched> =
        Mutex::new(Watched { batches: BTreeMap::new(), due: BTreeSet::new(), edited: BTreeSet::new() });
    WATCHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Draws the props, fences and walls under it as a few merged meshes, as for a town that you have placed by hand.
///
/// It merges every `StrewnFence3D` and `StrewnWalls3D`, and every `StrewnPiece3D` that shows a prop which does not spin. It does so in a game, and again
/// when one is added, edited or removed. One that moves or is hidden is drawn by itself from then on, as are walls whose tiles change.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnStaticBatch3D {
    builder: Builder<BatchBuild>,
    /// The members that a build is waiting for.
    awaited: BTreeSet<InstanceId>,
    /// Each member's transform, as the latest build read it.
    places: BTreeMap<InstanceId, Transform3D>,
    /// What it draws.
    shown: Option<Merging>,
    /// The members that have moved, been hidden, or had their tiles changed.
    dynamic: BTreeSet<InstanceId>,
    base: Base<Node3D>,
}

pub struct BatchBuild {
    node: Gd<StrewnStaticBatch3D>,
    members: Vec<Gd<Node3D>>,
    merging: Option<Merging>,
}

/// Whether that notification may change how a member is merged.
pub fn handles(what: Notification) -> bool {
    use Notification as N;
    matches!(what, N::ENTER_TREE | N::EXIT_TREE | N::TRANSFORM_CHANGED | N::VISIBILITY_CHANGED)
}

/// Pass it each notification of a member that it [`handles`].
pub fn member_notified(what: Notification, member: &Gd<Node3D>) {
    if what == Notification::ENTER_TREE {
        return member_edited(member);
    }
    let mut all = watched();
    let Some(batch) = all.batches.get(&member.instance_id_unchecked()).copied() else { return };
    if all.due.insert(batch) {
        drop(all);
        scheduler::later(move || {
            watched().due.remove(&batch);
            Gd::try_from_instance_id(batch).into_iter().for_each(StrewnStaticBatch3D::check);
        });
    }
}

/// Call when what a member shows has changed.
pub fn member_edited(member: &Gd<Node3D>) {
    let first = member.is_inside_tree().then(|| member.get_parent()).flatten();
    // A settlement merges its own.
    let holder = std::iter::successors(first, |node| node.get_parent())
        .find(|node| ["StrewnStaticBatch3D", "StrewnSettlement3D"].iter().any(|&class| node.is_class(class)));
    let (Some(holder), id) = (holder, member.instance_id()) else { return };
    let holder = holder.instance_id();
    watched().edited.insert(id);
    scheduler::later(move || {
        let is_unread = watched().edited.remove(&id);
        let Ok(mut batch) = Gd::<StrewnStaticBatch3D>::try_from_instance_id(holder) else { return };
        if batch.bind().places.contains_key(&id) {
            if is_unread {
                StrewnStaticBatch3D::release(batch);
            }
            return;
        }
        let (own, mut node) = (batch.instance_id(), batch.bind_mut());
        let is_new = !node.dynamic.contains(&id) && !node.awaited.contains(&id);
        if is_new && Gd::try_from_instance_id(id).is_ok_and(|member| is_candidate(&member)) {
            node.builder.invalidate(own);
        }
    });
}

/// [`member_edited`] for a member that is likely to change again. If it has been merged, it is drawn by itself from now on.
pub fn member_is_dynamic(member: &Gd<Node3D>) {
    let (id, batch) = (member.instance_id(), watched().batches.get(&member.instance_id()).copied());
    if let Some(batch) = batch {
        scheduler::later_with::<StrewnStaticBatch3D>(batch, move |mut batch| {
            if batch.bind().shown.as_ref().is_some_and(|own| own.merged.contains(&id)) {
                batch.bind_mut().dynamic.insert(id);
            }
        });
    }
    member_edited(member);
}

/// A piece that a body carries is not told when it moves, and is left out.
fn is_candidate(node: &Gd<Node3D>) -> bool {
    let is_prop = |own: Gd<Object>| own.is_class("StrewnProp") || own.is_class("StrewnWallPiece");
    let is_piece = node.is_class("StrewnPiece3D") && node.get("recipe").try_to().is_ok_and(is_prop);
    (is_piece || node.is_class("StrewnFence3D") || node.is_class("StrewnWalls3D"))
        && node.is_transform_notification_enabled()
}

/// Hides what `member` draws by itself, or shows it again.
fn set_merged(member: InstanceId, is_merged: bool) {
    let of_piece =
        Gd::<StrewnPiece3D>::try_from_instance_id(member).map(|mut own| own.bind_mut().builder().shown_root());
    let of_fence =
        Gd::<StrewnFence3D>::try_from_instance_id(member).map(|mut own| own.bind_mut().builder().shown_root());
    let of_walls = Gd::<StrewnWalls3D>::try_from_instance_id(member).map(|own| own.bind().batch_roots());
    let roots = of_piece.or(of_fence).ok().flatten().into_iter().chain(of_walls.unwrap_or_default());
    roots.for_each(|mut root| merging::set_merged(&mut root, is_merged));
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
        let reason = merging::stream(&mut this, |own| &mut own.shown, frame);
        if this.is_instance_valid() {
            this.bind().builder.rest(this.instance_id(), frame, reason);
        }
    }

    fn forget_places(&mut self) {
        let (id, places) = (self.base().instance_id_unchecked(), std::mem::take(&mut self.places));
        let all = &mut watched().batches;
        for member in places.keys() {
            // It may have moved to another batch.
            if all.get(member) == Some(&id) {
                all.remove(member);
            }
        }
    }

    /// Merges again if any member is no longer where it was merged.
    fn check(mut this: Gd<Self>) {
        let batch = this.clone().upcast();
        let has_left = |(&id, &then): (&InstanceId, &Transform3D)| {
            (Gd::try_from_instance_id(id).ok().and_then(|node| place_in(&batch, &node)) != Some(then)).then_some(id)
        };
        let left: Vec<_> = this.bind().places.iter().filter_map(has_left).collect();
        if !left.is_empty() {
            this.bind_mut().dynamic.extend(left);
            Self::release(this);
        }
    }

    /// Has its members draw themselves at once, until they have been merged again.
    fn release(mut this: Gd<Self>) {
        let (id, mut node) = (this.instance_id(), this.bind_mut());
        node.builder.clear();
        node.builder.invalidate(id);
        node.forget_places();
        node.awaited.clear();
        let (own, merged) = (node.builder.shown_root(), node.shown.take().map(|own| own.merged));
        drop(node);
        own.into_iter().for_each(|mut root| root.hide());
        merged.into_iter().flatten().for_each(|member| set_merged(member, false));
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
            members.extend(
                node.try_cast().ok().filter(|own| is_candidate(own) && !self.dynamic.contains(&own.instance_id())),
            );
        }
        self.awaited = members.iter().map(Gd::instance_id).collect();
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
                node.bind_mut().awaited.clear();
                node.bind_mut().places = placed.iter().map(|(own, place)| (own.instance_id(), *place)).collect();
                let mut all = watched();
                for (member, _) in &placed {
                    all.batches.insert(member.instance_id(), id);
                    all.edited.remove(&member.instance_id());
                }
                drop(all);
                Merging::start(placed.into_iter())
            })?);
        }
        merging.iter_mut().try_for_each(|merging| merging.advance(children, frame))
    }

    fn finish(this: &mut Gd<Self>, build: BatchBuild) {
        let merged = build.merging.as_ref().map(|own| own.merged.clone()).unwrap_or_default();
        this.bind_mut().shown = build.merging;
        merged.into_iter().for_each(|member| set_merged(member, true));
    }
}
