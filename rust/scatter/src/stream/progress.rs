//! How much of a node's loading is done, for a progress bar.

/// The share of the bar that building a terrain takes, where one must be built.
const TERRAIN_SHARE: f32 = 0.25;
/// The bar stops here until the node has settled, since batches, textures and impostors follow the last cell.
pub const ALMOST_DONE: f32 = 0.95;

/// What a node has done since it last settled.
#[derive(Default)]
pub struct Loading {
    built_before: usize,
    /// Whether it has waited for its terrain to be built.
    pub has_terrain_stage: bool,
}

impl Loading {
    /// For a node that has settled, with that many cells `built` since its start.
    pub fn after(built: usize) -> Self {
        Self { built_before: built, has_terrain_stage: false }
    }

    /// From 0 to [`ALMOST_DONE`]. `terrain` is the progress of a terrain that is being built. It can fall as more cells are planned.
    pub fn progress(&self, terrain: Option<f32>, [built, pending]: [usize; 2]) -> f32 {
        if let Some(share) = terrain {
            return share * TERRAIN_SHARE;
        }
        let (start, done) =
            (TERRAIN_SHARE * f32::from(self.has_terrain_stage), built.saturating_sub(self.built_before));
        start + (ALMOST_DONE - start) * done as f32 / (done + pending).max(1) as f32
    }
}
