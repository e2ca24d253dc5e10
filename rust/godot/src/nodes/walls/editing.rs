//! Building, damaging, upgrading, previewing and loading.

use std::sync::Arc;

use glam::IVec2;
use godot::global::Error;
use godot::prelude::*;
use strewn_geometry::envelope::EnvelopeError;
use strewn_macros::thread_guard;
use strewn_tiles::Player;
use strewn_tiles::walls::{FINISHED, Gate, Walls};

use super::StrewnWalls3D;
use super::queries::Snapshot;
use crate::convert::{ivec2, vector2i};
use crate::resources::elements;
use crate::untyped_properties::List;

pub type Refusal = Box<dyn std::error::Error>;

fn read_progress(share: f64) -> Result<u16, Refusal> {
    strewn_scatter::limits::UNIT.check("progress", share)?;
    // The small addition keeps 0.29 from becoming 289 thousandths.
    Ok((share * f64::from(FINISHED) + 1e-6) as u16)
}

#[thread_guard]
#[godot_api(secondary)]
impl StrewnWalls3D {
    /// Builds on those of `tiles`, an array of Vector2i, that are empty and not blocked in `path_grid`, and returns how many
    /// walls were built. They block at once, whatever their `progress`.
    #[func]
    pub fn add_walls(
        &mut self,
        tiles: List,
        #[opt(default = 0)] player: i64,
        #[opt(default = 1.0)] progress: f64,
    ) -> i64 {
        let tiles = self.buildable(&tiles);
        self.edit("add_walls", |walls| {
            Ok(walls.add_walls(&tiles?, player.try_into()?, read_progress(progress)?)? as i64)
        })
    }

    /// Builds a gate on four tiles from `tile`, along +X or else +Z, in place of any of that player's walls. It returns false if
    /// anything else is in the way, or `path_grid` blocks any of the tiles.
    #[func]
    pub fn add_gate(
        &mut self,
        tile: Vector2i,
        along_z: bool,
        #[opt(default = 0)] player: i64,
        #[opt(default = 1.0)] progress: f64,
    ) -> bool {
        let fits = self.can_build_gate(tile, along_z);
        self.edit("add_gate", |walls| {
            let (player, progress) = (player.try_into()?, read_progress(progress)?);
            Ok(fits && walls.add_gate(ivec2(tile), along_z, player, progress)?)
        })
    }

    /// Removes the wall or the whole gate on a tile, leaving no trace. It returns whether there was one.
    #[func]
    pub fn remove(&mut self, tile: Vector2i) -> bool {
        self.edit("remove", |walls| Ok(walls.remove(ivec2(tile), false)))
    }

    /// Like `remove`, but the wall tumbles down, its neighbours keep a broken side, and `destroyed` is emitted.
    #[func(gd_self)]
    fn destroy(mut this: Gd<Self>, tile: Vector2i) -> bool {
        let (mut node, tile) = (this.bind_mut(), ivec2(tile));
        let (Some(structure), tiles) = (node.walls.structure(tile), node.walls.structure_tiles(tile)) else {
            return false;
        };
        node.edit("destroy", |walls| Ok(walls.remove(tile, true)));
        tiles.iter().for_each(|&tile| node.dirty.mark_destroyed(tile));
        drop(node);
        this.emit_signal("destroyed", vslice![vector2i(tiles[0]), i64::from(structure.owner)]);
        true
    }

    /// Takes `points` of health from the wall or the gate on a tile, or repairs it if they are negative. If no health is left, it is
    /// destroyed, and this returns true.
    #[func(gd_self)]
    fn damage(mut this: Gd<Self>, tile: Vector2i, points: i64) -> bool {
        let is_fatal = this.bind_mut().edit("damage", |walls| Ok(walls.damage(ivec2(tile), points)));
        is_fatal && Self::destroy(this, tile)
    }

    /// Sets the share that has been built, from 0 to 1, and returns whether anything is there. A gate opens only when it is finished.
    #[func]
    fn set_progress(&mut self, tile: Vector2i, progress: f64) -> bool {
        self.edit("set_progress", |walls| Ok(walls.set_progress(ivec2(tile), read_progress(progress)?)))
    }

    /// Changes all a player's walls and gates to a tier from 1 to 3. Each keeps its share of damage.
    #[func]
    pub fn set_tier(&mut self, player: i64, tier: i64) {
        let changed = self.edit("set_tier", |walls| {
            let player = player.try_into()?;
            let old = walls.tier(player);
            walls.set_tier(player, tier)?;
            Ok((walls.tier(player) != old).then_some(player))
        });
        changed.into_iter().for_each(|player| self.dirty.mark_player(player));
        self.set_caught_up(self.has_caught_up && self.dirty.is_empty());
    }

    /// Shows, as ghosts, the walls that `add_walls` would build, in place of any last preview. With no tiles it shows nothing.
    #[func]
    pub fn show_preview(&mut self, tiles: List, #[opt(default = 0)] player: i64) {
        let tiles = self.buildable(&tiles);
        self.preview("show_preview", |walls| Ok(walls.add_walls(&tiles?, player.try_into()?, FINISHED).map(drop)?));
    }

    /// The same for `add_gate`.
    #[func]
    pub fn show_gate_preview(&mut self, tile: Vector2i, along_z: bool, #[opt(default = 0)] player: i64) {
        let fits = self.can_build_gate(tile, along_z);
        self.preview("show_gate_preview", |walls| {
            let player = Player::try_from(player)?;
            if fits {
                walls.add_gate(ivec2(tile), along_z, player, FINISHED)?;
            }
            Ok(())
        });
    }

    /// Replaces its state with what `save_state` gave, even on blocked ground. Damaged bytes are refused with an error, and nothing changes.
    #[func]
    pub fn load_state(&mut self, bytes: PackedByteArray) -> Error {
        let Err(error) = self.load(&bytes) else { return Error::OK };
        godot_error!("StrewnWalls3D.load_state: the bytes are refused, because {error}.");
        if matches!(error, EnvelopeError::Damaged(_)) { Error::ERR_FILE_CORRUPT } else { Error::ERR_FILE_UNRECOGNIZED }
    }
}

impl StrewnWalls3D {
    fn can_build_on(&self, tile: IVec2) -> bool {
        self.grid_link.as_ref().is_none_or(|link| link.can_build_on(tile))
    }

    /// The `tiles` whose ground is not blocked.
    fn buildable(&self, tiles: &List) -> Result<Vec<IVec2>, Refusal> {
        let tiles = elements::<Vector2i>("tiles", tiles, "a Vector2i")?.into_iter().map(ivec2);
        Ok(tiles.filter(|&tile| self.can_build_on(tile)).collect())
    }

    fn can_build_gate(&self, first: Vector2i, is_along_z: bool) -> bool {
        Gate::tiles_from(ivec2(first), is_along_z).into_iter().all(|tile| self.can_build_on(tile))
    }

    /// Makes a change. An error is reported under the name of `method`, which then returns a default.
    pub(super) fn edit<T: Default>(
        &mut self,
        method: &str,
        change: impl FnOnce(&mut Walls) -> Result<T, Refusal>,
    ) -> T {
        let outcome = change(&mut self.walls).inspect_err(|error| godot_error!("StrewnWalls3D.{method}: {error}."));
        self.redraw_changes();
        outcome.unwrap_or_default()
    }

    pub(super) fn load(&mut self, bytes: &PackedByteArray) -> Result<(), EnvelopeError> {
        self.walls.load(bytes.as_slice())?;
        self.unloaded = None;
        self.redraw_changes();
        Ok(())
    }

    pub(super) fn is_blank(&self) -> bool {
        self.walls.tiles().next().is_none() && self.walls.save() == Walls::default().save()
    }

    fn redraw_changes(&mut self) {
        if self.unloaded.is_some() && !self.is_blank() {
            self.unloaded = None;
        }
        self.publish().into_iter().for_each(|tile| self.dirty.mark(tile));
        self.set_caught_up(self.has_caught_up && self.dirty.is_empty());
    }

    /// Gives the new state to the path grid and to queries. Returns the tiles that have changed.
    pub(super) fn publish(&mut self) -> Vec<IVec2> {
        let changed = self.walls.take_changed();
        self.grid_link.iter_mut().for_each(|link| link.write(&self.walls, changed.iter().copied()));
        let unloaded = self.unloaded.as_ref().map(|(bytes, _)| bytes.clone());
        self.snapshots.publish(self.base().instance_id(), Snapshot { walls: self.walls.clone(), unloaded });
        changed
    }

    fn preview(&mut self, method: &str, change: impl FnOnce(&mut Walls) -> Result<(), Refusal>) {
        let mut walls = self.walls.clone();
        self.edit(method, |_| change(&mut walls));
        let tiles = Arc::new(walls.take_changed().iter().map(IVec2::to_array).collect());
        let old = self.preview.preview.replace(tiles);
        old.iter()
            .chain(&self.preview.preview)
            .flat_map(|tiles| tiles.iter())
            .for_each(|&tile| self.dirty_preview.mark(tile.into()));
        self.preview.walls = walls;
        self.set_caught_up(false);
    }
}
