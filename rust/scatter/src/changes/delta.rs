//! A game's latest edits, as bytes for other players. Deltas may arrive in any order, and more than once.

use serde::{Deserialize, Serialize};
use strewn_geometry::envelope::{Envelope, EnvelopeError};

use super::{Harvest, Planted};

const ENVELOPE: Envelope = Envelope { signature: b"STREWNDL", version: 1, maker: "take_delta" };

/// One edit. Deltas hold these fields, in this order.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq)]
pub struct Edit {
    /// The keys of the piece's layer and rule.
    pub rule: (u8, u32),
    /// What was done.
    pub kind: EditKind,
}

/// What was done to a piece.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq)]
pub enum EditKind {
    /// The piece with that id was removed or restored.
    Harvest(u64, Harvest),
    /// A piece of that variant was planted, with that serial number.
    Plant(u8, u32, Planted),
}

/// Some edits to one world.
#[derive(Debug, Deserialize, Serialize, PartialEq)]
pub struct Delta {
    /// The world's.
    pub seed: u64,
    /// In the order in which they were made.
    pub edits: Vec<Edit>,
}

impl Delta {
    /// To be sent.
    pub fn to_bytes(&self) -> Vec<u8> {
        ENVELOPE.write(self)
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, EnvelopeError> {
        ENVELOPE.read(bytes)
    }
}

/// Who makes a placer's edits, and when.
#[derive(Clone, Debug, Default)]
pub struct Editor {
    /// From 1 to 64, and different for each player. At 0 no edit is noted.
    pub author: u8,
    /// The game's clock.
    pub clock: f64,
    /// The edits that have been made since these were last taken.
    pub edits: Vec<Edit>,
}
