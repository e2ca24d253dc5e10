//! `StrewnScatter3D`.

mod announcing;
mod asking;
mod async_query;
mod editing;
mod keep_outs;
mod monitors;
mod pointing;
mod profile;
mod queries;
mod reasons;
mod saving;
mod setup;
mod streaming;
mod threads;
mod world;

use std::sync::Arc;

use godot::classes::Material;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use strewn_runtime::JobHandle;
use strewn_scatter::changes::Changes;
use strewn_scatter::history::History;
use strewn_scatter::limits;
use strewn_scatter::place::Placer;
use strewn_scatter::rules::Rules;
use strewn_scatter::stream::Rings;

use super::driver::{Driver, Streaming};
use super::last_valid::LastValid;
use super::problems::Problems;
use crate::properties::{OneOf, setters};
use crate::resources::{IsTerrain, StrewnRules, TERRAIN_CLASSES};
use crate::untyped_properties::{Layers, List};
use crate::upload::{PieceCache, StrewnPiece};
use async_query::QueryCounts;
use keep_outs::KeepOuts;
use setup::LastValidMaps;
use streaming::Dirty;
use threads::SharedWorld;

/// Dresses a terrain with pieces placed by rule, streamed round every camera that sees them.
///
/// No piece is saved: the same terrain, rules, seed and density always give the same pieces, with the same ids.
/// What a game removes and plants is kept by `save_changes`.
/// Pieces are solid only near the nodes given to `add_collision_source`.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnScatter3D {
    /// The ground: a heightmap, a Terrain3D, meshes, a script or the demo island. It lies in this node's own space.
    #[var(set, hint = RESOURCE_TYPE, hint_string = TERRAIN_CLASSES, usage_flags = [DEFAULT])]
    terrain: Option<Gd<Resource>>,

    /// What grows where. `res://addons/strewn/presets/temperate.tres` suits any ground.
    #[export]
    #[var(set)]
    rules: Option<Gd<StrewnRules>>,

    /// Each is a `StrewnMap`: an image, or paint, that rules can read by name.
    #[var(set, hint = TYPE_STRING, hint_string = "24/17:StrewnMap", usage_flags = [DEFAULT])]
    pub maps: List,

    /// Each seed gives another world.
    #[export]
    #[var(set)]
    world_seed: i64,

    /// How many of each site's four slots are used. It is part of the world, so all players need the same.
    /// Within a layer, raising it never moves, removes or renames a piece.
    #[export(range = (0.0, 4.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    density: f64,

    /// While this is off, nothing is drawn or solid. Queries still answer.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,

    /// The most that it spends on the main thread in one frame. All nodes share one budget, the largest that any of them has.
    #[export_group(name = "Streaming")]
    #[export(range = (0.05, 16.0, 0.01, or_greater, suffix = "ms"))]
    #[var(set)]
    #[init(val = 1.5)]
    frame_budget_ms: f64,

    /// The most drawn cells that are built at a time. All nodes share one pool of threads, which has one for each core.
    #[export(range = (1.0, 64.0))]
    #[var(set)]
    #[init(val = 4)]
    worker_count: i64,

    /// Whether, once a game's first view has settled, one worker goes on to build every other piece in the rules, so that no
    /// later place waits for its own. That takes memory for pieces that may never be seen. It needs two workers or more.
    #[export]
    #[var(set)]
    #[init(val = true)]
    build_ahead: bool,

    /// The width of a cell in the nearest ring. Each further ring's cells are twice as wide.
    #[export(range = (16.0, 256.0, 1.0, suffix = "m"))]
    #[var(set)]
    #[init(val = 64.0)]
    cell_size: f64,

    /// How far each ring reaches, in metres, nearest first: from 1 to 16 of its own cells. There can be up to six.
    /// Nothing is drawn past the last.
    #[export]
    #[var(set)]
    #[init(val = PackedFloat32Array::from([128.0, 320.0, 768.0, 2048.0]))]
    ring_ranges: PackedFloat32Array,

    /// While this is off, pieces are solid but no mesh, map or batch is made. A dedicated server's export never draws.
    #[export_group(name = "Drawing")]
    #[export]
    #[var(set)]
    #[init(val = true)]
    drawn: bool,

    /// A player's graphics setting: the share that is drawn of the pieces that do not block. Less also shortens every
    /// range, by its square root. It changes no collision and no query.
    #[export(range = (0.1, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    quality: f64,

    /// Multiplies the distances at which pieces swap to coarser levels.
    #[export(range = (0.01, 100.0, 0.01, exp))]
    #[var(set)]
    #[init(val = 1.0)]
    lod_bias: f64,

    /// The render layers that pieces are on.
    #[export(flags_3d_render)]
    #[var(set)]
    #[init(val = Layers(1))]
    render_layers: Layers,

    /// Draws every piece in place of the built-in material. Its shader must call `STREWN_SWAP`, from
    /// `shaders/scatter_swap.gdshaderinc`, or all levels show at once.
    #[export]
    #[var(set)]
    material_override: Option<Gd<Material>>,

    /// One of the `DEBUG_VIEW_` constants.
    #[export(enum = (None, Levels, Cells, Collision))]
    #[var(set)]
    debug_view: i64,

    /// The editor warns of rules that seem to need more draw calls than this, shadows included, anywhere that its camera
    /// has rested. `res://addons/strewn/trial/trial.tscn` finds the figure for your game. At 0 it never warns.
    #[export_group(name = "Budget", prefix = "budget_")]
    #[export(range = (0.0, 100000.0, 1.0))]
    #[var(set)]
    #[init(val = 470)]
    budget_draw_calls: i64,

    /// The same for triangles, in millions.
    #[export(range = (0.0, 1000.0, 0.01, suffix = "million"))]
    #[var(set)]
    #[init(val = 2.5)]
    budget_million_triangles: f64,

    /// How far round a collision source pieces are solid, unless the source has a radius of its own.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(range = (0.0, 1024.0, 0.1, suffix = "m"))]
    #[var(set)]
    #[init(val = 40.0)]
    collision_radius: f64,

    /// The physics layers that pieces are in.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = Layers(1))]
    collision_layer: Layers,

    /// The physics layers that pieces scan.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = Layers(1))]
    collision_mask: Layers,

    driver: Driver,
    valid_rules: LastValid<Rules>,
    valid_maps: LastValidMaps,
    /// None until the terrain, the maps and the rules can all be used.
    placer: Option<Arc<Placer>>,
    placer_problems: Vec<String>,
    valid_rings: LastValid<Rings>,
    overruns: profile::Overruns,
    query_counts: QueryCounts,
    query_error: GString,
    problems: Problems,
    keep_outs: KeepOuts,
    /// The changes, while there is no placer to hold them.
    unbound_changes: Changes,
    /// The meshes and maps of the variants that `take_piece` has given, so that each is uploaded once.
    taken_uploads: PieceCache<Gd<StrewnPiece>>,
    #[init(val = Dirty { tracks: true, ..Dirty::default() })]
    dirty: Dirty,
    history: History,
    shared: Arc<SharedWorld>,
    /// The content hashes of the tracks that are drawn.
    drawn_hashes: Vec<u64>,
    /// The jobs of `build_ahead`, once they have been submitted.
    prewarm: Option<Vec<JobHandle<()>>>,
    is_monitored: bool,
    base: Base<Node3D>,
}

setters! {
    impl StrewnScatter3D {
        set_terrain(terrain: Option<Gd<Resource>>) in IsTerrain;
        set_rules(rules: Option<Gd<StrewnRules>>);
        set_maps(maps: List);
        set_world_seed(world_seed: i64);
        set_density(density: f64) in limits::DENSITY;
        set_enabled(enabled: bool);
        set_frame_budget_ms(frame_budget_ms: f64) in limits::FRAME_BUDGET;
        set_worker_count(worker_count: i64) in limits::WORKERS;
        set_build_ahead(build_ahead: bool);
        set_cell_size(cell_size: f64) in limits::CELL_SIZE;
        set_ring_ranges(ring_ranges: PackedFloat32Array);
        set_drawn(drawn: bool);
        set_quality(quality: f64) in limits::QUALITY;
        set_lod_bias(lod_bias: f64) in limits::LEVEL_BIAS;
        set_render_layers(render_layers: Layers);
        set_material_override(material_override: Option<Gd<Material>>);
        set_debug_view(debug_view: i64) in OneOf(&["none", "levels", "cells", "collision"]);
        set_budget_draw_calls(budget_draw_calls: i64) in limits::BUDGET_DRAW_CALLS;
        set_budget_million_triangles(budget_million_triangles: f64) in limits::BUDGET_TRIANGLES;
        set_collision_radius(collision_radius: f64) in limits::COLLISION_RADIUS;
        set_collision_layer(collision_layer: Layers);
        set_collision_mask(collision_mask: Layers);
    }

    /// Emitted when it has caught up with the camera, the collision sources and its settings.
    #[signal]
    fn settled();

    /// Emitted when a piece of an `announced` rule comes near a collision source, or is planted or restored there.
    /// Near is in the same 64 m cells as collision.
    #[signal]
    fn piece_neared(piece: VarDictionary);

    /// Emitted when that piece is near none any more, is removed or changed, or this node leaves the tree.
    #[signal]
    fn piece_left(id: i64);

    /// Pieces have their own colours.
    #[constant]
    const DEBUG_VIEW_NONE: i64 = 0;
    /// Pieces are red, yellow, green or blue by level of detail, finest first.
    #[constant]
    const DEBUG_VIEW_LEVELS: i64 = 1;
    /// Pieces are red, yellow, green or blue by ring, and light or dark by cell.
    #[constant]
    const DEBUG_VIEW_CELLS: i64 = 2;
    /// Collision shapes are outlined.
    #[constant]
    const DEBUG_VIEW_COLLISION: i64 = 3;
}

#[godot_api(secondary)]
impl StrewnScatter3D {
    /// Keeps pieces solid within `radius` metres of `source`. At 0, `collision_radius` is used.
    /// Adding a source again changes its radius, and a freed source is forgotten.
    #[func]
    fn add_collision_source(&mut self, source: Option<Gd<Node3D>>, #[opt(default = 0.0)] radius: f64) {
        self.add_source(source, radius);
    }

    /// Makes the pieces within `radius` metres of a global `position` solid before it returns, as for a teleport. It stays
    /// so until the next call, which with a radius of 0 only lets go.
    #[func]
    fn make_solid(&mut self, position: Vector3, radius: f64) {
        self.hold_solid(position, radius);
    }

    /// Undoes `add_collision_source`.
    #[func]
    fn remove_collision_source(&mut self, source: Option<Gd<Node3D>>) {
        self.driver.sources.remove(source.as_ref());
    }

    /// Whether everything that should be drawn or solid is. If it is not, `settled` will follow.
    #[func]
    fn is_settled(&self) -> bool {
        self.has_settled()
    }

    /// Reads the terrain, maps and rules again, and rebuilds every cell. Edits are noticed without it.
    #[func]
    fn rebuild(&mut self) {
        self.valid_rules.forget();
        ["terrain", "rules", "maps"].into_iter().for_each(|property| self.edited(property));
    }

    /// What it holds now: `pieces`, `cells`, `batches`, `triangles` (of every level), `bodies`, `shapes`,
    /// `cells_pending`, `batches_pooled` and the `variants_unbuilt` in its rules. Since it was made: `cells_built` and `cells_cancelled`.
    /// In the last frame: `steps`, `main_thread_ms`, whether all that should be solid was (`is_solid`), and the
    /// `drawn_distance` within which everything was drawn, which is infinite once all is.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let (mut stats, variants) = (self.driver.piece_stats(), self.placer.iter().flat_map(|own| own.drawn_pieces()));
        stats.set("variants_unbuilt", variants.filter(|piece| piece.if_built().is_none()).count() as i64);
        stats
    }
}

#[godot_api]
impl INode3D for StrewnScatter3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        self.notified(what);
        match what {
            Node3DNotification::ENTER_WORLD => {
                crate::thread_snapshots::publish(self.base().instance_id(), self.shared.clone())
            }
            Node3DNotification::EXIT_WORLD => {
                crate::thread_snapshots::withdraw(self.base().instance_id());
                self.shared.withdraw();
                self.dismiss_pieces();
            }
            Node3DNotification::TRANSFORM_CHANGED => self.shared.mark_outdated(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.warnings(&self.node())
    }
}
