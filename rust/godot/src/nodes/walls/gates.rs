//! Gates, the units that open them, and alliances.

use godot::classes::Engine;
use godot::prelude::*;
use strewn_macros::thread_guard;
use strewn_tiles::Player;
use strewn_tiles::walls::{Gate, Mode, TICK_RATE, Unit};
use strewn_walls::tile_at;

use super::StrewnWalls3D;
use super::editing::Refusal;
use super::grid_link::GridLink;
use crate::convert::{ivec2, vec3, vector2i};
use crate::nodes::{place_of, thread_transform};
use crate::properties::{Allows, OneOf};
use crate::resources::elements;
use crate::untyped_properties::List;

fn read_units(tiles: &List, players: &PackedInt32Array) -> Result<Vec<Unit>, Refusal> {
    let tiles = elements::<Vector2i>("tiles", tiles, "a Vector2i")?;
    if tiles.len() != players.len() {
        return Err(format!(
            "there are {} tiles and {} players: each unit needs one of each",
            tiles.len(),
            players.len()
        )
        .into());
    }
    let unit =
        |(tile, &player): (Vector2i, &i32)| Ok(Unit { tile: ivec2(tile), player: Player::or_nobody(player.into())? });
    tiles.into_iter().zip(players.as_slice()).map(unit).collect()
}

/// The topmost ancestor of `node`.
fn root_of(node: Gd<Node>) -> Option<Gd<Node>> {
    std::iter::successors(Some(node), |node| node.get_parent()).last()
}

#[thread_guard]
#[godot_api(secondary)]
impl StrewnWalls3D {
    /// Gives the gate on a tile one of the `GATE_` modes, and returns whether there is one. No mode closes it on anything.
    #[func]
    fn set_gate_mode(&mut self, tile: Vector2i, mode: i64) -> bool {
        self.edit("set_gate_mode", |walls| {
            OneOf(&["automatic", "locked", "held open"]).allows("mode", &mode)?;
            Ok(walls.set_mode(ivec2(tile), Mode::ALL[mode as usize]))
        })
    }

    /// Makes or ends an alliance, both ways. Allies' gates open for each other, but their walls never join. It counts for this node's
    /// gates, and for the doors of `StrewnPathGrid.set_door`.
    #[func]
    fn set_allied(&mut self, player: i64, other: i64, #[opt(default = true)] allied: bool) {
        self.edit("set_allied", |walls| {
            walls.alliances.set(player.try_into()?, other.try_into()?, allied);
            Ok(())
        });
    }

    /// Makes gates react to a ground unit, by the tile under it. A unit of player -1 opens no gate, but no gate closes on it. Leave out
    /// flying units. A freed node is forgotten.
    #[func]
    fn add_unit(&mut self, unit: Option<Gd<Node3D>>, #[opt(default = 0)] player: i64) {
        let own = self.edit("add_unit", |_| {
            Ok(Some((unit.ok_or("unit cannot be null")?.instance_id(), Player::or_nobody(player)?)))
        });
        self.units.extend(own);
    }

    /// Undoes `add_unit`.
    #[func]
    fn remove_unit(&mut self, unit: Option<Gd<Node3D>>) {
        unit.into_iter().for_each(|unit| _ = self.units.remove(&unit.instance_id()));
    }

    /// Moves every gate on by a twentieth of a second. Give the tile and the player of each ground unit, or -1 for no player.
    /// The units of `add_unit` count too.
    #[func(gd_self)]
    fn tick(mut this: Gd<Self>, tiles: List, players: PackedInt32Array) {
        let units = this.bind_mut().edit("tick", |_| read_units(&tiles, &players).map(Some));
        units.into_iter().for_each(|units| Self::step(this.clone(), units));
    }
}

impl StrewnWalls3D {
    /// Call in each physics frame.
    pub(super) fn run_gates(mut this: Gd<Self>) {
        if !(this.bind().run_gates && this.is_inside_tree() && this.can_process())
            || Engine::singleton().is_editor_hint()
        {
            return;
        }
        // The small addition keeps three sixtieths from falling short of a twentieth.
        let due = this.bind().ticks_due + this.get_physics_process_delta_time() * f64::from(TICK_RATE) + 1e-9;
        this.bind_mut().ticks_due = due.fract();
        (0..(due as u32).min(TICK_RATE)).for_each(|_| Self::step(this.clone(), Vec::new()));
    }

    /// The node is not borrowed while its signals are emitted, and may be freed by them.
    fn step(mut this: Gd<Self>, units: Vec<Unit>) {
        let arrived = if this.is_instance_valid() { this.bind_mut().move_gates(units) } else { Vec::new() };
        for gate in arrived {
            if this.is_instance_valid() {
                this.emit_signal(
                    if gate.is_open() { "gate_opened" } else { "gate_closed" },
                    vslice![vector2i(gate.tiles()[0])],
                );
            }
        }
    }

    fn move_gates(&mut self, mut units: Vec<Unit>) -> Vec<Gate> {
        self.units.retain(|id, _| id.lookup_validity());
        let own_root = root_of(self.base().clone().upcast());
        let inverse = thread_transform::inverse(&self.base()).unwrap_or_default();
        units.extend(self.units.iter().filter_map(|(&id, &player)| {
            let node = Gd::<Node3D>::try_from_instance_id(id).ok()?;
            // Outside the tree, a unit counts if it is in the same level as the walls.
            (node.is_inside_tree() || root_of(node.clone().upcast()) == own_root).then_some(())?;
            Some(Unit { tile: tile_at(vec3(inverse * place_of(&node).origin)), player })
        }));
        self.read_grid_alliances();
        let arrived = self.walls.tick(units);
        // A gate that moves makes no tile dirty, since its door animates by itself.
        self.publish();
        arrived
    }

    pub(super) fn read_grid_alliances(&mut self) {
        self.walls.outside_alliances = self.grid_link.as_ref().map(GridLink::game_alliances).unwrap_or_default();
    }
}
