//! Works through a list on several threads, with a progress bar.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

/// Calls `work` for each of `items`, on that many `threads` or one for each core. After a failure, no more are started.
pub fn for_each<T: Sync>(
    items: &[T],
    threads: Option<usize>,
    (bar, noun): (&ProgressBar, &str),
    work: impl Fn(&T) -> Result<()> + Sync,
) -> Result<()> {
    bar.set_style(ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {noun}, {{eta}} left"))?);
    bar.set_length(items.len() as u64);
    let next = AtomicUsize::new(0);
    let work = || {
        while let Some(item) = items.get(next.fetch_add(1, Relaxed)) {
            work(item).inspect_err(|_| next.store(items.len(), Relaxed))?;
            bar.inc(1);
        }
        anyhow::Ok(())
    };
    let threads = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    let outcome = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads.min(items.len())).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    bar.finish_and_clear();
    outcome
}
