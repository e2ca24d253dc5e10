//! Makes a resource on a worker thread, for the main thread to take over.

use std::cell::RefCell;

use godot::classes::{DisplayServer, RenderingServer};
use godot::prelude::*;
use strewn_runtime::{JobHandle, JobQueue, Priority};

/// A resource on its way between threads.
struct SendResource(Gd<Resource>);

#[allow(unsafe_code, reason = "gdext has no way to give an object to another thread")]
// SAFETY: A parcel holds the only reference to a resource that its job has just made, so one thread uses that resource at a
// time. Godot's threaded loading hands resources over in the same way.
unsafe impl Send for SendResource {}

/// Whether the renderer uploads a texture on the thread that makes it. Forward+ and Mobile do. Compatibility queues the
/// call for the main thread, and a headless Godot uploads nothing.
pub fn can_upload() -> bool {
    rendering_device().is_some()
}

/// The device that the renderer draws with. Compatibility has none, but Godot gives it the one that the editor makes to
/// compress a texture.
pub fn rendering_device() -> Option<Gd<godot::classes::RenderingDevice>> {
    let server = RenderingServer::singleton();
    server.get_rendering_device().filter(|_| server.get_current_rendering_method() != "gl_compatibility")
}

/// False in a headless Godot, whose stores of meshes and textures have no lock, so that only the main thread may make one.
pub fn has_renderer() -> bool {
    DisplayServer::singleton().get_name() != "headless"
}

/// Dropping this cancels the job. The default has no job and no result.
#[derive(Default)]
pub struct ResourceJob {
    job: RefCell<Option<JobHandle<SendResource>>>,
    result: RefCell<Option<Gd<Resource>>>,
}

impl ResourceJob {
    /// `make` must give a new resource, and must make no call that waits for the main thread.
    pub fn start(make: impl FnOnce() -> Gd<Resource> + Send + 'static) -> Self {
        // Batches wait for uploads, so an upload must not wait for a recipe.
        let mut queue = JobQueue::shared(1);
        let job = queue.submit(Priority::BATCH, |_| SendResource(make()));
        queue.flush();
        Self { job: Some(job).into(), result: None.into() }
    }

    pub fn is_running(&self) -> bool {
        let mut job = self.job.borrow_mut();
        if let Some(outcome) = job.as_ref().and_then(JobHandle::take) {
            (*job, *self.result.borrow_mut()) = (None, outcome.ok().map(|parcel| parcel.0));
        }
        job.is_some()
    }

    /// Whether the job has finished, and has given a `T`.
    pub fn has<T: GodotClass>(&self) -> bool {
        self.result.borrow().as_ref().is_some_and(|result| result.is_class(&T::class_id().to_gstring()))
    }

    /// The result, once, if that is a `T`. Without one, the caller does the work on its own thread.
    pub fn take<T: Inherits<Resource>>(&self) -> Option<Gd<T>> {
        self.has::<T>().then(|| self.result.take())?.map(Gd::cast)
    }
}
