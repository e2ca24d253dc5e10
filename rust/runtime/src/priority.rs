//! The order in which the pool takes jobs, and in which the main thread takes their results.

/// A class of work, and a rank within the class. Less is sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Priority(pub(crate) u64);

impl Priority {
    /// A ray, or a query of a small area.
    pub const SMALL_QUERY: Self = Self::new(1, 0);
    /// Sorting instances into batches, or freeing memory.
    pub const BATCH: Self = Self::new(2, 0);
    /// A query of a large area.
    pub const LARGE_QUERY: Self = Self::new(3, 0);
    /// One piece, fence or design of rooms. These go after the cells next to a camera, and before far cells.
    pub const PIECE: Self = Self::drawing(128);
    /// Work that nothing waits for.
    pub const IDLE: Self = Self::new(5, 0);

    const fn new(class: u64, rank: u32) -> Self {
        Self(class << 32 | rank as u64)
    }

    /// Collision that is `rank` metres from a body. It goes before everything else.
    pub const fn collision(rank: u32) -> Self {
        Self::new(0, rank)
    }

    /// Something to draw that is `rank` metres from a camera.
    pub const fn drawing(rank: u32) -> Self {
        Self::new(4, rank)
    }

    /// Short jobs take a few milliseconds. One thread is reserved for them, so they never wait for a long job.
    pub(crate) fn is_short(self) -> bool {
        self < Self::LARGE_QUERY
    }
}
