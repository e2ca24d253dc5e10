//! Changes as bytes, in version 3 of the format. Saved games hold the fields of each `Stored` type, in order.
//!
//! Version 2 differs only in having no harvests, so it is read with `()` for them, which takes no bytes.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strewn_geometry::envelope::{Envelope, EnvelopeError};

use super::VariantIdentity;
use super::harvests::{Harvest, Harvests};
use super::identity::RuleIdentity;
use super::plantings::{Planted, Plantings, SERIAL_BITS};
use super::removals::{Layout, Removals};
use super::world::{RuleChanges, VariantKeys, World};
use super::{Changes, version_1};
use crate::limits;
use crate::piece_id::PieceId;
use crate::rules::PLACEMENT_VERSION;

pub(super) const ENVELOPE: Envelope = Envelope { signature: b"STREWNCH", version: 3, maker: "save_changes" };

/// For each layout, the step from each removed id to the next, starting at zero, and its member's hash.
/// Small numbers take few bytes.
pub(super) type StoredRemovals = BTreeMap<Layout, Vec<(u64, u32)>>;
/// Each with its serial number.
pub(super) type StoredPlantings = Vec<(u32, Planted)>;

#[derive(Deserialize, Serialize)]
pub(super) struct Stored<H = StoredHarvests> {
    pub placement_version: u32,
    /// The seed that the scatter had.
    pub seed: u64,
    pub worlds: BTreeMap<u64, StoredWorld<H>>,
}

#[derive(Default, Deserialize, Serialize)]
pub(super) struct StoredWorld<H = StoredHarvests> {
    pub last_serial: u32,
    pub rules: Vec<StoredRule<H>>,
    pub dormant_rules: Vec<StoredRule<H>>,
    pub unfiled_removals: StoredRemovals,
    pub unfiled_plantings: BTreeMap<VariantKeys, StoredPlantings>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct StoredRule<H = StoredHarvests> {
    identity: RuleIdentity,
    removed: StoredRemovals,
    harvests: H,
    variants: Vec<(VariantIdentity, StoredPlantings)>,
    dormant_variants: Vec<(VariantIdentity, StoredPlantings)>,
}

#[derive(Default, Deserialize, Serialize)]
pub(super) struct StoredHarvests {
    /// Its world's.
    is_shared: bool,
    /// Each with its piece's layout, id and member's hash.
    all: Vec<(Layout, u64, u32, Harvest)>,
}

impl From<()> for StoredHarvests {
    fn from((): ()) -> Self {
        Self::default()
    }
}

fn damaged(how: &str) -> EnvelopeError {
    EnvelopeError::Damaged(how.into())
}

fn write_removals(sets: &BTreeMap<Layout, Removals>) -> StoredRemovals {
    let step = |last: &mut u64, (id, member): (PieceId, u32)| Some((id.0 - std::mem::replace(last, id.0), member));
    let sets = sets.iter().filter(|(_, removed)| removed.len() > 0);
    sets.map(|(&layout, removed)| (layout, removed.iter().scan(0, step).collect())).collect()
}

fn read_removals(stored: StoredRemovals) -> Result<BTreeMap<Layout, Removals>, EnvelopeError> {
    let read = |(layout, steps): (Layout, Vec<(u64, u32)>)| {
        let (mut removed, mut last) = (Removals::default(), (PieceId(0), 0));
        for (step, member) in steps {
            let removal = (PieceId(last.0.0.saturating_add(step)), member);
            if removal <= last || removal.0.address().is_none_or(|address| address.layer_key != layout.0) {
                return Err(damaged("a removed id names no piece"));
            }
            removed.insert(removal);
            last = removal;
        }
        Ok((layout, removed))
    };
    stored.into_iter().map(read).collect()
}

/// Reads the plantings of one world, by variant.
fn read_plantings<K, C: FromIterator<(K, Plantings)>>(
    stored: impl IntoIterator<Item = (K, StoredPlantings)>,
    last_serial: u32,
) -> Result<C, EnvelopeError> {
    let read = |(variant, pieces): (K, StoredPlantings)| {
        let mut plantings = Plantings::default();
        for (serial, planted) in pieces {
            planted.check().map_err(|error| damaged(&format!("of a planted piece, {error}")))?;
            if !(1..=last_serial).contains(&serial) {
                return Err(damaged("a planted piece has no id"));
            }
            plantings.insert(serial, planted);
        }
        Ok((variant, plantings))
    };
    stored.into_iter().map(read).collect()
}

impl StoredRule {
    /// In an order that the order of the game's layers and rules does not change.
    fn write_all<'a>(rules: impl Iterator<Item = &'a Arc<RuleChanges>>, is_shared: bool) -> Vec<Self> {
        let write = |all: &[(VariantIdentity, Plantings)]| {
            all.iter().map(|(identity, planted)| (*identity, planted.iter().collect())).collect()
        };
        let stored = rules.map(|rule| Self {
            identity: rule.identity.clone(),
            removed: write_removals(&rule.removed),
            harvests: StoredHarvests {
                is_shared,
                all: (rule.harvests.iter())
                    .flat_map(|(&layout, all)| all.iter().map(move |((id, member), own)| (layout, id.0, member, own)))
                    .collect(),
            },
            variants: write(&rule.variants),
            dormant_variants: write(&rule.dormant_variants),
        });
        let mut stored: Vec<Self> = stored.collect();
        stored.sort_by(|a, b| a.identity.cmp(&b.identity));
        stored
    }
}

impl<H: Into<StoredHarvests>> StoredRule<H> {
    fn read(self, last_serial: u32, is_shared: &mut bool) -> Result<Arc<RuleChanges>, EnvelopeError> {
        let stored = self.harvests.into();
        *is_shared |= stored.is_shared;
        let mut harvests = BTreeMap::<_, Harvests>::new();
        for (layout, id, member, harvest) in stored.all {
            let is_of_layer = PieceId(id).address().map_or(0, |address| address.layer_key) == layout.0;
            (harvest.is_valid() && is_of_layer)
                .then_some(())
                .ok_or_else(|| damaged("a removal has no time or no piece"))?;
            harvests.entry(layout).or_default().set((PieceId(id), member), Some(harvest));
        }
        Ok(Arc::new(RuleChanges {
            harvests,
            identity: self.identity,
            removed: read_removals(self.removed)?,
            variants: read_plantings(self.variants, last_serial)?,
            dormant_variants: read_plantings(self.dormant_variants, last_serial)?,
        }))
    }
}

impl StoredWorld {
    fn write(world: &World) -> Self {
        if world.is_empty() {
            return Self { last_serial: world.last_serial, ..Self::default() };
        }
        let unfiled = world.unfiled_plantings.iter().map(|(&keys, planted)| (keys, planted.iter().collect()));
        Self {
            last_serial: world.last_serial,
            rules: StoredRule::write_all(world.layers.iter().flatten(), world.is_shared),
            dormant_rules: StoredRule::write_all(world.dormant.iter(), world.is_shared),
            unfiled_removals: write_removals(&world.unfiled_removals),
            unfiled_plantings: unfiled.collect(),
        }
    }
}

impl<H: Into<StoredHarvests>> StoredWorld<H> {
    fn read(self) -> Result<World, EnvelopeError> {
        let (last_serial, mut is_shared) = (self.last_serial, false);
        let mut read = |rules: Vec<StoredRule<H>>| {
            rules.into_iter().map(|rule| rule.read(last_serial, &mut is_shared)).collect::<Result<_, _>>()
        };
        let world = World {
            layers: vec![read(self.rules)?],
            dormant: read(self.dormant_rules)?,
            unfiled_removals: read_removals(self.unfiled_removals)?,
            unfiled_plantings: read_plantings(self.unfiled_plantings, last_serial)?,
            last_serial,
            is_shared,
        };
        if world.plantings().map(Plantings::len).sum::<usize>() > limits::PLANTED_PIECES
            || last_serial >= 1 << SERIAL_BITS
        {
            return Err(damaged("too many pieces are planted"));
        }
        Ok(world)
    }
}

impl Changes {
    /// The same changes to the same rules always give the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let worlds = self.other_worlds.iter().chain([(&self.seed, &self.world)]);
        let worlds = worlds.map(|(&seed, world)| (seed, StoredWorld::write(world))).collect();
        ENVELOPE.write(&Stored { placement_version: PLACEMENT_VERSION, seed: self.seed, worlds })
    }

    /// Reads what [`Self::to_bytes`] wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, EnvelopeError> {
        match ENVELOPE.version_of(bytes)? {
            1 => Self::read(version_1::migrate(bytes)?),
            2 => Self::read::<()>(Envelope { version: 2, ..ENVELOPE }.read(bytes)?),
            _ => Self::read::<StoredHarvests>(ENVELOPE.read(bytes)?),
        }
    }

    fn read<H: Into<StoredHarvests>>(stored: Stored<H>) -> Result<Self, EnvelopeError> {
        if stored.placement_version > PLACEMENT_VERSION {
            return Err(EnvelopeError::Newer);
        }
        let worlds = stored.worlds.into_iter().map(|(seed, world)| Ok((seed, world.read()?)));
        let mut others: BTreeMap<u64, World> = worlds.collect::<Result<_, _>>()?;
        let world = others.remove(&stored.seed).unwrap_or_default();
        let mut changes = Self { world, other_worlds: others.into(), ..Self::new(stored.seed) };
        changes.measure_plantings();
        Ok(changes)
    }
}
