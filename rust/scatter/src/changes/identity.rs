//! What a save records about each rule, so that it can find the rule again after an update to the game.

use serde::{Deserialize, Serialize};

use crate::rules::{Layer, Rule};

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
