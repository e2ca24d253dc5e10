//! Keeps a headless editor from crashing as it quits, in the run in which it first finds the addon.
//!
//! Godot then reloads its help on a thread, which ends by deferring a call. If the editor has quit by then, that call runs
//! after the help has been freed (<https://github.com/godotengine/godot/issues/111048>). Nothing tells of the thread, so
//! the main one waits a little for it, at each of the two points that may be its last.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use godot::classes::{DisplayServer, Engine};
use godot::prelude::*;

const WAIT: Duration = Duration::from_millis(1500);

static IS_DUE: AtomicBool = AtomicBool::new(false);
static IS_SCAN_DUE: AtomicBool = AtomicBool::new(false);

/// Call when the library is loaded. A library that Godot already knew of is loaded before there is a main loop.
pub fn note_loading() {
    IS_DUE.store(Engine::singleton().get_main_loop().is_some(), Relaxed);
}

fn wait() {
    if DisplayServer::singleton().get_name() == "headless" {
        std::thread::sleep(WAIT);
    }
}

/// Call when the plugin enters the tree.
pub fn wait_soon() {
    if IS_DUE.load(Relaxed) {
        Callable::from_fn("strewn_wait", |_| wait()).call_deferred(&[]);
    }
}

/// Call in each frame.
pub fn wait_once() {
    if IS_DUE.swap(false, Relaxed) {
        wait();
        IS_SCAN_DUE.store(true, Relaxed);
    }
    if IS_SCAN_DUE.load(Relaxed) {
        IS_SCAN_DUE.store(!super::height_loader::find_existing_files(), Relaxed);
    }
}
