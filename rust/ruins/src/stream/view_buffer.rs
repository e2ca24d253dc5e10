//! Double-buffers views: the next is built hidden, from the parts that differ, and replaces the last once it is complete.

use std::collections::{BTreeMap, BTreeSet};

/// The view that is shown and the next one, with what the engine has made of each part. `K` names a part.
pub struct ViewBuffer<K, T> {
    shown: BTreeMap<K, T>,
    /// The parts that the next view adds, each once it is ready.
    coming: BTreeMap<K, Option<T>>,
    /// The parts that the next view drops. None if there is no next view.
    going: Option<Vec<K>>,
    missing: usize,
    /// Shown parts that the next view makes again.
    stale: BTreeSet<K>,
}

impl<K, T> Default for ViewBuffer<K, T> {
    fn default() -> Self {
        Self { shown: BTreeMap::new(), coming: BTreeMap::new(), going: None, missing: 0, stale: BTreeSet::new() }
    }
}

impl<K: Clone + Ord, T> ViewBuffer<K, T> {
    /// Whether a next view is being built.
    pub fn is_busy(&self) -> bool {
        self.going.is_some()
    }

    /// The share of the next view's new parts that are ready, or 0 if no view is being built.
    pub fn progress(&self) -> f32 {
        (self.coming.len() - self.missing) as f32 / self.coming.len().max(1) as f32
    }

    /// The parts that are shown.
    pub fn shown(&self) -> impl Iterator<Item = (&K, &T)> {
        self.shown.iter()
    }

    /// The engine objects of both views.
    pub fn all(&self) -> impl Iterator<Item = &T> {
        self.shown.values().chain(self.coming.values().flatten())
    }

    /// The engine objects of both views, to free.
    pub fn into_all(self) -> impl Iterator<Item = T> {
        self.shown.into_values().chain(self.coming.into_values().flatten())
    }

    /// Marks each shown part that `is_stale`, for the next view to rebuild. Returns whether any part is marked.
    pub fn invalidate(&mut self, is_stale: impl Fn(&K) -> bool) -> bool {
        self.stale.extend(self.shown.keys().filter(|part| is_stale(part)).cloned());
        !self.stale.is_empty()
    }

    /// Starts the next view, in place of any unfinished one. Returns the parts that must be made, in order.
    pub fn start(&mut self, view: &[K]) -> Vec<K> {
        let is_new = |part: &K| !self.shown.contains_key(part) || self.stale.contains(part);
        let (new, kept): (Vec<K>, Vec<K>) = view.iter().cloned().partition(is_new);
        let kept: BTreeSet<K> = kept.into_iter().collect();
        self.going = Some(self.shown.keys().filter(|part| !kept.contains(part)).cloned().collect());
        (self.coming, self.missing) = (new.iter().map(|part| (part.clone(), None)).collect(), new.len());
        new
    }

    /// Takes a part that `start` asked for.
    pub fn deliver(&mut self, part: K, made: T) {
        if let Some(slot @ None) = self.coming.get_mut(&part) {
            (*slot, self.missing) = (Some(made), self.missing - 1);
        }
    }

    /// What the engine has made of a part that is shown.
    pub fn get(&self, part: &K) -> Option<&T> {
        self.shown.get(part)
    }

    /// If the next view is complete, makes it the shown one. Returns the parts to show, and the engine objects to hide.
    pub fn swap(&mut self) -> Option<(Vec<K>, Vec<T>)> {
        let going = self.going.take_if(|_| self.missing == 0)?;
        let gone = going.iter().filter_map(|part| self.shown.remove(part)).collect();
        going.iter().for_each(|part| _ = self.stale.remove(part));
        let new = self.coming.keys().cloned().collect();
        self.shown.extend(std::mem::take(&mut self.coming).into_iter().filter_map(|(part, made)| Some((part, made?))));
        Some((new, gone))
    }
}
