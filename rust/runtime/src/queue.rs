//! One node's access to the pool.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use crate::job::Job;
use crate::pool::PoolState;
use crate::waiting_jobs::{Concurrency, Submission};
use crate::{Cancel, JobHandle, JobPool, Priority};

/// Submits jobs, and limits how many of its long jobs run at a time. Short jobs may use any free thread.
pub struct JobQueue {
    /// None until the first job, so that a node which never has one starts no thread.
    pool: Option<Arc<PoolState>>,
    concurrency: Arc<Concurrency>,
    needs_flush: bool,
    discarded: Vec<Box<dyn Send>>,
}

impl JobPool {
    /// A queue on this pool. At most `concurrency` of its long jobs run at a time.
    pub fn queue(&self, concurrency: usize) -> JobQueue {
        JobQueue::on(Some(self.state.clone()), concurrency)
    }
}

impl JobQueue {
    /// A queue on the pool that all nodes share.
    pub fn shared(concurrency: usize) -> Self {
        Self::on(None, concurrency)
    }

    fn on(pool: Option<Arc<PoolState>>, concurrency: usize) -> Self {
        let concurrency = Arc::new(Concurrency { limit: concurrency.max(1).into(), running: 0.into() });
        Self { pool, concurrency, needs_flush: false, discarded: Vec::new() }
    }

    /// Changes how many long jobs may run at a time. Running jobs are not interrupted.
    pub fn set_concurrency(&mut self, concurrency: usize) {
        self.needs_flush |= self.concurrency.limit.swap(concurrency.max(1), SeqCst) < concurrency;
    }

    /// Queues `body`. Idle threads start on it at the next [`Self::flush`].
    pub fn submit<T: Send + 'static>(
        &mut self,
        priority: Priority,
        body: impl FnOnce(&Cancel) -> T + Send + 'static,
    ) -> JobHandle<T> {
        let handle = JobHandle::new(priority, body);
        self.send(priority, handle.job.clone());
        handle
    }

    /// Moves a job of this queue to another `priority`, if it has not started.
    pub fn reprioritize<T>(&mut self, handle: &JobHandle<T>, priority: Priority) {
        if handle.job.set_priority(priority) {
            self.send(priority, handle.job.clone());
        }
    }

    fn send(&mut self, priority: Priority, job: Arc<Job>) {
        let submission = Submission { priority, job, concurrency: self.concurrency.clone() };
        self.needs_flush |= self.pool.get_or_insert_with(JobPool::shared).sender.send(submission).is_ok();
    }

    /// Has a worker drop `value`, since freeing a job's result takes time that the main thread's budget should not pay.
    pub fn drop_on_worker(&mut self, value: impl Send + 'static) {
        self.discarded.push(Box::new(value));
    }

    /// Wakes the pool for all that has been submitted and discarded. Call this once after a run of submissions.
    pub fn flush(&mut self) {
        if !self.discarded.is_empty() {
            let discarded = std::mem::take(&mut self.discarded);
            self.send(Priority::BATCH, Job::new(Priority::BATCH, Box::new(move |_| drop(discarded))));
        }
        if std::mem::take(&mut self.needs_flush) {
            self.pool.iter().for_each(|pool| pool.wake_one());
        }
    }

    /// Runs the pool's most urgent job on this thread, and returns whether there was one.
    pub fn run_next(&self) -> bool {
        self.pool.as_ref().is_some_and(|pool| pool.run_next(false, || ()))
    }
}
