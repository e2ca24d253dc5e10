//! Players, and who is allied with whom.

use serde::{Deserialize, Serialize};

/// A player, who owns walls and gives orders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(try_from = "i64", into = "i64")]
pub struct Player(u8);

/// A number that is no player's.
#[derive(Debug, thiserror::Error)]
#[error("player cannot be {0}: it must be from 0 to {last}", last = Player::COUNT - 1)]
pub struct NoPlayer(i64);

impl Player {
    /// How many there can be. Each has one of Godot's 32 navigation layers, which leaves eight to the game.
    pub const COUNT: usize = 24;

    /// The player's number, from 0.
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Every player, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// Like `try_from`, but -1 is nobody, who has no friends.
    pub fn or_nobody(number: i64) -> Result<Option<Self>, NoPlayer> {
        (number != -1).then(|| number.try_into()).transpose()
    }
}

impl TryFrom<i64> for Player {
    type Error = NoPlayer;

    fn try_from(number: i64) -> Result<Self, NoPlayer> {
        if (0..Self::COUNT as i64).contains(&number) { Ok(Self(number as u8)) } else { Err(NoPlayer(number)) }
    }
}

impl From<Player> for i64 {
    fn from(player: Player) -> Self {
        player.0.into()
    }
}

/// Who is allied with whom. An alliance is mutual, but not transitive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Alliances([u32; Player::COUNT]);

impl Alliances {
    /// Makes or ends an alliance.
    pub fn set(&mut self, one: Player, other: Player, are_allied: bool) {
        for (own, ally) in [(one, other), (other, one)] {
            let allies = &mut self.0[own.index()];
            *allies = *allies & !(1 << ally.0) | u32::from(are_allied) << ally.0;
        }
    }

    /// Every alliance that either has.
    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|player| self.0[player] | other.0[player]))
    }

    /// A bit set of the player and each ally.
    pub fn friends(&self, player: Option<Player>) -> u32 {
        player.map_or(0, |own| (self.0[own.index()] | 1 << own.0) & ((1 << Player::COUNT) - 1))
    }

    /// Whether the two are one player, or allies.
    pub fn are_friends(&self, one: Player, other: Option<Player>) -> bool {
        self.friends(other) & 1 << one.0 != 0
    }
}
