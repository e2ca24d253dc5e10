//! `StrewnPathGrid` and `StrewnFlowField`.

use std::sync::Arc;

use glam::IVec2;
use godot::prelude::*;
use strewn_macros::properties;
use strewn_tiles::Player;
use strewn_tiles::paths::{self, Barrier, FlowField, PathGrid, Writer};

use super::elements;
use crate::convert::{ivec2, vector2i};
use crate::properties::{Allows, OneOf, Passes};
use crate::untyped_properties::List;

/// Finds paths over tiles, in eight directions and across no blocked corner, through doors that open only for some players.
///
/// Call `resize` first. Give it to any number of `StrewnWalls3D` nodes as their `path_grid`, and each keeps its walls and gates up
/// to date in it. Their state and yours are kept apart, and a tile is passable only if all of them let the player through.
/// Players are numbered from 0 to 23, and -1 is nobody. The same calls give the same paths on every machine.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = RefCounted)]
pub struct StrewnPathGrid {
    /// The most tiles that one search may settle: 0 for no limit, or at least 128. With a limit, an order is split into shorter
    /// searches. It still arrives if any path exists, but by a way that may be longer.
    #[property(check = Passes(is_node_cap), usage = NONE)]
    node_cap: i64,

    pub grid: PathGrid,
}

fn is_node_cap(&cap: &i64) -> Result<(), String> {
    match cap {
        0 => Ok(()),
        _ => paths::NODE_CAP.allows("node_cap", &cap).map_err(|error| format!("{error}, or 0 for none")),
    }
}

/// Reports an error as that of a `method`.
fn reported<T>(method: &str, outcome: Result<T, impl ToString>) -> Option<T> {
    outcome.inspect_err(|error| godot_error!("StrewnPathGrid.{method}: {}.", error.to_string())).ok()
}

#[godot_api]
impl StrewnPathGrid {
    /// There is no door.
    #[constant]
    const DOOR_NONE: i64 = 0;
    /// Nobody can pass.
    #[constant]
    const DOOR_LOCKED: i64 = 1;
    /// Anyone can pass.
    #[constant]
    const DOOR_OPEN: i64 = 2;
    /// It will open for its owner and their allies, so only their paths go through it.
    #[constant]
    const DOOR_CLOSED: i64 = 3;

    /// Gives it open ground of that many tiles, up to 2,048 each way, with (0, 0) in a corner. Walls and doors stay.
    #[func]
    fn resize(&mut self, size: Vector2i) {
        if reported("resize", paths::SIDE.allows("size", &size)).is_some() {
            self.grid.resize(ivec2(size));
        }
    }

    /// Its tiles along X and Z.
    #[func]
    fn get_size(&self) -> Vector2i {
        vector2i(self.grid.size())
    }

    /// Blocks a tile's ground, or clears it. No new wall can be built on blocked ground. Walls and doors that are there stay.
    #[func]
    fn set_blocked(&mut self, tile: Vector2i, #[opt(default = true)] blocked: bool) {
        reported("set_blocked", self.tile(tile)).into_iter().for_each(|tile| self.grid.set_blocked(tile, blocked));
    }

    /// Whether a tile's ground is blocked, or it is off the map.
    #[func]
    fn is_blocked(&self, tile: Vector2i) -> bool {
        self.grid.is_blocked(ivec2(tile))
    }

    /// Puts a door, a bridge or a force field of your own on a tile. `state` is one of the `DOOR_` constants. It replaces only
    /// your own door there, and never a walls node's wall or gate.
    #[func]
    fn set_door(&mut self, tile: Vector2i, state: i64, #[opt(default = 0)] player: i64) {
        let door = OneOf(&["none", "locked", "open", "closed"]).allows("state", &state).and_then(|()| {
            let owner = Player::try_from(player).map_err(|error| error.to_string())?;
            Ok((
                self.tile(tile)?,
                [Barrier::None, Barrier::Wall, Barrier::OpenDoor, Barrier::ClosedDoor(owner)][state as usize],
            ))
        });
        reported("set_door", door)
            .into_iter()
            .for_each(|(tile, barrier)| self.grid.set_barrier(Writer::GAME, tile, barrier));
    }

    /// Makes or ends an alliance, both ways, for your doors and for the gates of every walls node on this grid. An alliance that a
    /// walls node has made is ended on that node.
    #[func]
    fn set_allied(&mut self, player: i64, other: i64, #[opt(default = true)] allied: bool) {
        let both = Player::try_from(player).and_then(|player| Ok((player, other.try_into()?)));
        let (Some((player, other)), mut alliances) = (reported("set_allied", both), self.grid.alliances(Writer::GAME))
        else {
            return;
        };
        alliances.set(player, other, allied);
        self.grid.set_alliances(Writer::GAME, alliances);
    }

    /// Whether that player's paths may cross a tile.
    #[func]
    fn is_passable(&self, tile: Vector2i, #[opt(default = 0)] player: i64) -> bool {
        reported("is_passable", Player::or_nobody(player))
            .is_some_and(|player| self.grid.is_passable(ivec2(tile), player))
    }

    /// Whether a tile can be stepped on now. If a unit's next tile is passable and not yet open, it should wait and keep its path.
    #[func]
    fn is_open(&self, tile: Vector2i) -> bool {
        self.grid.is_passable(ivec2(tile), None)
    }

    /// Every tile of that player's path, with both ends. It is empty if there is none, or an end is blocked or off the map.
    #[func]
    fn find_path(&mut self, from: Vector2i, to: Vector2i, #[opt(default = 0)] player: i64) -> Array<Vector2i> {
        let path = reported("find_path", Player::or_nobody(player))
            .and_then(|player| self.grid.find_path(ivec2(from), ivec2(to), player));
        path.into_iter().flatten().map(vector2i).collect()
    }

    /// The shortest ways to `goal` from each tile in `group`, an array of Vector2i. It comes from a cache if it can. After an error it is null.
    #[func]
    fn get_flow_field(
        &mut self,
        group: List,
        goal: Vector2i,
        #[opt(default = 0)] player: i64,
    ) -> Option<Gd<StrewnFlowField>> {
        let order = elements::<Vector2i>("group", &group, "a Vector2i").and_then(|group| {
            Ok((group, self.tile(goal)?, Player::or_nobody(player).map_err(|error| error.to_string())?))
        });
        let (group, goal, player) = reported("get_flow_field", order)?;
        let field = self.grid.flow_field(&group.into_iter().map(ivec2).collect::<Vec<_>>(), goal, player);
        Some(Gd::from_object(StrewnFlowField { field }))
    }

    /// Empties the cache of flow fields. No change needs this.
    #[func]
    fn clear_flow_fields(&mut self) {
        self.grid.drop_fields();
    }

    /// Counts since it was made: `searches`, the `most_nodes` that one has settled under a cap, and the `field_hits` and
    /// `field_misses` of its cache.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let own = self.grid.stats;
        vdict! {
            "searches" => own.searches as i64,
            "most_nodes" => own.most_nodes as i64,
            "field_hits" => own.field_hits as i64,
            "field_misses" => own.field_misses as i64,
        }
    }
}

impl StrewnPathGrid {
    fn edited(&mut self, _property: &str) {
        self.grid.node_cap = (self.node_cap > 0).then_some(self.node_cap as usize);
    }

    fn tile(&self, tile: Vector2i) -> Result<IVec2, String> {
        let off = || format!("the tile {tile} is off the map, whose size is {}", self.get_size());
        Some(ivec2(tile)).filter(|&tile| self.grid.has(tile)).ok_or_else(off)
    }
}

/// The ways to one goal, which a group shares. Ask again for a unit that strays off it. `StrewnPathGrid.get_flow_field` gives one.
#[derive(GodotClass)]
#[class(init, tool, base = RefCounted)]
pub struct StrewnFlowField {
    field: Option<Arc<FlowField>>,
}

#[godot_api]
impl StrewnFlowField {
    /// Whether it leads from a tile to its goal. It covers its group, the tiles round them, and the way between.
    #[func]
    fn has_tile(&self, tile: Vector2i) -> bool {
        self.next(tile).is_some()
    }

    /// The tile to step to from that one. At the goal, and where it does not lead, it is the same tile.
    #[func]
    fn get_next(&self, tile: Vector2i) -> Vector2i {
        self.next(tile).map_or(tile, vector2i)
    }

    /// False once a change to the map may have spoiled it, or the cache has dropped it. Then ask for another.
    #[func]
    fn is_current(&self) -> bool {
        self.field.as_ref().is_some_and(|field| field.is_current())
    }

    fn next(&self, tile: Vector2i) -> Option<IVec2> {
        self.field.as_ref()?.next(ivec2(tile))
    }
}
