//! `StrewnWalls3D`. Its state is in `strewn_tiles`, and changes at once. `strewn_walls` plans what is drawn and solid, which catches
//! up within each frame's budget.

mod backend;
mod display;
mod doors;
mod editing;
mod gates;
mod grid_link;
mod queries;
mod updating;

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_macros::{properties, thread_guard};
use strewn_runtime::JobHandle;
use strewn_tiles::Player;
use strewn_tiles::walls::Walls;
use strewn_walls::{DirtyTiles, Source};

use super::ground_sampler::GroundFinder;
use super::problems::{self, Problems};
use super::ticker::PhysicsTicker;
use super::{builder, thread_transform};
use crate::resources::{StrewnPathGrid, StrewnTrimSheet, Watch, wall_style_names};
use crate::scheduler;
use crate::thread_snapshots::Publisher;
use crate::untyped_properties::{Layers, Table};
use display::Display;
use grid_link::GridLink;
use updating::Recipes;

const HEALTH: Limit = Limit::new(1.0, 1e9);

/// Walls and gates on tiles of 2 m, for up to 24 players. Tile (0, 0) has its least corner at the origin.
///
/// Each tile's piece follows from its neighbours of the same owner. They are drawn in batches, have collision, and keep scatter
/// clear. Select the node to drag walls out in the editor. Its state is whole numbers, so players in lockstep agree.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnWalls3D {
    /// Which built-in style its walls have, unless `source` or `player_styles` says otherwise.
    #[property(default = "dwarf".into(), names = wall_style_names())]
    style: GString,

    /// A style of your own, as JSON. `StrewnWallPiece.get_style_source` gives one to start from.
    #[property(hint = MULTILINE_TEXT)]
    source: GString,

    /// For each player, a style's name or its JSON. A player who has no entry, or an empty one, has the node's style.
    #[property]
    player_styles: PackedStringArray,

    /// For each player, the colour of banners. A player who has no entry has the style's.
    #[property(check = Limit::new(0.0, 1.0))]
    player_colors: PackedColorArray,

    /// Colours in place of the styles', by names such as "stone" and "wood".
    #[property(hint = TYPE_STRING("4:;20:"))]
    palette: Table,

    /// A sheet with bands of your own. With none, it has the built-in one.
    #[property]
    trim_sheet: Option<Gd<StrewnTrimSheet>>,

    /// The health of a wall at the first tier. It is doubled at the second, and tripled at the third.
    #[export_group(name = "Rules")]
    #[property(default = 100, check = HEALTH, hint = RANGE("1,10000,1,or_greater"))]
    wall_health: i64,

    /// The health of a gate at the first tier.
    #[property(default = 400, check = HEALTH, hint = RANGE("1,10000,1,or_greater"))]
    gate_health: i64,

    /// Whether gates tick by themselves, 20 times a second of physics time, for the units of `add_unit`. In a lockstep game, turn
    /// it off and call `tick`.
    #[property(default = true)]
    run_gates: bool,

    /// Whether its tiles stand on `ground`. If not, or if no node has a terrain, they stand at its own height.
    #[export_group(name = "World")]
    #[property(default = true)]
    follow_ground: bool,

    /// The scatter or ground node whose terrain it stands on. With none, it is the nearest among this node's ancestors and their children.
    #[property(hint = NODE_PATH_VALID_TYPES("StrewnScatter3D,StrewnGround3D"))]
    ground: NodePath,

    /// Whether it levels the rectangle that holds its walls to its own height, as a `StrewnPad3D` does. That suits a fort.
    #[property]
    level_ground: bool,

    /// How far from its tiles scatter is kept.
    #[property(default = 1.0, range = Limit::new(0.0, 32.0), step = 0.1, suffix = "m")]
    clearance: f64,

    /// The physics layers that its walls and shut gates are on.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_layer: Layers,

    /// All its walls and gates, as `save_state` gives them. This is what a scene stores.
    #[var(get, set, usage_flags = [STORAGE])]
    state: PhantomVar<PackedByteArray>,

    /// A grid in which it keeps its walls, gates and alliances up to date, with the same tiles, until it is freed or given another.
    /// Several walls nodes can share one. Nothing can be built on the grid's blocked ground.
    #[var(get, set)]
    path_grid: PhantomVar<Option<Gd<StrewnPathGrid>>>,

    grid_link: Option<GridLink>,
    walls: Walls,
    /// A stored state that could not be loaded, and why. It is saved again unchanged, until the walls are edited.
    unloaded: Option<(Arc<[u8]>, String)>,
    snapshots: Publisher,
    units: BTreeMap<InstanceId, Option<Player>>,
    /// Gate ticks that are due, and have not been run.
    ticks_due: f64,
    gate_ticker: PhysicsTicker,
    /// The last preview that was asked for.
    preview: Source,
    /// Edits that the display has not been told of.
    dirty: DirtyTiles,
    dirty_preview: DirtyTiles,
    /// None until the properties have been read.
    watch: Option<Watch>,
    style_check: Option<JobHandle<Result<Recipes, String>>>,
    finder: GroundFinder,
    /// None before the first update, and during each.
    display: Option<Display>,
    has_caught_up: bool,
    style_problem: Option<String>,
    ground_problem: Option<String>,
    problems: Problems,
    /// The pad of `level_ground`, and the bounds that it was made for.
    pad: Option<(InstanceId, Aabb)>,
    base: Base<Node3D>,
}

#[thread_guard]
#[godot_api]
impl StrewnWalls3D {
    /// The gate opens for friends.
    #[constant]
    const GATE_AUTOMATIC: i64 = 0;
    /// The gate shuts, and opens for nobody.
    #[constant]
    const GATE_LOCKED: i64 = 1;
    /// The gate opens, and stays so.
    #[constant]
    const GATE_HELD_OPEN: i64 = 2;

    /// What is drawn and solid has caught up with its edits.
    #[signal]
    fn built();

    /// A wall or a gate has been destroyed. For a gate, `tile` is its least.
    #[signal]
    fn destroyed(tile: Vector2i, player: i64);

    /// A gate has come fully open. `tile` is its least.
    #[signal]
    fn gate_opened(tile: Vector2i);

    /// A gate has come fully shut. `tile` is its least.
    #[signal]
    fn gate_closed(tile: Vector2i);

    /// Whether what is drawn and solid has caught up with all edits. If not, `built` will follow. While the terrain cannot be read,
    /// the node reports that and waits.
    #[any_thread]
    #[func(gd_self)]
    fn is_built(this: Gd<Self>) -> bool {
        builder::is_built_now(&this, Self::is_edited)
    }

    /// Its `tiles`, the `batches` and `preview_batches` that it draws, its falling `shards`, the `pieces` that it has built, the
    /// `tiles_without_ground` that it cannot place, and the `tiles_redrawn` since it was made.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        self.display.as_ref().map(Display::stats).unwrap_or_default()
    }

    #[func]
    fn get_state(&self) -> PackedByteArray {
        Self::save_state(self.to_gd())
    }

    #[func]
    fn set_state(&mut self, state: PackedByteArray) {
        let bytes = if state.is_empty() { Walls::default().save().into() } else { state };
        if self.is_blank() {
            self.unloaded = self.load(&bytes).err().map(|error| (bytes.as_slice().into(), error.to_string()));
            self.publish();
        } else {
            self.load_state(bytes);
        }
    }

    #[func]
    fn get_path_grid(&self) -> Option<Gd<StrewnPathGrid>> {
        self.grid_link.as_ref().map(|link| link.grid.clone())
    }

    #[func]
    fn set_path_grid(&mut self, path_grid: Option<Gd<StrewnPathGrid>>) {
        if path_grid != self.get_path_grid() {
            self.grid_link = path_grid.map(|grid| GridLink::new(grid, &self.walls));
        }
    }
}

#[godot_api]
impl INode3D for StrewnWalls3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if super::static_batch::handles(what) {
            super::static_batch::member_notified(what, &self.base());
        }
        if scheduler::handles(what) {
            let node = self.to_gd();
            self.watch = None;
            scheduler::notified(what, &node, Self::update);
            self.gate_ticker.notified(what, node, Self::run_gates);
        } else if thread_transform::handles(what) {
            thread_transform::publish(self.to_gd().upcast(), &mut self.snapshots);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        problems::warnings(&self.base(), &self.all_problems())
    }
}

impl StrewnWalls3D {
    fn edited(&mut self, _property: &str) {
        self.walls.first_health = [self.wall_health, self.gate_health].map(|health| health as u32);
        self.watch = None;
        self.publish();
    }

    fn is_edited(&self) -> bool {
        self.watch.as_ref().is_none_or(Watch::has_changed)
    }

    fn all_problems(&self) -> Vec<String> {
        let unloaded = self.unloaded.iter().map(|(_, why)| format!("Its stored walls cannot be read, because {why}."));
        self.style_problem
            .iter()
            .chain(&self.ground_problem)
            .map(|problem| format!("{problem}."))
            .chain(unloaded)
            .collect()
    }
}
