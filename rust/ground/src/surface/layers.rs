//! Lays materials, or kinds of grass, over each other: by their rules, then by region, and last by the brush.

use strewn_geometry::lerp;
use strewn_scatter::maps::Map;

use super::masks::BoundMask;
use super::samples::Samples;

/// Each list of weights has a value for each point of the grid, or is empty if all are 0.
pub(super) type Weights = Vec<Vec<f32>>;

/// A rule that is bound to a land.
pub(super) struct Layer {
    /// An index into the materials, or into the kinds of grass.
    pub slot: usize,
    pub strength: f32,
    pub mask: BoundMask,
    /// The index of the land's map whose paint takes it off.
    pub brush: Option<usize>,
}

/// All that is laid of the materials, or of the grass.
#[derive(Default)]
pub(super) struct Layers {
    /// From the bottom up.
    pub own: Vec<Layer>,
    /// The index of each region's map, and its layers.
    pub regions: Vec<(usize, Vec<Layer>)>,
    /// The index of each brush map, and the slot that its paint lays. With no slot, it leaves nothing.
    pub painted: Vec<(usize, Option<usize>)>,
}

fn add(weights: &mut Vec<f32>, more: impl ExactSizeIterator<Item = f32>) {
    weights.resize(weights.len().max(more.len()), 0.0);
    weights.iter_mut().zip(more).for_each(|(weight, more)| *weight += more);
}

/// Lays each of `layers` over those before it.
fn lay(layers: &[Layer], slots: usize, maps: &[Map], samples: &Samples) -> Weights {
    let (mut weights, mut left) = (vec![Vec::new(); slots], vec![1.0; samples.grid.len()]);
    for layer in layers.iter().rev() {
        let mut own: Vec<f32> = left.iter().map(|left| left * layer.strength).collect();
        if let Some(brush) = layer.brush {
            own.iter_mut()
                .enumerate()
                .for_each(|(index, own)| *own *= maps[brush].painted_over(1.0, samples.grid.point(index)));
        }
        if layer.mask.weigh(samples, &mut own) {
            left.iter_mut().zip(&own).for_each(|(left, own)| *left -= own);
            add(&mut weights[layer.slot], own.into_iter());
        }
    }
    weights
}

/// Moves `weights` toward `over`, by each point's share.
fn blend(weights: &mut Weights, over: Weights, shares: &[f32]) {
    for (own, over) in weights.iter_mut().zip(over) {
        own.iter_mut().zip(shares).for_each(|(weight, &share)| *weight = lerp(*weight, 0.0, share));
        add(own, over.iter().zip(shares).map(|(weight, share)| weight * share));
        if own.iter().all(|&weight| weight <= 0.0) {
            own.clear();
        }
    }
}

impl Layers {
    /// The weights of that many `slots`. `maps` are the land's.
    pub fn weights(&self, slots: usize, maps: &[Map], samples: &Samples) -> Weights {
        let (grid, mut weights) = (samples.grid, lay(&self.own, slots, maps, samples));
        let shares_of = |map: usize| {
            let shares: Vec<f32> = (0..grid.len()).map(|index| maps[map].value(grid.point(index))).collect();
            shares.iter().any(|&share| share > 0.0).then_some(shares)
        };
        for (shares, layers) in self.regions.iter().filter_map(|(map, layers)| Some((shares_of(*map)?, layers))) {
            blend(&mut weights, lay(layers, slots, maps, samples), &shares);
        }
        for (shares, slot) in self.painted.iter().filter_map(|&(map, slot)| Some((shares_of(map)?, slot))) {
            let whole = |own: usize| vec![1.0; if Some(own) == slot { grid.len() } else { 0 }];
            blend(&mut weights, (0..slots).map(whole).collect(), &shares);
        }
        weights
    }
}
