//! What a save records about each variant, so that it can find the variant again after an update to the game.

use serde::{Deserialize, Serialize};
use strewn_geometry::Footprint;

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
    pub(crate) settings: u32,
    pub(crate) unseeded: u32,
    pub(crate) origin: u32,
    pub(crate) name: u32,
    pub(crate) is_named: bool,
    /// A member of one of the rule's groups. Unrelated groups share members, so a member does not identify its rule.
    pub(crate) is_member: bool,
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
