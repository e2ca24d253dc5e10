//! What streaming works with: the world, those who want parts of it, and the engine.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use glam::Vec3;
use strewn_geometry::Mesh;
use strewn_geometry::lamps::Lamps;
use strewn_runtime::{Frame, JobHandle, JobQueue};

use crate::World;

/// A world, which is planned by the first thread that needs it.
pub type LazyWorld = Arc<LazyLock<World, Box<dyn FnOnce() -> World + Send>>>;

/// The triangles of one collision shape.
pub type Faces = Vec<[Vec3; 3]>;

/// Makes the engine's objects. Dropping an object frees it.
pub trait Backend {
    /// A mesh instance.
    type Instance;
    /// A static body.
    type Body;

    /// Creates a hidden instance.
    fn create_hidden(&mut self, mesh: &Mesh) -> Self::Instance;
    /// Shows or hides an instance.
    fn set_shown(&mut self, instance: &Self::Instance, is_shown: bool);
    /// Creates a body in the physics space.
    fn create_body(&mut self, faces: &Faces) -> Self::Body;
    /// Takes a body out of the physics space.
    fn disable_body(&mut self, body: &Self::Body);
    /// The lamps that meshes must be split for, if they have changed since the last call.
    fn poll_lamps(&mut self) -> Option<Arc<Lamps>>;
    /// Whether [`Self::poll_lamps`] would return any.
    fn have_lamps_changed(&self) -> bool;
}

/// A body that needs collision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    /// Its position.
    pub at: Vec3,
    /// How far it wants collision. At 0 it wants none.
    pub reach: f32,
}

/// What is asked of the world in one frame, in the world's own space.
#[derive(Clone, Default)]
pub struct Viewers {
    /// The cameras' positions. With none, what has been drawn stays.
    pub eyes: Vec<Vec3>,
    /// See [`World::view`].
    pub detail_distance: f32,
    /// Each under an id of its own.
    pub sources: BTreeMap<u64, Source>,
}

/// What drawing and collision work with in one frame.
pub(super) struct FrameContext<'a, 'b, B> {
    pub world: &'a LazyWorld,
    pub backend: &'a mut B,
    pub jobs: &'a mut JobQueue,
    pub frame: &'a mut Frame<'b>,
    pub has_failed: bool,
}

impl<B> FrameContext<'_, '_, B> {
    /// A job's result, once the job is done. A job that has panicked gives an empty result, and sets `has_failed`.
    pub fn take<T: Default>(&mut self, job: &JobHandle<T>) -> Option<T> {
        Some(job.take()?.inspect_err(|_| self.has_failed = true).unwrap_or_default())
    }
}
