//! The mesh of one LOD of a piece.

use std::cell::OnceCell;
use std::sync::Arc;

use godot::classes::ArrayMesh;
use godot::classes::mesh::ArrayType;
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Material, Piece};
use strewn_runtime::{Task, Work};

use super::materials::Usage;
use super::worker::{self, ResourceJob};
use super::{Progress, arrays};

/// A larger mesh goes to a worker.
const MOST_VERTICES_IN_A_STEP: usize = 4096;

/// A new mesh with no material, or the mesh that a user's model holds.
pub fn mesh(piece: &Piece, level: usize, usage: Usage) -> Gd<ArrayMesh> {
    if let Material::External { meshes, .. } = &piece.material {
        // A piece has only the ids, since workers drop pieces. The mesh is gone if the model has been edited or freed since.
        return crate::convert::object(meshes[level]).unwrap_or_else(ArrayMesh::new_gd);
    }
    let (mut mesh, mut arrays) = (ArrayMesh::new_gd(), arrays::surface(&piece.levels[level].mesh, None));
    if usage == Usage::Standalone && piece.material.maps().is_some() {
        // The standard material can scale its detail layer only on the second UV set.
        arrays.set(ArrayType::TEX_UV2.ord() as usize, &arrays.at(ArrayType::TEX_UV.ord() as usize));
    }
    arrays::add_surface(&mut mesh, &arrays);
    mesh
}

/// Makes [`mesh`] in one step that fits the budget.
pub struct MeshUpload {
    /// What the step has to upload, unless the job does.
    vertices: usize,
    job: ResourceJob,
    level: usize,
    usage: Usage,
    mesh: OnceCell<Gd<ArrayMesh>>,
}

impl MeshUpload {
    /// `piece` has been built.
    pub fn start(piece: &Arc<LazyPiece>, level: usize, usage: Usage) -> Self {
        let is_external = matches!(piece.get().material, Material::External { .. });
        let vertices = if is_external { 0 } else { piece.get().levels[level].mesh.positions.len() };
        let job = (vertices > MOST_VERTICES_IN_A_STEP && worker::has_renderer()).then(|| {
            let piece = piece.clone();
            ResourceJob::start(move || mesh(piece.get(), level, usage).upcast())
        });
        Self { vertices, job: job.unwrap_or_default(), level, usage, mesh: OnceCell::new() }
    }

    pub fn progress(&self) -> Progress {
        if self.mesh.get().is_some() {
            Progress::Done
        } else if self.job.is_running() {
            Progress::Waiting
        } else {
            Progress::Next(Work(Task::Mesh, if self.job.has::<ArrayMesh>() { 0 } else { self.vertices }))
        }
    }

    /// Does the step, if it has not been done, and gives the mesh. `piece` is the one that the upload was started with.
    pub fn finish(&self, piece: &LazyPiece) -> &Gd<ArrayMesh> {
        self.mesh.get_or_init(|| self.job.take().unwrap_or_else(|| mesh(piece.get(), self.level, self.usage)))
    }
}
