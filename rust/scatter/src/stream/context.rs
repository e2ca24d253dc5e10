//! What all of a streamer's tracks and families share.

use strewn_runtime::{Frame, JobQueue, OutOfTime};

use super::Backend;

pub(super) struct StreamContext<H> {
    pub jobs: JobQueue,
    /// Hidden parts that wait to be freed.
    pub pending_free: Vec<H>,
    /// How many cells were cancelled before they were shown.
    pub cancelled: usize,
    /// How many jobs panicked.
    pub failed: usize,
    /// A part has been freed for the next creation, so a creation that needs a whole frame can be that frame's first step.
    has_made_room: bool,
}

impl<H> StreamContext<H> {
    pub fn new(jobs: JobQueue) -> Self {
        Self { jobs, pending_free: Vec::new(), cancelled: 0, failed: 0, has_made_room: false }
    }

    /// Creates `part`, after any uploads that it needs.
    pub fn create_hidden<B: Backend<Handle = H>>(
        &mut self,
        part: &B::Part,
        backend: &mut B,
        frame: &mut Frame,
    ) -> Result<H, OutOfTime> {
        backend.upload_within(part, frame)?;
        // Freeing one part before each creation feeds the pool, and keeps memory flat when there is never time to spare.
        if !self.has_made_room {
            self.free_one(backend, frame)?;
            self.has_made_room = true;
        }
        let handle = frame.spend(backend.create_work(part), || backend.create_hidden(part))?;
        self.has_made_room = false;
        Ok(handle)
    }

    pub fn free_one(&mut self, backend: &mut impl Backend<Handle = H>, frame: &mut Frame) -> Result<(), OutOfTime> {
        let Some(work) = self.pending_free.last().map(|handle| backend.free_work(handle)) else { return Ok(()) };
        frame.spend(work, || self.pending_free.pop().into_iter().for_each(|handle| backend.free(handle)))
    }
}
