//! What the nodes that build themselves share: read the properties, build on workers, swap the children, and emit `built`.
//!
//! New children are added in small steps under a hidden root, which then replaces the old root in one step. New bodies enter the
//! world before old ones leave it. A build that has started is finished, so that a slider in motion still shows results.

mod children;
mod piece_job;

use std::sync::Weak;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use godot::obj::WithBaseField;
use godot::prelude::*;
use strewn_runtime::{Frame, JobHandle, OutOfTime, Postponed, Task, Work};

pub use children::Children;
use children::PendingFree;
pub use piece_job::PieceJob;

use super::problems::Problems;
use crate::resources::Watch;
use crate::scheduler;
use crate::thread_snapshots::{self, Publisher};
use crate::threads::UserClass;

/// Why a build has not finished in this frame.
pub enum BuildError {
    /// It waits for a worker, or for the next frame's budget.
    Waiting,
    Failed(String),
}

impl From<OutOfTime> for BuildError {
    fn from(_: OutOfTime) -> Self {
        Self::Waiting
    }
}

impl From<String> for BuildError {
    fn from(reason: String) -> Self {
        Self::Failed(reason)
    }
}

/// What a job has made. It is given only once.
pub fn result_of<T>(job: &JobHandle<T>) -> Result<T, BuildError> {
    job.take()
        .ok_or(BuildError::Waiting)?
        .map_err(|_| BuildError::Failed("it could not be built, which is a fault in Strewn".into()))
}

/// A node that has a [`Builder`]. Scripts may run whenever children are added, so the node is not borrowed then.
pub trait Builds: WithBaseField + Inherits<Node3D> {
    /// A build in progress.
    type Build;

    fn builder(&mut self) -> &mut Builder<Self::Build>;
    /// Reads the node's properties, and starts the first jobs. An edit to anything in `watch` causes another build.
    fn start(&mut self, watch: &mut Watch) -> Result<Self::Build, String>;
    /// Adds nodes to `children` in steps, and returns Ok once all are there.
    fn advance(build: &mut Self::Build, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError>;
    /// Called when a build has been shown.
    fn finish(this: &mut Gd<Self>, build: Self::Build);
    /// Called when nothing of the old build is left.
    fn announce(this: Gd<Self>) {
        emit_built(this.instance_id());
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

/// [`is_built`] for a script's call. The main thread first asks whether the node `is_edited`, which finds arrays that have been
/// edited in place.
pub fn is_built_now<T: UserClass>(node: &Gd<T>, is_edited: fn(&T) -> bool) -> bool {
    let is_built = is_built(node);
    if is_built && godot::init::is_main_thread() {
        // This makes every node's watch poll again, so it is done only when it can change the answer.
        Watch::recheck_arrays();
        return !is_edited(&node.bind());
    }
    is_built
}

/// Emits `built` after every node's turn, since a handler's time is not the addon's. If the node has been edited by then, its next
/// build emits the signal instead.
pub fn emit_built(node: InstanceId) {
    scheduler::later_with::<Node>(node, |mut node| {
        if is_built(&node) {
            node.emit_signal("built", &[]);
        }
    });
}

enum Phase<B> {
    Idle,
    Building(B, Box<Children>),
    /// The new children are shown. Old ones are being freed, and meshes split by their lamps.
    Settling,
}

/// The part of a builder that is taken out of its node while it works.
struct Progress<B> {
    phase: Phase<B>,
    shown: Option<Children>,
    pending_free: PendingFree,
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
        let progress = Progress { phase: Phase::Idle, shown: None, pending_free: PendingFree::default() };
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

    /// The root of what it shows. None during its own update.
    pub fn shown_root(&self) -> Option<Gd<Node3D>> {
        self.progress.as_ref()?.shown.as_ref()?.root()
    }

    pub fn is_edited(&self) -> bool {
        self.watch.as_ref().is_none_or(Watch::has_changed)
    }

    pub fn is_building(&self) -> bool {
        self.progress.as_ref().is_none_or(|progress| !matches!(progress.phase, Phase::Idle))
    }

    /// Call at the end of a turn. It spares `node` the updates that would do nothing, so that a frame never costs by the number
    /// of nodes. A node that has a reason of its `own` is still updated now and then.
    pub fn rest(&self, node: InstanceId, frame: &Frame, own: Option<Postponed>) {
        let Some(progress) = self.progress.as_ref().filter(|_| frame.steps() == 0) else { return };
        let is_busy = self.is_building() || self.is_edited() || !progress.pending_free.is_empty();
        let follows_lamps = progress.shown.as_ref().is_some_and(|children| !children.splitter.is_empty());
        let polls = self.watch.as_ref().is_some_and(Watch::needs_polling);
        if is_busy || follows_lamps {
            scheduler::postpone(node, Postponed::Busy);
        } else if let Some(reason) = own.or(polls.then_some(Postponed::Polling)) {
            scheduler::postpone(node, reason);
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
        progress.pending_free.push(progress.shown.take());
    }
    let outcome = progress.build(this, frame);
    let has_finished = progress.tidy(frame);
    if !this.is_instance_valid() {
        return;
    }
    let (node, mut guard) = (this.clone().upcast::<Node3D>(), this.bind_mut());
    let builder = guard.builder();
    if let Err(BuildError::Failed(reason)) = &outcome {
        progress.abandon();
        builder.problem = Some(format!("{reason}."));
    }
    builder.problem.take_if(|_| has_finished);
    builder.problems.report(&node, builder.problem.as_slice());
    builder.progress = Some(progress);
    if has_finished {
        let is_edited =
            builder.watch.as_ref().filter(|watch| !watch.has_changed()).map(Watch::flag).unwrap_or_default();
        builder.snapshots.publish(node.instance_id(), BuiltFrom(is_edited));
        drop(guard);
        T::announce(this.clone());
    }
}

impl<B> Progress<B> {
    fn build<T: Builds<Build = B>>(&mut self, this: &mut Gd<T>, frame: &mut Frame) -> Result<(), BuildError> {
        if matches!(self.phase, Phase::Idle) && this.is_instance_valid() && this.bind_mut().builder().is_edited() {
            let (mut watch, mut node) = (Watch::waking(this.instance_id()), this.bind_mut());
            let build = frame.spend(Work(Task::Read, 1), || node.start(&mut watch))?;
            node.builder().watch = Some(watch);
            drop(node);
            self.phase = Phase::Building(build?, Children::new(this.instance_id(), false).into());
        }
        if let Phase::Building(build, children) = &mut self.phase {
            T::advance(build, children, frame)?;
            frame.spend(Work(Task::Show, children.child_count() * 4), || self.swap(this))?;
        }
        Ok(())
    }

    fn swap<T: Builds<Build = B>>(&mut self, this: &mut Gd<T>) {
        let Phase::Building(build, mut children) = std::mem::replace(&mut self.phase, Phase::Settling) else { return };
        if !children.is_unchanged {
            children.set_visible(true);
            self.pending_free.push(self.shown.replace(*children));
        }
        if this.is_instance_valid() {
            T::finish(this, build);
        }
    }

    /// Splits what is shown by its lamps, and frees old children. Returns whether a build has finished with that.
    fn tidy(&mut self, frame: &mut Frame) -> bool {
        let is_freed = self.pending_free.free(frame).is_ok();
        let is_split = self.shown.as_mut().is_none_or(|children| children.split(frame));
        let has_finished = matches!(self.phase, Phase::Settling) && is_freed && is_split;
        if has_finished {
            self.phase = Phase::Idle;
        }
        has_finished
    }

    fn abandon(&mut self) {
        if let Phase::Building(_, children) = std::mem::replace(&mut self.phase, Phase::Idle) {
            self.pending_free.push(Some(*children));
        }
    }
}
