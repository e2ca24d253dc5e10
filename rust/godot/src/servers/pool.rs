//! Hidden batches that wait to be reused.

use std::collections::BTreeMap;

use godot::prelude::*;

/// The most batches that wait.
const MOST_BATCHES: usize = 2048;
/// The most instances that they may have room for between them: about 20 MB.
const MOST_ROOM: usize = 250_000;

/// What a batch can be reused for: its mesh, and its capacity.
pub type Fit = (Rid, usize);

/// The capacity to allocate for that many instances: the next of 16, 32, 64, 96, 128, 192 and so on.
pub fn capacity_for(count: usize) -> usize {
    let power = count.max(16).next_power_of_two();
    if power > 64 && count <= power / 4 * 3 { power / 4 * 3 } else { power }
}

pub struct Pool<T> {
    /// Each with its turn, newest last.
    waiting: BTreeMap<Fit, Vec<(u64, T)>>,
    turns: u64,
    count: usize,
    room: usize,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { waiting: BTreeMap::new(), turns: 0, count: 0, room: 0 }
    }
}

impl<T> Pool<T> {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.waiting.values().flatten().map(|(_, batch)| batch)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.waiting.values_mut().flatten().map(|(_, batch)| batch)
    }

    /// The smallest that waits and holds `count` instances of `mesh`, unless it would be mostly empty.
    pub fn best_for(&self, mesh: Rid, count: usize) -> Option<Fit> {
        let mut fits = self.waiting.range((mesh, count)..=(mesh, (count * 2).max(128)));
        fits.find(|(_, batches)| !batches.is_empty()).map(|(&fit, _)| fit)
    }

    pub fn take(&mut self, fit: Fit) -> Option<T> {
        let (_, batch) = self.waiting.get_mut(&fit)?.pop()?;
        (self.count, self.room) = (self.count - 1, self.room - fit.1);
        Some(batch)
    }

    /// Gives `take` each batch that `is_unused` accepts. Batches that fit the same have the same mesh, so one is tested for all.
    pub fn take_if(&mut self, is_unused: impl Fn(&T) -> bool, mut take: impl FnMut(T)) {
        for (fit, batches) in
            self.waiting.extract_if(.., |_, batches| batches.last().is_none_or(|(_, last)| is_unused(last)))
        {
            (self.count, self.room) = (self.count - batches.len(), self.room - fit.1 * batches.len());
            batches.into_iter().for_each(|(_, batch)| take(batch));
        }
    }

    pub fn has_room_for(&self, capacity: usize) -> bool {
        self.count < MOST_BATCHES && self.room + capacity <= MOST_ROOM
    }

    /// If it is full, the oldest makes way, or it would fill with the meshes of places left behind. One batch is
    /// dropped at most, which may be this one.
    pub fn put(&mut self, fit: Fit, batch: T) {
        if !self.has_room_for(fit.1) {
            self.waiting.retain(|_, batches| !batches.is_empty());
            let is_enough = |own: &Fit| self.room - own.1 + fit.1 <= MOST_ROOM;
            let oldest = self.waiting.iter_mut().filter(|(own, _)| is_enough(own)).min_by_key(|(_, all)| all[0].0);
            let Some((own, batches)) = oldest else { return };
            batches.remove(0);
            (self.count, self.room) = (self.count - 1, self.room - own.1);
        }
        (self.turns, self.count, self.room) = (self.turns + 1, self.count + 1, self.room + fit.1);
        self.waiting.entry(fit).or_default().push((self.turns, batch));
    }
}
