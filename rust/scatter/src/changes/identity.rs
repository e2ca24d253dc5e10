//! What a save records about each rule and variant, so that it can find them again after an update to the game.

use serde::{Deserialize, Serialize};
use strewn_geometry::Footprint;

use crate::rules::{Layer, Rule};

/// What says which variant a recipe is, from the strictest to the loosest.
#[derive(Clone, Copy, Default)]
pub struct VariantTraits<'a> {
    /// Every setting but the seed.
    pub settings: &'a [u8],
    /// Its seed.
    pub seed: i64,
    /// What outlasts edits to its settings, such as its species and seed, or the id of its file.
    pub origin: &'a [u8],
    /// What kind of thing it is, such as `plant/oak`.
    pub kind: &'a str,
    /// The name that the user gave it, if any. It stands in for `kind`.
    pub name: &'a str,
}

/// Hashes of a variant's [`VariantTraits`]. Saves hold these fields, in this order.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct VariantIdentity {
    pub(super) settings: u32,
    pub(super) unseeded: u32,
    pub(super) origin: u32,
    pub(super) name: u32,
    pub(super) is_named: bool,
    /// A member of one of the rule's groups. Unrelated groups share members, so a member does not identify its rule.
    pub(super) is_member: bool,
}

impl VariantIdentity {
    /// Variants with different names are alike only if all their settings are.
    pub fn new(VariantTraits { settings, seed, origin, kind, name }: VariantTraits) -> Self {
        let hash = |parts: [&[u8]; 2]| crc32fast::hash(&parts.concat());
        Self {
            settings: hash([settings, &seed.to_le_bytes()]),
            unseeded: hash([settings, name.as_bytes()]),
            origin: hash([origin, name.as_bytes()]),
            name: crc32fast::hash(if name.is_empty() { kind } else { name }.as_bytes()),
            is_named: !name.is_empty(),
            is_member: false,
        }
    }

    /// For a variant that is known by its kind alone.
    pub fn of_kind(kind: &str) -> Self {
        Self::new(VariantTraits { settings: kind.as_bytes(), origin: kind.as_bytes(), kind, ..Default::default() })
    }

    pub(crate) fn of_member(name: &str, footprint: &Footprint) -> Self {
        let settings = &[name.as_bytes(), &Self::footprint_bytes(footprint)].concat();
        let traits = VariantTraits { settings, origin: settings, name, ..Default::default() };
        Self { is_member: true, ..Self::new(traits) }
    }

    /// The size of a piece, for telling apart recipes whose settings do not.
    pub fn footprint_bytes(footprint: &Footprint) -> Vec<u8> {
        let sizes = [footprint.bounds.min, footprint.bounds.max].into_iter().flat_map(|corner| corner.to_array());
        sizes.chain([footprint.clear_radius, footprint.block_radius]).flat_map(f32::to_le_bytes).collect()
    }
}

/// A rule and its layer. Saves hold these fields, in this order.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RuleIdentity {
    pub layer_key: u8,
    pub key: u32,
    pub generation: u32,
    pub is_key_permanent: bool,
    pub layer_name: String,
    pub name: String,
    /// The layer's [`Layer::removed_rules`].
    pub removed_rules: u32,
    /// A hash of where and how often the rule grows, and of its scales and tints.
    pub conditions: u32,
}

impl RuleIdentity {
    pub fn new(layer: &Layer, rule: &Rule) -> Self {
        let (bands, mut conditions) = ([&rule.slope, &rule.height].into_iter(), crc32fast::Hasher::new());
        let edges = bands.chain(rule.maps.values()).flat_map(|band| [band.min, band.max]);
        let numbers = edges.chain(rule.scale).chain([rule.chance, rule.patch.map_or(1.0, |patch| patch.cover)]);
        let numbers = numbers.chain(rule.tints.into_iter().flat_map(|tint| tint.to_array()));
        numbers.for_each(|number| conditions.update(&number.to_le_bytes()));
        rule.biomes.iter().chain(rule.maps.keys()).for_each(|name| conditions.update(name.as_bytes()));
        Self {
            layer_key: layer.key,
            key: rule.key,
            generation: rule.generation.max(1),
            is_key_permanent: rule.is_key_permanent,
            layer_name: layer.name.clone(),
            name: rule.name.clone(),
            removed_rules: layer.removed_rules,
            conditions: conditions.finalize(),
        }
    }
}
