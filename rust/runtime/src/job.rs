//! One job, and the handle to its result.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use crate::Priority;

/// Tells a running job that its result is no longer wanted.
#[derive(Debug, Default)]
pub struct Cancel(AtomicBool);

impl Cancel {
    /// Whether the job should return early.
    #[inline]
    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }
}

type Body = Box<dyn FnOnce(&Cancel) + Send>;

/// What a handle and the pool share.
pub(crate) struct Job {
    cancel: Cancel,
    priority: AtomicU64,
    is_started: AtomicBool,
    /// Only workers lock this.
    body: Mutex<Option<Body>>,
}

impl Job {
    pub fn new(priority: Priority, body: Body) -> Arc<Self> {
        let (cancel, is_started) = Default::default();
        Arc::new(Self { cancel, priority: priority.0.into(), is_started, body: Mutex::new(Some(body)) })
    }

    /// Whether the job is still queued at that `priority`. A change of priority leaves a stale entry in the queue, and this finds those.
    pub fn is_queued_at(&self, priority: Priority) -> bool {
        !self.cancel.is_set() && !self.is_started.load(Relaxed) && self.priority.load(Relaxed) == priority.0
    }

    /// Returns whether the job must be queued again at the new `priority`.
    pub fn set_priority(&self, priority: Priority) -> bool {
        self.priority.swap(priority.0, Relaxed) != priority.0 && self.is_queued_at(priority)
    }

    /// Does nothing after the first call.
    pub fn run(&self) {
        self.is_started.store(true, Relaxed);
        let body = self.body.lock().unwrap_or_else(PoisonError::into_inner).take();
        body.into_iter().for_each(|body| body(&self.cancel));
    }
}

/// The handle to a job's result. Dropping the handle cancels the job.
pub struct JobHandle<T> {
    pub(crate) job: Arc<Job>,
    result: Arc<Mutex<Option<thread::Result<T>>>>,
}

impl<T: Send + 'static> JobHandle<T> {
    pub(crate) fn new(priority: Priority, body: impl FnOnce(&Cancel) -> T + Send + 'static) -> Self {
        let result = Arc::new(Mutex::new(None));
        let slot = result.clone();
        let body = Box::new(move |cancel: &Cancel| {
            let result = catch_unwind(AssertUnwindSafe(|| body(cancel)));
            *slot.lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
        });
        Self { job: Job::new(priority, body), result }
    }
}

impl<T> JobHandle<T> {
    /// A job that has not started never will. A running job sees its [`Cancel`] set.
    pub fn cancel(&self) {
        self.job.cancel.0.store(true, Relaxed);
    }

    /// Takes the result if the job has finished, without blocking. The result is an error if the job panicked.
    pub fn take(&self) -> Option<thread::Result<T>> {
        self.result.try_lock().ok()?.take()
    }
}

impl<T> Drop for JobHandle<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}
