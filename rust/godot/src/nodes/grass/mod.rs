//! `StrewnGrass3D`.

mod carpet;
mod cutting;

use std::sync::Arc;

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use strewn_ground::cuts::Cuts;
use strewn_ground::grass::{Density, GrassKind, GrassRule};
use strewn_ground::limits::{GRASS_DISTANCE, GRASS_KINDS};
use strewn_ground::surface::{GrassStyle, PageContents, Surface};
use strewn_macros::{properties, thread_guard};
use strewn_runtime::Frame;
use strewn_scatter::batching::DrawCost;
use strewn_scatter::invalidation::invalidate_areas;
use strewn_scatter::limits;
use strewn_scatter::stream::Follows;

use super::driver::{Driver, Settings, Streaming};
use super::last_valid::LastValid;
use super::problems::Problems;
use super::surface_binding::{SharedContribution, SurfaceBinding, page_uniforms, replace};
use crate::resources::{IsTerrain, TERRAIN_CLASSES, read_grass_rules};
use crate::scheduler;
use crate::servers::Look;
use crate::untyped_properties::{Layers, List};
use crate::upload::landscape::{self, Landscape};
use carpet::Carpet;

/// A carpet of grass blades round every camera. With only a `terrain`, it is a meadow.
///
/// It takes its colour from the `StrewnGround3D` on the same terrain, and keeps off that node's rock and sand. It also keeps off
/// scattered pieces that block, keep-outs, holes and the sea. It has no collision, and casts no shadow.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnGrass3D {
    /// Any terrain, such as a `StrewnHeightmap`. It lies in this node's own space.
    #[property(check = IsTerrain, hint = RESOURCE_TYPE(TERRAIN_CLASSES))]
    terrain: Option<Gd<Resource>>,

    /// Up to 8 of `StrewnGrassRule`. Each is laid in place of those before it. With none, there is a meadow with taller patches,
    /// and sedge under trees.
    #[property(hint = TYPE_STRING("24/17:StrewnGrassRule"))]
    rules: List,

    /// Picks the rules' patches. With the scatter's seed, a rule shares its patches with the scatter's rules.
    #[property]
    world_seed: i64,

    /// A player's graphics setting: it multiplies the number of blades. Fewer blades are wider, and end sooner.
    #[export_group(name = "Drawing")]
    #[property(default = 1.0, range = limits::QUALITY, step = 0.01)]
    quality: f64,

    /// Where the last blades have shrunk away, at full quality.
    #[property(default = 80.0, range = GRASS_DISTANCE, step = 1.0, suffix = "m")]
    view_distance: f64,

    /// The render layers that the grass is on.
    #[property(default = Layers(1), hint = LAYERS_3D_RENDER)]
    render_layers: Layers,

    carpet: Carpet,
    cuts: Cuts,
    /// See [`carpet::Settings::blade_length`].
    blade_length: f32,
    driver: Driver,
    valid_rules: LastValid<Vec<GrassRule>>,
    surface: SurfaceBinding,
    contribution: SharedContribution,
    /// What its material was last given.
    landscape: Landscape,
    problems: Problems,
    #[init(val = true)]
    outdated: bool,
    base: Base<Node3D>,
}

#[thread_guard]
#[godot_api]
impl StrewnGrass3D {
    /// Emitted when it has caught up with the camera and its settings.
    #[signal]
    fn settled();

    /// Emitted as it loads, for a progress bar. The values rise to 1, which comes when it has settled.
    #[signal]
    fn progress_changed(progress: f64);
}

#[thread_guard]
#[godot_api(secondary)]
impl StrewnGrass3D {
    /// Whether all the grass that should be drawn is. If it is not, `settled` will follow.
    #[func]
    fn is_settled(&self) -> bool {
        self.has_settled()
    }

    /// About how much of its loading was done in the last frame, from 0 to 1. It is 1 only once it has settled.
    #[func]
    fn get_progress(&self) -> f64 {
        self.driver.progress().into()
    }

    /// What it holds now, in view or not: `patches`, their `triangles`, and `pages`. Since it was made: `cells_built`. In the
    /// last frame: `steps` and `main_thread_ms`.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let ((patches, triangles), mut stats) = (self.carpet.counts(), self.driver.stats());
        stats.set("patches", patches as i64);
        stats.set("triangles", triangles as i64);
        stats
    }
}

#[godot_api]
impl INode3D for StrewnGrass3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        self.notified(what);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.warnings(&self.node())
    }
}

impl StrewnGrass3D {
    fn edited(&mut self, property: &str) {
        match property {
            "terrain" => self.driver.terrain.set_resource(self.terrain.clone()),
            "rules" => self.valid_rules.is_stale = true,
            _ => self.outdated = true,
        }
        self.reconfigure();
    }

    /// What lies on its terrain, as it was last read.
    pub fn surface(&self) -> Option<Arc<Surface>> {
        self.surface.surface.clone()
    }

    /// What its patches cost, for its first camera if that looks `toward` a global direction.
    pub fn cost(&self, toward: Vector3) -> DrawCost {
        self.driver.costs(self.carpet.summaries().iter(), toward).into_values().next().unwrap_or_default()
    }

    fn reach(&self) -> f64 {
        self.view_distance * self.quality.min(1.0).sqrt().sqrt()
    }

    /// Tells the ground of its style, and returns that.
    fn publish(&mut self) -> Arc<GrassStyle> {
        let style = Arc::new(GrassStyle {
            rules: self.valid_rules.value.clone().unwrap_or_default(),
            seed: self.world_seed as u64,
        });
        let shown = self.driver.servers.anchor().visible.then(|| (style.clone(), self.reach() as f32));
        self.contribution.publish(&self.node(), &self.driver, |own| {
            replace(&mut own.grass, shown)
                | !std::mem::replace(&mut own.cuts, self.cuts.clone()).differences(&self.cuts).is_empty()
        });
        style
    }

    fn kinds(&self) -> &[GrassKind] {
        self.surface.surface.as_ref().map_or(&[], |surface| surface.grass_kinds())
    }

    fn set_uniforms(&mut self) {
        let mut material = self.driver.servers.materials.built_in(Look::Grass).clone();
        let mut set = |name: &str, row: fn(&GrassKind) -> ([f32; 3], f32)| {
            let rows = self.kinds().iter().map(row).map(|([x, y, z], w)| Vector4::new(x, y, z, w));
            let rows: PackedVector4Array = rows.chain(std::iter::repeat(Vector4::ZERO)).take(GRASS_KINDS).collect();
            material.set_shader_parameter(name, &rows.to_variant());
        };
        set("shapes", |kind| ([kind.height, kind.width, kind.unevenness], kind.clumping));
        set("seeds", |kind| (kind.seed_color, kind.seed_heads));
        set("flowers", |kind| (kind.flower_color, kind.flowers));
        set("second_flowers", |kind| (kind.second_flower_color, kind.droop));
        material.set_shader_parameter("view_distance", &self.reach().to_variant());
    }

    fn update_carpet(&mut self) {
        let settings = self.carpet_settings();
        let sunlight = landscape::ground_in(settings.anchor.scenario).unwrap_or_default().sunlight;
        let landscape = Landscape { pages: page_uniforms(&mut self.driver), sunlight };
        let Driver { servers, viewers, .. } = &mut self.driver;
        let (material, pages) = (servers.materials.built_in(Look::Grass), &servers.pages.table);
        if replace(&mut self.landscape, landscape) {
            landscape.apply(material);
        }
        if !self.carpet.is_current(&viewers.cameras, settings, pages) {
            self.carpet.update(&viewers.cameras, settings, pages, material);
            self.driver.unsettle();
        }
    }

    fn carpet_settings(&self) -> carpet::Settings {
        carpet::Settings { anchor: *self.driver.servers.anchor(), reach: self.reach(), blade_length: self.blade_length }
    }
}

impl Streaming for StrewnGrass3D {
    // Most of its cost is finding that there is nothing to do.
    const IDLE_FRAMES: u8 = 3;

    fn gives_ground(&self) -> bool {
        false
    }

    fn settings(&self) -> Settings {
        Settings {
            look: Look::Grass,
            lens: Default::default(),
            enabled: true,
            frame_budget_ms: 0.5,
            worker_count: 2,
            collision_radius: 0.0,
            collision_layer: 0,
            collision_mask: 0,
            render_layers: self.render_layers.0,
        }
    }

    fn driver(&self) -> &Driver {
        &self.driver
    }

    fn driver_mut(&mut self) -> &mut Driver {
        &mut self.driver
    }

    fn is_outdated(&self) -> bool {
        let node = self.node();
        self.outdated
            || self.driver.borders.is_outdated()
            || self.valid_rules.is_outdated()
            || self.driver.terrain.is_outdated(&node)
            || self.surface.is_outdated(&node, &self.driver)
    }

    fn refresh(&mut self) {
        self.valid_rules.update(|watch| {
            read_grass_rules(&self.rules, watch).map_err(|error| format!("The rules cannot be used: {error}."))
        });
        let (node, reach) = (self.node(), self.reach());
        let reshaped = self.driver.terrain.update(&node).areas();
        self.driver.update_borders();
        // A region's grass is drawn by its host's.
        let (style, is_own) = (self.publish(), !self.driver.borders.is_in_region());
        self.surface.update(&node, &self.driver, None, is_own.then_some(style));
        self.blade_length =
            self.kinds().iter().map(|kind| kind.height * (1.25 + kind.unevenness * 1.5)).fold(0.0, f32::max);
        if scheduler::is_drawing() {
            let tracks =
                if is_own { self.surface.tracks(&mut self.driver, PageContents::Grass, reach) } else { Vec::new() };
            self.driver.streamer.set_tracks(Follows::Cameras, tracks);
            self.set_uniforms();
        }
        invalidate_areas(&mut self.driver.streamer, &[Follows::Cameras], &reshaped);
        self.surface.invalidate(&mut self.driver);
        self.outdated = false;
    }

    fn draw(&mut self, _frame: &mut Frame) -> bool {
        let density = Density { quality: self.quality as f32 };
        let is_meshing = !self.driver.borders.is_in_region()
            && self.carpet.update_meshes(density, self.driver.servers.materials.built_in(Look::Grass));
        // This is short, and blades would be missing if it waited, so it is done even in a frame that has no time left.
        self.update_carpet();
        is_meshing
    }

    fn follow_anchor(&mut self) {
        self.publish();
        if scheduler::is_drawing() {
            self.update_carpet();
        }
    }

    fn is_drawn_for(&self, cameras: &[strewn_scatter::camera::Camera]) -> bool {
        !scheduler::is_drawing()
            || self.carpet.is_current(cameras, self.carpet_settings(), &self.driver.servers.pages.table)
    }

    fn after_frame(&mut self) {
        let of_names = self.surface.problems(&self.driver, |surface| &surface.grass_problems);
        self.problems.report(&self.node(), &self.driver.problems(self.valid_rules.problems().chain(of_names)));
    }
}
