//! Keeps a node's `quality` and its `quality_preset` in step.

use strewn_scatter::quality::{PRESETS, Quality};

/// The last `quality` that was no preset's, so that an undo can go back to it.
#[derive(Default)]
pub struct CustomQuality(Option<f64>);

impl CustomQuality {
    /// The preset that goes with a new `quality`.
    pub fn preset_for(&mut self, quality: f64) -> i64 {
        let preset = Quality(quality).preset();
        self.0 = if preset == PRESETS.len() { Some(quality) } else { self.0 };
        preset as i64
    }

    /// The quality that goes with a new `preset`, where it was `old`.
    pub fn quality_for(&self, preset: i64, old: f64) -> f64 {
        let is_same = Quality(old).preset() == preset as usize;
        PRESETS.get(preset as usize).copied().or(self.0).filter(|_| !is_same).unwrap_or(old)
    }
}
