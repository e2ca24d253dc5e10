//! Works out which rule wins each of a run of slots.
//!
//! It takes one condition at a time over all the slots that are still in the running. Those short loops have no branch
//! that depends on luck, so the processor works on several slots at once.

use super::conditions::Conditions;
use super::patches::Samples;
use super::site::{Lattice, Slot};
use super::{Candidate, Land};
use crate::rules::Rule;
use crate::terrain::Spot;

/// A slot on dry ground.
pub(super) struct Plot<'a> {
    pub slot: Slot,
    pub spot: Spot<'a>,
    pub height: f32,
    pub gradient_squared: f32,
    /// The least roll over weight so far, as bits, above the key of the rule that has it.
    claim: u64,
    rule: u32,
}

/// One rule's standing at one plot.
#[derive(Clone, Copy, Default)]
pub(super) struct Bid {
    plot: u32,
    roll: f32,
    weight: f32,
}

/// The bids of one rule that may still win.
pub(super) struct Bids<'a, 'b> {
    plots: &'a [Plot<'b>],
    all: &'a mut [Bid],
    count: usize,
}

impl Bids<'_, '_> {
    /// Multiplies each weight by `factor`, and drops those that are no longer above their roll.
    #[inline(always)]
    pub fn weigh(&mut self, mut factor: impl FnMut(&Plot) -> f32) {
        let mut kept = 0;
        for index in 0..self.count {
            let bid = self.all[index];
            let weight = bid.weight * factor(&self.plots[bid.plot as usize]);
            self.all[kept] = Bid { weight, ..bid };
            kept += usize::from(bid.roll < weight);
        }
        self.count = kept;
    }
}

/// Room to work in, for slots within one rectangle.
pub(super) struct Claims<'a> {
    lattice: &'a Lattice,
    land: &'a Land,
    /// For each rule.
    samples: Vec<Samples>,
    plots: Vec<Plot<'a>>,
    bids: Vec<Bid>,
}

impl<'a> Claims<'a> {
    pub fn new(lattice: &'a Lattice, land: &'a Land, rect: strewn_geometry::Rect) -> Self {
        Self { lattice, land, samples: lattice.samples_for(rect), plots: Vec::with_capacity(256), bids: Vec::new() }
    }

    /// How many slots wait to be decided.
    pub fn len(&self) -> usize {
        self.plots.len()
    }

    /// Enters `slot`, unless it is in the sea or has no ground.
    #[inline(always)]
    pub fn enter(&mut self, slot: Slot) {
        let terrain = &self.land.terrain;
        let Some(spot) = terrain.spot(slot.at) else { return };
        let (height, gradient_squared) = (spot.height(), spot.gradient_squared());
        if terrain.layout().sea_level.is_none_or(|sea| height > sea) {
            self.plots.push(Plot { slot, spot, height, gradient_squared, claim: u64::MAX, rule: 0 });
        }
    }

    /// Adds a candidate to `candidates` for each slot that has been entered and that a rule claims, in order.
    #[inline(always)]
    pub fn decide(&mut self, candidates: &mut Vec<Candidate>) {
        let lattice = self.lattice;
        self.bids.resize(self.plots.len(), Bid::default());
        for (index, (rule, conditions)) in lattice.layer.rules.iter().zip(&lattice.conditions).enumerate() {
            if !rule.variants.is_empty() {
                self.compete(index, rule, conditions);
            }
        }
        let mut count = 0;
        for (index, plot) in (0..).zip(&self.plots) {
            self.bids[count].plot = index;
            count += usize::from(plot.claim != u64::MAX);
        }
        candidates.reserve(count);
        for bid in &self.bids[..count] {
            let plot = &self.plots[bid.plot as usize];
            candidates.push(lattice.candidate(plot.slot, plot.rule as usize));
        }
        self.plots.clear();
    }

    #[inline(always)]
    fn compete(&mut self, index: usize, rule: &Rule, conditions: &Conditions) {
        let mut count = 0;
        for (number, plot) in (0..).zip(&self.plots) {
            let roll = plot.slot.roll(conditions);
            self.bids[count] = Bid { plot: number, roll, weight: rule.chance };
            count += usize::from(roll < rule.chance);
        }
        let mut bids = Bids { plots: &self.plots, all: &mut self.bids, count };
        conditions.weigh(rule, self.land, &mut bids, &mut self.samples[index]);
        let count = bids.count;
        for bid in &self.bids[..count] {
            // The bits of a number that is not negative are in its order.
            let claim = u64::from((bid.roll / bid.weight).to_bits()) << 32 | u64::from(rule.key);
            let plot = &mut self.plots[bid.plot as usize];
            (plot.claim, plot.rule) =
                (plot.claim.min(claim), if claim < plot.claim { index as u32 } else { plot.rule });
        }
    }
}
