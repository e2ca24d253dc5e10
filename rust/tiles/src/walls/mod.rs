//! The walls and gates on a map: who owns them, how they join, and their health. The state is all integers, so players in
//! lockstep agree.

mod appearance;
mod gate;
mod saved;

use std::collections::BTreeSet;

use glam::IVec2;
use imbl::OrdMap;
use serde::{Deserialize, Serialize};

pub use appearance::{Appearance, Decoration, HeightSamples, Role, SIDES, line};
pub use gate::{Gate, Mode, SWING_TICKS, TICK_RATE, Unit};

use crate::paths::Barrier;
use crate::{Alliances, Player};

/// No tile is farther than this from the origin, along X or Z.
pub const FARTHEST: i32 = 16_384;
/// The most walls, and the most gates.
pub const MOST: [usize; 2] = [65_536, 1_024];
/// The highest tier. The first is 1.
pub const TIERS: u8 = 3;
/// The progress of a finished structure.
pub const FINISHED: u16 = 1000;
/// Damage is counted in sixths of a first-tier point. Each tier divides six, so an upgrade keeps the share of damage exactly.
const DAMAGE_UNITS: u64 = 6;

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

/// The state that walls and gates have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Structure {
    /// The player who built it.
    pub owner: Player,
    /// How much has been built, up to [`FINISHED`].
    pub progress: u16,
    /// In [`DAMAGE_UNITS`].
    damage: u64,
}

impl Structure {
    /// Whether building is complete.
    pub fn is_finished(&self) -> bool {
        self.progress >= FINISHED
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
struct Wall {
    structure: Structure,
    /// A bit for each side on which a neighbour has been destroyed.
    broken_sides: u8,
}

/// Every wall and gate on a map. Its maps are persistent, so a clone is a snapshot that takes constant time.
#[derive(Clone, Debug)]
pub struct Walls {
    /// The health of a wall and of a gate at the first tier. This is a rule of the game, and is not saved.
    pub first_health: [u32; 2],
    /// Whose gates open for whom.
    pub alliances: Alliances,
    /// Alliances that the game has made elsewhere, which gates follow too. They are not saved.
    pub outside_alliances: Alliances,
    tiers: [u8; Player::COUNT],
    walls: OrdMap<[i32; 2], Wall>,
    /// By their first tiles.
    gates: OrdMap<[i32; 2], Gate>,
    changed: Vec<IVec2>,
}

impl Default for Walls {
    fn default() -> Self {
        let (alliances, outside_alliances, walls, gates, changed) = Default::default();
        Self { first_health: [100, 400], alliances, outside_alliances, tiers: [1; _], walls, gates, changed }
    }
}

fn is_in_bounds(tile: IVec2) -> bool {
    tile.clamp(IVec2::splat(-FARTHEST), IVec2::splat(FARTHEST)) == tile
}

fn check(tiles: &[IVec2]) -> Result<(), WallError> {
    tiles.iter().find(|&&tile| !is_in_bounds(tile)).map_or(Ok(()), |&tile| Err(WallError::TooFar(tile)))
}

impl Walls {
    /// Every tile that has a wall or part of a gate.
    pub fn tiles(&self) -> impl Iterator<Item = IVec2> {
        self.walls.keys().map(|&tile| tile.into()).chain(self.gates().flat_map(Gate::tiles))
    }

    /// Every gate, in order of first tile.
    pub fn gates(&self) -> impl Iterator<Item = &Gate> {
        self.gates.values()
    }

    /// The gate that covers `tile`.
    pub fn gate(&self, tile: IVec2) -> Option<&Gate> {
        let firsts = (0..4).flat_map(|back| [IVec2::X, IVec2::Y].map(|axis| tile.saturating_sub(axis * back)));
        firsts.filter_map(|first| self.gates.get(&first.to_array())).find(|gate| gate.tiles().contains(&tile))
    }

    /// Whether no gate or alliance has changed since `snapshot` was cloned from these walls. It takes constant time.
    pub fn has_same_gates(&self, snapshot: &Self) -> bool {
        self.gates.ptr_eq(&snapshot.gates) && self.alliances_in_force() == snapshot.alliances_in_force()
    }

    /// The wall or the gate on `tile`.
    pub fn structure(&self, tile: IVec2) -> Option<Structure> {
        self.walls.get(&tile.to_array()).map(|wall| wall.structure).or_else(|| Some(self.gate(tile)?.structure))
    }

    /// What a path meets on `tile`.
    pub fn barrier(&self, tile: IVec2) -> Barrier {
        let door = self.gate(tile).filter(|gate| gate.doorway().contains(&tile));
        door.map_or_else(|| self.structure(tile).map_or(Barrier::None, |_| Barrier::Wall), Gate::barrier)
    }

    /// The tiles that have changed since the last call, in order. Their neighbours may look different too.
    pub fn take_changed(&mut self) -> Vec<IVec2> {
        let mut changed = std::mem::take(&mut self.changed);
        changed.sort_by_key(IVec2::to_array);
        changed.dedup();
        changed
    }

    /// All the tiles of the wall or the gate on `tile`.
    pub fn structure_tiles(&self, tile: IVec2) -> Vec<IVec2> {
        let wall = || self.structure(tile).map(|_| tile).into_iter().collect();
        self.gate(tile).map_or_else(wall, |gate| gate.tiles().into())
    }

    fn note(&mut self, tiles: impl IntoIterator<Item = IVec2>) {
        self.changed.extend(tiles);
    }

    fn broken_sides_mut(&mut self, tile: IVec2) -> Option<&mut u8> {
        match self.gate(tile).map(|gate| (gate.first, gate.post(tile))) {
            Some((first, post)) => Some(&mut self.gates.get_mut(&first)?.broken_sides[post?]),
            None => self.walls.get_mut(&tile.to_array()).map(|wall| &mut wall.broken_sides),
        }
    }

    /// Breaks or mends the side that faces `tile` on each of its owner's walls and gate posts.
    fn set_neighbours_broken(&mut self, tile: IVec2, is_broken: bool, owner: Player) {
        for (side, neighbour) in SIDES.map(|step| tile - step).into_iter().enumerate() {
            if self.structure(neighbour).is_some_and(|structure| structure.owner == owner)
                && let Some(sides) = self.broken_sides_mut(neighbour)
            {
                *sides = *sides & !(1 << side) | u8::from(is_broken) << side;
            }
        }
    }

    /// Builds on the empty ones of `tiles`, and returns how many walls were built.
    pub fn add_walls(&mut self, tiles: &[IVec2], owner: Player, progress: u16) -> Result<usize, WallError> {
        check(tiles)?;
        let empty: BTreeSet<[i32; 2]> =
            tiles.iter().filter(|&&tile| self.structure(tile).is_none()).map(IVec2::to_array).collect();
        if self.walls.len() + empty.len() > MOST[0] {
            return Err(WallError::TooMany);
        }
        for &tile in &empty {
            self.walls.insert(tile, Wall { structure: Structure { owner, progress, damage: 0 }, broken_sides: 0 });
            self.set_neighbours_broken(tile.into(), false, owner);
            self.changed.push(tile.into());
        }
        Ok(empty.len())
    }

    /// Builds a gate from the tile `first`, in place of any of its owner's walls. Returns false if anything else is in the way.
    pub fn add_gate(
        &mut self,
        first: IVec2,
        is_along_z: bool,
        owner: Player,
        progress: u16,
    ) -> Result<bool, WallError> {
        let gate = Gate {
            first: first.into(),
            is_along_z,
            structure: Structure { owner, progress, damage: 0 },
            mode: Mode::Automatic,
            swing: 0,
            wait: 0,
            broken_sides: [0; 2],
        };
        check(&[first]).and_then(|()| check(&gate.tiles()))?;
        let is_taken =
            |&tile: &IVec2| self.gate(tile).is_some() || self.structure(tile).is_some_and(|wall| wall.owner != owner);
        if gate.tiles().iter().any(is_taken) {
            return Ok(false);
        } else if self.gates.len() >= MOST[1] {
            return Err(WallError::TooMany);
        }
        for tile in gate.tiles() {
            self.walls.remove(&tile.to_array());
            self.set_neighbours_broken(tile, false, owner);
        }
        self.note(gate.tiles());
        self.gates.insert(gate.first, gate);
        Ok(true)
    }

    /// Removes the wall or the whole gate on `tile`, and returns whether there was one. If it `is_destroyed`, its neighbours
    /// keep a broken side.
    pub fn remove(&mut self, tile: IVec2, is_destroyed: bool) -> bool {
        let Some(structure) = self.structure(tile) else { return false };
        let tiles = self.structure_tiles(tile);
        let ends = if let [first, _, _, last] = tiles[..] { [first, last] } else { [tile; 2] };
        self.walls.remove(&tile.to_array());
        self.gates.remove(&tiles[0].to_array());
        ends.into_iter().for_each(|end| self.set_neighbours_broken(end, is_destroyed, structure.owner));
        self.note(tiles);
        true
    }

    fn structure_mut(&mut self, tile: IVec2) -> Option<&mut Structure> {
        match self.gate(tile).map(|gate| gate.first) {
            Some(first) => self.gates.get_mut(&first).map(|gate| &mut gate.structure),
            None => self.walls.get_mut(&tile.to_array()).map(|wall| &mut wall.structure),
        }
    }

    /// Returns whether `tile` has a structure.
    pub fn set_progress(&mut self, tile: IVec2, progress: u16) -> bool {
        self.note(self.structure_tiles(tile));
        self.structure_mut(tile).map(|structure| structure.progress = progress.min(FINISHED)).is_some()
    }

    /// The current and the full health on `tile`. Health is doubled at the second tier, and tripled at the third.
    pub fn health(&self, tile: IVec2) -> Option<[u64; 2]> {
        let structure = self.structure(tile)?;
        let base = u64::from(self.first_health[usize::from(self.gate(tile).is_some())]);
        let tier = u64::from(self.tier(structure.owner));
        Some([
            ((base * DAMAGE_UNITS).saturating_sub(structure.damage) * tier).div_ceil(DAMAGE_UNITS).max(1),
            base * tier,
        ])
    }

    /// Takes `points` of health, or restores them if they are negative. A fatal blow returns true, and changes nothing.
    pub fn damage(&mut self, tile: IVec2, points: i64) -> bool {
        let Some(([health, _], Structure { owner, .. })) = self.health(tile).zip(self.structure(tile)) else {
            return false;
        };
        let (is_fatal, units) = (points >= health as i64, DAMAGE_UNITS / u64::from(self.tier(owner)));
        if let Some(structure) = self.structure_mut(tile).filter(|_| !is_fatal) {
            structure.damage = structure.damage.saturating_add_signed(points.saturating_mul(units as i64));
        }
        is_fatal
    }

    /// The tier of all a player's walls and gates.
    pub fn tier(&self, player: Player) -> u8 {
        self.tiers[player.index()]
    }

    /// Sets the tier of a player's present and future structures. It takes constant time, so [`Self::take_changed`] does not list them.
    pub fn set_tier(&mut self, player: Player, tier: i64) -> Result<(), WallError> {
        let tier = u8::try_from(tier).ok().filter(|tier| (1..=TIERS).contains(tier)).ok_or(WallError::Tier(tier))?;
        self.tiers[player.index()] = tier;
        Ok(())
    }

    /// Returns whether `tile` has a gate.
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

    /// Advances every gate by one tick. Returns the gates that have just come fully open, or fully shut.
    pub fn tick(&mut self, mut units: Vec<Unit>) -> Vec<Gate> {
        units.sort_by_key(|unit| unit.tile.x);
        let (mut arrived, alliances) = (Vec::new(), self.alliances_in_force());
        for old in self.gates.clone().values() {
            let (mut gate, [min, max]) = (*old, old.doorway());
            let [from, to] = [min.x - gate::OPENING_RANGE, max.x + gate::OPENING_RANGE + 1]
                .map(|x| units.partition_point(|unit| unit.tile.x < x));
            gate.tick(&units[from..to], &alliances);
            if gate != *old {
                self.gates.insert(gate.first, gate);
                self.note(gate.doorway().into_iter().filter(|_| gate.barrier() != old.barrier()));
                arrived.extend((gate.swing != old.swing && gate.swing % SWING_TICKS == 0).then_some(gate));
            }
        }
        arrived
    }
}
