//! The state of an upload that is done in steps.

use strewn_runtime::Work;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// The kind and size of the step that `step` would do now.
    Next(Work),
    /// A worker is busy with the rest. Ask again in the next frame.
    Waiting,
    Done,
}

impl Progress {
    /// The next step, if there is one to do now.
    pub fn work(self) -> Option<Work> {
        if let Self::Next(work) = self { Some(work) } else { None }
    }

    /// The progress of several uploads that go side by side: the first step that any of them has.
    pub fn of_all(uploads: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::Done;
        for progress in uploads {
            match progress {
                Self::Next(_) => return progress,
                Self::Waiting => all = Self::Waiting,
                Self::Done => {}
            }
        }
        all
    }

    /// The progress of an upload that has one `last` step after these.
    pub fn then(self, last: Work) -> Self {
        if self == Self::Done { Self::Next(last) } else { self }
    }
}
