//! The changes to the world of one seed, filed under the rules and variants that they were made to.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::VariantIdentity;
use super::harvests::{Harvests, Stage};
use super::identity::RuleIdentity;
use super::matching::{RuleTraits, SavedRule, pair_rules, pair_variants};
use super::plantings::Plantings;
use super::removals::{Layout, PLANTED, Removals};
use crate::rules::{Layer, Rule};

/// The changes to one rule's pieces.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct RuleChanges {
    pub identity: RuleIdentity,
    pub removed: BTreeMap<Layout, Removals>,
    pub harvests: BTreeMap<Layout, Harvests>,
    /// In the rule's order.
    pub variants: Vec<(VariantIdentity, Plantings)>,
    /// Variants that the rule no longer has.
    pub dormant_variants: Vec<(VariantIdentity, Plantings)>,
}

impl RuleChanges {
    fn all_variants(&self) -> impl Iterator<Item = &(VariantIdentity, Plantings)> {
        self.variants.iter().chain(&self.dormant_variants)
    }

    fn planted_count(&self) -> usize {
        self.all_variants().map(|(_, planted)| planted.len()).sum()
    }

    /// How many pieces that were placed by hand a game has removed.
    pub fn removed_hand_pieces(&self) -> usize {
        let records = self.harvests.get(&PLANTED).into_iter().flat_map(Harvests::iter);
        // Their ids are the lowest.
        let by_hand = records.take_while(|((id, _), _)| id.is_placed_by_hand());
        by_hand.filter(|(_, harvest)| harvest.stage() != Stage::Standing).count()
    }

    fn count(&self) -> usize {
        self.removed.values().map(Removals::len).sum::<usize>() + self.removed_hand_pieces() + self.planted_count()
    }

    /// Files `saved` under `rule` as it is now.
    fn of(identity: RuleIdentity, rule: &Rule, saved: Option<&Self>) -> Self {
        let mut old: Vec<_> = saved.into_iter().flat_map(Self::all_variants).cloned().collect();
        let first_dormant = saved.map_or(0, |saved| saved.variants.len());
        let pairs =
            pair_variants(&old.iter().map(|variant| variant.0).collect::<Vec<_>>(), first_dormant, &rule.identities);
        let planted = pairs.into_iter().map(|pair| pair.map(|index| std::mem::take(&mut old[index].1)));
        let variants = rule.identities.iter().copied().zip(planted.map(Option::unwrap_or_default)).collect();
        old.retain(|(_, planted)| planted.len() > 0);
        let (removed, harvests) =
            saved.map(|saved| (saved.removed.clone(), saved.harvests.clone())).unwrap_or_default();
        Self { identity, removed, harvests, variants, dormant_variants: old }
    }
}

/// A layer's key, a rule's key and a variant's index, which is all that version 1 recorded of a planted piece.
pub(super) type VariantKeys = (u8, u32, u8);

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct World {
    /// Every rule, by layer, in the order of the rules that it was last bound to. A rule with no changes is listed too,
    /// so that it is not taken for a deleted rule under a new name.
    pub layers: Vec<Vec<Arc<RuleChanges>>>,
    /// Rules that have gone and have changes.
    pub dormant: Vec<Arc<RuleChanges>>,
    /// Removals from version 1 whose rule is not known yet. Each takes away any piece with its id.
    pub unfiled_removals: BTreeMap<Layout, Removals>,
    /// Plantings from version 1 whose keys no rule has had yet.
    pub unfiled_plantings: BTreeMap<VariantKeys, Plantings>,
    /// Never goes down, so no id is used twice.
    pub last_serial: u32,
    /// Whether a delta has been made or applied.
    pub is_shared: bool,
}

impl World {
    pub fn rules(&self) -> impl Iterator<Item = &RuleChanges> {
        self.layers.iter().flatten().chain(&self.dormant).map(|rule| &**rule)
    }

    /// Dormant ones too.
    pub fn plantings(&self) -> impl Iterator<Item = &Plantings> {
        let filed = self.rules().flat_map(RuleChanges::all_variants).map(|(_, planted)| planted);
        filed.chain(self.unfiled_plantings.values())
    }

    /// All removals and plantings, dormant or not.
    pub fn count(&self) -> usize {
        let removed = self.rules().flat_map(|rule| rule.removed.values()).chain(self.unfiled_removals.values());
        removed
            .map(Removals::len)
            .chain(self.rules().map(RuleChanges::removed_hand_pieces))
            .chain(self.plantings().map(Plantings::len))
            .sum()
    }

    /// Whether it has nothing to save but its last serial number.
    pub fn is_empty(&self) -> bool {
        self.count() == 0 && !self.is_shared
    }

    /// Files the changes under `layers`. The cost depends on the number of rules, not of changes.
    pub fn bind(&mut self, layers: &[&Layer]) {
        let rules = || layers.iter().flat_map(|&layer| layer.rules.iter().map(move |rule| (layer, rule)));
        let identities: Vec<_> = rules().map(|(layer, rule)| RuleIdentity::new(layer, rule)).collect();
        let traits =
            |(identity, (_, rule)): (_, (_, &Rule))| RuleTraits { identity, variants: rule.identities.clone() };
        let current = identities.iter().zip(rules()).map(traits);
        let first_dormant = self.layers.iter().map(Vec::len).sum();
        let saved = self.rules().enumerate().map(|(index, own)| SavedRule {
            rule: RuleTraits { identity: &own.identity, variants: own.variants.iter().map(|own| own.0).collect() },
            is_dormant: index >= first_dormant,
        });
        let pairs = pair_rules(&saved.collect::<Vec<_>>(), &current.collect::<Vec<_>>(), layers);

        let mut saved: Vec<_> = self.layers.drain(..).flatten().chain(self.dormant.drain(..)).map(Some).collect();
        let mut bound = identities.into_iter().zip(rules()).zip(pairs).map(|((identity, (layer, rule)), pair)| {
            let mut changes = RuleChanges::of(identity, rule, pair.and_then(|index| saved[index].take()).as_deref());
            let (keys, count) = ((layer.key, rule.key, 0)..=(layer.key, rule.key, u8::MAX), changes.variants.len());
            for ((.., variant), planted) in
                self.unfiled_plantings.extract_if(keys, |_, _| count > 0 && layer.may_date_from_version_1(rule))
            {
                // An index past the last variant wrapped round in version 1.
                let filed = &mut changes.variants[usize::from(variant) % count].1;
                planted.iter().for_each(|(serial, planted)| _ = filed.insert(serial, planted));
            }
            Arc::new(changes)
        });
        self.layers = layers.iter().map(|layer| bound.by_ref().take(layer.rules.len()).collect()).collect();
        self.dormant = saved.into_iter().flatten().filter(|rule| rule.count() > 0).collect();
    }
}
