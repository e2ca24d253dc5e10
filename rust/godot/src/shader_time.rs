//! Follows the `TIME` of shaders, which Godot does not give to scripts. It starts at 0, and grows by the step of each drawn frame.

use std::cell::{Cell, RefCell};

use godot::classes::{Engine, ProjectSettings, RenderingServer};
use godot::prelude::*;

use crate::scheduler;

thread_local! {
    /// As of the last frame that was drawn, before it wraps.
    static SECONDS: Cell<f64> = const { Cell::new(0.0) };
    static CONNECTION: RefCell<Option<Callable>> = const { RefCell::new(None) };
}

fn step() -> f64 {
    let tree = Engine::singleton().get_main_loop().and_then(|main| main.try_cast::<SceneTree>().ok());
    tree.and_then(|tree| tree.get_root()).map_or(0.0, |root| root.get_process_delta_time())
}

/// Call when the library is loaded.
pub fn start() {
    scheduler::later(|| {
        let count = Callable::from_sync_fn("strewn_shader_time", |_: &[&Variant]| SECONDS.set(SECONDS.get() + step()));
        RenderingServer::singleton().call("connect", vslice!["frame_pre_draw", count]);
        CONNECTION.set(Some(count));
    });
}

/// Call before the library is unloaded.
pub fn stop() {
    CONNECTION.take().iter().for_each(|count| RenderingServer::singleton().disconnect("frame_pre_draw", count));
}

/// The `TIME` of the frame that is drawn next, which is `step` seconds after the last.
pub fn after(step: f64) -> f64 {
    thread_local!(static ROLLOVER: f64 = {
        let setting = ProjectSettings::singleton().get_setting_with_override("rendering/limits/time/time_rollover_secs");
        setting.try_to_relaxed().unwrap_or(f64::INFINITY)
    });
    ROLLOVER.with(|rollover| (SECONDS.get() + step) % rollover.max(1.0))
}
