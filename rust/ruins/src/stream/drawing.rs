//! Draws each view of a world: its meshes are created hidden, one in each step, and are shown once all are there.
//!
//! A large swap takes several steps. All new meshes are shown before any old one is hidden, so there is never a hole.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::Vec3;
use strewn_geometry::Mesh;
use strewn_geometry::lamps::{LampPacer, Lamps};
use strewn_runtime::{Frame, JobHandle, OutOfTime, Priority, Task, Work};

use super::context::{Backend, FrameContext, Viewers};
use super::{Cluster, ViewBuffer};
use crate::World;
use crate::mesh::Part;

/// A new view is made when a camera has moved by this share of the detail distance.
const SLACK: f32 = 0.12;
/// A part's mesh reaches into its neighbours' cells, which may be coarser, by at most this many of its own voxels.
const OVERHANG: f32 = 4.0;
/// The most parts that have jobs at one time. This bounds the memory of meshes that wait to be uploaded.
const MOST_JOBS: usize = 48;
/// The most parts that are shown or hidden in one step.
const PARTS_IN_A_SWAP: usize = 256;

/// The cameras and the detail distance of a view.
type ViewRequest = (Vec<Vec3>, f32);
/// Each mesh of a cluster, and whether it is an occluder.
type Meshes = Vec<(Mesh, bool)>;

fn meshes_of(world: &World, cluster: &[Part], lamps: &Lamps, has_occluders: bool) -> Meshes {
    let mut occluder = Mesh::default();
    cluster.iter().filter(|_| has_occluders).for_each(|part| occluder.append(world.occluder(part.chunk)));
    let drawn = world.merged_meshes(cluster).into_iter().flat_map(|mesh| lamps.split_mesh(mesh));
    drawn.map(|mesh| (mesh, false)).chain((!occluder.triangles.is_empty()).then_some((occluder, true))).collect()
}

pub(super) struct Drawing<Instance> {
    pub views: ViewBuffer<Cluster, Vec<Instance>>,
    /// That of the latest view, whether it is shown yet or not.
    request: Option<ViewRequest>,
    choosing: Option<JobHandle<Vec<Cluster>>>,
    unsubmitted: VecDeque<Cluster>,
    meshing: VecDeque<(Cluster, JobHandle<Meshes>)>,
    /// The part that is being uploaded, with the meshes that are left, and those that are done.
    uploading: Option<(Cluster, Meshes, Vec<Instance>)>,
    /// What is left of a swap.
    to_show: Vec<Cluster>,
    to_hide: Vec<Vec<Instance>>,
    pending_free: Vec<Instance>,
    /// The lamps that the latest view is split for.
    lamps: Arc<Lamps>,
    lamp_pacer: LampPacer,
    /// The lamps changed in this frame, so the node must settle again.
    has_new_lamps: bool,
    /// Whether the latest view has them.
    has_occluders: bool,
}

impl<Instance> Default for Drawing<Instance> {
    fn default() -> Self {
        let (views, request, choosing, unsubmitted, meshing, uploading) = Default::default();
        let (to_show, to_hide, pending_free, lamps, lamp_pacer, has_new_lamps) = Default::default();
        Self {
            views,
            request,
            choosing,
            unsubmitted,
            meshing,
            uploading,
            to_show,
            to_hide,
            pending_free,
            lamps,
            lamp_pacer,
            has_new_lamps,
            has_occluders: false,
        }
    }
}

impl<Instance> Drawing<Instance> {
    /// Every instance that is shown or will be.
    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.views.all().chain(self.uploading.iter().map(|(.., done)| done)).chain(&self.to_hide).flatten()
    }

    /// Hides every instance now. They are freed over the next frames.
    pub fn clear(&mut self, backend: &mut impl Backend<Instance = Instance>) {
        let Self { views, uploading, to_hide, mut pending_free, lamps, .. } = std::mem::take(self);
        let all = views.into_all().chain(uploading.map(|(.., done)| done)).chain(to_hide).flatten();
        pending_free.extend(all.inspect(|instance| backend.set_shown(instance, false)));
        *self = Self { pending_free, lamps, ..Self::default() };
    }

    /// The view to make next, if the last will not do. The first is coarse all over, so that something shows soon.
    fn next_request(&self, viewers: &Viewers) -> Option<ViewRequest> {
        viewers.eyes.first()?;
        let Some((last, distance)) = &self.request else { return Some((Vec::new(), viewers.detail_distance)) };
        let is_near = |(last, eye): (&Vec3, &Vec3)| last.distance(*eye) < distance * SLACK;
        let will_do = (*distance, self.has_occluders) == (viewers.detail_distance, viewers.wants_occluders)
            && last.len() == viewers.eyes.len()
            && last.iter().zip(&viewers.eyes).all(is_near);
        (!will_do).then(|| (viewers.eyes.clone(), viewers.detail_distance))
    }

    /// From 0 to 1. The first view, which is coarse all over, is the first half.
    pub fn progress(&self) -> f32 {
        let is_first = self.views.shown().next().is_none();
        (self.views.progress() + f32::from(!is_first)) / 2.0
    }

    fn is_busy(&self) -> bool {
        self.choosing.is_some() || self.views.is_busy() || !self.to_show.is_empty() || !self.to_hide.is_empty()
    }

    pub fn is_settled(&self, viewers: &Viewers, backend: &impl Backend) -> bool {
        let is_outdated = || self.request.is_some() && !self.lamp_pacer.is_resting() && backend.have_lamps_changed();
        !self.is_busy() && self.next_request(viewers).is_none() && !self.has_new_lamps && !is_outdated()
    }

    /// Takes any new lamps, and returns whether parts that are shown must be made again.
    fn follow_lamps(&mut self, FrameContext { world, backend, .. }: &mut FrameContext<impl Backend>) -> bool {
        let Some(lamps) = backend.poll_lamps() else { return false };
        let old = std::mem::replace(&mut self.lamps, lamps);
        let changes = self.lamps.changes_since(&old);
        self.has_new_lamps = true;
        let is_affected = |&Part { chunk, .. }: &Part| {
            changes.affect(world.lattice.bounds(chunk).grown(world.lattice.voxel(chunk.level) * OVERHANG))
        };
        self.views.invalidate(|cluster| cluster.iter().any(is_affected))
    }

    /// Starts a new view if a camera has moved, or else the same view again if the lamps have changed.
    fn start_view(&mut self, viewers: &Viewers, context: &mut FrameContext<impl Backend>) {
        if let Some(request) = self.next_request(viewers) {
            self.follow_lamps(context);
            if std::mem::replace(&mut self.has_occluders, viewers.wants_occluders) != self.has_occluders {
                self.views.invalidate(|_| true);
            }
            let (world, (eyes, distance)) = (context.world.clone(), self.request.insert(request).clone());
            self.choosing = Some(context.jobs.submit(Priority::drawing(0), move |_| world.clusters(&eyes, distance)));
        } else if self.lamp_pacer.is_due(|| true) {
            let is_affected = self.follow_lamps(context);
            self.lamp_pacer.looked(self.has_new_lamps);
            if is_affected {
                let view: Vec<Cluster> = self.views.shown().map(|(cluster, _)| cluster.clone()).collect();
                self.unsubmitted = self.views.start(&view).into();
            }
        }
    }

    pub fn update<B: Backend<Instance = Instance>>(
        &mut self,
        viewers: &Viewers,
        context: &mut FrameContext<B>,
    ) -> Result<(), OutOfTime> {
        self.has_new_lamps = false;
        if !self.is_busy() {
            self.start_view(viewers, context);
        }
        if let Some(view) = self.choosing.as_ref().and_then(|job| context.take(job)) {
            (self.choosing, self.unsubmitted) = (None, self.views.start(&view).into());
        }
        while let Some(part) = self.unsubmitted.pop_front_if(|_| self.meshing.len() < MOST_JOBS) {
            let (world, cluster, lamps, has_occluders) =
                (context.world.clone(), part.clone(), self.lamps.clone(), self.has_occluders);
            let mesh = move |_: &_| meshes_of(&world, &cluster, &lamps, has_occluders);
            self.meshing.push_back((part, context.jobs.submit(Priority::PIECE, mesh)));
        }
        while self.upload(context)? {}
        if let Some(swap) = self.views.swap() {
            (self.to_show, self.to_hide) = swap;
        }
        while let count @ 1.. = PARTS_IN_A_SWAP.min(self.to_show.len() + self.to_hide.len()) {
            context.frame.spend(Work(Task::Show, count), || (0..count).for_each(|_| self.swap_one(context.backend)))?;
        }
        Ok(())
    }

    fn swap_one(&mut self, backend: &mut impl Backend<Instance = Instance>) {
        if let Some(part) = self.to_show.pop() {
            self.views.get(&part).into_iter().flatten().for_each(|instance| backend.set_shown(instance, true));
        } else if let Some(instances) = self.to_hide.pop() {
            self.pending_free.extend(instances.into_iter().inspect(|instance| backend.set_shown(instance, false)));
        }
    }

    /// Takes one step, and returns whether there was one to take.
    fn upload<B: Backend<Instance = Instance>>(&mut self, context: &mut FrameContext<B>) -> Result<bool, OutOfTime> {
        let Some((part, meshes, done)) = &mut self.uploading else {
            let Some(meshes) = self.meshing.front().and_then(|(_, job)| context.take(job)) else { return Ok(false) };
            self.uploading = self.meshing.pop_front().map(|(part, _)| (part, meshes, Vec::new()));
            return Ok(true);
        };
        if let Some((mesh, is_occluder)) = meshes.last() {
            let create = if *is_occluder { B::create_occluder } else { B::create_hidden };
            done.push(context.frame.spend(Work(Task::Mesh, mesh.positions.len()), || create(context.backend, mesh))?);
            context.jobs.drop_on_worker(meshes.pop());
        } else {
            self.views.deliver(part.clone(), std::mem::take(done));
            self.uploading = None;
        }
        Ok(true)
    }

    /// Frees what is no longer shown.
    pub fn free(&mut self, frame: &mut Frame) -> Result<(), OutOfTime> {
        (0..self.pending_free.len())
            .try_for_each(|_| frame.spend(Work(Task::Free, 0), || drop(self.pending_free.pop())))
    }
}
