//! Pairs the rules and variants that a save recorded with those that the game has now.
//!
//! No one field identifies a rule. An update may rename a rule or edit it, and a script's rules get their keys from
//! their order. So rules are paired in passes, from the strongest evidence to the weakest, and each is paired once.
//! A key alone is never enough: a rule that is left unpaired is dormant, which can be undone, and a wrong pair cannot.

use std::collections::{BTreeMap, VecDeque};

use super::identity::{RuleIdentity, VariantIdentity};
use crate::rules::Layer;

/// What two rules are compared by.
pub(super) struct RuleTraits<'a> {
    pub identity: &'a RuleIdentity,
    pub variants: Vec<VariantIdentity>,
}

/// A rule that a save recorded.
pub(super) struct SavedRule<'a> {
    pub rule: RuleTraits<'a>,
    /// The game had already lost it when the save was made.
    pub is_dormant: bool,
}

/// A rule that the game has now.
pub(super) struct CurrentRule<'a> {
    pub rule: RuleTraits<'a>,
    /// See [`crate::rules::Rule::is_key_permanent`].
    pub is_key_permanent: bool,
}

/// Which fields two rules must have in common. `NAME` also pairs two unnamed rules, and `GIVEN_NAME` does not.
type Evidence = u16;
const NAME: Evidence = 1;
const GIVEN_NAME: Evidence = 1 << 1;
const KEY: Evidence = 1 << 2;
const PERMANENT_KEY: Evidence = 1 << 3;
const CONDITIONS: Evidence = 1 << 4;
/// At least one variant with the same settings.
const VARIANT: Evidence = 1 << 5;
/// At least one variant of the same kind.
const VARIANT_NAME: Evidence = 1 << 6;
const LAYER_NAME: Evidence = 1 << 7;
const LAYER_KEY: Evidence = 1 << 8;

const PASSES_IN_A_LAYER: [Evidence; 10] = [
    NAME | KEY | VARIANT,
    // Reordered in a script.
    NAME | VARIANT,
    // Renamed.
    KEY | CONDITIONS | VARIANT,
    PERMANENT_KEY | VARIANT,
    // Renamed and reordered in a script.
    CONDITIONS | VARIANT,
    // The same cases, with every variant edited.
    NAME | KEY | VARIANT_NAME,
    PERMANENT_KEY | VARIANT_NAME,
    GIVEN_NAME | VARIANT_NAME,
    // Every variant replaced.
    GIVEN_NAME | KEY,
    GIVEN_NAME,
];
/// The rule was moved, or its layer was both renamed and reordered in a script.
const PASSES_ACROSS_LAYERS: [Evidence; 3] = [GIVEN_NAME | VARIANT, CONDITIONS | VARIANT, GIVEN_NAME | VARIANT_NAME];

/// The pairs so far.
struct Pairs {
    saved_of_current: Vec<Option<usize>>,
    is_saved_paired: Vec<bool>,
}

impl Pairs {
    fn new(saved: usize, current: usize) -> Self {
        Self { saved_of_current: vec![None; current], is_saved_paired: vec![false; saved] }
    }

    /// Pairs the unpaired items that have a signature in common, earliest first.
    fn add<S: Ord>(&mut self, saved: impl Fn(usize) -> Vec<S>, current: impl Fn(usize) -> Vec<S>) {
        let mut waiting = BTreeMap::<S, VecDeque<usize>>::new();
        for index in (0..self.is_saved_paired.len()).filter(|&index| !self.is_saved_paired[index]) {
            saved(index).into_iter().for_each(|signature| waiting.entry(signature).or_default().push_back(index));
        }
        if waiting.is_empty() {
            return;
        }
        for (index, pair) in self.saved_of_current.iter_mut().enumerate().filter(|(_, pair)| pair.is_none()) {
            *pair = current(index).iter().find_map(|signature| {
                let queue = waiting.get_mut(signature)?;
                std::iter::from_fn(|| queue.pop_front()).find(|&saved| !self.is_saved_paired[saved])
            });
            pair.iter().for_each(|&saved| self.is_saved_paired[saved] = true);
        }
    }
}

impl RuleTraits<'_> {
    /// Two rules have `evidence` in common if they have one of these in common.
    fn signatures(&self, evidence: Evidence) -> Vec<([&str; 2], [u32; 5])> {
        let (own, uses) = (self.identity, |fields: Evidence| evidence & fields != 0);
        if uses(GIVEN_NAME) && own.name.is_empty() {
            return Vec::new();
        }
        let names = [(NAME | GIVEN_NAME, &own.name), (LAYER_NAME, &own.layer_name)];
        let names = names.map(|(fields, name)| if uses(fields) { name.as_str() } else { "" });
        let signature = |variant: u32| {
            let numbers = [
                (KEY | PERMANENT_KEY, own.key),
                (KEY | PERMANENT_KEY, own.generation),
                (CONDITIONS, own.conditions),
                (LAYER_KEY, own.layer_key.into()),
                (VARIANT | VARIANT_NAME, variant),
            ];
            (names, numbers.map(|(fields, number)| if uses(fields) { number } else { 0 }))
        };
        let variants = self.variants.iter().filter(|variant| !variant.is_member);
        match (uses(VARIANT), uses(VARIANT_NAME)) {
            (true, _) => variants.map(|variant| signature(variant.settings)).collect(),
            (_, true) => variants.map(|variant| signature(variant.name)).collect(),
            _ => vec![signature(0)],
        }
    }
}

/// For each of `current`, which are the rules of `layers`, its index in `saved` if it has one.
pub(super) fn pair_rules(saved: &[SavedRule], current: &[CurrentRule], layers: &[&Layer]) -> Vec<Option<usize>> {
    let removed_rules: BTreeMap<u8, u32> = layers.iter().map(|layer| (layer.key, layer.removed_rules)).collect();
    // A script numbers its layers and rules afresh in each run. Only rules that keep their keys show a deletion.
    let kept_their_keys = |own: &RuleIdentity| match removed_rules.get(&own.layer_key) {
        Some(&count) => count > own.removed_rules,
        None => removed_rules.range(own.layer_key..).next().is_some(),
    };
    let in_layer = |layer: Evidence| PASSES_IN_A_LAYER.map(|pass| pass | layer);
    let passes = [LAYER_NAME | LAYER_KEY, LAYER_NAME, LAYER_KEY].into_iter().flat_map(in_layer);
    let mut pairs = Pairs::new(saved.len(), current.len());
    for evidence in passes.chain(PASSES_ACROSS_LAYERS) {
        let uses = |fields: Evidence| evidence & fields != 0;
        // A deleted rule must not be taken for a new one that only looks like it.
        let admits = |own: &SavedRule| match own.is_dormant {
            _ if uses(NAME | GIVEN_NAME) => true,
            true => uses(PERMANENT_KEY) && uses(VARIANT),
            false => uses(KEY | PERMANENT_KEY) || !kept_their_keys(own.rule.identity),
        };
        pairs.add(
            |index| if admits(&saved[index]) { saved[index].rule.signatures(evidence) } else { Vec::new() },
            |index| match &current[index] {
                CurrentRule { is_key_permanent: false, .. } if uses(PERMANENT_KEY) => Vec::new(),
                CurrentRule { rule, .. } => rule.signatures(evidence),
            },
        );
    }
    pairs.saved_of_current
}

/// The same for the variants of one pair of rules. A variant that was edited is still the same kind of thing.
pub(super) fn pair_variants(saved: &[VariantIdentity], current: &[VariantIdentity]) -> Vec<Option<usize>> {
    let passes: [fn(&VariantIdentity) -> [u32; 2]; 5] = [
        |own| [own.settings, own.name],
        |own| [own.settings, 0],
        |own| [own.shape, own.name],
        |own| [own.shape, 0],
        |own| [own.name, 0],
    ];
    let mut pairs = Pairs::new(saved.len(), current.len());
    for fields in passes {
        for keeps_its_place in [true, false] {
            let signature = |all: &[VariantIdentity], index: usize| {
                vec![(fields(&all[index]), all[index].is_member, keeps_its_place.then_some(index))]
            };
            pairs.add(|index| signature(saved, index), |index| signature(current, index));
        }
    }
    pairs.saved_of_current
}
