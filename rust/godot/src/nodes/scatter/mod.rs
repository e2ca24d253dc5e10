//! `StrewnScatter3D`.

mod announcing;
mod asking;
mod async_query;
mod editing;
mod hand_edits;
mod harvesting;
mod monitors;
mod pointing;
mod profile;
mod queries;
mod reasons;
mod saving;
mod streaming;
mod threads;
mod world;

use std::sync::Arc;

use godot::classes::Material;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use strewn_macros::{properties, thread_guard};
use strewn_scatter::batching::Overruns;
use strewn_scatter::hosts::Host;
use strewn_scatter::impostor_baker::Baker;
use strewn_scatter::invalidation::ScatterState;
use strewn_scatter::limits;
use strewn_scatter::maps::Map;
use strewn_scatter::prewarm::Prewarm;
use strewn_scatter::rules::Rules;
use strewn_scatter::stream::Rings;

use super::driver::{Driver, Streaming};
use super::keep_outs::KeepOuts;
use super::last_valid::LastValid;
use super::navigation::BakeParser;
use super::problems::Problems;
use super::quality_preset::CustomQuality;
use super::surface_binding::SharedContribution;
use crate::properties::Passes;
use crate::resources::{IsTerrain, StrewnRules, TERRAIN_CLASSES};
use crate::servers::{CaptureMaterials, ImpostorCapture};
use crate::untyped_properties::{Layers, List, Table};
use crate::upload::{PieceCache, StrewnPiece};
use async_query::QueryCounts;
use threads::SharedWorld;

/// Dresses a terrain with pieces placed by rule, streamed round every camera that sees them.
///
/// No piece is saved: the same terrain, rules, seed and density always give the same pieces, with the same ids.
/// What a game removes and plants is kept by `save_changes`.
/// Pieces are solid only near the nodes given to `add_collision_source`.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnScatter3D {
    /// The ground: a heightmap, a Terrain3D, meshes, a script or the demo island. It lies in this node's own space.
    #[property(check = IsTerrain, hint = RESOURCE_TYPE(TERRAIN_CLASSES))]
    terrain: Option<Gd<Resource>>,

    /// What grows where. `res://addons/strewn/presets/temperate.tres` suits any ground.
    #[property]
    rules: Option<Gd<StrewnRules>>,

    /// Each is a `StrewnMap`: an image, or paint, that rules can read by name.
    #[property(hint = TYPE_STRING("24/17:StrewnMap"))]
    pub maps: List,

    /// The pieces that were placed with the editor's Place and Move tools, by id. Each has the keys of its `layer` and its `rule`, its
    /// `variant`, and a `transform` in this node's space whose height is from the ground. Set it anew after an edit.
    #[property(check = Passes(hand_edits::check), usage = STORAGE)]
    placed_pieces: Table,

    /// The ids of the scattered pieces that were erased or moved with the editor's tools.
    #[property(usage = STORAGE)]
    erased_pieces: PackedInt64Array,

    /// Each seed gives another world.
    #[property]
    world_seed: i64,

    /// How many of each site's four slots are used. It is part of the world, so all players need the same.
    /// Within a layer, raising it never moves, removes or renames a piece.
    #[property(default = 1.0, range = limits::DENSITY, step = 0.01)]
    density: f64,

    /// The game's time, in any unit. Setting it brings back each removed piece whose rule's `regrow_time` has passed. Save it with
    /// the changes, and set it after loading them.
    #[property(check = limits::CLOCK, usage = NONE)]
    clock: f64,

    /// In a game with other players, a number from 1 to 64 that is different for each who edits. At 0, `take_delta` gives nothing.
    #[property(check = limits::AUTHOR, usage = NONE)]
    author: i64,

    /// While this is off, nothing is drawn or solid. Queries still answer.
    #[property(default = true)]
    enabled: bool,

    /// The most that it spends on the main thread in one frame. All nodes share one budget, the largest that any of them has.
    #[export_group(name = "Streaming")]
    #[property(default = 1.5, check = limits::FRAME_BUDGET, hint = RANGE("0.05,16,0.01,or_greater,suffix:ms"))]
    frame_budget_ms: f64,

    /// The most drawn cells that are built at a time. All nodes share one pool of threads, which has one for each core.
    #[property(default = 4, range = limits::WORKERS)]
    worker_count: i64,

    /// Whether, once a game's first view has settled, one worker goes on to build every other piece in the rules, so that no
    /// later place waits for its own. That takes memory for pieces that may never be seen. It needs two workers or more.
    #[property(default = true)]
    build_ahead: bool,

    /// The width of a cell in the nearest ring. Each further ring's cells are twice as wide.
    #[property(default = 64.0, range = limits::CELL_SIZE, step = 1.0, suffix = "m")]
    cell_size: f64,

    /// How far each ring reaches, in metres, nearest first: from 1 to 16 of its own cells. There can be up to six.
    /// Nothing is drawn past the last.
    #[property(default = PackedFloat32Array::from([128.0, 320.0, 768.0, 2048.0, 6144.0]))]
    ring_ranges: PackedFloat32Array,

    /// While this is off, pieces are solid but no mesh, map or batch is made. A dedicated server's export never draws.
    #[export_group(name = "Drawing")]
    #[property(default = true)]
    drawn: bool,

    /// Sets `quality` to 0.2, 0.55, 1 or 1.6: one of the `QUALITY_` constants. It is Custom at any other.
    #[property(default = 2, choices = [Low, Medium, High, Ultra, Custom], usage = EDITOR)]
    quality_preset: i64,

    /// A player's graphics setting. Its square root multiplies the distances at which LODs swap. Under 1 it also shortens every
    /// range by that, and is the share that is drawn of the pieces that do not block. It changes no collision and no query.
    #[property(default = 1.0, range = limits::QUALITY, step = 0.01)]
    quality: f64,

    /// Multiplies the distances at which pieces swap to coarser levels.
    #[property(default = 1.0, range = limits::LEVEL_BIAS, step = 0.01, exp)]
    lod_bias: f64,

    /// Whether far trees, large rocks, buildings and models are drawn as impostors: flat pictures that are baked by themselves.
    #[property(default = true)]
    impostors: bool,

    /// The render layers that pieces are on.
    #[property(default = Layers(1), hint = LAYERS_3D_RENDER)]
    render_layers: Layers,

    /// Draws every piece in place of the built-in material. Its shader must call `STREWN_SWAP`, from
    /// `res://addons/strewn/shaders/scatter_swap.gdshaderinc`, or all levels show at once.
    #[property]
    material_override: Option<Gd<Material>>,

    /// One of the `DEBUG_VIEW_` constants.
    #[property(choices = [None, Levels, Cells, Collision])]
    debug_view: i64,

    /// The editor warns of rules that seem to need more draw calls than this, shadows included, anywhere that its camera
    /// has rested. `res://addons/strewn/trial/trial.tscn` finds the figure for your game. At 0 it never warns.
    #[export_group(name = "Budget", prefix = "budget_")]
    #[property(default = 470, range = limits::BUDGET_DRAW_CALLS, step = 1.0)]
    budget_draw_calls: i64,

    /// The same for triangles, in millions.
    #[property(default = 2.5, range = limits::BUDGET_TRIANGLES, step = 0.01, suffix = "million")]
    budget_million_triangles: f64,

    /// How far round a collision source pieces are solid, unless the source has a radius of its own.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[property(default = 40.0, range = limits::COLLISION_RADIUS, step = 0.1, suffix = "m")]
    collision_radius: f64,

    /// The physics layers that pieces are in.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_layer: Layers,

    /// The physics layers that pieces scan.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_mask: Layers,

    /// What a `StrewnMeshScatter3D` has it grow on.
    host: Option<Arc<dyn Host>>,
    /// It is such a node's, and has nothing to report until it has a host.
    is_hosted: bool,
    bake_parser: Option<BakeParser>,
    driver: Driver,
    valid_rules: LastValid<Rules>,
    valid_maps: LastValid<Arc<[Map]>>,
    state: ScatterState,
    baker: Baker,
    capture: Option<ImpostorCapture>,
    capture_materials: CaptureMaterials,
    overrides: crate::resources::Overrides,
    placer_problems: Vec<String>,
    valid_rings: LastValid<Rings>,
    custom_quality: CustomQuality,
    overruns: Overruns,
    /// The driver was at rest in the last frame, so the budgets have been checked.
    was_at_rest: bool,
    query_counts: QueryCounts,
    query_error: GString,
    problems: Problems,
    keep_outs: KeepOuts,
    contribution: SharedContribution,
    /// The meshes and maps of the variants that `take_piece` has given, so that each is uploaded once.
    taken_uploads: PieceCache<Gd<StrewnPiece>>,
    shared: Arc<SharedWorld>,
    /// The jobs of `build_ahead`, once they have been submitted.
    prewarm: Option<Prewarm>,
    is_monitored: bool,
    base: Base<Node3D>,
}

#[thread_guard]
#[godot_api]
impl StrewnScatter3D {
    /// Emitted when it has caught up with the camera, the collision sources and its settings.
    #[signal]
    fn settled();

    /// Emitted as it loads, for a progress bar. The values rise to 1, which comes when it has settled.
    #[signal]
    fn progress_changed(progress: f64);

    /// Emitted when a piece of an `announced` rule comes near a collision source, or is planted or restored there.
    /// Near is in the same 64 m cells as collision, and within its rule's `announce_radius` if that is set.
    #[signal]
    fn piece_neared(piece: VarDictionary);

    /// Emitted when that piece is near none any more, is removed or changed, or this node leaves the tree.
    #[signal]
    fn piece_left(id: i64);

    /// Pieces have their own colours.
    #[constant]
    const DEBUG_VIEW_NONE: i64 = 0;
    /// Pieces are red, yellow, green, blue, violet or white by level of detail, finest first.
    #[constant]
    const DEBUG_VIEW_LEVELS: i64 = 1;
    /// Pieces are red, yellow, green, blue, violet or white by ring, and light or dark by cell.
    #[constant]
    const DEBUG_VIEW_CELLS: i64 = 2;
    /// Collision shapes are outlined.
    #[constant]
    const DEBUG_VIEW_COLLISION: i64 = 3;

    /// For weak video cards: under a third of the triangles of High.
    #[constant]
    const QUALITY_LOW: i64 = 0;
    /// Between Low and High.
    #[constant]
    const QUALITY_MEDIUM: i64 = 1;
    /// Everything as its rules say.
    #[constant]
    const QUALITY_HIGH: i64 = 2;
    /// Finer LODs from farther away.
    #[constant]
    const QUALITY_ULTRA: i64 = 3;
    /// `quality` has some other value.
    #[constant]
    const QUALITY_CUSTOM: i64 = 4;
}

#[thread_guard]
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
    pub fn is_settled(&self) -> bool {
        self.has_settled()
    }

    /// About how much of its loading was done in the last frame, from 0 to 1. It is 1 only once it has settled.
    #[func]
    fn get_progress(&self) -> f64 {
        self.driver.progress().into()
    }

    /// Reads the terrain, maps and rules again, and rebuilds every cell. Edits are noticed without it.
    #[func]
    fn rebuild(&mut self) {
        self.valid_rules.forget();
        ["terrain", "rules", "maps"].into_iter().for_each(|property| self.edited(property));
    }

    /// What it holds now: `pieces`, `cells`, `batches`, `triangles` (of every level), `bodies`, `shapes`,
    /// `occluders`, `cells_pending`, `batches_pooled` and the `variants_unbuilt` in its rules. Since it was made: `cells_built` and `cells_cancelled`.
    /// In the last frame: `steps`, `main_thread_ms`, whether all that should be solid was (`is_solid`), and the
    /// `drawn_distance` within which everything was drawn, which is infinite once all is.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let (mut stats, variants) =
            (self.driver.piece_stats(), self.placer().into_iter().flat_map(|own| own.drawn_pieces()));
        let unbuilt = variants.filter(|(piece, _)| piece.if_built().is_none()).count();
        stats.set("variants_unbuilt", unbuilt.max(self.prewarm.as_ref().map_or(0, Prewarm::left)) as i64);
        stats
    }
}

#[godot_api]
impl INode3D for StrewnScatter3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        self.notified(what);
        match what {
            Node3DNotification::ENTER_WORLD => {
                // That notification comes at once, so another thread sees a move that was made just before its call.
                self.base_mut().set_notify_local_transform(true);
                self.bake_parser = BakeParser::shared();
                crate::thread_snapshots::publish(self.base().instance_id(), self.shared.clone())
            }
            Node3DNotification::EXIT_WORLD => {
                crate::thread_snapshots::withdraw(self.base().instance_id());
                self.shared.withdraw();
                self.bake_parser = None;
                self.dismiss_pieces();
            }
            Node3DNotification::TRANSFORM_CHANGED | Node3DNotification::LOCAL_TRANSFORM_CHANGED => {
                self.shared.mark_outdated()
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.warnings(&self.node())
    }
}
