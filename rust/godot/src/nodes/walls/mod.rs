//! `StrewnWalls3D`. Its state is in `strewn_tiles`, and changes at once. What is drawn and solid catches up in each frame.

mod batches;
mod bodies;
mod building;
mod clearing;
mod debris;
mod doors;
mod factory;
mod gates;
mod grid_link;
mod heights;
mod plan;
mod upkeep;
mod view;

use std::collections::{BTreeMap, BTreeSet};

use glam::IVec2;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_kits::wall::{Style, TILE};
use strewn_tiles::Player;
use strewn_tiles::walls::{FARTHEST, Walls};

use super::ground_sampler::GroundFinder;
use super::problems::{self, Problems};
use super::ticker::Ticker;
use crate::properties::{Passes, known, setters};
use crate::resources::{StrewnPathGrid, StrewnTrimSheet, Watch, wall_style_names};
use crate::untyped_properties::{Layers, Table};
use grid_link::GridLink;
use plan::Plan;
use view::View;

const HEALTH: Limit = Limit::new(1.0, 1e9);

/// Walls and gates on tiles of 2 m, for up to 24 players. Tile (0, 0) has its least corner at the origin.
///
/// Each tile's piece follows from its neighbours of the same owner. They are drawn in batches, have collision, and keep scatter
/// clear. Select the node to drag walls out in the editor. Its state is whole numbers, so players in lockstep agree.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnWalls3D {
    /// Which built-in style its walls have, unless `source` or `player_styles` says otherwise.
    #[var(set, hint = ENUM, hint_string = &wall_style_names().collect::<Vec<_>>().join(","), usage_flags = [DEFAULT])]
    #[init(val = "dwarf".into())]
    style: GString,

    /// A style of your own, as JSON. `StrewnWallPiece.get_style_source` gives one to start from.
    #[export(multiline)]
    #[var(set)]
    source: GString,

    /// For each player, a style's name or its JSON. One who has no entry, or an empty one, has the node's style.
    #[export]
    #[var(set)]
    player_styles: PackedStringArray,

    /// For each player, the colour of banners. One who has no entry has the style's.
    #[export]
    #[var(set)]
    player_colors: PackedColorArray,

    /// Colours in place of the styles', by names such as "stone" and "wood".
    #[var(set, hint = TYPE_STRING, hint_string = "4:;20:", usage_flags = [DEFAULT])]
    palette: Table,

    /// A sheet with bands of your own. With none, it has the built-in one.
    #[export]
    #[var(set)]
    trim_sheet: Option<Gd<StrewnTrimSheet>>,

    /// The health of a wall at the first tier. It is doubled at the second, and tripled at the third.
    #[export_group(name = "Rules")]
    #[export(range = (1.0, 10_000.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 100)]
    wall_health: i64,

    /// The same for a gate.
    #[export(range = (1.0, 10_000.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 400)]
    gate_health: i64,

    /// Whether gates tick by themselves, 20 times a second of physics time, for the units of `add_unit`. In a lockstep game, turn
    /// it off and call `tick`.
    #[export]
    #[var(set)]
    #[init(val = true)]
    run_gates: bool,

    /// Whether its tiles stand on `ground`. If not, or if no node has a terrain, they stand at its own height.
    #[export_group(name = "World")]
    #[export]
    #[var(set)]
    #[init(val = true)]
    follow_ground: bool,

    /// The scatter or ground node whose terrain it stands on. With none, it is the nearest among this node's ancestors and their children.
    #[var(set, hint = NODE_PATH_VALID_TYPES, hint_string = "StrewnScatter3D,StrewnGround3D", usage_flags = [DEFAULT])]
    ground: NodePath,

    /// How far from its tiles scatter is kept.
    #[export(range = (0.0, 32.0, 0.1, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    clearance: f64,

    /// The physics layers that its walls and shut gates are on.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = Layers(1))]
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
    /// A stored state that could not be read, and why. It is saved again as it was, until the walls are edited.
    unread: Option<(PackedByteArray, String)>,
    units: BTreeMap<InstanceId, Option<Player>>,
    /// Ticks of physics time that have not been run.
    ticks_due: f64,
    /// Tiles whose look may have changed.
    outdated: BTreeSet<[i32; 2]>,
    /// Those of them that have been destroyed.
    fallen: Vec<IVec2>,
    /// What `show_preview` has asked for, until it is shown.
    preview: Option<Vec<Plan>>,
    /// None until its properties have been read.
    watch: Option<Watch>,
    finder: GroundFinder,
    /// It is taken out while it works, since that runs scripts.
    #[init(val = Some(View::default()))]
    view: Option<View>,
    is_announced: bool,
    ticker: Ticker,
    #[init(val = Ticker::PHYSICS)]
    gate_ticker: Ticker,
    /// That of its properties, and that of its ground.
    troubles: [Option<String>; 2],
    problems: Problems,
    base: Base<Node3D>,
}

setters! {
    impl StrewnWalls3D {
        set_style(style: GString) in Passes(|name: &GString| known(Style::named(&name.to_string())));
        set_source(source: GString);
        set_player_styles(player_styles: PackedStringArray);
        set_player_colors(player_colors: PackedColorArray) in Limit::new(0.0, 1.0);
        set_palette(palette: Table);
        set_trim_sheet(trim_sheet: Option<Gd<StrewnTrimSheet>>);
        set_wall_health(wall_health: i64) in HEALTH;
        set_gate_health(gate_health: i64) in HEALTH;
        set_run_gates(run_gates: bool);
        set_follow_ground(follow_ground: bool);
        set_ground(ground: NodePath);
        set_clearance(clearance: f64) in Limit::new(0.0, 32.0);
        set_collision_layer(collision_layer: Layers);
    }

    /// It opens for friends.
    #[constant]
    const GATE_AUTOMATIC: i64 = 0;
    /// It shuts, and opens for nobody.
    #[constant]
    const GATE_LOCKED: i64 = 1;
    /// It opens, and stays so.
    #[constant]
    const GATE_HELD_OPEN: i64 = 2;

    /// What is drawn and solid has caught up with its edits.
    #[signal]
    fn built();

    /// A wall or a gate has been destroyed. For a gate, `tile` is its least.
    #[signal]
    fn destroyed(tile: Vector2i, player: i64);

    /// The gate whose least tile that is has come fully open.
    #[signal]
    fn gate_opened(tile: Vector2i);

    /// The same has come fully shut.
    #[signal]
    fn gate_closed(tile: Vector2i);

    /// Whether what is drawn and solid has caught up with its edits. If not, `built` will follow. While its terrain cannot be read,
    /// it reports that and waits.
    #[func]
    fn is_built(&self) -> bool {
        self.is_announced && self.outdated.is_empty() && self.preview.is_none() && !self.is_edited()
    }

    /// Its `tiles`, the `batches` and `preview_batches` that it draws, its falling `shards`, the `pieces` that it has built, the
    /// `tiles_without_ground` that it cannot place, and the `tiles_redrawn` since it was made.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        self.view.as_ref().map(View::stats).unwrap_or_default()
    }

    /// The tile under a global point.
    #[func]
    pub fn get_tile_at(&self, position: Vector3) -> Vector2i {
        let own = Some(super::place_of(&self.base())).filter(|own| own.basis.determinant().is_normal()).unwrap_or_default();
        let at = own.affine_inverse() * position / TILE;
        let whole = |tiles: f32| (tiles.floor() as i32).clamp(-FARTHEST - 1, FARTHEST + 1);
        Vector2i::new(whole(at.x), whole(at.z))
    }

    /// The global middle of a tile, at the node's own height.
    #[func]
    fn get_tile_position(&self, tile: Vector2i) -> Vector3 {
        super::place_of(&self.base()) * plan::middle(crate::convert::ivec2(tile))
    }

    #[func]
    fn get_state(&self) -> PackedByteArray {
        self.save_state()
    }

    #[func]
    fn set_state(&mut self, state: PackedByteArray) {
        let bytes = if state.is_empty() { Walls::default().save().into() } else { state };
        if self.is_blank() {
            self.unread = self.load(&bytes).err().map(|error| (bytes, error.to_string()));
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
        if Ticker::heeds(what) {
            let node = self.to_gd();
            self.watch = None;
            self.ticker.notified(what, node.clone(), Self::catch_up);
            self.gate_ticker.notified(what, node, Self::run_gates);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        problems::warnings(&self.base(), &self.all_troubles())
    }
}

impl StrewnWalls3D {
    fn edited(&mut self, _property: &str) {
        self.walls.first_health = [self.wall_health, self.gate_health].map(|own| own as u32);
        self.watch = None;
    }

    fn is_edited(&self) -> bool {
        self.watch.as_ref().is_none_or(Watch::has_changed)
    }

    fn all_troubles(&self) -> Vec<String> {
        let unread = self.unread.iter().map(|(_, why)| format!("Its stored walls cannot be read, because {why}."));
        self.troubles.iter().flatten().map(|own| format!("{own}.")).chain(unread).collect()
    }

    fn tell_grid(&mut self, tiles: &[IVec2]) {
        self.grid_link.iter_mut().for_each(|link| link.write(&self.walls, tiles.iter().copied()));
    }

    fn is_blank(&self) -> bool {
        self.walls.tiles().next().is_none() && self.walls.save() == Walls::default().save()
    }

    /// Tells the grid of the tiles that have changed, and notes them for the next frame.
    fn pass_on(&mut self) {
        let changed = self.walls.take_changed();
        if self.unread.is_some() && !self.is_blank() {
            self.unread = None;
        }
        self.outdated.extend(changed.iter().flat_map(|&tile| Walls::affected(tile)).map(|tile| tile.to_array()));
        self.tell_grid(&changed);
    }
}
