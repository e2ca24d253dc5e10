//! What the nodes that build themselves share: read the properties, build on workers, swap the children, and emit `built`.
//!
//! New children are added in small steps under a hidden root, which then replaces the old root in one step. New bodies enter the
//! world before old ones leave it. A build that has started is finished, so that a slider in motion still shows results.

mod piece_job;
mod stage;

use std::sync::Weak;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use godot::obj::WithBaseField;
use godot::prelude::*;
use strewn_runtime::{Frame, JobHandle, OutOfTime, Postponed, Task, Work};

pub use piece_job::PieceJob;
use stage::Garbage;
pub use stage::Stage;

use super::problems::Problems;
use crate::resources::Watch;
use crate::scheduler;
use crate::thread_snapshots::{self, Publisher};

/// Why a build has not finished in this frame.
pub enum Halt {
    /// It waits for a worker, or for the next frame's budget.
    Waiting,
    Failed(String),
}

impl From<OutOfTime> for Halt {
    fn from(_: OutOfTime) -> Self {
        Self::Waiting
    }
}

impl From<String> for Halt {
    fn from(reason: String) -> Self {
        Self::Failed(reason)
    }
}

/// What a job has made. It is given only once.
pub fn result_of<T>(job: &JobHandle<T>) -> Result<T, Halt> {
    job.take()
        .ok_or(Halt::Waiting)?
        .map_err(|_| Halt::Failed("it could not be built, which is a fault in Strewn".into()))
}

/// A node that has a [`Builder`]. Scripts may run whenever children are added, so the node is not borrowed then.
pub trait Builds: WithBaseField + Inherits<Node3D> {
    /// A build in progress.
    type Build;

    fn builder(&mut self) -> &mut Builder<Self::Build>;
    /// Reads the node's properties, and starts the first jobs. An edit to anything in `watch` causes another build.
    fn start(&mut self, watch: &mut Watch) -> Result<Self::Build, String>;
    /// Adds children to `stage` in steps, and returns Ok once all are there.
    fn advance(build: &mut Self::Build, stage: &mut Stage, frame: &mut Frame) -> Result<(), Halt>;
    /// Called when a build has been shown.
    fn finish(this: &mut Gd<Self>, build: Self::Build);
    /// Called when nothing of the old build is left.
    fn announce(this: Gd<Self>) {
        this.upcast::<Node3D>().emit_signal("built", &[]);
    }
}

/// The edit flag of the watch from which a node was last built. The flag is gone once that watch is dropped.
#[derive(Default)]
pub struct BuiltFrom(pub Weak<AtomicBool>);

/// Whether `node` shows its properties as they are now. This binds nothing, so any thread may call it.
pub fn is_built(node: &Gd<impl GodotClass>) -> bool {
    let is_edited = thread_snapshots::read::<BuiltFrom>(node.instance_id()).and_then(|built| built.0.upgrade());
    is_edited.is_some_and(|flag| !flag.load(Relaxed))
}

enum Phase<B> {
    Idle,
    Building(B, Box<Stage>),
    /// The new children are shown. Old ones are being freed, and meshes split by their lamps.
    Settling,
}

/// The part of a builder that is taken out of its node while it works.
struct Progress<B> {
    phase: Phase<B>,
    shown: Option<Stage>,
    garbage: Garbage,
}

/// A node's builds.
pub struct Builder<B> {
    /// None until the properties have been read.
    watch: Option<Watch>,
    progress: Option<Progress<B>>,
    should_clear: bool,
    /// Why the last build failed.
    pub problem: Option<String>,
    problems: Problems,
    /// Holds what the node's queries read.
    pub snapshots: Publisher,
}

impl<B> Default for Builder<B> {
    fn default() -> Self {
        let progress = Progress { phase: Phase::Idle, shown: None, garbage: Garbage::default() };
        let (watch, should_clear, problem, problems, snapshots) = Default::default();
        Self { watch, progress: Some(progress), should_clear, problem, problems, snapshots }
    }
}

impl<B> Builder<B> {
    /// Asks for another build of `node`.
    pub fn invalidate(&mut self, node: InstanceId) {
        self.watch = None;
        scheduler::wake(node);
    }

    /// Drops the build in progress and all that is shown, at the next update.
    pub fn clear(&mut self) {
        self.should_clear = true;
    }

    pub fn is_edited(&self) -> bool {
        self.watch.as_ref().is_none_or(Watch::has_changed)
    }

    pub fn is_building(&self) -> bool {
        self.progress.as_ref().is_none_or(|progress| !matches!(progress.phase, Phase::Idle))
    }

    /// Call at the end of a turn. It spares `node` the updates that would do nothing, so that a frame never costs by the number
    /// of nodes. A node that `polls` for something of its own is still updated now and then.
    pub fn rest(&self, node: InstanceId, frame: &Frame, polls: bool) {
        let Some(progress) = self.progress.as_ref().filter(|_| frame.steps() == 0) else { return };
        let is_busy = self.is_building() || self.is_edited() || !progress.garbage.is_empty();
        let follows_lamps = progress.shown.as_ref().is_some_and(|stage| !stage.splitter.is_empty());
        if is_busy || follows_lamps {
            scheduler::postpone(node, Postponed::Busy);
        } else if polls {
            scheduler::postpone(node, Postponed::Polling);
        } else {
            scheduler::sleep(node);
            // Checked again, since another thread may edit a resource at any moment.
            if self.is_edited() {
                scheduler::wake(node);
            }
        }
    }
}

/// Works on a node's build within the frame's budget. Call it in each frame. The node may be freed meanwhile.
pub fn update<T: Builds>(this: &mut Gd<T>, frame: &mut Frame) {
    let Some(mut progress) = this.bind_mut().builder().progress.take() else { return };
    if std::mem::take(&mut this.bind_mut().builder().should_clear) {
        progress.abandon();
        progress.garbage.push(progress.shown.take());
    }
    let outcome = progress.build(this, frame);
    let has_finished = progress.tidy(frame);
    if !this.is_instance_valid() {
        return;
    }
    let (node, mut guard) = (this.clone().upcast::<Node3D>(), this.bind_mut());
    let builder = guard.builder();
    if let Err(Halt::Failed(reason)) = &outcome {
        progress.abandon();
        builder.problem = Some(format!("{reason}."));
    }
    builder.problem.take_if(|_| has_finished);
    builder.problems.report(&node, builder.problem.as_slice());
    builder.progress = Some(progress);
    if has_finished {
        let is_edited = builder.watch.as_ref().map(Watch::flag).unwrap_or_default();
        builder.snapshots.publish(node.instance_id(), BuiltFrom(is_edited));
        drop(guard);
        T::announce(this.clone());
    }
}

impl<B> Progress<B> {
    fn build<T: Builds<Build = B>>(&mut self, this: &mut Gd<T>, frame: &mut Frame) -> Result<(), Halt> {
        if matches!(self.phase, Phase::Idle) && this.is_instance_valid() && this.bind_mut().builder().is_edited() {
            let (mut watch, mut node) = (Watch::waking(this.instance_id()), this.bind_mut());
            let build = frame.spend(Work(Task::Read, 1), || node.start(&mut watch))?;
            node.builder().watch = Some(watch);
            drop(node);
            self.phase = Phase::Building(build?, Stage::new(this.instance_id(), false).into());
        }
        if let Phase::Building(build, stage) = &mut self.phase {
            T::advance(build, stage, frame)?;
            frame.spend(Work(Task::Show, stage.child_count() * 4), || self.swap(this))?;
        }
        Ok(())
    }

    fn swap<T: Builds<Build = B>>(&mut self, this: &mut Gd<T>) {
        let Phase::Building(build, mut stage) = std::mem::replace(&mut self.phase, Phase::Settling) else { return };
        if !stage.is_unchanged {
            stage.set_visible(true);
            self.garbage.push(self.shown.replace(*stage));
        }
        if this.is_instance_valid() {
            T::finish(this, build);
        }
    }

    /// Splits what is shown by its lamps, and frees old children. Returns whether a build has finished with that.
    fn tidy(&mut self, frame: &mut Frame) -> bool {
        let is_freed = self.garbage.free(frame).is_ok();
        let is_split = self.shown.as_mut().is_none_or(|stage| stage.split(frame));
        let has_finished = matches!(self.phase, Phase::Settling) && is_freed && is_split;
        if has_finished {
            self.phase = Phase::Idle;
        }
        has_finished
    }

    fn abandon(&mut self) {
        if let Phase::Building(_, stage) = std::mem::replace(&mut self.phase, Phase::Idle) {
            self.garbage.push(Some(*stage));
        }
    }
}
