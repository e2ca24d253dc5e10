//! The runtime that every node shares, with no engine.
//!
//! - Work off the main thread is a job. A node submits jobs through its [`JobQueue`] to the one [`JobPool`], each with a
//!   [`Priority`].
//! - Work on the main thread is a step. A node passes each step to [`Frame::spend`], which runs the step only if its
//!   estimated cost fits in what is left of the frame's one budget.
//! - The [`Scheduler`] decides in which order nodes get to spend that budget.

mod change_log;
mod costs;
mod frame;
mod job;
mod pool;
mod priority;
mod queue;
mod scheduler;
mod waiting_jobs;

pub use change_log::ChangeLog;
pub use costs::{Costs, Task, Work};
pub use frame::{Clock, Frame, OutOfTime};
pub use job::{Cancel, JobHandle};
pub use pool::{JobPool, spare_cores};
pub use priority::Priority;
pub use queue::JobQueue;
pub use scheduler::{Postponed, Scheduler};
