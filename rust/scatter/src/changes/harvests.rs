//! When each piece was removed, and how often. That decides when it grows back, and merges several players' edits in any order.

use imbl::{OrdMap, OrdSet};
use serde::{Deserialize, Serialize};

use super::removals::Removal;

/// What is in a piece's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The piece.
    Standing,
    /// Its rule's remains, if it has any.
    Removed,
    /// Nothing, for its remains have been removed too.
    Cleared,
}

/// The state of one piece. Saves and deltas hold these fields, in this order.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, PartialEq)]
pub struct Harvest {
    /// Counts through the three stages, round and round. It never goes down, so of two states the higher is the later.
    pub version: u32,
    /// The game's clock when it was removed, or 0 if its rule does not grow back.
    pub time: f64,
}

impl Harvest {
    /// That of a removed piece that has no record.
    pub const REMOVED: Self = Self { version: 1, time: 0.0 };

    /// What is in its place.
    pub fn stage(self) -> Stage {
        [Stage::Standing, Stage::Removed, Stage::Cleared][self.version as usize % 3]
    }

    /// After the piece, or else its remains, is removed at `time`.
    pub(crate) fn removed(self, time: f64) -> Self {
        Self { version: self.version + 1, time: if self.stage() == Stage::Standing { time } else { self.time } }
    }

    /// After the piece is back.
    pub(crate) fn restored(self) -> Self {
        Self { version: self.version.next_multiple_of(3), time: 0.0 }
    }

    /// Whether it replaces `other`. Of two removals at once, the earlier counts.
    pub(crate) fn outranks(self, other: Self) -> bool {
        self.version > other.version || self.version == other.version && self.time < other.time
    }

    /// Whether it can have come from a game.
    pub(crate) fn is_valid(self) -> bool {
        self.version < 1 << 31 && self.time.is_sign_positive() && self.time <= crate::limits::CLOCK.max
    }
}

/// The records of one rule's pieces. A copy is cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Harvests {
    by_piece: OrdMap<Removal, Harvest>,
    /// The pieces that are not standing. The bits of times that are not negative are in order.
    by_time: OrdSet<(u64, Removal)>,
}

impl Harvests {
    pub fn get(&self, piece: Removal) -> Option<Harvest> {
        self.by_piece.get(&piece).copied()
    }

    pub fn set(&mut self, piece: Removal, harvest: Option<Harvest>) {
        self.by_piece.remove(&piece).into_iter().for_each(|old| _ = self.by_time.remove(&(old.time.to_bits(), piece)));
        self.by_piece.extend(harvest.map(|new| (piece, new)));
        self.by_time
            .extend(harvest.filter(|new| new.stage() != Stage::Standing).map(|new| (new.time.to_bits(), piece)));
    }

    pub fn iter(&self) -> impl Iterator<Item = (Removal, Harvest)> {
        self.by_piece.iter().map(|(&piece, &harvest)| (piece, harvest))
    }

    pub fn removed_count(&self) -> usize {
        self.by_time.len()
    }

    /// The pieces that were removed at `time` or before.
    pub fn removed_by(&self, time: f64) -> impl Iterator<Item = Removal> {
        self.by_time.iter().take_while(move |(bits, _)| f64::from_bits(*bits) <= time).map(|&(_, piece)| piece)
    }
}
