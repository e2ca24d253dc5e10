//! Builds a piece on a worker, and uploads it within the frame's budget.

use std::sync::Arc;

use godot::prelude::*;
use strewn_geometry::LazyPiece;
use strewn_runtime::{Frame, JobHandle, Task, Work};

use super::{BuildError, result_of};
use crate::upload::{PieceUpload, StrewnPiece, shapes};
use crate::{background, convert, scheduler};

/// While nothing is drawn, the piece has shapes but no meshes.
pub enum PieceJob {
    Building(JobHandle<Option<Arc<LazyPiece>>>),
    Built(Arc<LazyPiece>),
    Uploading(PieceUpload),
    /// None if the piece is empty, or has failed.
    Done(Option<Gd<StrewnPiece>>),
}

impl PieceJob {
    /// `make` runs on a worker, and gives None for an empty piece.
    pub fn start(make: impl FnOnce() -> Option<Arc<LazyPiece>> + Send + 'static) -> Self {
        let build = |lazy: &Arc<LazyPiece>| if scheduler::is_drawing() { _ = lazy.get() } else { _ = lazy.shapes() };
        Self::Building(background::submit(move |_| make().inspect(build)))
    }

    /// For a piece that may have been built already.
    pub fn of(lazy: Arc<LazyPiece>) -> Self {
        if lazy.if_built().is_some() { Self::Built(lazy) } else { Self::start(move || Some(lazy)) }
    }

    /// None until the job is done.
    pub fn piece(&self) -> Option<Gd<StrewnPiece>> {
        if let Self::Done(piece) = self { piece.clone() } else { None }
    }

    /// Gives the piece once it has been uploaded. A failure is returned only once.
    pub fn advance(&mut self, frame: &mut Frame) -> Result<Option<Gd<StrewnPiece>>, BuildError> {
        if let Self::Building(job) = self {
            let built = result_of(job).inspect_err(|halt| {
                if matches!(halt, BuildError::Failed(_)) {
                    *self = Self::Done(None);
                }
            });
            *self = built?.map_or(Self::Done(None), Self::Built);
        }
        if let Self::Built(lazy) = self {
            *self = match scheduler::is_drawing() {
                true => Self::Uploading(frame.spend(Work(Task::Submit, 64), || PieceUpload::start_shared(lazy))?),
                false => {
                    Self::Done(Some(frame.spend(Work(Task::Shape, lazy.shapes().len() * 8), || collision_only(lazy))?))
                }
            };
        }
        if let Self::Uploading(upload) = self {
            *self = Self::Done(Some(upload.advance(frame)?.ok_or(BuildError::Waiting)?));
        }
        Ok(self.piece())
    }
}

fn collision_only(lazy: &LazyPiece) -> Gd<StrewnPiece> {
    let mut piece = StrewnPiece::new_gd();
    let mut fields = piece.bind_mut();
    fields.shapes = lazy.shapes().iter().map(shapes::shape).collect();
    fields.shape_transforms = lazy.shapes().iter().map(|shape| convert::transform(&shape.place())).collect();
    fields.bounds = convert::aabb(lazy.footprint.bounds);
    drop(fields);
    piece
}
