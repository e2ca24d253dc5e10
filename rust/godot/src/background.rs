//! Jobs that build single pieces, as for `build_async` and `StrewnPiece3D`.

use std::sync::{Arc, Mutex, PoisonError};

use godot::prelude::*;
use strewn_geometry::LazyPiece;
use strewn_runtime::{Cancel, Frame, JobHandle, JobPool, JobQueue, Priority, Task, Work, spare_cores};

use crate::replies::{self, Pending};
use crate::upload::PieceUpload;

static QUEUE: Mutex<Option<JobQueue>> = Mutex::new(None);

/// Joins the pool's threads, which must be gone before the library is unloaded.
pub fn stop() {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner).take();
    JobPool::stop_shared();
}

/// A piece on its way. Dropping this cancels the build, unless it has started.
pub struct Job {
    pub piece: Arc<LazyPiece>,
    handle: JobHandle<()>,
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
        Self { piece, handle: submit(move |_| _ = wanted.get()) }
    }

    /// None while it is being built.
    pub fn outcome(&self) -> Option<Result<(), String>> {
        if self.piece.if_built().is_some() {
            return Some(Ok(()));
        }
        Some(self.handle.take()?.map_err(|_| "it could not be built, which is a fault in Strewn".to_owned()))
    }
}

/// The work behind `build_async`.
struct AsyncBuild {
    /// None after an error.
    job: Option<Job>,
    upload: Option<PieceUpload>,
}

impl Pending for AsyncBuild {
    fn advance(&mut self, frame: &mut Frame, is_awaited: bool) -> bool {
        let Some(job) = &self.job else { return true };
        match job.outcome() {
            Some(Ok(())) if is_awaited => {
                let start = || PieceUpload::start(&job.piece);
                self.upload = self.upload.take().or_else(|| frame.spend(Work(Task::Submit, 64), start).ok());
                return self
                    .upload
                    .as_mut()
                    .is_some_and(|upload| upload.advance(frame).is_ok_and(|piece| piece.is_some()));
            }
            Some(Err(error)) => {
                godot_error!("build_async: {error}.");
                self.job = None;
            }
            _ => {}
        }
        self.job.is_none()
    }

    fn take(&mut self) -> Option<Variant> {
        Some(self.upload.take().and_then(|upload| upload.piece()).to_variant())
    }
}

/// A signal that gives `job`'s piece, or null.
pub fn signal_for(job: Option<Job>) -> Signal {
    replies::start(AsyncBuild { job, upload: None })
}
