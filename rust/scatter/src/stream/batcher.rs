//! Keeps each family's batches up to date with its instance groups, the cameras, the tints and the lamps.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};
use strewn_geometry::lamps::Lamps;
use strewn_runtime::{Cancel, Frame, OutOfTime, Priority, Task, Work};

use super::Backend;
use super::context::StreamContext;
use super::family::{BatchSettings, Family, PendingUpdate, Restyle};
use crate::batching::{Batch, InstanceGroup, Lens, Tints};
use crate::camera::Camera;

/// While a layer's cells are still loading, new groups wait this many frames to be batched, unless they double their family.
const LOADING_DELAY: u64 = 12;
/// Groups within this many metres stop waiting as soon as no cell there is loading.
const NEAR: f64 = 128.0;

/// While cameras move by less than this many metres a frame, families are checked in every other frame, which halves the checks and
/// the times that workers are woken. An anchor's margin has room for the wait.
const SHORT_MOVE: f64 = 0.6;

/// The key of a layer, and of a rule in it.
type FamilyKey = (u8, u32);

/// Every family that has groups or batches.
pub(super) struct Batcher<P, H> {
    families: BTreeMap<FamilyKey, Family<P, H>>,
    /// The families with a pending update, oldest first, so that none is starved.
    queue: VecDeque<FamilyKey>,
    cameras: Vec<Camera>,
    settings: BatchSettings,
    /// No family is due while the cameras stay where they are.
    is_current: bool,
    frame: u64,
    /// Families are not checked in this frame. See [`SHORT_MOVE`].
    skips_check: bool,
    /// All families were checked in the last frame.
    has_checked: bool,
}

impl<P, H> Default for Batcher<P, H> {
    fn default() -> Self {
        let (families, queue, cameras, settings) = Default::default();
        Self { families, queue, cameras, settings, is_current: true, frame: 0, skips_check: false, has_checked: false }
    }
}

impl<P: From<Batch> + Send + 'static, H> Batcher<P, H> {
    /// Takes away the groups of cells that were hidden, and adds those of cells that were shown. If the two have the
    /// `same_pieces`, nothing counts as undrawn meanwhile.
    pub fn replace_groups(&mut self, removed: &[Arc<InstanceGroup>], added: &[Arc<InstanceGroup>], same_pieces: bool) {
        let all = removed.iter().map(|group| (group, false)).chain(added.iter().map(|group| (group, true)));
        for (group, is_added) in all {
            let family = self.families.entry(group.rule.family).or_default();
            let groups = Arc::make_mut(&mut family.groups);
            if is_added {
                groups.push(group.clone());
                family.rules.insert(group.rule.key);
                family.pieces[0] += group.len();
            } else if let Some(index) = groups.iter().position(|own| Arc::ptr_eq(own, group)) {
                groups.swap_remove(index);
                family.pieces[0] -= group.len();
            }
            let is_twin =
                |other: &Arc<InstanceGroup>| (other.digest, other.rule.family) == (group.digest, group.rule.family);
            if !if is_added { removed } else { added }.iter().any(is_twin) {
                family.changed_in = if family.changed.is_empty() { self.frame } else { family.changed_in };
                family.changed.push(group.clone());
                family.undrawn.extend((!same_pieces).then(|| group.area()));
                self.is_current = false;
            }
        }
    }

    pub fn set_lamps(&mut self, lamps: Arc<Lamps>) {
        (self.settings.lamps, self.is_current) = (lamps, false);
    }

    pub fn set_sun(&mut self, to_sun: Option<Vec3>) {
        self.settings.to_sun = to_sun.map(Vec3::xz);
    }

    pub fn set_tints(&mut self, tints: Tints) {
        let old = std::mem::replace(&mut self.settings.tints, tints.into());
        for (&(layer, _), family) in &mut self.families {
            let has_changed = |&rule: &u32| self.settings.tints.0.get(&(layer, rule)) != old.0.get(&(layer, rule));
            if family.rules.iter().any(has_changed) {
                (family.restyle, self.is_current) = (family.restyle.max(Restyle::Tints), false);
            }
        }
    }

    pub fn set_lens(&mut self, lens: Lens) {
        if !self.settings.lens.serves(lens) {
            (self.settings.lens, self.is_current) = (lens, false);
            self.families.values_mut().for_each(|family| family.restyle = Restyle::Lens);
        }
    }

    /// Whether every batch that is shown is split for the latest lamps.
    pub fn is_relit(&self) -> bool {
        self.families.values().all(|family| Arc::ptr_eq(&family.lamps, &self.settings.lamps))
    }

    /// With no `cameras`, the last ones stay.
    pub fn begin_frame(&mut self, cameras: &[Camera]) {
        self.frame += 1;
        self.settings.speed.update(cameras.iter().zip(&self.cameras).map(|(new, old)| new.at.distance(old.at)));
        let is_short =
            |(new, old): (&Camera, &Camera)| new.projection == old.projection && new.at.distance(old.at) < SHORT_MOVE;
        let has_moved = !cameras.is_empty() && cameras != self.cameras;
        self.skips_check = std::mem::take(&mut self.has_checked)
            && has_moved
            && cameras.len() == self.cameras.len()
            && cameras.iter().zip(&self.cameras).all(is_short);
        if has_moved {
            cameras.clone_into(&mut self.cameras);
            self.is_current = false;
        }
    }

    /// The least distance from `camera` of a group that has been added or removed, and is not drawn so yet.
    pub fn nearest_change(&self, camera: &Camera) -> f64 {
        self.families.values().map(|family| family.nearest_undrawn(camera)).fold(f64::INFINITY, f64::min)
    }

    pub fn is_settled(&self, cameras: &[Camera]) -> bool {
        let cameras = if cameras.is_empty() { &self.cameras } else { cameras };
        let is_done =
            |own: &Family<P, H>| own.changed.is_empty() && own.restyle == Restyle::Nothing && own.holds_for(cameras);
        self.queue.is_empty()
            && (self.is_current && cameras == self.cameras || self.families.values().all(is_done) && self.is_relit())
    }

    /// Submits a job for each family that is due. If the layer with a key has pending cells, `nearest_missing` gives the
    /// distance to the nearest that is not shown.
    pub fn submit_due(
        &mut self,
        nearest_missing: impl Fn(u8, &[Camera]) -> Option<f64>,
        context: &mut StreamContext<H>,
        frame: &mut Frame,
    ) -> Result<(), OutOfTime> {
        if self.is_current || self.skips_check {
            return Ok(());
        }
        // Families are in order of layer, so each layer's distance is worked out once.
        let (mut is_current, mut known) = (true, None);
        for (&key, family) in self.families.iter_mut().filter(|(_, family)| family.pending.is_none()) {
            let mut nearest_missing = || {
                known.take_if(|(layer, _)| *layer != key.0);
                known.get_or_insert_with(|| (key.0, nearest_missing(key.0, &self.cameras))).1
            };
            let mut has_waited = || {
                self.frame >= family.changed_in + LOADING_DELAY
                    || family.pieces[0] >= family.pieces[1] * 2
                    || nearest_missing().is_none_or(|missing| {
                        missing >= NEAR && self.cameras.iter().any(|camera| family.nearest_undrawn(camera) < NEAR)
                    })
            };
            if family.suits(&self.cameras, &self.settings.lamps) && (family.changed.is_empty() || !has_waited()) {
                is_current &= family.changed.is_empty();
                continue;
            }
            frame.spend(Work(Task::Submit, family.shown.len()), || {
                let (restyle, job) = (family.restyle, family.take_job(&self.cameras, &self.settings));
                let (changed, lamps) = (job.changed.clone(), self.settings.lamps.clone());
                let job = Some(context.jobs.submit(Priority::BATCH, move |cancel| job.run(cancel)));
                let (update, parts, handles) = Default::default();
                family.pending =
                    Some(PendingUpdate { job, update, parts, handles, created_in: 0, changed, lamps, restyle });
                self.queue.push_back(key);
            })?;
        }
        (self.is_current, self.has_checked) = (is_current, true);
        Ok(())
    }

    /// Creates and shows the batches of the jobs that have finished.
    pub fn advance<B: Backend<Part = P, Handle = H>>(
        &mut self,
        backend: &mut B,
        context: &mut StreamContext<H>,
        frame: &mut Frame,
    ) -> Result<(), OutOfTime> {
        let mut turn = 0;
        while let Some(key) = self.queue.get(turn) {
            let family = self.families.get_mut(key).expect("a family stays while it has a pending update");
            let pending = family.pending.as_mut().expect("it is in the queue");
            match pending.job.as_ref().map(|job| job.take()) {
                Some(None) => {
                    turn += 1;
                    continue;
                }
                Some(Some(Ok(result))) => (pending.update, pending.parts) = result,
                // The old batches stay until the family is due again.
                Some(Some(Err(_))) => {
                    context.failed += 1;
                    pending.update.anchors.assume(&self.cameras);
                }
                None => {}
            }
            pending.job = None;
            let is_created = pending.create_parts(self.frame, backend, context, frame)?;
            if !is_created || backend.needs_a_frame_hidden() && pending.created_in == self.frame {
                turn += 1;
                continue;
            }
            let replaced =
                family.shown.iter().filter(|batch| Family::<P, H>::is_replaced(batch, &pending.update)).count();
            frame.spend(Work(Task::Show, replaced + pending.handles.len()), || {
                let PendingUpdate { mut update, parts, handles, changed, lamps, .. } =
                    family.pending.take().expect("it was there above");
                family.apply(&mut update, handles, backend, context);
                context.jobs.drop_on_worker((update, parts, changed, std::mem::replace(&mut family.lamps, lamps)));
            })?;
            if family.groups.is_empty() && family.changed.is_empty() && family.shown.is_empty() {
                self.families.remove(key);
            }
            self.queue.remove(turn);
            self.is_current = false;
        }
        Ok(())
    }

    /// Rebuilds the families in which any of `groups` is a change, on this thread and whatever the budget.
    pub fn rebuild_now<B: Backend<Part = P, Handle = H>>(
        &mut self,
        groups: &[Arc<InstanceGroup>],
        backend: &mut B,
        context: &mut StreamContext<H>,
    ) {
        for group in groups {
            let Some(family) = self.families.get_mut(&group.rule.family) else { continue };
            if !family.changed.iter().any(|changed| Arc::ptr_eq(changed, group)) {
                continue;
            }
            family.cancel(context);
            self.queue.retain(|key| *key != group.rule.family);
            let (mut update, parts) = family.take_job(&self.cameras, &self.settings).run(&Cancel::default());
            let handles = parts.iter().map(|part| backend.create_now(part)).collect();
            family.apply(&mut update, handles, backend, context);
            family.lamps = self.settings.lamps.clone();
        }
    }
}
