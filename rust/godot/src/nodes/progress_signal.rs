//! The `progress_changed` signal.

use godot::prelude::*;

use crate::scheduler;

/// Smaller rises are not emitted.
const LEAST_STEP: f32 = 0.01;

pub struct ProgressSignal {
    /// It is slow to make in every frame.
    name: StringName,
    emitted: f32,
}

impl Default for ProgressSignal {
    fn default() -> Self {
        Self { name: "progress_changed".into(), emitted: 1.0 }
    }
}

impl ProgressSignal {
    /// Call in each frame. Its values rise to 1, and only then start again. `progress` is called only if something listens.
    pub fn update(&mut self, node: &Gd<Node3D>, is_done: bool, progress: impl FnOnce() -> f32) {
        if is_done && self.emitted == 1.0 || !node.has_connections(&self.name) {
            return;
        }
        let progress = if is_done { 1.0 } else { progress().min(1.0 - LEAST_STEP) };
        if is_done || self.emitted == 1.0 || progress >= self.emitted + LEAST_STEP {
            self.emitted = progress;
            scheduler::later_with::<Node3D>(node.instance_id(), move |mut node| {
                node.emit_signal("progress_changed", vslice![progress]);
            });
        }
    }
}
