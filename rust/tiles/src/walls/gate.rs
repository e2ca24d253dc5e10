//! A gate, and how it moves from one tick to the next.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::Structure;
use crate::paths::Barrier;
use crate::{Alliances, Player};

/// The ticks in a second.
pub const TICK_RATE: u32 = 20;
/// The ticks from shut to open.
pub const SWING_TICKS: u8 = 12;
/// The ticks for which a gate stays open after the last friend has gone.
pub(super) const WAIT_TICKS: u8 = TICK_RATE as u8;
/// The tiles from the doorway within which a friend opens a gate.
pub(super) const OPENING_RANGE: i32 = 2;

/// How a gate behaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum Mode {
    /// It opens for friends.
    #[default]
    Automatic,
    /// It shuts, and opens for nobody.
    Locked,
    /// It opens, and stays so.
    HeldOpen,
}

impl Mode {
    /// Every mode, in order.
    pub const ALL: [Self; 3] = [Self::Automatic, Self::Locked, Self::HeldOpen];
}

/// A unit on the ground.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    /// The unit's tile.
    pub tile: IVec2,
    /// A unit with no player opens no gate, but no gate closes on it.
    pub player: Option<Player>,
}

/// Four tiles in a row: a post, a doorway of two, and a post.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Gate {
    /// Its least tile.
    pub(super) first: [i32; 2],
    /// Whether its row is along Z, and not along X.
    pub is_along_z: bool,
    /// Whose it is, and its state of repair.
    pub structure: Structure,
    /// How the gate behaves.
    pub mode: Mode,
    /// From 0, when it is shut, to [`SWING_TICKS`].
    pub swing: u8,
    /// The ticks left before it closes.
    pub(super) wait: u8,
    /// Each post's broken sides.
    pub(super) broken_sides: [u8; 2],
}

impl Gate {
    /// The gate's four tiles, in order.
    pub fn tiles(&self) -> [IVec2; 4] {
        Self::tiles_from(self.first.into(), self.is_along_z)
    }

    /// The tiles of a gate whose least tile is `first`.
    pub fn tiles_from(first: IVec2, is_along_z: bool) -> [IVec2; 4] {
        [0, 1, 2, 3].map(|step| first.saturating_add(if is_along_z { IVec2::Y } else { IVec2::X } * step))
    }

    /// The two tiles in the middle.
    pub fn doorway(&self) -> [IVec2; 2] {
        [self.tiles()[1], self.tiles()[2]]
    }

    /// Which of its posts is on that tile, if either is.
    pub(super) fn post(&self, tile: IVec2) -> Option<usize> {
        self.tiles().into_iter().step_by(3).position(|own| own == tile)
    }

    /// Whether it can be walked through.
    pub fn is_open(&self) -> bool {
        self.swing == SWING_TICKS
    }

    /// What a path meets in the doorway.
    pub fn barrier(&self) -> Barrier {
        match self.mode {
            _ if self.is_open() => Barrier::OpenDoor,
            Mode::Automatic | Mode::HeldOpen if self.structure.is_finished() => {
                Barrier::ClosedDoor(self.structure.owner)
            }
            _ => Barrier::Wall,
        }
    }

    /// Advances the gate by one tick. `units` includes every unit within [`OPENING_RANGE`].
    pub(super) fn tick(&mut self, units: &[Unit], alliances: &Alliances) {
        let [min, max] = self.doorway();
        let within = |reach: i32| units.iter().filter(move |own| own.tile.clamp(min - reach, max + reach) == own.tile);
        let is_called = self.mode == Mode::Automatic
            && within(OPENING_RANGE).any(|own| alliances.are_friends(self.structure.owner, own.player));
        let is_wanted = is_called || self.mode == Mode::Automatic && self.wait > 0 || self.mode == Mode::HeldOpen;
        let is_in_the_way = self.swing > 0 && within(0).next().is_some();
        self.wait = if is_called { WAIT_TICKS } else { self.wait.saturating_sub(1) };
        let opens = is_in_the_way || is_wanted && self.structure.is_finished();
        self.swing = if opens { (self.swing + 1).min(SWING_TICKS) } else { self.swing.saturating_sub(1) };
    }
}
