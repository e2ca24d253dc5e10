//! Which rule, if any, claims a slot.
//!
//! Each rule rolls its own number for the slot and claims it if the roll is under its weight there. Of several
//! claims, the one with the least roll over weight wins. So no rule's roll depends on any other rule.

use std::ops::RangeInclusive;

use glam::{DVec2, IVec2};
use strewn_geometry::{Hash, Rect};

use super::conditions::Conditions;
use super::patches::Samples;
use super::{Address, Candidate, Choice, Land, SITE_REACH};
use crate::rules::{Layer, Radii, Rule};

/// A layer bound to a terrain, a seed and a density.
pub(super) struct Lattice {
    pub layer: Layer,
    pub rank: usize,
    pub widest: Radii,
    /// The same for its soles too.
    pub broadest: f64,
    /// How far from its pivot any part of a blocking piece can be, however it leans: as scattered, and at a scale of 1.
    pub overhang: [f32; 2],
    /// How far from a pivot the ground is sampled to seat its piece.
    pub tread: f64,
    pub warnings: Vec<String>,
    hash: Hash,
    density: f64,
    /// The key and the chance of each rule.
    chances: Vec<(u64, f32)>,
    /// One for each rule.
    pub conditions: Vec<Conditions>,
}

/// A slot that the density admits.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub at: DVec2,
    pub site: IVec2,
    number: u8,
    threshold: f64,
    hash: Hash,
}

impl Slot {
    /// A rule claims it if this is under its weight there.
    #[inline]
    pub fn roll(&self, rule: &Rule) -> f32 {
        self.hash.with(Choice::Claim as u64).with(rule.key.into()).unit()
    }
}

impl Lattice {
    pub fn new(layer: Layer, rank: usize, land: &Land, seed: u64, density: f64) -> Self {
        let world = Hash::new(seed);
        let mut warnings = Vec::new();
        let conditions = layer.rules.iter().map(|rule| {
            Conditions::new(rule, land, world, |kind, name, known| {
                let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
                warnings.push(format!(
                    "The {} names the {kind} \"{name}\", which this terrain lacks, so it reads as 0. The terrain has: {known}.",
                    layer.rule_title(&rule.name)
                ));
            })
        });
        let conditions = conditions.collect();
        let soles = layer
            .rules
            .iter()
            .flat_map(|rule| rule.variants.iter().map(|piece| piece.footprint.sole_radius * rule.scale[1]));
        let widest = layer.widest();
        let broadest = soles.fold(widest.clear.max(widest.block), f32::max).into();
        let reach = |scale: &dyn Fn(&Rule) -> f32| {
            let all =
                layer.rules.iter().flat_map(|rule| rule.variants.iter().map(move |piece| (rule, piece.footprint)));
            let blocking = all.filter(|(_, own)| own.block_radius > 0.0);
            blocking
                .map(|(rule, own)| own.bounds.min.abs().max(own.bounds.max.abs()).length() * scale(rule))
                .fold(0.0, f32::max)
        };
        let overhang = [reach(&|rule| rule.scale[1]), reach(&|_| 1.0)];
        Self {
            tread: layer.rules.iter().map(super::seat::tread).fold(0.0, f64::max),
            chances: layer.rules.iter().map(|rule| (rule.key.into(), rule.chance)).collect(),
            widest,
            broadest,
            overhang,
            hash: world.with(layer.key.into()),
            layer,
            rank,
            warnings,
            density,
            conditions,
        }
    }

    /// How many slots of a site can be admitted.
    pub fn slots(&self) -> u8 {
        self.density.ceil() as u8
    }

    /// About how many slots there are in `rect`.
    pub fn slots_in(&self, rect: Rect) -> f64 {
        (rect.size() / self.layer.spacing + 1.0).element_product() * f64::from(self.slots())
    }

    /// The site whose square holds `at`.
    #[inline]
    pub fn site_at(&self, at: DVec2) -> IVec2 {
        // Shifted so that truncating rounds down on both sides of the origin.
        let shifted = (at / self.layer.spacing + f64::from(SITE_REACH)).as_ivec2();
        shifted.clamp(IVec2::ZERO, IVec2::splat(2 * SITE_REACH - 1)) - SITE_REACH
    }

    #[inline]
    fn hash_of(&self, site: IVec2, number: u8) -> Hash {
        self.hash.at(site.x, site.y).with(number.into())
    }

    #[inline]
    pub fn slot(&self, site: IVec2, number: u8) -> Option<Slot> {
        self.slot_with(self.hash_of(site, number), site, number)
    }

    /// The slots of a row of sites for which some rule rolls under its chance, in order.
    ///
    /// Most slots end here, so nothing more is worked out for them, and no branch depends on their luck. `lucky` is
    /// room to work in.
    pub fn hopefuls(
        &self,
        z: i32,
        columns: RangeInclusive<i32>,
        lucky: &mut Vec<(Hash, i32, u8)>,
    ) -> impl Iterator<Item = Slot> {
        let (slots, mut count) = (self.slots(), 0);
        lucky.resize(columns.clone().count() * usize::from(slots), (self.hash, 0, 0));
        for x in *columns.start()..columns.end() + 1 {
            for number in 0..slots {
                let hash = self.hash_of(IVec2::new(x, z), number);
                let claims = hash.with(Choice::Claim as u64);
                lucky[count] = (hash, x, number);
                count += usize::from(
                    self.chances.iter().fold(false, |any, &(key, chance)| any | (claims.with(key).unit() < chance)),
                );
            }
        }
        lucky[..count].iter().filter_map(move |&(hash, x, number)| self.slot_with(hash, IVec2::new(x, z), number))
    }

    /// Room for each rule's samples of its patches over `rect`.
    pub fn samples_for(&self, rect: Rect) -> Vec<Samples> {
        let sites = self.slots_in(rect) as usize;
        let own = |conditions: &Conditions| conditions.patches.map(|patches| patches.samples_for(rect, sites));
        self.conditions.iter().map(|conditions| own(conditions).unwrap_or_default()).collect()
    }

    #[inline(always)]
    fn slot_with(&self, hash: Hash, site: IVec2, number: u8) -> Option<Slot> {
        let unit = |choice: Choice| f64::from(hash.with(choice as u64).unit());
        let threshold = f64::from(number) + unit(Choice::Priority);
        (threshold < self.density).then(|| {
            let at = (site.as_dvec2() + DVec2::new(unit(Choice::JitterX), unit(Choice::JitterZ))) * self.layer.spacing;
            Slot { at, site, number, threshold, hash }
        })
    }

    /// `samples` is from [`Self::samples_for`].
    #[inline(always)]
    pub fn candidate(&self, land: &Land, slot: Slot, samples: &mut [Samples]) -> Option<Candidate> {
        let (index, Slot { at, site, number: slot, threshold, hash }) = (self.winner(land, &slot, samples)?, slot);
        let rule = &self.layer.rules[index];
        let variant = hash.with(Choice::Variant as u64).index(rule.variants.len());
        let scale = hash.with(Choice::Scale as u64).between(rule.scale[0], rule.scale[1]).min(rule.scale[1]);
        let footprint = super::pose(rule, &rule.variants[variant].footprint, hash).footprint;
        Some(Candidate {
            id: Address { layer_key: self.layer.key, site, slot, member: 0 }.id(),
            at,
            layer: self.rank,
            rule: index,
            variant,
            scale,
            radii: Radii { clear: footprint.clear_radius * scale, block: footprint.block_radius * scale },
            threshold,
            hash,
        })
    }

    #[inline(always)]
    fn winner(&self, land: &Land, slot: &Slot, samples: &mut [Samples]) -> Option<usize> {
        let (terrain, at) = (&land.terrain, slot.at);
        let mut sampled = None;
        let mut best: Option<((f32, u32), usize)> = None;
        for (index, (rule, conditions)) in self.layer.rules.iter().zip(&self.conditions).enumerate() {
            let roll = slot.roll(rule);
            if roll >= rule.chance || rule.variants.is_empty() {
                continue;
            }
            if sampled.is_none() {
                let sea = terrain.layout().sea_level;
                sampled = terrain.spot(at).filter(|spot| sea.is_none_or(|sea| spot.height() > sea));
            }
            let weight = conditions.weight(rule, land, sampled.as_ref()?, at, roll, &mut samples[index]);
            let claim = (roll / weight, rule.key);
            if roll < weight && best.is_none_or(|(rival, _)| claim < rival) {
                best = Some((claim, index));
            }
        }
        best.map(|(_, index)| index)
    }
}
