//! Follows a node's cameras from frame to frame. A job finds the ground that each orthogonal camera sees, because that samples
//! terrain which may not be loaded.

use std::sync::Arc;

use strewn_geometry::Rect;
use strewn_runtime::{JobHandle, JobQueue, Priority};

use crate::camera::{Camera, OrthogonalView};
use crate::terrain::Terrain;

/// A camera as the engine describes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CameraView {
    /// It is ready to use.
    Perspective(Camera),
    /// With an id that stays the same from frame to frame.
    Orthogonal(u64, OrthogonalView),
}

struct Orthogonal {
    id: u64,
    /// The view of the latest job, and the address of its terrain.
    located_for: Option<(OrthogonalView, usize)>,
    job: Option<JobHandle<Result<Camera, Vec<Rect>>>>,
    /// The ground that the last job needed and could not sample.
    unread: Vec<Rect>,
    camera: Option<Camera>,
}

impl Orthogonal {
    fn is_located_for(&self, view: &OrthogonalView, terrain: &Arc<Terrain>) -> bool {
        self.located_for.is_some_and(|(old, address)| old.is_close_to(view) && address == Arc::as_ptr(terrain).addr())
    }

    fn update(&mut self, view: OrthogonalView, terrain: &Arc<Terrain>, jobs: &mut JobQueue) {
        if let Some(result) = self.job.as_ref().and_then(JobHandle::take) {
            self.job = None;
            match result {
                Ok(Ok(camera)) => self.camera = Some(camera),
                Ok(Err(unread)) => self.unread = unread,
                Err(_) => self.camera = Some(view.origin.into()),
            }
        }
        let has_been_read = !self.unread.is_empty() && self.unread.iter().all(|&rect| terrain.is_read(rect));
        if self.job.is_none() && (has_been_read || !self.is_located_for(&view, terrain)) {
            (self.located_for, self.unread) = (Some((view, Arc::as_ptr(terrain).addr())), Vec::new());
            let terrain = terrain.clone();
            self.job = Some(jobs.submit(Priority::SMALL_QUERY, move |_| view.locate(&terrain)));
        }
    }
}

/// The state of one node's orthogonal cameras.
#[derive(Default)]
pub struct CameraTracker(Vec<Orthogonal>);

impl CameraTracker {
    /// Call once in each frame.
    pub fn update(&mut self, views: &[CameraView], terrain: Option<&Arc<Terrain>>, jobs: &mut JobQueue) {
        self.0.retain(|own| views.iter().any(|view| matches!(view, CameraView::Orthogonal(id, _) if *id == own.id)));
        for (view, terrain) in views.iter().zip(terrain.into_iter().cycle()) {
            let &CameraView::Orthogonal(id, view) = view else { continue };
            if self.find(id).is_none() {
                self.0.push(Orthogonal { id, located_for: None, job: None, unread: Vec::new(), camera: None });
            }
            self.0.iter_mut().filter(|own| own.id == id).for_each(|own| own.update(view, terrain, jobs));
        }
    }

    fn find(&self, id: u64) -> Option<&Orthogonal> {
        self.0.iter().find(|own| own.id == id)
    }

    /// The cameras to stream for. An orthogonal camera is left out until it has been located once.
    pub fn cameras(&self, views: &[CameraView]) -> impl Iterator<Item = Camera> {
        views.iter().filter_map(|view| match view {
            CameraView::Perspective(camera) => Some(*camera),
            CameraView::Orthogonal(id, _) => self.find(*id)?.camera,
        })
    }

    /// Whether [`Self::cameras`] is up to date with `views`.
    pub fn is_current(&self, views: &[CameraView], terrain: Option<&Arc<Terrain>>) -> bool {
        views.iter().zip(terrain.into_iter().cycle()).all(|(view, terrain)| {
            let CameraView::Orthogonal(id, view) = view else { return true };
            self.find(*id)
                .is_some_and(|own| own.job.is_none() && own.unread.is_empty() && own.is_located_for(view, terrain))
        })
    }

    /// Ground that must be supplied before a camera can be located.
    pub fn next_unread(&self, terrain: &Terrain) -> Option<Rect> {
        self.0.iter().flat_map(|own| &own.unread).copied().find(|&rect| !terrain.is_read(rect))
    }
}
