//! A family: the instance groups of rules that have like variants, and the batches that draw them.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec2;
use strewn_geometry::lamps::Lamps;
use strewn_geometry::{LazyPiece, Rect};
use strewn_runtime::{Frame, JobHandle, OutOfTime};

use super::Backend;
use super::context::StreamContext;
use crate::batching::{BatchJob, BatchKey, BatchUpdate, InstanceGroup, Lens, LodAnchors, Speed, Tints};
use crate::camera::Camera;

/// What all families are drawn with.
#[derive(Default)]
pub(super) struct BatchSettings {
    pub speed: Speed,
    pub to_sun: Option<Vec2>,
    pub lens: Lens,
    pub tints: Arc<Tints>,
    pub lamps: Arc<Lamps>,
}

pub(super) struct ShownBatch<H> {
    handle: H,
    key: BatchKey,
    /// Its address is in the digest, and must not be given to another piece.
    _piece: Arc<LazyPiece>,
}

/// An update to a family's batches that is being built, or uploaded.
pub(super) struct PendingUpdate<P, H> {
    pub job: Option<JobHandle<(BatchUpdate, Vec<P>)>>,
    pub update: BatchUpdate,
    pub parts: Vec<P>,
    /// The parts that have been created so far. They are hidden.
    pub handles: Vec<H>,
    /// The frame in which the last of those was created.
    pub created_in: u64,
    pub changed: Arc<Vec<Arc<InstanceGroup>>>,
    pub lamps: Arc<Lamps>,
    /// Whether it applies new tints or a new lens.
    pub restyle: Restyle,
}

impl<P, H> PendingUpdate<P, H> {
    /// Creates its parts in the frame with that `number`, and returns whether all exist. If one waits for a job, the uploads of the
    /// rest are started, or each would take a frame of its own.
    pub fn create_parts<B: Backend<Part = P, Handle = H>>(
        &mut self,
        number: u64,
        backend: &mut B,
        context: &mut StreamContext<H>,
        frame: &mut Frame,
    ) -> Result<bool, OutOfTime> {
        while let [part, later @ ..] = &self.parts[self.handles.len()..] {
            let created = context.create_hidden(part, backend, frame);
            if created.is_err() && backend.waits_for_job(part) {
                return later.iter().try_for_each(|part| backend.start_uploads(part, frame)).map(|()| false);
            }
            self.handles.push(created?);
            self.created_in = number;
        }
        Ok(true)
    }
}

/// What has changed for a family, apart from its groups, cameras and lamps. Each includes those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Restyle {
    #[default]
    Nothing,
    Tints,
    Lens,
}

pub(super) struct Family<P, H> {
    pub groups: Arc<Vec<Arc<InstanceGroup>>>,
    /// The keys of the rules that have had groups in it.
    pub rules: BTreeSet<u32>,
    /// The groups that were added or removed since the last job.
    pub changed: Vec<Arc<InstanceGroup>>,
    /// The frame of the first of those changes.
    pub changed_in: u64,
    /// The areas of the changes that its batches do not show yet, and how many of those the latest job has.
    pub undrawn: Vec<Rect>,
    undrawn_in_job: usize,
    pub restyle: Restyle,
    /// How many pieces it has, and how many it had at the last job.
    pub pieces: [usize; 2],
    anchors: LodAnchors,
    pub shown: Vec<ShownBatch<H>>,
    /// The lamps that `shown` is split for.
    pub lamps: Arc<Lamps>,
    pub pending: Option<PendingUpdate<P, H>>,
}

impl<P, H> Default for Family<P, H> {
    fn default() -> Self {
        let (groups, rules, changed, changed_in, restyle, pieces, anchors, shown, lamps) = Default::default();
        let (undrawn, undrawn_in_job, pending) = Default::default();
        Self {
            groups,
            rules,
            changed,
            changed_in,
            undrawn,
            undrawn_in_job,
            restyle,
            pieces,
            anchors,
            shown,
            lamps,
            pending,
        }
    }
}

impl<P: Send + 'static, H> Family<P, H> {
    /// Whether its batches are up to date, apart from changed groups.
    pub fn suits(&self, cameras: &[Camera], lamps: &Arc<Lamps>) -> bool {
        self.restyle == Restyle::Nothing && Arc::ptr_eq(&self.lamps, lamps) && self.holds_for(cameras)
    }

    pub fn holds_for(&self, cameras: &[Camera]) -> bool {
        self.anchors.hold(cameras)
    }

    /// The least distance from `camera` of a change that its batches do not show yet.
    pub fn nearest_undrawn(&self, camera: &Camera) -> f64 {
        self.undrawn.iter().map(|&area| camera.distance_to(area)).fold(f64::INFINITY, f64::min)
    }

    /// Takes all that has changed, for one job.
    pub fn take_job(
        &mut self,
        cameras: &[Camera],
        BatchSettings { speed, to_sun, lens, tints, lamps }: &BatchSettings,
    ) -> BatchJob {
        (self.pieces[1], self.undrawn_in_job) = (self.pieces[0], self.undrawn.len());
        let restyle = std::mem::take(&mut self.restyle);
        BatchJob {
            groups: self.groups.clone(),
            changed: std::mem::take(&mut self.changed).into(),
            anchors: if restyle == Restyle::Lens { LodAnchors::default() } else { self.anchors.clone() },
            is_retinted: restyle == Restyle::Tints,
            cameras: cameras.to_vec(),
            speed: *speed,
            to_sun: *to_sun,
            lens: *lens,
            tints: tints.clone(),
            shown: self.shown.iter().map(|batch| batch.key).collect(),
            lamps: [self.lamps.clone(), lamps.clone()],
        }
    }

    /// Drops the pending update. Its changes go to the next job.
    pub fn cancel(&mut self, context: &mut StreamContext<H>) {
        let Some(PendingUpdate { job, update, parts, handles, changed, restyle, .. }) = self.pending.take() else {
            return;
        };
        self.changed.extend(changed.iter().cloned());
        self.restyle = self.restyle.max(restyle);
        context.pending_free.extend(handles);
        job.iter().for_each(JobHandle::cancel);
        context.jobs.drop_on_worker((job, update, parts));
    }

    /// Whether `update` replaces `batch`.
    pub fn is_replaced(batch: &ShownBatch<H>, update: &BatchUpdate) -> bool {
        batch.key.band < update.bands && update.kept(batch.key.digest).is_none()
    }

    /// Shows `handles`, which are the new batches of `update`, and hides what they replace.
    pub fn apply<B: Backend<Handle = H>>(
        &mut self,
        update: &mut BatchUpdate,
        handles: Vec<H>,
        backend: &mut B,
        context: &mut StreamContext<H>,
    ) {
        for old in self.shown.extract_if(.., |batch| Self::is_replaced(batch, update)) {
            backend.set_shown(&old.handle, false);
            context.pending_free.push(old.handle);
        }
        for batch in &mut self.shown {
            batch.key = update.kept(batch.key.digest).unwrap_or(batch.key);
        }
        for (handle, (key, piece)) in handles.into_iter().zip(&update.new) {
            backend.set_shown(&handle, true);
            self.shown.push(ShownBatch { handle, key: *key, _piece: piece.clone() });
        }
        self.undrawn.drain(..self.undrawn_in_job);
        std::mem::swap(&mut self.anchors, &mut update.anchors);
    }
}
