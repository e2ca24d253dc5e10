//! Estimates the `TIME` of shaders, which Godot does not give to scripts. It starts at 0, and grows by the step of each drawn frame.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use godot::classes::{Engine, ProjectSettings, RenderingServer};
use godot::prelude::*;

use crate::scheduler;

const SIGNAL: &str = "frame_post_draw";

thread_local! {
    /// As of the last frame that was drawn, before it wraps.
    static SECONDS: Cell<f64> = const { Cell::new(0.0) };
    /// When that frame ended, and how long it took.
    static LAST_FRAME: Cell<(Instant, Duration)> = Cell::new((Instant::now(), Duration::ZERO));
    static CONNECTION: RefCell<Option<Callable>> = const { RefCell::new(None) };
}

/// After a long frame, Godot caps the delta at what its physics ticks can cover, while `TIME` grows by the whole frame.
fn step() -> f64 {
    let engine = Engine::singleton();
    let tree = engine.get_main_loop().and_then(|main| main.try_cast::<SceneTree>().ok());
    let delta = tree.and_then(|tree| tree.get_root()).map_or(0.0, |root| root.get_process_delta_time());
    let cap =
        f64::from(engine.get_max_physics_steps_per_frame() - 1) / f64::from(engine.get_physics_ticks_per_second());
    let scale = engine.get_time_scale();
    if delta > cap * scale { delta.max(LAST_FRAME.get().1.as_secs_f64() * scale) } else { delta }
}

fn end_frame() {
    SECONDS.set(SECONDS.get() + step());
    LAST_FRAME.set((Instant::now(), LAST_FRAME.get().0.elapsed()));
}

/// Call when the library is loaded.
pub fn start() {
    scheduler::later(|| {
        LAST_FRAME.set((Instant::now(), Duration::ZERO));
        let count = Callable::from_sync_fn("strewn_shader_time", |_: &[&Variant]| end_frame());
        RenderingServer::singleton().call("connect", vslice![SIGNAL, count]);
        CONNECTION.set(Some(count));
    });
}

/// Call before the library is unloaded.
pub fn stop() {
    CONNECTION.take().iter().for_each(|count| RenderingServer::singleton().disconnect(SIGNAL, count));
}

/// The `TIME` of the frame that is being processed.
pub fn of_this_frame() -> f64 {
    thread_local!(static ROLLOVER: f64 = {
        let setting = ProjectSettings::singleton().get_setting_with_override("rendering/limits/time/time_rollover_secs");
        setting.try_to_relaxed().unwrap_or(f64::INFINITY)
    });
    ROLLOVER.with(|rollover| (SECONDS.get() + step()) % rollover.max(1.0))
}
