//! What a player's graphics setting changes. At 1, which is High, everything is as it was authored.

/// The values of Low, Medium, High and Ultra.
pub const PRESETS: [f64; 4] = [0.2, 0.55, 1.0, 1.6];

/// A value within [`crate::limits::QUALITY`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality(pub f64);

impl Quality {
    /// Its index in [`PRESETS`], or their number if it is none of them.
    pub fn preset(self) -> usize {
        PRESETS.iter().position(|own| (own - self.0).abs() < 1e-4).unwrap_or(PRESETS.len())
    }

    /// The share that is drawn of the pieces that do not block. Its square root shortens every view distance.
    pub fn share(self) -> f32 {
        self.0.min(1.0) as f32
    }

    /// Multiplies the distances at which pieces swap LODs, and the reach of the sun's shadows.
    pub fn distance_scale(self) -> f32 {
        self.0.sqrt() as f32
    }

    /// Multiplies the distances at which the ground's mesh gets coarser. Any less, and its coarse hills would bury near pieces.
    pub fn ground_lod_scale(self) -> f64 {
        self.0.sqrt().clamp(0.5, 1.0)
    }

    /// Whether the sun has four shadow cascades, the sky its screen effects, and clutter its shadows. Otherwise they have two, and none.
    pub fn has_full_lighting(self) -> bool {
        self.0 >= 0.4
    }
}
