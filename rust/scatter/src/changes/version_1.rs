//! Migrates version 1 of the format, which named a planted piece's rule by its key alone and a removal's not at all.
//!
//! Its changes start unfiled. Binding files a planting under the rule that has its keys, and
//! [`crate::place::Placer::file_removals`] files a removal under the rule that claims its slot.

use std::collections::BTreeMap;

use serde::Deserialize;
use strewn_geometry::envelope::{Envelope, EnvelopeError};

use super::blob::{ENVELOPE, Stored, StoredWorld};
use super::plantings::Planted;
use super::world::VariantKeys;
use crate::piece_id::PieceId;
use crate::rules::{Layer, Rule};

impl Layer {
    /// False if `rule` was added to stored rules by a later Strewn, so that no save in version 1 can mean it.
    pub(crate) fn may_date_from_version_1(&self, rule: &Rule) -> bool {
        // A script's rules are given their keys in each run, and a copy of them looks as stored rules do.
        let is_all_new = || self.rules.iter().all(|own| own.generation > 0);
        rule.generation == 0 || !rule.is_key_permanent || rule.generation == 1 && is_all_new()
    }
}

/// Saved games hold these fields, in this order.
#[derive(Deserialize)]
struct Version1 {
    placement_version: u32,
    seed: u64,
    /// Of each layer with removals, by key.
    spacings: BTreeMap<u8, f64>,
    /// From each removed id to the next, starting at zero.
    steps: Vec<u64>,
    last_serial: u32,
    /// Each with its serial number.
    planted: Vec<(u32, VariantKeys, Planted)>,
}

pub(super) fn migrate(bytes: &[u8]) -> Result<Stored, EnvelopeError> {
    let old: Version1 = Envelope { version: 1, ..ENVELOPE }.read(bytes)?;
    let (mut world, mut id) = (StoredWorld { last_serial: old.last_serial, ..StoredWorld::default() }, 0_u64);
    for step in old.steps {
        id = id.saturating_add(step);
        let layout = PieceId(id).address().and_then(|address| old.spacings.get_key_value(&address.layer_key));
        let (&key, spacing) = layout.ok_or_else(|| EnvelopeError::Damaged("a removed id names no piece".into()))?;
        let steps = world.unfiled_removals.entry((key, spacing.to_bits())).or_default();
        steps.push((if steps.is_empty() { id } else { step }, 0));
    }
    for (serial, keys, planted) in old.planted {
        world.unfiled_plantings.entry(keys).or_default().push((serial, planted));
    }
    Ok(Stored { placement_version: old.placement_version, seed: old.seed, worlds: [(old.seed, world)].into() })
}
