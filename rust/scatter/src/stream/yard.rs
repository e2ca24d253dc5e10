//! What all tracks and families share: the workers, and the handles that wait to be freed.

use super::{Costs, Frame, OutOfTime, Stage, Workers};

pub(super) struct Yard<H> {
    pub workers: Workers,
    /// Hidden handles that wait to be freed.
    pub litter: Vec<H>,
    /// Cells given up before they were shown.
    pub cancelled: usize,
    /// Jobs that panicked.
    pub failed: usize,
    /// Something has been freed for the next raise, so a raise that needs a whole frame can be its first step.
    made_room: bool,
}

impl<H> Yard<H> {
    pub fn new(workers: Workers) -> Self {
        Self { workers, litter: Vec::new(), cancelled: 0, failed: 0, made_room: false }
    }

    /// Stands `part` up, after any uploads that it needs.
    pub fn raise<S: Stage<Handle = H>>(
        &mut self,
        part: &S::Part,
        stage: &mut S,
        costs: &mut Costs,
        frame: &mut Frame,
    ) -> Result<H, OutOfTime> {
        while let Some(work) = stage.upload_work(part) {
            frame.spend(costs, work, || stage.upload(part))?;
        }
        // One out before each one in feeds the pool, and keeps memory flat when there is never time to spare.
        if !self.made_room {
            self.free_one(stage, costs, frame)?;
            self.made_room = true;
        }
        let handle = frame.spend(costs, stage.raise_work(part), || stage.raise(part))?;
        self.made_room = false;
        Ok(handle)
    }

    pub fn free_one(
        &mut self,
        stage: &mut impl Stage<Handle = H>,
        costs: &mut Costs,
        frame: &mut Frame,
    ) -> Result<(), OutOfTime> {
        let Some(work) = self.litter.last().map(|handle| stage.free_work(handle)) else { return Ok(()) };
        frame.spend(costs, work, || self.litter.pop().into_iter().for_each(|handle| stage.free(handle)))
    }
}
