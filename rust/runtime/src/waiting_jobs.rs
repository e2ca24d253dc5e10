//! The jobs that wait for a thread, in priority heaps. Only workers touch this.
//!
//! A job whose priority changes is pushed again, and its outdated entry is skipped when it reaches the top.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::Priority;
use crate::job::Job;

/// Limits how many long jobs of one queue run at a time.
pub(crate) struct Concurrency {
    pub limit: AtomicUsize,
    pub running: AtomicUsize,
}

/// A job as it is sent to the pool.
pub(crate) struct Submission {
    pub priority: Priority,
    pub job: Arc<Job>,
    pub concurrency: Arc<Concurrency>,
}

struct Entry {
    /// The priority, and then the order of arrival.
    key: Reverse<(Priority, u64)>,
    job: Arc<Job>,
}

impl Entry {
    fn is_current(&self) -> bool {
        self.job.is_queued_at(self.key.0.0)
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Entry {}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key.cmp(&other.key)
    }
}

/// The long jobs of one queue, or with no `concurrency`, the short jobs of all queues.
struct Heap {
    concurrency: Option<Arc<Concurrency>>,
    entries: BinaryHeap<Entry>,
    /// At this length outdated entries are swept out, so that they cannot pile up behind more urgent work.
    sweep_at: usize,
}

#[derive(Default)]
pub(crate) struct WaitingJobs {
    heaps: Vec<Heap>,
    arrivals: u64,
}

impl WaitingJobs {
    pub fn push(&mut self, Submission { priority, job, concurrency }: Submission) {
        let concurrency = (!priority.is_short()).then_some(concurrency);
        let address = |concurrency: &Option<Arc<Concurrency>>| concurrency.as_ref().map(Arc::as_ptr);
        let found = self.heaps.iter().position(|heap| address(&heap.concurrency) == address(&concurrency));
        let index = found.unwrap_or_else(|| {
            self.heaps.push(Heap { concurrency, entries: BinaryHeap::new(), sweep_at: 256 });
            self.heaps.len() - 1
        });
        let heap = &mut self.heaps[index];
        self.arrivals += 1;
        heap.entries.push(Entry { key: Reverse((priority, self.arrivals)), job });
        if heap.entries.len() >= heap.sweep_at {
            heap.entries.retain(Entry::is_current);
            heap.sweep_at = heap.entries.len() * 2 + 256;
        }
    }

    /// The heap whose top job is the most urgent one that may start now.
    fn best(&mut self, only_short: bool) -> Option<&mut Heap> {
        self.heaps.retain_mut(|heap| {
            while heap.entries.peek().is_some_and(|top| !top.is_current()) {
                heap.entries.pop();
            }
            !heap.entries.is_empty()
        });
        let has_room = |own: &Arc<Concurrency>| !only_short && own.running.load(SeqCst) < own.limit.load(SeqCst);
        let open = self.heaps.iter_mut().filter(|heap| heap.concurrency.as_ref().is_none_or(has_room));
        open.max_by_key(|heap| heap.entries.peek().map(|top| top.key))
    }

    /// Whether any job may start now.
    pub fn has_runnable(&mut self) -> bool {
        self.best(false).is_some()
    }

    /// Takes the most urgent job that may start now. The caller lowers `running` when a long job ends.
    pub fn pop(&mut self, only_short: bool) -> Option<(Arc<Job>, Option<Arc<Concurrency>>)> {
        let heap = self.best(only_short)?;
        heap.concurrency.iter().for_each(|own| _ = own.running.fetch_add(1, SeqCst));
        Some((heap.entries.pop()?.job, heap.concurrency.clone()))
    }
}
