//! Works out which rule wins each of a run of slots.
//!
//! One condition at a time is applied to all the slots that a rule can still win. These short loops have no branch
//! on random data, so the processor works on several slots at once.

use strewn_geometry::Rect;
use strewn_runtime::Cancel;

use super::conditions::Conditions;
use super::near::Anchors;
use super::patches::NoiseCache;
use super::site::{Lattice, Slot};
use super::{Candidate, Land, Placer};
use crate::rules::Rule;
use crate::terrain::Spot;

/// A slot on dry ground.
pub(super) struct GroundSlot<'a> {
    pub slot: Slot,
    pub spot: Spot<'a>,
    pub height: f32,
    pub gradient_squared: f32,
    /// The best claim so far: the bits of the least roll over weight, and below those the key of the claiming rule.
    claim: u64,
    rule: u32,
}

/// One rule's roll at one slot, and the rule's weight there so far.
#[derive(Clone, Copy, Default)]
pub(super) struct RuleRoll {
    ground: u32,
    roll: f32,
    weight: f32,
}

/// One rule's rolls that are still under their weights.
pub(super) struct LiveRolls<'a, 'b> {
    slots: &'a [GroundSlot<'b>],
    all: &'a mut [RuleRoll],
    count: usize,
}

impl LiveRolls<'_, '_> {
    /// Multiplies each weight by `factor`, and drops those that are no longer above their roll.
    #[inline(always)]
    pub fn weigh(&mut self, mut factor: impl FnMut(&GroundSlot) -> f32) {
        let mut kept = 0;
        for index in 0..self.count {
            let entry = self.all[index];
            let weight = entry.weight * factor(&self.slots[entry.ground as usize]);
            self.all[kept] = RuleRoll { weight, ..entry };
            kept += usize::from(entry.roll < weight);
        }
        self.count = kept;
    }
}

/// Scratch buffers for deciding the slots within one rectangle.
pub(super) struct Claims<'a> {
    lattice: &'a Lattice,
    land: &'a Land,
    /// Each rule's cache of patch noise.
    samples: Vec<NoiseCache>,
    anchors: Anchors,
    slots: Vec<GroundSlot<'a>>,
    rolls: Vec<RuleRoll>,
}

impl<'a> Claims<'a> {
    pub fn new(placer: &'a Placer, lattice: &'a Lattice, rect: Rect, cancel: &Cancel) -> Self {
        let (land, anchors) = (&placer.land, Anchors::gather(placer, lattice.rank, rect, cancel));
        Self {
            lattice,
            land,
            anchors,
            samples: lattice.samples_for(rect),
            slots: Vec::with_capacity(256),
            rolls: Vec::new(),
        }
    }

    /// How many slots wait to be decided.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Queues `slot`, unless it is in the sea or has no ground.
    #[inline(always)]
    pub fn push(&mut self, slot: Slot) {
        let terrain = &self.land.terrain;
        let Some(spot) = terrain.spot(slot.at) else { return };
        let (height, gradient_squared) = (spot.height(), spot.gradient_squared());
        if terrain.layout().sea_level.is_none_or(|sea| height > sea) {
            self.slots.push(GroundSlot { slot, spot, height, gradient_squared, claim: u64::MAX, rule: 0 });
        }
    }

    /// Adds a candidate to `candidates` for each queued slot that a rule claims, in order.
    #[inline(always)]
    pub fn decide(&mut self, candidates: &mut Vec<Candidate>) {
        let lattice = self.lattice;
        self.rolls.resize(self.slots.len(), RuleRoll::default());
        for (index, (rule, conditions)) in lattice.layer.rules.iter().zip(&lattice.conditions).enumerate() {
            if !rule.variants.is_empty() {
                self.compete(index, rule, conditions);
            }
        }
        let mut count = 0;
        for (index, ground) in (0..).zip(&self.slots) {
            self.rolls[count].ground = index;
            count += usize::from(ground.claim != u64::MAX);
        }
        candidates.reserve(count);
        for entry in &self.rolls[..count] {
            let ground = &self.slots[entry.ground as usize];
            let size = lattice.conditions[ground.rule as usize].scale_map;
            let size = size.map(|map| self.land.value(map, &ground.spot, ground.slot.at));
            candidates.push(lattice.candidate(ground.slot, ground.rule as usize, size));
        }
        self.slots.clear();
    }

    #[inline(always)]
    fn compete(&mut self, index: usize, rule: &Rule, conditions: &Conditions) {
        let mut count = 0;
        for (number, ground) in (0..).zip(&self.slots) {
            let roll = ground.slot.roll(conditions);
            self.rolls[count] = RuleRoll { ground: number, roll, weight: rule.chance };
            count += usize::from(roll < rule.chance);
        }
        let mut rolls = LiveRolls { slots: &self.slots, all: &mut self.rolls, count };
        let is_painted = |ground: &GroundSlot| conditions.brushes.is_painted(&self.land.maps, ground.slot.at);
        if conditions.brushes.can_add() {
            rolls.weigh(|ground| f32::from(!is_painted(ground)));
        }
        conditions.weigh(rule, self.land, &mut rolls, &mut self.samples[index]);
        if !rule.near.is_empty() {
            rolls.weigh(|ground| self.anchors.weight(&self.lattice.near[index], ground.slot.at));
        }
        let mut count = rolls.count;
        // Paint can raise a weight, so slots that have any are weighed one by one.
        for (number, ground) in (0..).zip(&self.slots).take_while(|_| conditions.brushes.can_add()) {
            if is_painted(ground) {
                let roll = ground.slot.roll(conditions);
                let weight = self.lattice.weight(index, self.land, &self.anchors, &ground.spot, ground.slot.at);
                self.rolls[count] = RuleRoll { ground: number, roll, weight };
                count += usize::from(roll < weight);
            }
        }
        for entry in &self.rolls[..count] {
            // Non-negative floats sort in the same order as their bits.
            let claim = u64::from((entry.roll / entry.weight).to_bits()) << 32 | u64::from(rule.key);
            let ground = &mut self.slots[entry.ground as usize];
            (ground.claim, ground.rule) =
                (ground.claim.min(claim), if claim < ground.claim { index as u32 } else { ground.rule });
        }
    }
}
