//! What all tracks and families share: the jobs, and the handles that wait to be freed.

use strewn_runtime::{Frame, JobQueue, OutOfTime};

use super::Backend;

pub(super) struct StreamContext<H> {
    pub jobs: JobQueue,
    /// Hidden handles that wait to be freed.
    pub pending_free: Vec<H>,
    /// Cells given up before they were shown.
    pub cancelled: usize,
    /// Jobs that panicked.
    pub failed: usize,
    /// Something has been freed for the next raise, so a raise that needs a whole frame can be its first step.
    made_room: bool,
}

impl<H> StreamContext<H> {
    pub fn new(jobs: JobQueue) -> Self {
        Self { jobs, pending_free: Vec::new(), cancelled: 0, failed: 0, made_room: false }
    }

    /// Stands `part` up, after any uploads that it needs.
    pub fn create_hidden<S: Backend<Handle = H>>(
        &mut self,
        part: &S::Part,
        backend: &mut S,
        frame: &mut Frame,
    ) -> Result<H, OutOfTime> {
        while let Some(work) = backend.upload_work(part) {
            frame.spend(work, || backend.upload(part))?;
        }
        if !backend.is_uploaded(part) {
            return Err(OutOfTime);
        }
        // One out before each one in feeds the pool, and keeps memory flat when there is never time to spare.
        if !self.made_room {
            self.free_one(backend, frame)?;
            self.made_room = true;
        }
        let handle = frame.spend(backend.create_work(part), || backend.create_hidden(part))?;
        self.made_room = false;
        Ok(handle)
    }

    pub fn free_one(&mut self, backend: &mut impl Backend<Handle = H>, frame: &mut Frame) -> Result<(), OutOfTime> {
        let Some(work) = self.pending_free.last().map(|handle| backend.free_work(handle)) else { return Ok(()) };
        frame.spend(work, || self.pending_free.pop().into_iter().for_each(|handle| backend.free(handle)))
    }
}
