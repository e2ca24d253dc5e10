//! Questions about the walls. They read a snapshot and bind nothing, so any thread may ask them.

use std::sync::Arc;

use godot::prelude::*;
use strewn_kits::wall::Ornament;
use strewn_macros::thread_guard;
use strewn_tiles::Player;
use strewn_tiles::walls::{self, FINISHED, Role, Walls};
use strewn_walls::{DoorState, tile_at, tile_centre};

use super::StrewnWalls3D;
use crate::convert::{self, ivec2, vector2i};
use crate::nodes::thread_transform;
use crate::thread_snapshots;

/// The node's state after its last edit.
#[derive(Default)]
pub struct Snapshot {
    pub walls: Walls,
    /// Stored bytes that could not be loaded, which are saved again as they are.
    pub unloaded: Option<Arc<[u8]>>,
}

fn snapshot(node: &Gd<StrewnWalls3D>) -> Arc<Snapshot> {
    thread_snapshots::read(node.instance_id()).unwrap_or_default()
}

/// What `answer` gives for a player. A number that is no player's is an error, and gives 0.
fn for_player(method: &str, player: i64, answer: impl FnOnce(Player) -> u32) -> i64 {
    let player = Player::try_from(player).inspect_err(|error| godot_error!("StrewnWalls3D.{method}: {error}."));
    player.map_or(0, answer).into()
}

#[thread_guard]
#[godot_api(secondary)]
impl StrewnWalls3D {
    /// The tiles that a drag from one to the other covers: along the longer axis, and then along the other.
    #[func]
    pub fn get_line(from: Vector2i, to: Vector2i) -> Array<Vector2i> {
        walls::line(ivec2(from), ivec2(to)).into_iter().map(vector2i).collect()
    }

    /// The tile under a global point.
    #[any_thread]
    #[func(gd_self)]
    pub fn get_tile_at(this: Gd<Self>, position: Vector3) -> Vector2i {
        vector2i(tile_at(convert::vec3(thread_transform::inverse(&this).unwrap_or_default() * position)))
    }

    /// The global centre of a tile, at the node's own height.
    #[any_thread]
    #[func(gd_self)]
    fn get_tile_position(this: Gd<Self>, tile: Vector2i) -> Vector3 {
        thread_transform::get(&this) * convert::vector3(tile_centre(ivec2(tile)))
    }

    /// A player's tier. After an error it is 0.
    #[any_thread]
    #[func(gd_self)]
    pub fn get_tier(this: Gd<Self>, player: i64) -> i64 {
        for_player("get_tier", player, |player| snapshot(&this).walls.tier(player).into())
    }

    /// What the `navigation_layers` of a player's NavigationAgent3D should be: layer 1, and one of their own from 9 to 32. Each
    /// gate's link has the layers of the players who may pass.
    #[any_thread]
    #[func(gd_self)]
    fn get_navigation_layers(_this: Gd<Self>, player: i64) -> i64 {
        for_player("get_navigation_layers", player, DoorState::agent_layers)
    }

    /// Every tile that has a wall or part of a gate.
    #[any_thread]
    #[func(gd_self)]
    fn get_tiles(this: Gd<Self>) -> Array<Vector2i> {
        snapshot(&this).walls.tiles().map(vector2i).collect()
    }

    /// What is on a tile, or nothing: its `player`, `tier`, `progress`, `health` and `max_health`, its `kind`, which is "wall", "post" or
    /// "doorway", the `mask` of its joins and of its `broken` sides, with north 1, east 2, south 4 and west 8, and its
    /// `ornament`. A gate also has its least tile as `gate`, its `mode`, its `swing` from 0 to 12, and whether it is `open`.
    #[any_thread]
    #[func(gd_self)]
    fn get_tile(this: Gd<Self>, tile: Vector2i) -> VarDictionary {
        let (walls, tile) = (&snapshot(&this).walls, ivec2(tile));
        let Some((look, [health, max_health])) = walls.appearance(tile).zip(walls.health(tile)) else {
            return VarDictionary::new();
        };
        let mut fields = vdict! {
            "player" => i64::from(look.structure.owner),
            "tier" => look.tier,
            "progress" => f64::from(look.structure.progress) / f64::from(FINISHED),
            "health" => health as i64,
            "max_health" => max_health as i64,
            "kind" => match look.role { Role::Wall => "wall", Role::Post => "post", Role::Doorway => "doorway" },
            "mask" => look.mask,
            "broken" => look.broken,
            "ornament" => Ornament::ALL[look.decoration as usize].name(),
        };
        if let Some(gate) = walls.gate(tile) {
            fields.set("gate", vector2i(gate.tiles()[0]));
            fields.set("mode", gate.mode as i64);
            fields.set("swing", gate.swing);
            fields.set("open", gate.is_open());
        }
        fields
    }

    /// Its walls, gates, tiers and alliances. The same state gives the same bytes. Styles and health rules are not included.
    #[any_thread]
    #[func(gd_self)]
    pub fn save_state(this: Gd<Self>) -> PackedByteArray {
        let Snapshot { walls, unloaded } = &*snapshot(&this);
        unloaded.as_deref().map_or_else(|| walls.save().into(), PackedByteArray::from)
    }
}
