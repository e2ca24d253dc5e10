//! What changes how placed pieces are drawn, without placing them again: their tints, and the view's settings.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::place::Placer;

/// The settings that apply to every batch of a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// Multiplies the distances at which LODs swap.
    pub lod_bias: f32,
    /// World metres in one metre of the node's own space.
    pub node_scale: f32,
    /// Whether each cell has batches of its own, for the debug view.
    pub by_cell: bool,
}

impl Default for Lens {
    fn default() -> Self {
        Self::PLAIN
    }
}

impl Lens {
    /// No bias, at full size.
    pub const PLAIN: Self = Self { lod_bias: 1.0, node_scale: 1.0, by_cell: false };

    /// Whether batches built for this lens will do for `wanted`. Turning a node changes its scale by rounding.
    pub fn serves(self, wanted: Self) -> bool {
        (self.node_scale / wanted.node_scale - 1.0).abs() <= 1e-3
            && (self.lod_bias, self.by_cell) == (wanted.lod_bias, wanted.by_cell)
    }
}

/// The two tints of each rule, by the keys of its layer and itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tints(pub(crate) BTreeMap<(u8, u32), [Vec3; 2]>);

impl Tints {
    /// Those of `placer`'s rules.
    pub fn of(placer: &Placer) -> Self {
        Self(
            placer
                .layers()
                .flat_map(|layer| layer.rules.iter().map(|rule| ((layer.key, rule.key), rule.tints)))
                .collect(),
        )
    }
}
