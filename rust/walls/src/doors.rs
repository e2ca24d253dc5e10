//! How a gate's state is shown by its door.

use glam::IVec2;
use strewn_tiles::Player;
use strewn_tiles::paths::Barrier;
use strewn_tiles::walls::{SWING_TICKS, TICK_RATE, Walls};

/// The navigation layers below the players', which are left for the game.
const FREE_LAYERS: u32 = 32 - Player::COUNT as u32;

/// What a door needs to know of its gate.
#[derive(Clone, Copy, PartialEq)]
pub struct DoorState {
    /// From 0 when shut to 1 when open.
    pub open: f32,
    /// The layers of the players who may pass.
    pub navigation_layers: u32,
}

impl DoorState {
    /// The state of the gate on `tile`, if there is one.
    pub fn of(walls: &Walls, tile: IVec2) -> Option<Self> {
        let gate = walls.gate(tile)?;
        let navigation_layers = match gate.barrier() {
            Barrier::ClosedDoor(owner) => walls.alliances_in_force().friends(Some(owner)) << FREE_LAYERS,
            Barrier::Wall => 0,
            Barrier::OpenDoor | Barrier::None => u32::MAX,
        };
        Some(Self { open: f32::from(gate.swing) / f32::from(SWING_TICKS), navigation_layers })
    }

    /// The navigation layers of a player's agents: the first, and the player's own.
    pub fn agent_layers(player: Player) -> u32 {
        1 | 1 << (FREE_LAYERS as usize + player.index())
    }

    /// How far open to draw a door that was `drawn` so far open `seconds` ago. The door moves smoothly, about a tick behind its gate.
    pub fn interpolate(self, drawn: f32, seconds: f32) -> f32 {
        let (step, most_lag) = (seconds * TICK_RATE as f32 / f32::from(SWING_TICKS), 1.5 / f32::from(SWING_TICKS));
        self.open.clamp(drawn - step, drawn + step).clamp(self.open - most_lag, self.open + most_lag)
    }
}
