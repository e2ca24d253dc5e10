//! Pairs the rules and variants that a save recorded with those that the game has now.
//!
//! No one field identifies a rule. An update may rename a rule or edit it, and a script's rules get their keys from
//! their order. So rules are paired in passes, from the strongest evidence to the weakest, and each is paired once.
//! A key alone is never enough: a rule that is left unpaired is dormant, which can be undone, and a wrong pair cannot.

use std::collections::{BTreeMap, VecDeque};

use super::VariantIdentity;
use super::identity::RuleIdentity;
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

/// Which fields two rules must have in common. `NAME` also pairs two unnamed rules, and `GIVEN_NAME` does not.
type Evidence = u16;
const NAME: Evidence = 1;
const GIVEN_NAME: Evidence = 1 << 1;
const KEY: Evidence = 1 << 2;
const PERMANENT_KEY: Evidence = 1 << 3;
/// The key is permanent now, and was when the save was made.
const ALWAYS_PERMANENT: Evidence = PERMANENT_KEY | WAS_PERMANENT;
const WAS_PERMANENT: Evidence = 1 << 9;
const CONDITIONS: Evidence = 1 << 4;
/// At least one variant with the same settings.
const VARIANT: Evidence = 1 << 5;
/// At least one variant of the same kind.
const VARIANT_NAME: Evidence = 1 << 6;
const LAYER_NAME: Evidence = 1 << 7;
const LAYER_KEY: Evidence = 1 << 8;

const PASSES_IN_A_LAYER: [Evidence; 14] = [
    NAME | KEY | VARIANT,
    // Renamed, even if another rule has taken the name.
    ALWAYS_PERMANENT | CONDITIONS | VARIANT,
    ALWAYS_PERMANENT | VARIANT,
    // Reordered or renamed in a script.
    NAME | CONDITIONS | VARIANT,
    KEY | CONDITIONS | VARIANT,
    NAME | VARIANT,
    PERMANENT_KEY | VARIANT,
    // Renamed and reordered in a script.
    CONDITIONS | VARIANT,
    // The same cases, with every variant edited.
    NAME | KEY | VARIANT_NAME,
    PERMANENT_KEY | VARIANT_NAME,
    GIVEN_NAME | VARIANT_NAME,
    // Every variant replaced.
    NAME | PERMANENT_KEY,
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
pub(super) fn pair_rules(saved: &[SavedRule], current: &[RuleTraits], layers: &[&Layer]) -> Vec<Option<usize>> {
    let removed_rules: BTreeMap<u8, u32> = layers.iter().map(|layer| (layer.key, layer.removed_rules)).collect();
    // A script numbers its layers and rules afresh in each run. Only rules that keep their keys show a deletion.
    let kept_their_keys = |own: &RuleIdentity| match removed_rules.get(&own.layer_key) {
        _ if own.is_key_permanent => true,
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
            _ if uses(WAS_PERMANENT) && !own.rule.identity.is_key_permanent => false,
            _ if uses(NAME | GIVEN_NAME) => true,
            true => uses(PERMANENT_KEY) && uses(VARIANT),
            false => uses(KEY | PERMANENT_KEY) || !kept_their_keys(own.rule.identity),
        };
        let fits = |own: &RuleTraits| own.identity.is_key_permanent || !uses(PERMANENT_KEY);
        pairs.add(
            |index| if admits(&saved[index]) { saved[index].rule.signatures(evidence) } else { Vec::new() },
            |index| if fits(&current[index]) { current[index].signatures(evidence) } else { Vec::new() },
        );
    }
    pairs.saved_of_current
}

/// Which saved variants one pass may pair with a current one.
#[derive(Clone, Copy, PartialEq)]
enum Among {
    /// The one that had its place in the list. Anywhere else, a loose likeness is a deletion and an addition.
    SamePlace,
    NotDormant,
    All,
    /// All, if the user has named the current one.
    Named,
}

/// The same for the variants of one pair of rules. Those of `saved` from `first_dormant` on are dormant.
pub(super) fn pair_variants(
    saved: &[VariantIdentity],
    first_dormant: usize,
    current: &[VariantIdentity],
) -> Vec<Option<usize>> {
    type Fields = fn(&VariantIdentity) -> [u32; 2];
    let passes: [(Fields, Among); 8] = [
        (|own| [own.settings, own.name], Among::SamePlace),
        (|own| [own.settings, own.name], Among::All),
        (|own| [own.settings, 0], Among::All),
        // Given another seed, or edited in any other way.
        (|own| [own.unseeded, 0], Among::SamePlace),
        (|own| [own.origin, 0], Among::SamePlace),
        (|own| [own.origin, 0], Among::NotDormant),
        (|own| [own.name, 0], Among::SamePlace),
        (|own| [own.name, 0], Among::Named),
    ];
    let mut pairs = Pairs::new(saved.len(), current.len());
    for (fields, among) in passes {
        let signature = |own: &VariantIdentity, index: usize, takes_part: bool| {
            Vec::from_iter(takes_part.then_some((
                fields(own),
                own.is_member,
                (among == Among::SamePlace).then_some(index),
            )))
        };
        pairs.add(
            |index| {
                signature(&saved[index], index, index < first_dormant || matches!(among, Among::All | Among::Named))
            },
            |index| signature(&current[index], index, current[index].is_named || among != Among::Named),
        );
    }
    pairs.saved_of_current
}
