//! What a save records about each rule and variant, so that it can find them again after an update to the game.

use serde::{Deserialize, Serialize};
use strewn_geometry::Footprint;

use crate::rules::{Layer, Rule};

/// Three hashes of a variant's recipe, from the strictest to the loosest. Saves hold them.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct VariantIdentity {
    pub(super) settings: u32,
    pub(super) shape: u32,
    pub(super) name: u32,
    /// A member of one of the rule's groups. Unrelated groups share members, so a member does not identify its rule.
    pub(super) is_member: bool,
}

impl VariantIdentity {
    /// `settings` changes with any edit to the recipe. `shape` outlasts small edits, as a species and seed do.
    /// `name` says what kind of thing the recipe is, such as `plant/oak`.
    pub fn new(settings: &[u8], shape: &[u8], name: &str) -> Self {
        let [settings, shape, name] = [settings, shape, name.as_bytes()].map(crc32fast::hash);
        Self { settings, shape, name, is_member: false }
    }

    pub(crate) fn of_member(name: &str, footprint: &Footprint) -> Self {
        let shape = [name.as_bytes(), &Self::footprint_bytes(footprint)].concat();
        Self { is_member: true, ..Self::new(&shape, &shape, name) }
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
    pub layer_name: String,
    pub name: String,
    /// The layer's [`Layer::removed_rules`].
    pub removed_rules: u32,
    /// A hash of where and how often the rule grows.
    pub conditions: u32,
}

impl RuleIdentity {
    pub fn new(layer: &Layer, rule: &Rule) -> Self {
        let (bands, mut conditions) = ([&rule.slope, &rule.height].into_iter(), crc32fast::Hasher::new());
        let edges = bands.chain(rule.maps.values()).flat_map(|band| [band.min, band.max]);
        let numbers = edges.chain(rule.scale).chain([rule.chance, rule.patch.map_or(1.0, |patch| patch.cover)]);
        numbers.for_each(|number| conditions.update(&number.to_le_bytes()));
        rule.biomes.iter().chain(rule.maps.keys()).for_each(|name| conditions.update(name.as_bytes()));
        Self {
            layer_key: layer.key,
            key: rule.key,
            generation: rule.generation,
            layer_name: layer.name.clone(),
            name: rule.name.clone(),
            removed_rules: layer.removed_rules,
            conditions: conditions.finalize(),
        }
    }
}
