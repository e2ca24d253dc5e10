//! Building, damaging, upgrading and saving.

use glam::IVec2;
use godot::global::Error;
use godot::prelude::*;
use strewn_geometry::envelope::EnvelopeError;
use strewn_tiles::Player;
use strewn_tiles::walls::{self, FINISHED, Gate, Role, Walls};

use super::StrewnWalls3D;
use super::plan::Plan;
use crate::convert::{ivec2, vector2i};
use crate::resources::elements;
use crate::untyped_properties::List;

pub type Refusal = Box<dyn std::error::Error>;

fn read_progress(share: f64) -> Result<u16, Refusal> {
    strewn_scatter::limits::UNIT.check("progress", share)?;
    // The nudge keeps 0.29 from becoming 289 thousandths.
    Ok((share * f64::from(FINISHED) + 1e-6) as u16)
}

#[godot_api(secondary)]
impl StrewnWalls3D {
    /// The tiles that a drag from one to the other covers: along the longer way, and then along the other.
    #[func]
    pub fn get_line(from: Vector2i, to: Vector2i) -> Array<Vector2i> {
        walls::line(ivec2(from), ivec2(to)).into_iter().map(vector2i).collect()
    }

    /// Builds on those of `tiles`, an array of Vector2i, that are empty and not blocked in `path_grid`, and says how many that
    /// was. They block at once, whatever their `progress`.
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

    /// Builds a gate on four tiles from `tile`, along +X or else +Z, in place of any of that player's walls. It says false if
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

    /// Takes away the wall or the whole gate on a tile, as if it had never been. It says whether there was one.
    #[func]
    pub fn remove(&mut self, tile: Vector2i) -> bool {
        self.edit("remove", |walls| Ok(walls.remove(ivec2(tile), false)))
    }

    /// The same, but it tumbles down, its neighbours keep a broken shoulder, and `destroyed` is emitted.
    #[func(gd_self)]
    fn destroy(mut this: Gd<Self>, tile: Vector2i) -> bool {
        let mut own = this.bind_mut();
        let (Some(works), tiles) = (own.walls.works(ivec2(tile)), own.walls.whole(ivec2(tile))) else { return false };
        own.edit("destroy", |walls| Ok(walls.remove(ivec2(tile), true)));
        own.fallen.extend(&tiles);
        drop(own);
        this.emit_signal("destroyed", vslice![vector2i(tiles[0]), i64::from(works.owner)]);
        true
    }

    /// Takes `points` of health from the wall or the gate on a tile, or repairs it if they are negative. If none is left, it is
    /// destroyed, and this says true.
    #[func(gd_self)]
    fn damage(mut this: Gd<Self>, tile: Vector2i, points: i64) -> bool {
        let is_fatal = this.bind_mut().walls.damage(ivec2(tile), points);
        is_fatal && Self::destroy(this, tile)
    }

    /// Sets the share that has been built, from 0 to 1, and says whether anything is there. A gate opens only when it is finished.
    #[func]
    fn set_progress(&mut self, tile: Vector2i, progress: f64) -> bool {
        self.edit("set_progress", |walls| Ok(walls.set_progress(ivec2(tile), read_progress(progress)?)))
    }

    /// Changes all that player's walls and gates to a tier from 1 to 3. Each keeps its share of damage.
    #[func]
    pub fn set_tier(&mut self, player: i64, tier: i64) {
        self.edit("set_tier", |walls| Ok(walls.set_tier(player.try_into()?, tier)?));
    }

    /// That player's tier. After an error it is 0.
    #[func]
    pub fn get_tier(&mut self, player: i64) -> i64 {
        self.edit("get_tier", |walls| Ok(walls.tier(player.try_into()?).into()))
    }

    /// Every tile that has a wall or part of a gate.
    #[func]
    fn get_tiles(&self) -> Array<Vector2i> {
        self.walls.tiles().map(vector2i).collect()
    }

    /// What is on a tile, or nothing: its `player`, `tier`, `progress`, `health` and `max_health`, its `kind`, which is "wall", "post" or
    /// "doorway", the `mask` of its joins and of its `broken` shoulders, with north 1, east 2, south 4 and west 8, and its
    /// `ornament`. A gate also has its least tile as `gate`, its `mode`, its `swing` from 0 to 12, and whether it is `open`.
    #[func]
    fn get_tile(&self, tile: Vector2i) -> VarDictionary {
        let Some((own, [health, most])) = self.walls.sight(ivec2(tile)).zip(self.walls.health(ivec2(tile))) else {
            return VarDictionary::new();
        };
        let mut all = vdict! {
            "player" => i64::from(own.works.owner),
            "tier" => own.tier,
            "progress" => f64::from(own.works.progress) / f64::from(FINISHED),
            "health" => health as i64,
            "max_health" => most as i64,
            "kind" => match own.role { Role::Wall => "wall", Role::Post => "post", Role::Doorway => "doorway" },
            "mask" => own.mask,
            "broken" => own.broken,
            "ornament" => strewn_kits::wall::Ornament::ALL[own.decoration as usize].name(),
        };
        if let Some(gate) = self.walls.gate(ivec2(tile)) {
            all.set("gate", vector2i(gate.tiles()[0]));
            all.set("mode", gate.mode as i64);
            all.set("swing", gate.swing);
            all.set("open", gate.is_open());
        }
        all
    }

    /// Shows, as ghosts, the walls that `add_walls` would build, in place of any last preview. With no tiles it shows nothing.
    #[func]
    pub fn show_preview(&mut self, tiles: List, #[opt(default = 0)] player: i64) {
        let tiles = self.buildable(&tiles);
        self.preview_of("show_preview", |walls| {
            Ok(walls.add_walls(&tiles?, player.try_into()?, FINISHED).map(drop)?)
        });
    }

    /// The same for `add_gate`.
    #[func]
    pub fn show_gate_preview(&mut self, tile: Vector2i, along_z: bool, #[opt(default = 0)] player: i64) {
        let fits = self.can_build_gate(tile, along_z);
        self.preview_of("show_gate_preview", |walls| {
            let player = Player::try_from(player)?;
            if fits {
                walls.add_gate(ivec2(tile), along_z, player, FINISHED)?;
            }
            Ok(())
        });
    }

    /// Its walls, gates, tiers and alliances. The same state gives the same bytes. Styles and health rules are the node's own.
    #[func]
    pub fn save_state(&self) -> PackedByteArray {
        self.unread.as_ref().map_or_else(|| self.walls.save().into(), |(bytes, _)| bytes.clone())
    }

    /// Replaces all those with what `save_state` gave, even on blocked ground. Bytes that are damaged are refused with an error, and nothing changes.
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

    /// Those of `tiles` whose ground is not blocked.
    fn buildable(&self, tiles: &List) -> Result<Vec<IVec2>, Refusal> {
        let tiles = elements::<Vector2i>("tiles", tiles, "a Vector2i")?.into_iter().map(ivec2);
        Ok(tiles.filter(|&tile| self.can_build_on(tile)).collect())
    }

    fn can_build_gate(&self, first: Vector2i, is_along_z: bool) -> bool {
        Gate::tiles_from(ivec2(first), is_along_z).into_iter().all(|tile| self.can_build_on(tile))
    }

    /// Reports any error as that of `method`, which then gives a default.
    pub(super) fn edit<T: Default>(
        &mut self,
        method: &str,
        change: impl FnOnce(&mut Walls) -> Result<T, Refusal>,
    ) -> T {
        let outcome = change(&mut self.walls).inspect_err(|error| godot_error!("StrewnWalls3D.{method}: {error}."));
        self.pass_on();
        outcome.unwrap_or_default()
    }

    pub(super) fn load(&mut self, bytes: &PackedByteArray) -> Result<(), EnvelopeError> {
        self.walls.load(bytes.as_slice())?;
        self.unread = None;
        self.pass_on();
        Ok(())
    }

    fn preview_of(&mut self, method: &str, change: impl FnOnce(&mut Walls) -> Result<(), Refusal>) {
        let mut tried = self.walls.clone();
        self.edit(method, |_| change(&mut tried));
        self.preview = Some(tried.take_changed().into_iter().filter_map(|tile| Plan::of(&tried, tile)).collect());
    }
}
