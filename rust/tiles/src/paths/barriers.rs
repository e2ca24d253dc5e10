//! The walls, doors and alliances that several writers keep in one grid.
//!
//! Each writer's entries are stored apart, so no writer can undo another's. A tile admits a player only if every barrier on the
//! tile does. A writer's doors follow that writer's alliances and the game's. The game's doors follow every writer's alliances.

use std::collections::BTreeMap;

use glam::IVec2;

use crate::{Alliances, Player};

/// What has been built on a tile, as searches see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    /// Nothing.
    None,
    /// A wall, or a door that is locked.
    Wall,
    /// A door that anyone can pass.
    OpenDoor,
    /// A door that is closed, and will open for this player and any ally.
    ClosedDoor(Player),
}

/// Identifies the owner of some barriers and alliances in a grid, such as one set of walls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Writer(u64);

impl Writer {
    /// The game's own calls on the grid. Every grid has this writer.
    pub const GAME: Self = Self(0);
}

/// A set of travellers: one bit for each player, and one more for a unit that is nobody's.
pub type Travellers = u32;

pub const EVERYONE: Travellers = (2 << Player::COUNT) - 1;

pub struct Barriers {
    /// Includes tiles that are off the map.
    tiles: BTreeMap<([i32; 2], Writer), Barrier>,
    /// The alliances that each current writer has set.
    alliances: BTreeMap<Writer, Alliances>,
    last_writer: u64,
    /// For each player, the first player to whom all doors are the same. The two share flow fields.
    representatives: [usize; Player::COUNT],
}

impl Default for Barriers {
    fn default() -> Self {
        Self {
            tiles: BTreeMap::new(),
            alliances: [(Writer::GAME, Alliances::default())].into(),
            last_writer: 0,
            representatives: std::array::from_fn(|index| index),
        }
    }
}

impl Barriers {
    pub fn new_writer(&mut self) -> Writer {
        self.last_writer += 1;
        Writer(self.last_writer)
    }

    pub fn set(&mut self, writer: Writer, tile: IVec2, barrier: Barrier) {
        match barrier {
            Barrier::None => self.tiles.remove(&(tile.to_array(), writer)),
            _ => self.tiles.insert((tile.to_array(), writer), barrier),
        };
    }

    /// Removes a writer's barriers, and gives the tiles that had one.
    pub fn clear(&mut self, writer: Writer) -> Vec<IVec2> {
        self.tiles.extract_if(.., |(_, own), _| *own == writer).map(|((tile, _), _)| tile.into()).collect()
    }

    /// Every tile that has a barrier.
    pub fn tiles(&self) -> Vec<IVec2> {
        self.tiles.keys().map(|&(tile, _)| tile.into()).collect()
    }

    /// The tiles whose barriers depend on alliances.
    pub fn closed_doors(&self) -> Vec<IVec2> {
        let doors = self.tiles.iter().filter(|(_, barrier)| matches!(barrier, Barrier::ClosedDoor(_)));
        doors.map(|(&(tile, _), _)| tile.into()).collect()
    }

    /// The alliances that `writer` itself has set.
    pub fn alliances(&self, writer: Writer) -> Alliances {
        self.alliances.get(&writer).copied().unwrap_or_default()
    }

    /// With None, forgets the writer. Returns whether any door may now admit other players.
    pub fn set_alliances(&mut self, writer: Writer, alliances: Option<Alliances>) -> bool {
        let old = match alliances {
            Some(new) => self.alliances.insert(writer, new),
            None => self.alliances.remove(&writer),
        };
        if old == alliances {
            return false;
        }
        let in_force: Vec<Alliances> = self.alliances.keys().map(|&writer| self.in_force(writer)).collect();
        let friends: Vec<Vec<u32>> =
            Player::all().map(|player| in_force.iter().map(|own| own.friends(Some(player))).collect()).collect();
        let first_alike = |index: usize| friends.iter().position(|other| *other == friends[index]).unwrap_or(index);
        let old_representatives = std::mem::replace(&mut self.representatives, std::array::from_fn(first_alike));
        old.unwrap_or_default() != alliances.unwrap_or_default() || old_representatives != self.representatives
    }

    /// The alliances that the doors of `writer` follow.
    fn in_force(&self, writer: Writer) -> Alliances {
        match writer {
            Writer::GAME => self.alliances.values().fold(Alliances::default(), |all, &own| all.union(own)),
            _ => self.alliances(writer).union(self.alliances(Writer::GAME)),
        }
    }

    /// The bit that stands for `player` in searches.
    pub fn traveller(&self, player: Option<Player>) -> Travellers {
        1 << player.map_or(Player::COUNT, |player| self.representatives[player.index()])
    }

    /// Who may pass all the barriers on `tile`. None if the tile has no barrier.
    pub fn admitted(&self, tile: IVec2) -> Option<Travellers> {
        let on_tile = self.tiles.range((tile.to_array(), Writer::GAME)..=(tile.to_array(), Writer(u64::MAX)));
        let each = on_tile.map(|(&(_, writer), barrier)| match *barrier {
            Barrier::None | Barrier::OpenDoor => EVERYONE,
            Barrier::Wall => 0,
            Barrier::ClosedDoor(owner) => {
                let alliances = self.in_force(writer);
                let friends = Player::all().filter(|&player| alliances.are_friends(owner, Some(player)));
                friends.map(|player| 1 << player.index()).sum()
            }
        });
        each.reduce(|all, own| all & own)
    }
}
