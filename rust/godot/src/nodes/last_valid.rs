//! The last valid reading of resources that a user may edit into an invalid state.

use crate::resources::Watch;

/// The last good reading of some resources.
pub struct LastValid<T> {
    pub value: Option<T>,
    problem: Option<String>,
    watch: Watch,
    /// The property has been set, or something else that the reading depends on has changed.
    pub is_stale: bool,
}

impl<T> Default for LastValid<T> {
    fn default() -> Self {
        Self { value: None, problem: None, watch: Watch::default(), is_stale: true }
    }
}

impl<T> LastValid<T> {
    pub fn is_outdated(&self) -> bool {
        self.is_stale || self.watch.has_changed()
    }

    /// Reads again if it is outdated, and says whether it did.
    pub fn update(&mut self, read: impl FnOnce(&mut Watch) -> Result<T, String>) -> bool {
        let is_outdated = self.is_outdated();
        if is_outdated {
            self.is_stale = false;
            let read = self.watch.reread(read);
            self.set(read);
        }
        is_outdated
    }

    /// Makes the next reading reuse nothing of the last.
    pub fn forget(&mut self) {
        (self.watch, self.is_stale) = (Watch::default(), true);
    }

    /// Takes a new value, or keeps the old one and notes the problem.
    pub fn set(&mut self, read: Result<T, String>) {
        self.problem = read.map(|value| self.value = Some(value)).err();
    }

    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.problem.iter().chain(&self.watch.warnings).cloned()
    }
}
