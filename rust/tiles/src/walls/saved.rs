//! Walls as bytes: a mark, a version, the state as Postcard, and a CRC-32 of all that.

use serde::{Deserialize, Serialize};

use super::gate::WAIT_TICKS;
use super::{FINISHED, Gate, MOST, SWING_TICKS, TIERS, Wall, Walls, Works, is_in_reach};
use crate::{Alliances, Player};

const MARK: [u8; 8] = *b"STREWALL";
const VERSION: u8 = 1;

/// Why bytes were refused.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum LoadError {
    #[error("they are not saved walls")]
    Foreign,
    #[error("they have version {0}, and this Strewn reads version {VERSION}")]
    Version(u8),
    #[error("they are damaged, or cut short")]
    Damaged,
}

#[derive(Deserialize, Serialize)]
struct Saved {
    alliances: Alliances,
    tiers: [u8; Player::COUNT],
    walls: Vec<([i32; 2], Wall)>,
    gates: Vec<Gate>,
}

impl Saved {
    /// None if no edits could have made it.
    fn restored(self, first_health: [u32; 2]) -> Option<Walls> {
        let mut all = Walls { first_health, alliances: self.alliances, tiers: self.tiers, ..Walls::default() };
        let is_sound = |tile: [i32; 2], works: &Works| is_in_reach(tile.into()) && works.progress <= FINISHED;
        let fits = self.walls.len() <= MOST[0] && self.gates.len() <= MOST[1];
        (fits && self.tiers.iter().all(|tier| (1..=TIERS).contains(tier))).then_some(())?;
        for (tile, wall) in self.walls {
            (is_sound(tile, &wall.works) && wall.shoulders < 16 && all.walls.insert(tile, wall).is_none())
                .then_some(())?;
        }
        for gate in self.gates {
            let can_move = is_sound(gate.first, &gate.works) && gate.swing <= SWING_TICKS && gate.wait <= WAIT_TICKS;
            (can_move && gate.tiles().iter().all(|&tile| all.works(tile).is_none())).then_some(())?;
            all.gates.insert(gate.first, gate);
        }
        Some(all)
    }
}

impl Walls {
    /// The same state always gives the same bytes, so players can compare them.
    pub fn save(&self) -> Vec<u8> {
        let (walls, gates) = (self.walls.clone().into_iter().collect(), self.gates().copied().collect());
        let saved = Saved { alliances: self.alliances, tiers: self.tiers, walls, gates };
        let mut bytes = [&MARK[..], &[VERSION], &postcard::to_allocvec(&saved).unwrap_or_default()].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Puts what was saved in place of what there is. After an error nothing has changed.
    pub fn load(&mut self, bytes: &[u8]) -> Result<(), LoadError> {
        let (&version, _) =
            bytes.strip_prefix(&MARK).ok_or(LoadError::Foreign)?.split_first().ok_or(LoadError::Damaged)?;
        if version != VERSION {
            return Err(LoadError::Version(version));
        }
        let whole = bytes.split_last_chunk().filter(|(own, sum)| crc32fast::hash(own).to_le_bytes() == **sum);
        let saved = whole.and_then(|(own, _)| postcard::from_bytes::<Saved>(own.get(MARK.len() + 1..)?).ok());
        let mut new = saved.and_then(|saved| saved.restored(self.first_health)).ok_or(LoadError::Damaged)?;
        new.note(self.tiles().chain(new.tiles()).collect::<Vec<_>>());
        new.changed.append(&mut self.changed);
        *self = Self { outside_alliances: self.outside_alliances, ..new };
        Ok(())
    }
}
