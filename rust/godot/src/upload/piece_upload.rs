//! Makes a `StrewnPiece` in steps that each fit a frame's budget.

use std::sync::Arc;

use godot::classes::Shape3D;
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Shape};
use strewn_runtime::{Frame, OutOfTime, Task, Work};

use super::materials::{TexturesUpload, Usage};
use super::meshes::MeshUpload;
use super::{Progress, StrewnPiece, cache, shapes};

/// An upload of one piece. Dropping it cancels what is left.
pub struct PieceUpload {
    lazy: Arc<LazyPiece>,
    is_shared: bool,
    textures: TexturesUpload,
    meshes: Vec<MeshUpload>,
    shapes: Vec<Gd<Shape3D>>,
    piece: Option<Gd<StrewnPiece>>,
}

impl PieceUpload {
    /// Gives what [`StrewnPiece::upload`] does. `lazy` has been built, and this call is quick.
    pub fn start(lazy: &Arc<LazyPiece>) -> Self {
        Self::new(lazy, false)
    }

    /// The same for [`StrewnPiece::shared`]. If another node holds the piece, the upload is done at once.
    pub fn start_shared(lazy: &Arc<LazyPiece>) -> Self {
        Self::new(lazy, true)
    }

    fn new(lazy: &Arc<LazyPiece>, is_shared: bool) -> Self {
        let piece = is_shared.then(|| cache::get(lazy)).flatten();
        let levels = if piece.is_some() { 0 } else { lazy.get().levels.len() };
        let meshes = (0..levels).map(|level| MeshUpload::start(lazy, level, Usage::Standalone)).collect();
        let textures = TexturesUpload::start(&lazy.get().material);
        Self { lazy: lazy.clone(), is_shared, textures, meshes, shapes: Vec::new(), piece }
    }

    /// The finished piece, once `progress` is `Done`.
    pub fn piece(&self) -> Option<Gd<StrewnPiece>> {
        self.piece.clone()
    }

    /// Takes the steps that fit in `frame`. Returns None while a worker is busy with the rest.
    pub fn advance(&mut self, frame: &mut Frame) -> Result<Option<Gd<StrewnPiece>>, OutOfTime> {
        while let Progress::Next(work) = self.progress() {
            frame.spend(work, || self.step())?;
        }
        Ok(self.piece())
    }

    fn next_shape(&self) -> Option<&Shape> {
        self.lazy.get().shapes.get(self.shapes.len())
    }

    /// The parts that a worker may have to finish.
    fn graphics(&self) -> Progress {
        Progress::of_all([self.textures.progress()].into_iter().chain(self.meshes.iter().map(MeshUpload::progress)))
    }

    fn progress(&self) -> Progress {
        match self.next_shape() {
            _ if self.piece.is_some() => Progress::Done,
            Some(shape) => Progress::Next(shapes::work(shape)),
            None => self.graphics().then(Work(Task::Map, 0)),
        }
    }

    /// Does the step that `progress` names, if there is one.
    fn step(&mut self) {
        if self.piece.is_some() {
            return;
        }
        if let Some(shape) = self.next_shape() {
            return self.shapes.push(shapes::shape(shape));
        }
        if self.graphics() == Progress::Done {
            let meshes = self.meshes.iter().map(|mesh| mesh.finish(&self.lazy).clone()).collect();
            let make = || StrewnPiece::assemble(&self.lazy, meshes, self.shapes.iter().cloned().collect());
            self.piece = Some(if self.is_shared {
                cache::get_or_make(&self.lazy, make)
            } else {
                StrewnPiece::detached(make(), &self.lazy)
            });
        } else if !self.textures.step()
            && let Some(mesh) = self.meshes.iter().find(|mesh| mesh.progress().work().is_some())
        {
            mesh.finish(&self.lazy);
        }
    }
}
