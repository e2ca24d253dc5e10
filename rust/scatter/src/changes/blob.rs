//! Changes as bytes: the fields of [`Stored`], sealed.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Changes, Planted, SERIAL_BITS, SHARDS, shard};
use crate::limits;
use crate::place::PieceId;
use crate::rules::PLACEMENT_VERSION;
use crate::sealed::{BlobError, Seal};

const SEAL: Seal = Seal { signature: b"STREWNCH", version: 1, maker: "save_changes" };

/// Saved games hold these fields, in this order.
#[derive(Deserialize, Serialize)]
struct Stored {
    placement_version: u32,
    seed: u64,
    spacings: BTreeMap<u8, f64>,
    /// From each removed id to the next, starting at zero. Small numbers take few bytes.
    steps: Vec<u64>,
    last_serial: u32,
    /// Each with its serial number.
    planted: Vec<(u32, Planted)>,
}

impl Changes {
    /// The same changes always give the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut ids: Vec<u64> = self.removed.iter().flat_map(|list| list.iter().map(|id| id.0)).collect();
        ids.sort_unstable();
        let keys: Vec<u8> = ids.chunk_by(|a, b| layer_key(*a) == layer_key(*b)).map(|run| layer_key(run[0])).collect();
        let planted = self.planted.values().flat_map(|tile| tile.iter());
        let stored = Stored {
            placement_version: PLACEMENT_VERSION,
            seed: self.seed,
            spacings: self
                .spacings
                .iter()
                .filter(|(key, _)| keys.contains(key))
                .map(|(&key, &spacing)| (key, spacing))
                .collect(),
            steps: ids.iter().scan(0, |last, &id| Some(id - std::mem::replace(last, id))).collect(),
            last_serial: self.last_serial,
            planted: planted.map(|(id, &planted)| ((id.0 % (1 << SERIAL_BITS)) as u32, planted)).collect(),
        };
        SEAL.close(&stored)
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BlobError> {
        let damaged = |how: &str| BlobError::Damaged(how.into());
        let stored: Stored = SEAL.open(bytes)?;
        if stored.placement_version > PLACEMENT_VERSION {
            return Err(BlobError::Newer);
        }
        if stored.planted.len() > limits::PLANTED_PIECES || stored.last_serial >= 1 << SERIAL_BITS {
            return Err(damaged("too many pieces are planted"));
        }

        let (mut lists, mut id) = (vec![Vec::new(); if stored.steps.is_empty() { 0 } else { SHARDS }], PieceId(0));
        for &step in &stored.steps {
            id = PieceId(id.0.saturating_add(step));
            if step == 0 || id.address().is_none_or(|address| !stored.spacings.contains_key(&address.layer_key)) {
                return Err(damaged("a removed id names no piece"));
            }
            lists[shard(id)].push(id);
        }
        let (Stored { seed, spacings, last_serial, .. }, removed) =
            (&stored, lists.into_iter().map(Arc::new).collect());
        let mut changes = Self { spacings: spacings.clone(), removed, last_serial: *last_serial, ..Self::new(*seed) };
        for &(serial, planted) in &stored.planted {
            planted.check().map_err(|error| damaged(&format!("of a planted piece, {error}")))?;
            if !(1..=*last_serial).contains(&serial) {
                return Err(damaged("a planted piece has no id"));
            }
            changes.insert(planted, serial);
        }
        Ok(changes)
    }
}

fn layer_key(id: u64) -> u8 {
    PieceId(id).address().map_or(0, |address| address.layer_key)
}
