//! Worker threads for single pieces, as for `build_async` and `StrewnPiece3D`, and for queries that do not block.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use godot::classes::Engine;
use godot::prelude::*;
use strewn_geometry::LazyPiece;
use strewn_runtime::{Cancel, JobHandle, JobPool, JobQueue, Priority, spare_cores};

use crate::upload::StrewnPiece;

/// How long a finished piece is kept for a caller who has not yet awaited it.
const PATIENCE: Duration = Duration::from_secs(600);

static QUEUE: Mutex<Option<JobQueue>> = Mutex::new(None);

/// Joins the pool's threads, which must be gone before the library is unloaded.
pub fn stop() {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner).take();
    JobPool::stop_shared();
}

/// A piece on its way. Dropping this cancels the build, unless it has started.
pub struct Job {
    pub piece: Arc<LazyPiece>,
    ticket: JobHandle<()>,
}

/// Queues `job` behind the other single pieces. They leave a core free, so that streaming goes on meanwhile.
pub fn submit<T: Send + 'static>(job: impl FnOnce(&Cancel) -> T + Send + 'static) -> JobHandle<T> {
    let mut queue = QUEUE.lock().unwrap_or_else(PoisonError::into_inner);
    let queue = queue.get_or_insert_with(|| JobQueue::shared(spare_cores()));
    let handle = queue.submit(Priority::PIECE, job);
    queue.flush();
    handle
}

impl Job {
    pub fn start(piece: Arc<LazyPiece>) -> Self {
        let wanted = piece.clone();
        Self { piece, ticket: submit(move |_| _ = wanted.get()) }
    }

    /// None while it is being built.
    pub fn outcome(&self) -> Option<Result<(), String>> {
        if self.piece.if_built().is_some() {
            return Some(Ok(()));
        }
        Some(self.ticket.take()?.map_err(|_| "it could not be built, which is a fault in Strewn".to_owned()))
    }
}

/// The object whose signal a recipe's `build_async` returns.
#[derive(GodotClass)]
#[class(init, tool, internal, base = RefCounted)]
pub struct StrewnBuild {
    /// None if it could not be built.
    job: Option<Job>,
    finished_at: Option<Instant>,
    base: Base<RefCounted>,
}

#[godot_api]
impl StrewnBuild {
    /// The piece is ready. It is null if it could not be built.
    #[signal]
    fn finished(piece: Option<Gd<StrewnPiece>>);

    /// Emits `finished` once the job has and someone is listening. `kept` keeps the object alive till then.
    #[func(gd_self)]
    fn _poll(mut this: Gd<Self>, kept: Variant) {
        let finished_at = this.bind_mut().finished_at();
        let tree = Engine::singleton().get_main_loop().and_then(|main| main.try_cast::<SceneTree>().ok());
        if this.has_connections("finished") && (finished_at.is_some() || tree.is_none()) {
            let job = this.bind_mut().job.take();
            this.emit_signal("finished", vslice![job.map(|job| StrewnPiece::upload(&job.piece))]);
        } else if finished_at.is_none_or(|time| time.elapsed() < PATIENCE)
            && let Some(mut timer) = tree.and_then(|mut tree| tree.create_timer_ex(0.0).ignore_time_scale(true).done())
        {
            timer.call("connect", vslice!["timeout", this.callable("_poll").bind(&[kept])]);
        }
    }
}

impl StrewnBuild {
    fn finished_at(&mut self) -> Option<Instant> {
        if self.finished_at.is_none() {
            if let Err(error) = self.job.as_ref().map_or(Some(Ok(())), Job::outcome)? {
                godot_error!("build_async: {error}.");
                self.job = None;
            }
            self.finished_at = Some(Instant::now());
        }
        self.finished_at
    }

    /// A signal that is emitted once.
    pub fn signal_for(job: Option<Job>) -> Signal {
        let mut build = Gd::from_init_fn(|base| Self { job, finished_at: None, base });
        let kept = build.to_variant();
        build.call_deferred("_poll", &[kept]);
        Signal::from_object_signal(&build, "finished")
    }
}
