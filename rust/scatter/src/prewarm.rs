//! Builds a scatter's pieces before they are seen, and has the renderer compile their pipelines.
//!
//! A renderer compiles a pipeline when the first instance with some shader and vertex format is drawn. So a batch of no size is
//! drawn once for each kind of piece.

use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use strewn_geometry::{LazyPiece, Material};
use strewn_runtime::{Frame, JobHandle, JobQueue, OutOfTime, Priority};

use crate::batching::Batch;
use crate::stream::Backend;

/// Pieces with the same key are drawn with the same pipelines: a kind of material, a model's address, and an override.
type PipelineKey = (Discriminant<Material>, usize, Option<i64>);

fn pipeline_key(batch: &Batch) -> PipelineKey {
    let material = &batch.piece.get().material;
    let model = if matches!(material, Material::External { .. }) { Arc::as_ptr(&batch.piece).addr() } else { 0 };
    (discriminant(material), model, batch.material)
}

/// One round of building ahead.
pub struct Prewarm {
    /// The last is the next to finish.
    jobs: Vec<JobHandle<Batch>>,
    /// A batch that waits to be created.
    next: Option<Batch>,
    compiled: FxHashSet<PipelineKey>,
}

impl Prewarm {
    /// Builds `pieces` one at a time, at the lowest priority. Each has the instance id of its material override.
    pub fn start(pieces: impl Iterator<Item = (Arc<LazyPiece>, Option<i64>)>) -> Self {
        let mut queue = JobQueue::shared(1);
        let submit = |(piece, material): (Arc<LazyPiece>, _)| {
            queue.submit(Priority::IDLE, move |_| {
                piece.get();
                Batch::placeholder(piece, material)
            })
        };
        let mut jobs: Vec<_> = pieces.map(submit).collect();
        jobs.reverse();
        queue.flush();
        Self { jobs, next: None, compiled: FxHashSet::default() }
    }

    /// How many pieces are not ready.
    pub fn left(&self) -> usize {
        self.jobs.len() + usize::from(self.next.is_some())
    }

    /// Call in each frame, with the time that streaming has left.
    pub fn advance<B: Backend>(&mut self, backend: &mut B, frame: &mut Frame) -> Result<(), OutOfTime> {
        loop {
            if let Some(part) = self.next.clone().map(B::Part::from) {
                backend.upload_within(&part, frame)?;
                frame.spend(backend.create_work(&part), || {
                    let handle = backend.create_hidden(&part);
                    backend.show_once(handle);
                })?;
                self.next = None;
            }
            let Some(built) = self.jobs.last().and_then(JobHandle::take) else { return Ok(()) };
            self.jobs.pop();
            self.next = built.ok().filter(|batch| self.compiled.insert(pipeline_key(batch)));
        }
    }
}
