//! Takes a world from its plan to the servers, within the frame's budget. Collision comes before drawing.

use glam::Vec3;
use godot::classes::Material;
use godot::prelude::*;
use strewn_ruins::World;
use strewn_runtime::{Frame, JobHandle, JobQueue, OutOfTime, spare_cores};

use super::bodies::Bodies;
use super::drawing::Drawing;
use crate::background;
use crate::resources::Planned;
use crate::servers::Anchor;

/// What is asked of the world in one frame, in its own space.
pub struct Viewers {
    pub eyes: Vec<Vec3>,
    pub detail_distance: f32,
    /// Each with its radius.
    pub sources: Vec<(Vec3, f32)>,
}

/// What drawing and collision work with in one frame.
pub struct FrameContext<'a, 'b> {
    pub world: &'a Planned,
    pub anchor: &'a Anchor,
    pub jobs: &'a mut JobQueue,
    pub frame: &'a mut Frame<'b>,

    has_failed: bool,
}

impl FrameContext<'_, '_> {
    /// A job's result, once it is done. One that has panicked gives nothing, and is reported.
    pub fn take<T: Default>(&mut self, job: &JobHandle<T>) -> Option<T> {
        Some(job.take()?.inspect_err(|_| self.has_failed = true).unwrap_or_default())
    }
}

#[derive(Default)]
pub struct RuinsStreamer {
    pub anchor: Anchor,
    drawing: Drawing,
    bodies: Bodies,
    world: Option<Planned>,
    /// Planning cannot be stopped, so it is done on a thread that the node never waits for.
    planning: Option<(Planned, JobHandle<()>)>,
    jobs: Option<JobQueue>,
}

impl RuinsStreamer {
    pub fn world(&self) -> Option<&World> {
        self.world.as_ref().map(|world| &***world)
    }

    /// Drops the world. What was made of it is hidden now, and freed over the next frames.
    pub fn clear(&mut self) {
        self.drawing.clear();
        self.bodies.clear();
        (self.world, self.planning) = (None, None);
    }

    /// Goes over to that world once it is planned.
    pub fn start(&mut self, world: Planned) {
        let wanted = world.clone();
        self.planning = Some((world, background::submit(move |_| _ = wanted.config.seed)));
    }

    /// Meshing keeps its threads busy for seconds, so it always leaves a core to the game and to other nodes.
    pub fn set_worker_count(&mut self, count: usize) {
        self.jobs.get_or_insert_with(|| JobQueue::shared(1)).set_concurrency(count.min(spare_cores()));
    }

    pub fn follow(&mut self, anchor: Anchor, material: Option<Gd<Material>>) {
        if std::mem::replace(&mut self.anchor, anchor) != anchor {
            self.bodies.follow(&anchor);
            self.drawing.follow(&anchor);
        }
        self.drawing.paint(material, &anchor);
    }

    pub fn update(&mut self, viewers: &Viewers, frame: &mut Frame) -> Result<(), String> {
        let failure = || "A part of the world could not be built, and is left out. This is a bug in Strewn.".to_owned();
        if let Some(outcome) = self.planning.as_ref().and_then(|(_, job)| job.take()) {
            let world = self.planning.take().map(|(world, _)| world);
            self.clear();
            self.world = outcome.map(|()| world).map_err(|_| failure())?;
        }
        let mut has_failed = false;
        if let (Some(world), Some(jobs)) = (&self.world, &mut self.jobs) {
            let mut context = FrameContext { world, anchor: &self.anchor, jobs, frame, has_failed };
            let _: Result<(), OutOfTime> =
                self.bodies.update(viewers, &mut context).and_then(|()| self.drawing.update(viewers, &mut context));
            has_failed = context.has_failed;
            jobs.flush();
        }
        let _: Result<(), OutOfTime> = self.bodies.free(frame).and_then(|()| self.drawing.free(frame));
        if has_failed { Err(failure()) } else { Ok(()) }
    }

    pub fn is_settled(&self, viewers: &Viewers) -> bool {
        let is_done =
            |world: &World| self.drawing.is_settled(viewers, &self.anchor) && self.bodies.is_settled(world, viewers);
        self.planning.is_none() && self.world().is_none_or(is_done)
    }

    pub fn is_solid_at(&self, at: Vec3) -> bool {
        self.world().is_some_and(|world| self.bodies.covers(world, at, world.config.voxel() * 2.0))
    }

    pub fn stats(&self) -> VarDictionary {
        let mut stats = self.drawing.stats(self.world());
        stats.set("bodies", self.bodies.count() as i64);
        stats
    }
}
