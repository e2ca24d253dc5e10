//! One node's streaming of a world.

use glam::Vec3;
use strewn_runtime::{Frame, JobHandle, JobQueue, OutOfTime, Priority, spare_cores};

use super::Cluster;
use super::collision::Collision;
use super::context::{Backend, FrameContext, LazyWorld, Viewers};
use super::drawing::Drawing;
use crate::World;

/// A job has panicked.
#[derive(Debug, thiserror::Error)]
#[error("A part of the world could not be built, and is left out. This is a bug in Strewn.")]
pub struct JobFailed;

/// Keeps a [`Backend`] supplied with the meshes and bodies that its viewers want.
pub struct Streamer<B: Backend> {
    drawing: Drawing<B::Instance>,
    collision: Collision<B::Body>,
    world: Option<LazyWorld>,
    /// The next world, and the job that plans it. The last world stays meanwhile.
    planning: Option<(LazyWorld, JobHandle<()>)>,
    jobs: JobQueue,
}

impl<B: Backend> Default for Streamer<B> {
    /// One that uses the shared pool.
    fn default() -> Self {
        Self::new(JobQueue::shared(1))
    }
}

impl<B: Backend> Streamer<B> {
    /// With no world yet.
    pub fn new(jobs: JobQueue) -> Self {
        Self { drawing: Drawing::default(), collision: Collision::default(), world: None, planning: None, jobs }
    }

    /// The queue of its jobs.
    pub fn jobs(&mut self) -> &mut JobQueue {
        &mut self.jobs
    }

    /// Meshing keeps its threads busy for seconds, so it always leaves a core to the game and to other nodes.
    pub fn set_worker_count(&mut self, count: usize) {
        self.jobs.set_concurrency(count.min(spare_cores()));
    }

    /// The world that is streamed.
    pub fn world(&self) -> Option<&World> {
        self.world.as_ref().map(|world| &***world)
    }

    /// Drops the world. What was made of it is hidden now, and freed over the next frames.
    pub fn clear(&mut self, backend: &mut B) {
        self.drawing.clear(backend);
        self.collision.clear(backend);
        (self.world, self.planning) = (None, None);
    }

    /// Switches to `world` once a job has planned it.
    pub fn start(&mut self, world: LazyWorld) {
        let to_plan = world.clone();
        self.planning = Some((world, self.jobs.submit(Priority::drawing(0), move |_| _ = to_plan.config.seed)));
        self.jobs.flush();
    }

    /// Runs steps until there are none, or the next does not fit in `frame`.
    pub fn update(&mut self, viewers: &Viewers, backend: &mut B, frame: &mut Frame) -> Result<(), JobFailed> {
        if let Some(outcome) = self.planning.as_ref().and_then(|(_, job)| job.take()) {
            let world = self.planning.take().map(|(world, _)| world);
            self.clear(backend);
            self.world = outcome.map(|()| world).map_err(|_| JobFailed)?;
        }
        let mut has_failed = false;
        if let Some(world) = &self.world {
            let context = &mut FrameContext { world, backend, jobs: &mut self.jobs, frame, has_failed };
            let _: Result<(), OutOfTime> =
                self.collision.update(&viewers.sources, context).and_then(|()| self.drawing.update(viewers, context));
            has_failed = context.has_failed;
            self.jobs.flush();
        }
        let _: Result<(), OutOfTime> = self.collision.free(frame).and_then(|()| self.drawing.free(frame));
        if has_failed { Err(JobFailed) } else { Ok(()) }
    }

    /// Whether everything that `viewers` want is there.
    pub fn is_settled(&self, viewers: &Viewers, backend: &B) -> bool {
        let is_done = || self.drawing.is_settled(viewers, backend) && self.collision.is_settled(&viewers.sources);
        self.planning.is_none() && (self.world.is_none() || is_done())
    }

    /// About how much is drawn of what the viewers want, from 0 to 1.
    pub fn progress(&self) -> f32 {
        if self.planning.is_some() { 0.0 } else { self.drawing.progress() }
    }

    /// Whether everything within two voxels of a point has its collision.
    pub fn is_solid_at(&self, at: Vec3) -> bool {
        self.world().is_some_and(|world| self.collision.covers(world, at, world.config.voxel() * 2.0))
    }

    /// The clusters of the current view, each with its instances.
    pub fn shown(&self) -> impl Iterator<Item = (&Cluster, &Vec<B::Instance>)> {
        self.drawing.views.shown()
    }

    /// Every instance that is shown or will be.
    pub fn instances(&self) -> impl Iterator<Item = &B::Instance> {
        self.drawing.instances()
    }

    /// Every body that is in use.
    pub fn bodies(&self) -> impl Iterator<Item = &B::Body> {
        self.collision.bodies()
    }
}
