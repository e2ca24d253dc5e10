//! A private pool of threads that always takes the most urgent job next.
//!
//! The main thread only sends on a channel and writes atomics, so it never waits for a lock that a worker holds.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

/// Tells a running job that its result is no longer wanted.
#[derive(Debug, Default)]
pub struct Cancel(AtomicBool);

impl Cancel {
    /// Whether to give up.
    #[inline]
    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }
}

#[derive(Default)]
struct Control {
    cancel: Cancel,
    /// Less is sooner.
    urgency: AtomicU64,
}

/// A claim on a job's result. Dropping it cancels the job.
pub struct JobHandle<T> {
    control: Arc<Control>,
    result: Arc<Mutex<Option<thread::Result<T>>>>,
}

impl<T> JobHandle<T> {
    pub(super) fn set_urgency(&self, urgency: u64) {
        self.control.urgency.store(urgency, Relaxed);
    }

    pub(super) fn cancel(&self) {
        self.control.cancel.0.store(true, Relaxed);
    }

    /// The result, once. It is an error if the job panicked.
    pub fn take(&self) -> Option<thread::Result<T>> {
        self.result.try_lock().ok()?.take()
    }
}

impl<T> Drop for JobHandle<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}

struct Job {
    control: Arc<Control>,
    run: Box<dyn FnOnce(&Cancel) + Send>,
}

struct Queue {
    arrivals: Receiver<Job>,
    waiting: Vec<Job>,
}

/// Jobs that are at least this urgent are short: collision, and gathering batches.
pub(super) const SWIFT: u64 = 1 << 32;

/// Runs the most urgent job that is still wanted, unless its urgency is past `most`, and says whether it did.
fn run_next(queue: &Mutex<Queue>, most: u64) -> bool {
    let job = {
        let Queue { arrivals, waiting } = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.extend(arrivals.try_iter());
        waiting.retain(|job| !job.control.cancel.is_set());
        let next = (0..waiting.len()).min_by_key(|&index| waiting[index].control.urgency.load(Relaxed));
        next.filter(|&index| waiting[index].control.urgency.load(Relaxed) <= most)
            .map(|index| waiting.swap_remove(index))
    };
    job.map(|job| (job.run)(&job.control.cancel)).is_some()
}

/// A woken worker must not take the main thread's core in the middle of its frame.
fn give_way_to_the_main_thread() {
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
    // Where the system refuses, the workers still work.
    drop(lowered);
}

/// The threads, which are joined when this is dropped.
pub struct Workers {
    pool: Option<rayon::ThreadPool>,
    threads: Vec<JoinHandle<()>>,
    sender: Sender<Job>,
    queue: Arc<Mutex<Queue>>,
    /// How many of the threads take any job.
    for_any: usize,
    unannounced: bool,
    rubbish: Vec<Box<dyn Send>>,
}

impl Workers {
    /// No threads: jobs wait for [`Self::run_next`].
    pub fn manual() -> Self {
        let (sender, arrivals) = channel();
        let queue = Arc::new(Mutex::new(Queue { arrivals, waiting: Vec::new() }));
        Self { pool: None, threads: Vec::new(), sender, queue, for_any: 0, unannounced: false, rubbish: Vec::new() }
    }

    /// Starts `count` threads.
    pub fn start(count: usize) -> Result<Self, rayon::ThreadPoolBuildError> {
        Self::with(count.max(1), 0)
    }

    /// The same, and one more for collision and batches, which would otherwise wait while every thread bakes a rock.
    pub fn for_streaming(count: usize) -> Result<Self, rayon::ThreadPoolBuildError> {
        Self::with(count.max(1), 1)
    }

    fn with(for_any: usize, swift: usize) -> Result<Self, rayon::ThreadPoolBuildError> {
        let mut workers = Self::manual();
        workers.for_any = for_any;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(for_any + swift)
            .start_handler(|_| give_way_to_the_main_thread())
            // Jobs catch their own panics. Without a handler, any other would abort the game.
            .panic_handler(drop)
            .spawn_handler(|worker| {
                workers.threads.push(thread::Builder::new().name("strewn-worker".into()).spawn(|| worker.run())?);
                Ok(())
            })
            .build()?;
        workers.pool = Some(pool);
        Ok(workers)
    }

    /// Runs the most urgent job on this thread, and says whether there was one.
    pub fn run_next(&self) -> bool {
        run_next(&self.queue, u64::MAX)
    }

    /// Queues `job`. Idle threads start on it at the next [`Self::wake`].
    pub fn submit<T: Send + 'static>(
        &mut self,
        urgency: u64,
        job: impl FnOnce(&Cancel) -> T + Send + 'static,
    ) -> JobHandle<T> {
        let ticket = JobHandle { control: Arc::default(), result: Arc::new(Mutex::new(None)) };
        ticket.set_urgency(urgency);
        let slot = ticket.result.clone();
        let run = Box::new(move |cancel: &Cancel| {
            let result = catch_unwind(AssertUnwindSafe(|| job(cancel)));
            *slot.lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
        });
        self.send(Job { control: ticket.control.clone(), run });
        ticket
    }

    fn send(&mut self, job: Job) {
        self.unannounced |= self.sender.send(job).is_ok();
    }

    /// Drops what a worker made, on a worker. Freeing it here would take that worker's allocator lock, and wait for
    /// milliseconds if the worker has lost its core.
    pub fn discard(&mut self, made: impl Send + 'static) {
        if self.pool.is_some() {
            self.rubbish.push(Box::new(made));
        }
    }

    /// Sets the threads to work on what has been queued. One wakes the rest, so the caller pays for one.
    pub fn wake(&mut self) {
        if !self.rubbish.is_empty() {
            let rubbish = std::mem::take(&mut self.rubbish);
            self.send(Job { control: Arc::default(), run: Box::new(move |_| drop(rubbish)) });
        }
        if let Some(pool) = self.pool.as_ref().filter(|_| std::mem::take(&mut self.unannounced)) {
            let (queue, for_any) = (self.queue.clone(), self.for_any);
            pool.spawn(move || {
                rayon::spawn_broadcast(move |thread| {
                    let most = if thread.index() < for_any { u64::MAX } else { SWIFT };
                    while run_next(&queue, most) {}
                })
            });
        }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.pool = None;
        for thread in self.threads.drain(..) {
            // A thread that panicked has already said why.
            drop(thread.join());
        }
    }
}
