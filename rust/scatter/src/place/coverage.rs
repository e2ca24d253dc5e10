//! Where rules can grow, which the editor shows on the ground, and what the brushes make of their weights.

use glam::DVec2;
use strewn_geometry::Rect;
use strewn_runtime::Cancel;

use super::near::Anchors;
use super::{Placer, site::Lattice};
use crate::limits;

impl Placer {
    /// What the brushes make of a `weight` that the conditions of a rule give at `at`.
    pub fn brushed(&self, layer: usize, rule: usize, weight: f32, at: DVec2) -> f32 {
        self.lattices[layer].conditions[rule].brushes.apply(&self.land.maps, weight, at)
    }

    /// Whether a rule can claim any site, by its chance or by paint.
    pub fn can_grow(&self, layer: usize, rule: usize) -> bool {
        self.layer(layer).rules[rule].chance > 0.0 || self.lattices[layer].conditions[rule].brushes.can_add()
    }

    /// For each of `points`, how well the place suits the best of some `rules` of `layer`, from 0 to 1. `rect` holds the points.
    /// All are 0 if its ground has not been read, or if `near` would have too many pieces to find there.
    pub fn suitability(
        &self,
        layer: usize,
        rules: &[usize],
        rect: Rect,
        points: &[DVec2],
        cancel: &Cancel,
    ) -> Vec<f32> {
        let (lattice, terrain) = (&self.lattices[layer], self.terrain());
        let has_near = rules.iter().any(|&rule| !lattice.near[rule].is_empty());
        let slots = lattice.near.iter().flatten().map(|near| self.lattices[near.layer].slots_in(rect));
        let is_too_large = has_near && slots.fold(0.0, f64::max) > limits::QUERY_SLOTS as f64;
        if is_too_large || !terrain.is_read(rect.grown(self.margin(layer))) {
            return vec![0.0; points.len()];
        }
        let anchors = if has_near { Anchors::gather(self, layer, rect, cancel) } else { Anchors::default() };
        let at_point = |&at: &DVec2| {
            let is_dry = |height: f32| terrain.layout().sea_level.is_none_or(|sea| height > sea);
            let Some(spot) = terrain.spot(at).filter(|spot| !cancel.is_set() && is_dry(spot.height())) else {
                return 0.0;
            };
            let of_rule = |&rule: &usize| {
                let weight = lattice.weight(rule, &self.land, &anchors, &spot, at);
                if weight > 0.0 && !self.is_cleared_at(lattice, rule, at, [0.0; 2]) {
                    share_of_chance(lattice, rule, weight)
                } else {
                    0.0
                }
            };
            rules.iter().map(of_rule).fold(0.0, f32::max)
        };
        points.iter().map(at_point).collect()
    }
}

/// So that a rare rule shows as clearly as a common one.
fn share_of_chance(lattice: &Lattice, rule: usize, weight: f32) -> f32 {
    (weight / lattice.layer.rules[rule].chance).min(1.0)
}
