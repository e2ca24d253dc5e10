//! The worker threads: one for each core, and one more that takes only short jobs.
//!
//! The main thread only sends on a channel, writes atomics and unparks one worker, which wakes the next. So it never waits
//! for a lock that a preempted worker holds.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, fence};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle, Thread};

use crate::waiting_jobs::{Submission, WaitingJobs};

static SHARED: Mutex<Option<JobPool>> = Mutex::new(None);
static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// All cores but one, which is left to the game. It is at least 1.
pub fn spare_cores() -> usize {
    (*CORES - 1).max(1)
}

#[derive(Default)]
struct Worker {
    thread: OnceLock<Thread>,
    is_idle: AtomicBool,
}

/// What the pool, its threads and its queues share.
pub(crate) struct PoolState {
    pub sender: Sender<Submission>,
    waiting: Mutex<(Receiver<Submission>, WaitingJobs)>,
    /// The last takes only short jobs.
    workers: Box<[Worker]>,
    is_stopping: AtomicBool,
}

impl PoolState {
    /// Wakes one idle worker, if there is any.
    pub fn wake_one(&self) {
        // Pairs with the fence in `work`: either the worker sees the job, or this sees that the worker is idle.
        fence(SeqCst);
        let idle = self.workers.iter().find(|worker| worker.is_idle.swap(false, SeqCst));
        idle.and_then(|worker| worker.thread.get()).into_iter().for_each(Thread::unpark);
    }

    /// Runs the most urgent job that may start, and returns whether there was one.
    pub fn run_next(&self, only_short: bool, before_running: impl FnOnce()) -> bool {
        let (next, has_more) = {
            let (arrivals, waiting) = &mut *self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
            arrivals.try_iter().for_each(|submission| waiting.push(submission));
            (waiting.pop(only_short), waiting.has_runnable())
        };
        let Some((job, concurrency)) = next else { return false };
        before_running();
        if has_more {
            self.wake_one();
        }
        // A job catches its own panic. This catches one in a destructor, which would otherwise end the thread.
        drop(catch_unwind(AssertUnwindSafe(move || job.run())));
        concurrency.into_iter().for_each(|own| _ = own.running.fetch_sub(1, SeqCst));
        true
    }

    fn work(&self, index: usize) {
        lower_thread_priority();
        let (worker, only_short) = (&self.workers[index], index + 1 == self.workers.len());
        worker.thread.get_or_init(thread::current);
        while !self.is_stopping.load(SeqCst) {
            worker.is_idle.store(true, SeqCst);
            fence(SeqCst);
            // A wake that came after the last look at the queue was meant for another job, so pass it on.
            let mark_busy = || {
                if !worker.is_idle.swap(false, SeqCst) {
                    self.wake_one();
                }
            };
            if !self.run_next(only_short, mark_busy) {
                thread::park();
            }
        }
    }
}

/// A woken worker must not preempt the main thread in the middle of its frame.
fn lower_thread_priority() {
    use thread_priority::ThreadPriority;
    #[cfg(target_os = "linux")]
    let lowered = thread_priority::set_thread_priority_and_policy(
        thread_priority::thread_native_id(),
        // The scale runs from 0 to 99, and 30 is a nice value of about 7.
        30u8.try_into().map_or(ThreadPriority::Min, ThreadPriority::Crossplatform),
        thread_priority::ThreadSchedulePolicy::Normal(thread_priority::NormalThreadSchedulePolicy::Batch),
    );
    #[cfg(windows)]
    let lowered = ThreadPriority::Os(thread_priority::WinAPIThreadPriority::BelowNormal.into()).set_for_current();
    #[cfg(not(any(target_os = "linux", windows)))]
    let lowered = ThreadPriority::Min.set_for_current();
    // Where the system refuses, workers run at normal priority.
    drop(lowered);
}

/// Threads that always take the most urgent job next. Dropping the pool waits for the jobs that are running.
pub struct JobPool {
    pub(crate) state: Arc<PoolState>,
    threads: Vec<JoinHandle<()>>,
}

impl JobPool {
    /// A pool with `threads` threads for any job, and one more for short jobs. With 0 it has none, and jobs wait for
    /// [`JobQueue::run_next`].
    pub fn new(threads: usize) -> Self {
        let (count, (sender, arrivals)) = (if threads == 0 { 0 } else { threads + 1 }, channel());
        let state = Arc::new(PoolState {
            sender,
            waiting: Mutex::new((arrivals, WaitingJobs::default())),
            workers: (0..count).map(|_| Worker::default()).collect(),
            is_stopping: AtomicBool::new(false),
        });
        let start = |index| {
            let state = state.clone();
            thread::Builder::new().name("strewn-worker".into()).spawn(move || state.work(index))
        };
        let threads = (0..count).map(start).collect::<Result<_, _>>().expect("the system can start threads");
        Self { state, threads }
    }

    /// Starts the pool that all nodes share, unless it is running.
    pub(crate) fn shared() -> Arc<PoolState> {
        SHARED.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| Self::new(*CORES)).state.clone()
    }

    /// Joins the shared pool's threads. Call this before the library is unloaded.
    pub fn stop_shared() {
        let pool = SHARED.lock().unwrap_or_else(PoisonError::into_inner).take();
        drop(pool);
    }
}

impl Drop for JobPool {
    fn drop(&mut self) {
        self.state.is_stopping.store(true, SeqCst);
        self.threads.iter().for_each(|handle| handle.thread().unpark());
        self.threads.drain(..).for_each(|handle| drop(handle.join()));
    }
}
