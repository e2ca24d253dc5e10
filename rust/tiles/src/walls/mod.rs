//! The walls and gates on a map: who owns them, how they join, and their health. All of it is whole numbers, so players in
//! lockstep agree.

mod gate;
mod saved;
mod sight;

use std::collections::{BTreeMap, BTreeSet};

use glam::IVec2;
use serde::{Deserialize, Serialize};

pub use gate::{Gate, Mode, SWING_TICKS, TICK_RATE, Unit};
pub use sight::{Decoration, Role, SIDES, Seat, Sight, line};

use crate::paths::Barrier;
use crate::{Alliances, Player};

/// No tile is farther than this from the origin, along X or Z.
pub const FARTHEST: i32 = 16_384;
/// The most walls, and the most gates.
pub const MOST: [usize; 2] = [65_536, 1_024];
/// The highest tier. The first is 1.
pub const TIERS: u8 = 3;
/// The progress of what is finished.
pub const FINISHED: u16 = 1000;
/// Damage is counted in these parts of a first-tier point. Each tier divides it, so an upgrade keeps the share exactly.
const PARTS: u64 = 6;

/// Why nothing was built or changed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum WallError {
    #[error("a tile cannot be {0}: each part must be from -{FARTHEST} to {FARTHEST}")]
    TooFar(IVec2),
    #[error("there can be at most {} walls and {} gates", MOST[0], MOST[1])]
    TooMany,
    #[error("tier cannot be {0}: it must be from 1 to {TIERS}")]
    Tier(i64),
}

/// What a wall and a gate both have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Works {
    /// Whose it is.
    pub owner: Player,
    /// Up to [`FINISHED`].
    pub progress: u16,
    /// In [`PARTS`].
    damage: u64,
}

impl Works {
    /// Whether it has been built.
    pub fn is_finished(&self) -> bool {
        self.progress >= FINISHED
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
struct Wall {
    works: Works,
    /// A bit for each side on which a neighbour has been destroyed.
    shoulders: u8,
}

/// All of them.
#[derive(Clone, Debug)]
pub struct Walls {
    /// The health of a wall and of a gate at the first tier. It is a rule of the game, and is not saved.
    pub first_health: [u32; 2],
    /// Whose gates open for whom.
    pub alliances: Alliances,
    /// Alliances that the game has made elsewhere, which gates follow too. They are not saved.
    pub outside_alliances: Alliances,
    tiers: [u8; Player::COUNT],
    walls: BTreeMap<[i32; 2], Wall>,
    /// By their first tiles.
    gates: BTreeMap<[i32; 2], Gate>,
    changed: BTreeSet<[i32; 2]>,
}

impl Default for Walls {
    fn default() -> Self {
        let (alliances, outside_alliances, walls, gates, changed) = Default::default();
        Self { first_health: [100, 400], alliances, outside_alliances, tiers: [1; _], walls, gates, changed }
    }
}

fn is_in_reach(tile: IVec2) -> bool {
    tile.clamp(IVec2::splat(-FARTHEST), IVec2::splat(FARTHEST)) == tile
}

fn check(tiles: &[IVec2]) -> Result<(), WallError> {
    tiles.iter().find(|&&tile| !is_in_reach(tile)).map_or(Ok(()), |&tile| Err(WallError::TooFar(tile)))
}

impl Walls {
    /// Every tile that has something on it.
    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        self.walls.keys().map(|&tile| tile.into()).chain(self.gates().flat_map(Gate::tiles))
    }

    /// In order of their first tiles.
    pub fn gates(&self) -> impl Iterator<Item = &Gate> {
        self.gates.values()
    }

    /// The one that has that tile.
    pub fn gate(&self, tile: IVec2) -> Option<&Gate> {
        let firsts = (0..4).flat_map(|back| [IVec2::X, IVec2::Y].map(|way| tile.saturating_sub(way * back)));
        firsts.filter_map(|first| self.gates.get(&first.to_array())).find(|gate| gate.tiles().contains(&tile))
    }

    /// Those of the wall or the gate on that tile.
    pub fn works(&self, tile: IVec2) -> Option<Works> {
        self.walls.get(&tile.to_array()).map(|wall| wall.works).or_else(|| Some(self.gate(tile)?.works))
    }

    /// What paths meet there.
    pub fn barrier(&self, tile: IVec2) -> Barrier {
        let door = self.gate(tile).filter(|gate| gate.doorway().contains(&tile));
        door.map_or_else(|| self.works(tile).map_or(Barrier::None, |_| Barrier::Wall), Gate::barrier)
    }

    /// The tiles that have changed since it was last called. The neighbours of each may look different too.
    pub fn take_changed(&mut self) -> Vec<IVec2> {
        std::mem::take(&mut self.changed).into_iter().map(IVec2::from).collect()
    }

    /// The tiles of the wall or the gate on `tile`.
    pub fn whole(&self, tile: IVec2) -> Vec<IVec2> {
        self.gate(tile).map_or_else(|| self.works(tile).map(|_| tile).into_iter().collect(), |gate| gate.tiles().into())
    }

    fn note(&mut self, tiles: impl IntoIterator<Item = IVec2>) {
        self.changed.extend(tiles.into_iter().map(|tile| tile.to_array()));
    }

    fn shoulders_mut(&mut self, tile: IVec2) -> Option<&mut u8> {
        match self.gate(tile).map(|gate| (gate.first, gate.post(tile))) {
            Some((first, post)) => Some(&mut self.gates.get_mut(&first)?.shoulders[post?]),
            None => self.walls.get_mut(&tile.to_array()).map(|wall| &mut wall.shoulders),
        }
    }

    /// Breaks or mends the side of each wall and post that faces `tile`.
    fn set_shoulders(&mut self, tile: IVec2, is_broken: bool, owner: Player) {
        for (side, other) in SIDES.map(|step| tile - step).into_iter().enumerate() {
            let is_own = self.works(other).is_some_and(|works| works.owner == owner);
            if let Some(shoulders) = self.shoulders_mut(other).filter(|_| is_own) {
                *shoulders = *shoulders & !(1 << side) | u8::from(is_broken) << side;
            }
        }
    }

    /// Builds on those of `tiles` that are empty, and says how many that was.
    pub fn add_walls(&mut self, tiles: &[IVec2], owner: Player, progress: u16) -> Result<usize, WallError> {
        check(tiles)?;
        let empty: BTreeSet<[i32; 2]> =
            tiles.iter().filter(|&&tile| self.works(tile).is_none()).map(IVec2::to_array).collect();
        if self.walls.len() + empty.len() > MOST[0] {
            return Err(WallError::TooMany);
        }
        for &tile in &empty {
            self.walls.insert(tile, Wall { works: Works { owner, progress, damage: 0 }, shoulders: 0 });
            self.set_shoulders(tile.into(), false, owner);
        }
        self.changed.extend(&empty);
        Ok(empty.len())
    }

    /// Builds one from `first`, in place of any of its owner's walls. It says false if anything else is in the way.
    pub fn add_gate(
        &mut self,
        first: IVec2,
        is_along_z: bool,
        owner: Player,
        progress: u16,
    ) -> Result<bool, WallError> {
        let works = Works { owner, progress, damage: 0 };
        let gate = Gate {
            first: first.into(),
            is_along_z,
            works,
            mode: Mode::Automatic,
            swing: 0,
            wait: 0,
            shoulders: [0; 2],
        };
        check(&[first]).and_then(|()| check(&gate.tiles()))?;
        let is_taken =
            |&tile: &IVec2| self.gate(tile).is_some() || self.works(tile).is_some_and(|own| own.owner != owner);
        if gate.tiles().iter().any(is_taken) {
            return Ok(false);
        } else if self.gates.len() >= MOST[1] {
            return Err(WallError::TooMany);
        }
        for tile in gate.tiles() {
            self.walls.remove(&tile.to_array());
            self.set_shoulders(tile, false, owner);
        }
        self.note(gate.tiles());
        self.gates.insert(gate.first, gate);
        Ok(true)
    }

    /// Takes away the wall or the whole gate on `tile`, if there is one. Neighbours of what `is_destroyed` keep a broken shoulder.
    pub fn remove(&mut self, tile: IVec2, is_destroyed: bool) -> bool {
        let Some(works) = self.works(tile) else { return false };
        let tiles = self.whole(tile);
        let joining = if let [first, _, _, last] = tiles[..] { [first, last] } else { [tile; 2] };
        self.walls.remove(&tile.to_array());
        self.gates.remove(&tiles[0].to_array());
        joining.into_iter().for_each(|tile| self.set_shoulders(tile, is_destroyed, works.owner));
        self.note(tiles);
        true
    }

    fn works_mut(&mut self, tile: IVec2) -> Option<&mut Works> {
        match self.gate(tile).map(|gate| gate.first) {
            Some(first) => self.gates.get_mut(&first).map(|gate| &mut gate.works),
            None => self.walls.get_mut(&tile.to_array()).map(|wall| &mut wall.works),
        }
    }

    /// Says whether there is anything there.
    pub fn set_progress(&mut self, tile: IVec2, progress: u16) -> bool {
        self.note(self.whole(tile));
        self.works_mut(tile).map(|works| works.progress = progress.min(FINISHED)).is_some()
    }

    /// What it has, and the most that it can have. That is doubled at the second tier, and tripled at the third.
    pub fn health(&self, tile: IVec2) -> Option<[u64; 2]> {
        let (works, first) = (self.works(tile)?, u64::from(self.first_health[usize::from(self.gate(tile).is_some())]));
        let tier = u64::from(self.tier(works.owner));
        Some([((first * PARTS).saturating_sub(works.damage) * tier).div_ceil(PARTS).max(1), first * tier])
    }

    /// Takes `points` of health, or gives them back if they are negative. It says whether none would be left, and then changes nothing.
    pub fn damage(&mut self, tile: IVec2, points: i64) -> bool {
        let Some(([health, _], owner)) = self.health(tile).zip(self.works(tile).map(|own| own.owner)) else {
            return false;
        };
        let (is_fatal, parts) = (points >= health as i64, PARTS / u64::from(self.tier(owner)));
        if let Some(works) = self.works_mut(tile).filter(|_| !is_fatal) {
            works.damage = works.damage.saturating_add_signed(points.saturating_mul(parts as i64));
        }
        is_fatal
    }

    /// That of all that player's walls and gates.
    pub fn tier(&self, player: Player) -> u8 {
        self.tiers[player.index()]
    }

    /// For those that there are, and those to come.
    pub fn set_tier(&mut self, player: Player, tier: i64) -> Result<(), WallError> {
        let tier = u8::try_from(tier).ok().filter(|own| (1..=TIERS).contains(own)).ok_or(WallError::Tier(tier))?;
        if std::mem::replace(&mut self.tiers[player.index()], tier) != tier {
            let is_own = |&tile: &IVec2| self.works(tile).is_some_and(|works| works.owner == player);
            self.note(self.tiles().filter(is_own).collect::<Vec<_>>());
        }
        Ok(())
    }

    /// Says whether there is a gate there.
    pub fn set_mode(&mut self, tile: IVec2, mode: Mode) -> bool {
        let Some(&gate) = self.gate(tile) else { return false };
        self.note(gate.doorway());
        self.gates.insert(gate.first, Gate { mode, ..gate });
        true
    }

    /// The alliances that gates follow.
    pub fn alliances_in_force(&self) -> Alliances {
        self.alliances.union(self.outside_alliances)
    }

    /// Moves every gate on by one tick. It gives those that have just come fully open, or fully shut.
    pub fn tick(&mut self, mut units: Vec<Unit>) -> Vec<Gate> {
        units.sort_by_key(|unit| unit.tile.x);
        let (mut arrived, alliances) = (Vec::new(), self.alliances_in_force());
        for gate in self.gates.values_mut() {
            let (old, [min, max]) = (*gate, gate.doorway());
            let [from, to] =
                [min.x - gate::REACH, max.x + gate::REACH + 1].map(|x| units.partition_point(|own| own.tile.x < x));
            gate.tick(&units[from..to], &alliances);
            if gate.barrier() != old.barrier() {
                self.changed.extend(gate.doorway().map(|tile| tile.to_array()));
            }
            arrived.extend((gate.swing != old.swing && gate.swing % SWING_TICKS == 0).then_some(*gate));
        }
        arrived
    }
}
