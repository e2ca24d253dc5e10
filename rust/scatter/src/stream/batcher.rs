//! Keeps each family's batches in step with its lots and with the eye.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::DVec3;
use strewn_geometry::LazyPiece;
use strewn_geometry::lamps::Lamps;
use strewn_runtime::{Cancel, Frame, JobHandle, OutOfTime, Priority, Task, Work};

use super::Backend;
use super::context::StreamContext;
use crate::batching::{BatchJob, BatchKey, Gathered, InstanceGroup, LodAnchors};

/// While more cells are on their way, new lots wait for this many frames, unless they double their family.
const PATIENCE: u64 = 12;

/// The key of a layer, and of a rule in it.
type Key = (u8, u32);

/// A batch that is shown.
struct Shown<H> {
    handle: H,
    key: BatchKey,
    /// Its address is in the digest, and must not be given to another.
    _piece: Arc<LazyPiece>,
}

/// A gathering on its way to being shown.
struct Coming<P, H> {
    /// Until the worker is done.
    job: Option<JobHandle<(Gathered, Vec<P>)>>,
    gathered: Gathered,
    parts: Vec<P>,
    /// One for each of the first parts: stood up, but hidden.
    handles: Vec<H>,
    /// The frame in which the last of those was.
    created_in: u64,
    changed: Arc<Vec<Arc<InstanceGroup>>>,
    lamps: Arc<Lamps>,
}

struct Family<P, H> {
    lots: Arc<Vec<Arc<InstanceGroup>>>,
    /// Those that have come or gone since the last order.
    changed: Vec<Arc<InstanceGroup>>,
    /// The frame of the first of them.
    changed_in: u64,
    /// How many pieces it has, and how many it had at the last order.
    pieces: [usize; 2],
    posts: LodAnchors,
    shown: Vec<Shown<H>>,
    /// The lamps that `shown` is split for.
    lamps: Arc<Lamps>,
    coming: Option<Coming<P, H>>,
}

impl<P, H> Default for Family<P, H> {
    fn default() -> Self {
        let (lots, changed, posts, shown, lamps) = Default::default();
        Self { lots, changed, changed_in: 0, pieces: [0; 2], posts, shown, lamps, coming: None }
    }
}

impl<P: Send + 'static, H> Family<P, H> {
    fn order(&mut self, eye: DVec3, lamps: &Arc<Lamps>) -> BatchJob {
        self.pieces[1] = self.pieces[0];
        let (changed, shown) = (std::mem::take(&mut self.changed).into(), self.shown.iter().map(|own| own.key));
        let lamps = [self.lamps.clone(), lamps.clone()];
        BatchJob { lots: self.lots.clone(), changed, posts: self.posts, eye, shown: shown.collect(), lamps }
    }

    fn abandon(&mut self, context: &mut StreamContext<H>) {
        let Some(Coming { job, gathered, parts, handles, changed, .. }) = self.coming.take() else { return };
        self.changed.extend(changed.iter().cloned());
        context.pending_free.extend(handles);
        job.iter().for_each(JobHandle::cancel);
        context.jobs.discard((job, gathered, parts));
    }

    /// Whether `gathered` replaces a batch.
    fn goes(gathered: &Gathered) -> impl Fn(&Shown<H>) -> bool {
        |shown| shown.key.band < gathered.bands && gathered.kept(shown.key.digest).is_none()
    }

    /// Shows `handles`, which are those of `gathered`, and hides what they replace.
    fn set_shown<S: Backend<Handle = H>>(
        &mut self,
        gathered: &Gathered,
        handles: Vec<H>,
        backend: &mut S,
        context: &mut StreamContext<H>,
    ) {
        let goes = Self::goes(gathered);
        for old in self.shown.extract_if(.., |shown| goes(shown)) {
            backend.set_shown(&old.handle, false);
            context.pending_free.push(old.handle);
        }
        for shown in &mut self.shown {
            shown.key = gathered.kept(shown.key.digest).unwrap_or(shown.key);
        }
        for (handle, (key, piece)) in handles.into_iter().zip(&gathered.new) {
            backend.set_shown(&handle, true);
            self.shown.push(Shown { handle, key: *key, _piece: piece.clone() });
        }
        self.posts = gathered.posts;
    }
}

/// Every family that has lots or batches.
pub(super) struct Batcher<P, H> {
    families: BTreeMap<Key, Family<P, H>>,
    /// Those that have something coming, oldest first, so that none is starved.
    queue: VecDeque<Key>,
    eye: DVec3,
    lamps: Arc<Lamps>,
    /// Nothing is due while the eye stays where it is.
    is_current: bool,
    frame: u64,
}

impl<P, H> Default for Batcher<P, H> {
    fn default() -> Self {
        let (families, queue, lamps) = Default::default();
        Self { families, queue, eye: DVec3::ZERO, lamps, is_current: true, frame: 0 }
    }
}

impl<P: From<crate::batching::Batch> + Send + 'static, H> Batcher<P, H> {
    /// Takes away the lots of cells that have gone, and adds those of cells that have come.
    pub fn restock(&mut self, gone: &[Arc<InstanceGroup>], come: &[Arc<InstanceGroup>]) {
        let is_new =
            |lot: &InstanceGroup, others: &[Arc<InstanceGroup>]| others.iter().all(|other| other.digest != lot.digest);
        for (lot, has_come) in gone.iter().map(|lot| (lot, false)).chain(come.iter().map(|lot| (lot, true))) {
            let family = self.families.entry(lot.family).or_default();
            let lots = Arc::make_mut(&mut family.lots);
            if has_come {
                lots.push(lot.clone());
                family.pieces[0] += lot.len();
            } else if let Some(index) = lots.iter().position(|own| Arc::ptr_eq(own, lot)) {
                lots.swap_remove(index);
                family.pieces[0] -= lot.len();
            }
            if is_new(lot, if has_come { gone } else { come }) {
                family.changed_in = if family.changed.is_empty() { self.frame } else { family.changed_in };
                family.changed.push(lot.clone());
                self.is_current = false;
            }
        }
    }

    /// Has batches split for these lamps from now on.
    pub fn set_lamps(&mut self, lamps: Arc<Lamps>) {
        (self.lamps, self.is_current) = (lamps, false);
    }

    /// Whether every batch that is shown is split for the latest lamps.
    pub fn is_relit(&self) -> bool {
        self.families.values().all(|family| Arc::ptr_eq(&family.lamps, &self.lamps))
    }

    /// Call once in each frame.
    pub fn tick(&mut self) {
        self.frame += 1;
    }

    /// The least level distance from `eye` of a lot that has come or gone, and is not drawn so yet.
    pub fn nearest_change(&self, eye: DVec3) -> f64 {
        let all = self.families.values();
        let changed =
            all.flat_map(|own| own.changed.iter().chain(own.coming.iter().flat_map(|coming| &*coming.changed)));
        changed.map(|lot| lot.level_distance(eye)).fold(f64::INFINITY, f64::min)
    }

    pub fn is_settled(&self, eye: Option<DVec3>) -> bool {
        let eye = eye.unwrap_or(self.eye);
        let is_done = |family: &Family<P, H>| family.changed.is_empty() && family.posts.strayed_from(eye) == 0;
        self.queue.is_empty()
            && (self.is_current && eye == self.eye || self.families.values().all(is_done) && self.is_relit())
    }

    /// Orders what is due. `is_loading` says whether more cells are on their way for the layer with that key.
    pub fn order(
        &mut self,
        eye: Option<DVec3>,
        is_loading: impl Fn(u8) -> bool,
        context: &mut StreamContext<H>,
        frame: &mut Frame,
    ) -> Result<(), OutOfTime> {
        let eye = eye.unwrap_or(self.eye);
        if std::mem::replace(&mut self.eye, eye) == eye && self.is_current {
            return Ok(());
        }
        self.is_current = false;
        let mut is_current = true;
        for (&key, family) in self.families.iter_mut().filter(|(_, family)| family.coming.is_none()) {
            let is_ripe = || {
                self.frame >= family.changed_in + PATIENCE
                    || family.pieces[0] >= family.pieces[1] * 2
                    || !is_loading(key.0)
            };
            let is_relit = Arc::ptr_eq(&family.lamps, &self.lamps);
            if is_relit && family.posts.strayed_from(eye) == 0 && (family.changed.is_empty() || !is_ripe()) {
                is_current &= family.changed.is_empty();
                continue;
            }
            frame.spend(Work(Task::Submit, family.shown.len()), || {
                let order = family.order(eye, &self.lamps);
                let (changed, lamps) = (order.changed.clone(), self.lamps.clone());
                // After collision, and before any cell that is drawn.
                let job = context.jobs.submit(Priority::BATCH, move |cancel| order.fill(cancel));
                let (gathered, parts, handles) = Default::default();
                family.coming =
                    Some(Coming { job: Some(job), gathered, parts, handles, created_in: 0, changed, lamps });
                self.queue.push_back(key);
            })?;
        }
        self.is_current = is_current;
        Ok(())
    }

    /// Stands up and shows what workers have gathered.
    pub fn advance<S: Backend<Part = P, Handle = H>>(
        &mut self,
        backend: &mut S,
        context: &mut StreamContext<H>,
        frame: &mut Frame,
    ) -> Result<(), OutOfTime> {
        let mut turn = 0;
        while let Some(key) = self.queue.get(turn) {
            let family = self.families.get_mut(key).expect("a family stays while it has something coming");
            let coming = family.coming.as_mut().expect("it is in the queue");
            if let Some(job) = &coming.job {
                match job.take() {
                    None => {
                        turn += 1;
                        continue;
                    }
                    Some(Ok(made)) => (coming.gathered, coming.parts) = made,
                    // What was shown stays, and is not gathered again until its lots change.
                    Some(Err(_)) => context.failed += 1,
                }
                coming.job = None;
            }
            while let Some(part) = coming.parts.get(coming.handles.len()) {
                coming.handles.push(context.create_hidden(part, backend, frame)?);
                coming.created_in = self.frame;
            }
            if backend.needs_a_frame_hidden() && coming.created_in == self.frame {
                turn += 1;
                continue;
            }
            let switches = family.shown.iter().filter(|shown| Family::<P, H>::goes(&coming.gathered)(shown)).count();
            frame.spend(Work(Task::Show, switches + coming.handles.len()), || {
                let Coming { gathered, parts, handles, changed, lamps, .. } =
                    family.coming.take().expect("it was there above");
                family.set_shown(&gathered, handles, backend, context);
                context.jobs.discard((gathered, parts, changed, std::mem::replace(&mut family.lamps, lamps)));
            })?;
            if family.lots.is_empty() && family.changed.is_empty() && family.shown.is_empty() {
                self.families.remove(key);
            }
            self.queue.remove(turn);
            self.is_current = false;
        }
        Ok(())
    }

    /// Gathers the families of `lots`, on this thread and whatever the budget, if their lots have changed.
    pub fn gather_now<S: Backend<Part = P, Handle = H>>(
        &mut self,
        lots: &[Arc<InstanceGroup>],
        backend: &mut S,
        context: &mut StreamContext<H>,
    ) {
        for lot in lots {
            let Some(family) = self.families.get_mut(&lot.family) else { continue };
            if !family.changed.iter().any(|changed| Arc::ptr_eq(changed, lot)) {
                continue;
            }
            family.abandon(context);
            self.queue.retain(|key| *key != lot.family);
            let (gathered, parts) = family.order(self.eye, &self.lamps).fill(&Cancel::default());
            let handles = parts.iter().map(|part| super::updates::create_now(part, backend)).collect();
            family.set_shown(&gathered, handles, backend, context);
            family.lamps = self.lamps.clone();
        }
    }
}
