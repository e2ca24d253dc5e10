//! Saves and loads walls.

use serde::{Deserialize, Serialize};
use strewn_geometry::envelope::{Envelope, EnvelopeError};

use super::gate::WAIT_TICKS;
use super::{FINISHED, Gate, MOST, SWING_TICKS, Structure, TIERS, Wall, Walls, is_in_bounds};
use crate::{Alliances, Player};

const ENVELOPE: Envelope = Envelope { signature: b"STREWALL", version: 1, maker: "save_state" };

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
        let is_sound =
            |tile: [i32; 2], structure: &Structure| is_in_bounds(tile.into()) && structure.progress <= FINISHED;
        let fits = self.walls.len() <= MOST[0] && self.gates.len() <= MOST[1];
        (fits && self.tiers.iter().all(|tier| (1..=TIERS).contains(tier))).then_some(())?;
        for (tile, wall) in self.walls {
            (is_sound(tile, &wall.structure) && wall.broken_sides < 16 && !all.walls.contains_key(&tile))
                .then_some(())?;
            all.walls.insert(tile, wall);
        }
        for gate in self.gates {
            let can_move =
                is_sound(gate.first, &gate.structure) && gate.swing <= SWING_TICKS && gate.wait <= WAIT_TICKS;
            (can_move && gate.tiles().iter().all(|&tile| all.structure(tile).is_none())).then_some(())?;
            all.gates.insert(gate.first, gate);
        }
        Some(all)
    }
}

impl Walls {
    /// The same state always gives the same bytes, so players can compare them.
    pub fn save(&self) -> Vec<u8> {
        let (walls, gates) =
            (self.walls.iter().map(|(&tile, &wall)| (tile, wall)).collect(), self.gates().copied().collect());
        ENVELOPE.write(&Saved { alliances: self.alliances, tiers: self.tiers, walls, gates })
    }

    /// Puts what was saved in place of what there is. After an error nothing has changed.
    pub fn load(&mut self, bytes: &[u8]) -> Result<(), EnvelopeError> {
        let restored = ENVELOPE.read::<Saved>(bytes)?.restored(self.first_health);
        let mut new = restored.ok_or_else(|| EnvelopeError::Damaged("no edits could have made these walls".into()))?;
        new.note(self.tiles().chain(new.tiles()).collect::<Vec<_>>());
        new.changed.append(&mut self.changed);
        *self = Self { outside_alliances: self.outside_alliances, ..new };
        Ok(())
    }
}
