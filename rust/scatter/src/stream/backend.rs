//! The engine's side of streaming.

use strewn_runtime::{Frame, OutOfTime, Work};

use crate::batching::Batch;

/// Puts parts on the engine's servers, in small steps. Each `_work` method gives the size of the step that it is named after.
pub trait Backend {
    /// What jobs make.
    type Part: From<Batch> + Send + 'static;
    /// A part that exists on the servers.
    type Handle;

    /// Sizes the next upload that `part` needs before it can be created, if it needs any.
    fn upload_work(&self, part: &Self::Part) -> Option<Work>;
    /// Makes that one upload, of something that parts share, such as a mesh.
    fn upload(&mut self, part: &Self::Part);
    /// False while a job is busy with one of `part`'s uploads. Streaming then goes on in the next frame.
    fn is_uploaded(&self, _part: &Self::Part) -> bool {
        true
    }
    /// Whether all that `part` can do is wait for such a job.
    fn waits_for_job(&self, part: &Self::Part) -> bool {
        self.upload_work(part).is_none() && !self.is_uploaded(part)
    }
    /// Makes the uploads that `part` needs, or starts their jobs, as far as `frame` allows.
    fn start_uploads(&mut self, part: &Self::Part, frame: &mut Frame) -> Result<(), OutOfTime> {
        while let Some(work) = self.upload_work(part) {
            frame.spend(work, || self.upload(part))?;
        }
        Ok(())
    }
    /// The same, but it is out of time too while a job is busy with one.
    fn upload_within(&mut self, part: &Self::Part, frame: &mut Frame) -> Result<(), OutOfTime> {
        self.start_uploads(part, frame)?;
        self.is_uploaded(part).then_some(()).ok_or(OutOfTime)
    }
    /// Sizes [`Self::create_hidden`].
    fn create_work(&self, part: &Self::Part) -> Work;
    /// Creates `part`, hidden.
    fn create_hidden(&mut self, part: &Self::Part) -> Self::Handle;
    /// Sizes [`Self::set_shown`].
    fn set_shown_work(&self, handle: &Self::Handle) -> Work;
    /// Shows or hides a part.
    fn set_shown(&mut self, handle: &Self::Handle, shown: bool);
    /// Sizes [`Self::free`].
    fn free_work(&self, handle: &Self::Handle) -> Work;
    /// Frees a hidden part.
    fn free(&mut self, handle: Self::Handle);

    /// Shows a hidden part for one frame, and then frees it.
    fn show_once(&mut self, handle: Self::Handle) {
        self.free(handle);
    }

    /// Whether a batch from [`Self::create_hidden`] must not be shown in the same frame.
    fn needs_a_frame_hidden(&self) -> bool {
        false
    }

    /// Creates a hidden part that will be shown in this frame.
    fn create_to_show(&mut self, part: &Self::Part) -> Self::Handle {
        self.create_hidden(part)
    }

    /// The same, after all the uploads that it needs, whatever they cost.
    fn create_now(&mut self, part: &Self::Part) -> Self::Handle {
        while self.upload_work(part).is_some() {
            self.upload(part);
        }
        self.create_to_show(part)
    }
}
