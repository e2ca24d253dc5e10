//! A bounded log of changes, from which each reader catches up at its own pace.

use std::collections::VecDeque;

/// The latest changes, and a count of all that there have been.
pub struct ChangeLog<T> {
    revision: u64,
    /// Newest first.
    latest: VecDeque<T>,
}

impl<T> Default for ChangeLog<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> ChangeLog<T> {
    /// An empty log.
    pub const fn new() -> Self {
        Self { revision: 0, latest: VecDeque::new() }
    }

    /// Goes up with each change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Adds a change, and forgets all but the newest `capacity`.
    pub fn push(&mut self, change: T, capacity: usize) {
        self.latest.push_front(change);
        self.latest.truncate(capacity);
        self.revision += 1;
    }

    /// The changes since `revision`, newest first. None if some have been forgotten, so that anything may have changed.
    pub fn since(&self, revision: u64) -> Option<impl Iterator<Item = &T>> {
        let count = (self.revision - revision) as usize;
        (count <= self.latest.len()).then(|| self.latest.iter().take(count))
    }
}
