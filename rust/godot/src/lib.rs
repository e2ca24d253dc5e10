//! The Godot extension: thin nodes and resources over the engine-free crates.

mod background;
mod convert;
mod disk_cache;
mod editor;
mod nodes;
mod properties;
mod replies;
mod resources;
mod scheduler;
mod servers;
mod settings;
mod shader_time;
mod sources;
mod thread_snapshots;
mod threads;
mod tile_dressing;
mod untyped_properties;
mod upload;

/// Workers and the main thread free each other's memory. The system's allocator takes a lock for that, which a preempted worker
/// can hold for milliseconds against Godot's own allocations. This one takes none.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[allow(unsafe_code, missing_docs, reason = "gdext's entry point is an unsafe trait, and generates a public function")]
mod entry {
    use godot::prelude::*;

    struct Strewn;

    #[gdextension]
    unsafe impl ExtensionLibrary for Strewn {
        fn on_stage_init(stage: InitStage) {
            if stage == InitStage::Editor {
                crate::editor::first_import::note_loading();
                crate::editor::height_loader::register();
            } else if stage == InitStage::Scene {
                crate::scheduler::start();
                crate::shader_time::start();
                crate::disk_cache::start();
            }
        }

        fn on_stage_deinit(stage: InitStage) {
            if stage == InitStage::Editor {
                crate::editor::height_loader::unregister();
            } else if stage == InitStage::Scene {
                crate::shader_time::stop();
                crate::scheduler::stop();
                crate::background::stop();
                crate::resources::material_edits::stop();
            }
        }
    }
}
