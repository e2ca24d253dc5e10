//! `StrewnScatter3D`.

mod asking;
mod editing;
mod keep_outs;
mod monitors;
mod queries;
mod setup;

use std::sync::Arc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{Camera3D, Material, Os};
use godot::prelude::*;
use strewn_scatter::changes::Changes;
use strewn_scatter::limits;
use strewn_scatter::parts::{Lens, body_track, layer_tracks};
use strewn_scatter::place::{Field, KeepOut};
use strewn_scatter::stream::{Follows, Rings};

use super::driver::{Driver, Settings, Streaming, later};
use super::problems::{self, Problems};
use super::viewers;
use crate::properties::{OneOf, setters};
use crate::resources::{IsTerrain, StrewnRules, TERRAIN_CLASSES};
use crate::servers::{DebugView, Look};
use keep_outs::KeepOuts;
use queries::Queries;
use setup::Setup;

/// Dresses a terrain with pieces placed by rule, streamed round the active camera.
///
/// No piece is saved: the same terrain, rules, seed and density always give the same pieces, with the same ids.
/// What a game removes and plants is kept by `save_changes`.
/// Pieces are solid only near the nodes given to `add_collision_source`.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnScatter3D {
    /// The ground: a `StrewnHeightmap` or a `StrewnIsland`. It lies in this node's own space.
    #[var(set, hint = RESOURCE_TYPE, hint_string = TERRAIN_CLASSES, usage_flags = [DEFAULT])]
    terrain: Option<Gd<Resource>>,

    /// What grows where. `res://addons/strewn/presets/temperate.tres` suits any ground.
    #[export]
    #[var(set)]
    rules: Option<Gd<StrewnRules>>,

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

    /// The most that it spends on the main thread in one frame.
    #[export_group(name = "Streaming")]
    #[export(range = (0.05, 16.0, 0.01, or_greater, suffix = "ms"))]
    #[var(set)]
    #[init(val = 1.5)]
    frame_budget_ms: f64,

    /// How many cells are built at a time, each on a thread of its own.
    #[export(range = (1.0, 64.0))]
    #[var(set)]
    #[init(val = 4)]
    worker_count: i64,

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
    #[init(val = 1)]
    render_layers: u32,

    /// Draws every piece in place of the built-in material. Its shader must call `STREWN_SWAP`, from
    /// `shaders/scatter_swap.gdshaderinc`, or all levels show at once.
    #[export]
    #[var(set)]
    material_override: Option<Gd<Material>>,

    /// One of the `DEBUG_VIEW_` constants.
    #[export(enum = (None, Levels, Cells, Collision))]
    #[var(set)]
    debug_view: i64,

    /// How far round a collision source pieces are solid, unless the source has a radius of its own.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(range = (0.0, 1024.0, 0.1, suffix = "m"))]
    #[var(set)]
    #[init(val = 40.0)]
    collision_radius: f64,

    /// The physics layers that pieces are in.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_layer: u32,

    /// The physics layers that pieces scan.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_mask: u32,

    driver: Driver,
    setup: Setup,
    problems: Problems,
    keep_outs: KeepOuts,
    /// What the field had, while there is none.
    spare_changes: Changes,
    /// What it had before its seed or a spacing changed.
    set_aside: Option<Changes>,
    /// Where pieces have been removed or planted since cells were last brought up to date, with each one's layer key.
    edits: Vec<(u8, glam::DVec2)>,
    /// The same for keep-outs: each as it was, and as it is.
    moved: Vec<Arc<KeepOut>>,
    is_monitored: bool,
    #[init(val = Outdated::Field)]
    outdated: Outdated,
    /// What the drawn cells were planned for.
    #[init(val = Lens::PLAIN)]
    lens: Lens,
    /// The last that could be used.
    good_rings: Option<Rings>,
    base: Base<Node3D>,
}

/// How much has to be done again. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outdated {
    Nothing,
    Drawing,
    Bodies,
    Field,
}

setters! {
    impl StrewnScatter3D {
        set_terrain(terrain: Option<Gd<Resource>>) in IsTerrain;
        set_rules(rules: Option<Gd<StrewnRules>>);
        set_world_seed(world_seed: i64);
        set_density(density: f64) in limits::DENSITY;
        set_enabled(enabled: bool);
        set_frame_budget_ms(frame_budget_ms: f64) in limits::FRAME_BUDGET;
        set_worker_count(worker_count: i64) in limits::WORKERS;
        set_cell_size(cell_size: f64) in limits::CELL_SIZE;
        set_ring_ranges(ring_ranges: PackedFloat32Array);
        set_drawn(drawn: bool);
        set_quality(quality: f64) in limits::QUALITY;
        set_lod_bias(lod_bias: f64) in limits::LEVEL_BIAS;
        set_render_layers(render_layers: u32);
        set_material_override(material_override: Option<Gd<Material>>);
        set_debug_view(debug_view: i64) in OneOf(&["none", "levels", "cells", "collision"]);
        set_collision_radius(collision_radius: f64) in limits::COLLISION_RADIUS;
        set_collision_layer(collision_layer: u32);
        set_collision_mask(collision_mask: u32);
    }

    /// Emitted when it has caught up with the camera, the collision sources and its settings.
    #[signal]
    fn settled();

    /// Emitted when a piece of an `announced` rule comes near a collision source, or is planted or restored there.
    /// Near is in the same 64 m cells as collision.
    #[signal]
    fn piece_neared(piece: VarDictionary);

    /// Emitted when that piece is near none any more, or is removed.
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

    /// Reads the terrain and rules again, and rebuilds every cell. It is needed only after a script changes one of
    /// their arrays or dictionaries in place.
    #[func]
    fn rebuild(&mut self) {
        self.outdated = Outdated::Field;
    }

    /// What it holds now: `pieces`, `cells`, `batches`, `triangles` (of every level), `bodies`, `shapes`,
    /// `cells_pending` and `batches_pooled`. Since it was made: `cells_built` and `cells_cancelled`.
    /// In the last frame: `steps` and `main_thread_ms`.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        self.driver.piece_stats()
    }
}

#[godot_api]
impl INode3D for StrewnScatter3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        self.notified(what);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        problems::warnings(&self.node(), &self.all_problems(&self.read()))
    }
}

impl StrewnScatter3D {
    fn edited(&mut self, property: &str) {
        self.outdated = self.outdated.max(match property {
            "terrain" | "rules" | "world_seed" | "density" => Outdated::Field,
            "enabled" => Outdated::Bodies,
            "cell_size" | "ring_ranges" | "lod_bias" | "drawn" | "quality" => Outdated::Drawing,
            _ => Outdated::Nothing,
        });
        if matches!(property, "material_override" | "debug_view") {
            let view =
                [DebugView::None, DebugView::Levels, DebugView::Cells, DebugView::Collision][self.debug_view as usize];
            if self.driver.servers.set_materials(self.material_override.clone(), view) {
                self.outdated = self.outdated.max(Outdated::Bodies);
            }
        }
        self.reconfigure();
    }

    fn read(&self) -> Setup {
        Setup::read(self.terrain.as_ref(), self.rules.as_ref(), self.world_seed, self.density)
    }

    fn rings(&self) -> Result<Rings, String> {
        let ranges = self.ring_ranges.as_slice().iter().copied().map(f64::from).collect();
        Rings::new(self.cell_size, ranges).map_err(|error| format!("The rings cannot be used: {error}."))
    }

    fn all_problems(&self, setup: &Setup) -> Vec<String> {
        let strangers = setup.field.iter().flat_map(|field| self.keep_outs.problems(field));
        setup.problems.iter().cloned().chain(self.rings().err()).chain(strangers).collect()
    }

    /// Reads the resources and keep-outs if they have changed. If they have been spoiled, the last good field stays.
    fn update_field(&mut self) {
        let is_new = self.outdated == Outdated::Field || self.setup.watch.has_changed();
        if is_new {
            self.setup.field.iter().for_each(|field| self.spare_changes = field.changes().clone());
            let last_good = self.setup.field.take().filter(|_| self.terrain.is_some() && self.rules.is_some());
            self.setup = self.read();
            self.setup.field = self.setup.field.take().or(last_good);
            self.outdated = Outdated::Bodies;
        }
        let moved = self.keep_outs.update(&self.node());
        if let Some(field) = self.setup.field.as_mut().filter(|_| is_new || !moved.is_empty()).map(Arc::make_mut) {
            field.set_keep_outs(self.keep_outs.all());
            self.moved.extend(moved);
            if is_new {
                let last = std::mem::take(&mut self.spare_changes);
                let whole = self.set_aside.take().unwrap_or(last);
                field.set_changes(whole.kept_in(field)).expect("only what fits was kept");
                self.set_aside = whole.fit(field).is_err().then_some(whole);
                self.driver.servers.roll.retell();
            }
        }
        self.problems.report(&self.node(), &self.all_problems(&self.setup));
    }

    fn drawn_tracks(&self, field: &Arc<Field>) -> Vec<strewn_scatter::stream::TrackSpec<strewn_scatter::parts::Part>> {
        let rings = self.good_rings.as_ref().filter(|_| self.drawn && !Os::singleton().has_feature("dedicated_server"));
        rings.map(|rings| layer_tracks(field, rings, self.lens)).unwrap_or_default()
    }

    fn queries(&mut self) -> Option<Queries<'_>> {
        self.update_field();
        let node = self.node();
        let transform = if node.is_inside_tree() { node.get_global_transform() } else { node.get_transform() };
        self.setup.field.as_deref().map(|field| Queries::new(field, transform))
    }

    fn lens_for(&self, camera: Option<&Gd<Camera3D>>) -> Lens {
        Lens {
            detail: camera.map_or(self.lens.detail, |camera| viewers::zoom_of(camera) * self.lod_bias as f32),
            node_scale: viewers::scale_of(&self.driver.servers.anchor().transform),
            quality: self.quality as f32,
        }
    }
}

impl Streaming for StrewnScatter3D {
    fn settings(&self) -> Settings {
        Settings {
            look: Look::Pieces,
            enabled: self.enabled,
            frame_budget_ms: self.frame_budget_ms,
            worker_count: self.worker_count,
            collision_radius: self.collision_radius,
            collision_layer: self.collision_layer,
            collision_mask: self.collision_mask,
            render_layers: self.render_layers,
        }
    }

    fn driver(&self) -> &Driver {
        &self.driver
    }

    fn driver_mut(&mut self) -> &mut Driver {
        &mut self.driver
    }

    fn is_outdated(&self, camera: Option<&Gd<Camera3D>>) -> bool {
        self.outdated != Outdated::Nothing
            || self.setup.watch.has_changed()
            || !self.lens.serves(self.lens_for(camera))
            || !self.edits.is_empty()
            || !self.moved.is_empty()
            || self.keep_outs.are_outdated(&self.node())
    }

    fn refresh(&mut self, camera: Option<&Gd<Camera3D>>) {
        self.update_field();
        let (outdated, lens) = (std::mem::replace(&mut self.outdated, Outdated::Nothing), self.lens_for(camera));
        let field = self.setup.field.clone().filter(|_| self.enabled);
        if outdated >= Outdated::Bodies {
            self.driver.set_tracks(Follows::Sources, field.iter().map(body_track).collect());
        }
        if outdated >= Outdated::Drawing || !self.lens.serves(lens) {
            (self.lens, self.good_rings) = (lens, self.rings().ok().or(self.good_rings.take()));
            self.driver.set_tracks(Follows::Eye, field.iter().flat_map(|field| self.drawn_tracks(field)).collect());
        }
        self.rebuild_touched(field);
    }

    fn worked(&mut self) {
        if self.is_monitored != self.driver.in_world {
            self.is_monitored = self.driver.in_world;
            monitors::set_counted(self.node().instance_id(), self.is_monitored);
        }
        if self.driver.servers.roll.most_news() > 0 {
            later(self.node().instance_id(), Self::announce);
        }
    }
}
