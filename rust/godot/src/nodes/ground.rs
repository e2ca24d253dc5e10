//! `StrewnGround3D`.

use std::sync::Arc;

use glam::Vec3;
use godot::classes::Material;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use strewn_geometry::lamps::LampChanges;
use strewn_scatter::batching::split_chunks;
use strewn_scatter::limits;
use strewn_scatter::parts::{Palette, Part, chunk_track, floor_track};
use strewn_scatter::stream::{Follows, Restart, TrackSpec};
use strewn_scatter::terrain::Terrain;

use super::driver::{Driver, Settings, Streaming};
use super::last_valid::LastValid;
use super::problems::Problems;
use super::terrain_binding::Revision;
use crate::convert;
use crate::properties::{named_values, setters};
use crate::resources::{IsTerrain, TERRAIN_CLASSES};
use crate::servers::{DebugView, Look};
use crate::untyped_properties::{Layers, Table};

/// Draws a terrain out to the horizon, coloured by biome and slope.
///
/// Distant ground is coarser, but never lower than the true ground, so nothing that stands on it floats.
/// It is solid only near the nodes given to `add_collision_source`.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnGround3D {
    /// Any terrain, such as a `StrewnHeightmap`. It lies in this node's own space.
    #[var(set, hint = RESOURCE_TYPE, hint_string = TERRAIN_CLASSES, usage_flags = [DEFAULT])]
    terrain: Option<Gd<Resource>>,

    /// How far the ground is drawn.
    #[export(range = (1.0, 500_000.0, 1.0, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 16_000.0)]
    view_distance: f64,

    /// The colour of ground whose biome has none in `colors`, and of a terrain without biomes.
    #[export_group(name = "Drawing")]
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::from_rgb(0.37, 0.45, 0.25))]
    base_color: Color,

    /// A Color for each biome or map, by name. Maps are painted over biomes. Names that the terrain lacks are ignored.
    #[var(set, hint = TYPE_STRING, hint_string = "4:;20:", usage_flags = [DEFAULT])]
    #[init(val = island_colors())]
    colors: Table,

    /// The colour of bare stone.
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::from_rgb(0.42, 0.4, 0.37))]
    cliff_color: Color,

    /// The slope at which half of the ground is bare stone.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 39.0)]
    cliff_slope: f64,

    /// The render layers that the ground is on.
    #[export(flags_3d_render)]
    #[var(set)]
    #[init(val = Layers(1))]
    render_layers: Layers,

    /// Draws the ground in place of the built-in material. Vertex colours are sRGB, and UVs are X and Z in metres.
    #[export]
    #[var(set)]
    material_override: Option<Gd<Material>>,

    /// The most that it spends on the main thread in one frame. All nodes share one budget, the largest that any of them has.
    #[export_group(name = "Streaming")]
    #[export(range = (0.05, 16.0, 0.01, or_greater, suffix = "ms"))]
    #[var(set)]
    #[init(val = 1.0)]
    frame_budget_ms: f64,

    /// The most chunks that are built at a time. All nodes share one pool of threads, which has one for each core.
    #[export(range = (1.0, 64.0))]
    #[var(set)]
    #[init(val = 2)]
    worker_count: i64,

    /// How far round a collision source the ground is solid, unless the source has a radius of its own.
    /// It reaches at most 248 of the terrain's samples.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(range = (0.0, 1024.0, 0.1, suffix = "m"))]
    #[var(set)]
    #[init(val = 40.0)]
    collision_radius: f64,

    /// The physics layers that the ground is in.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = Layers(1))]
    collision_layer: Layers,

    /// The physics layers that the ground scans.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = Layers(1))]
    collision_mask: Layers,

    driver: Driver,
    named_colors: LastValid<Vec<(String, Color)>>,
    problems: Problems,
    #[init(val = true)]
    outdated: bool,
    base: Base<Node3D>,
}

fn island_colors() -> Table {
    let colors = vdict! {
        "coast" => Color::from_rgb(0.78, 0.71, 0.54),
        "meadow" => Color::from_rgb(0.41, 0.49, 0.26),
        "forest" => Color::from_rgb(0.33, 0.34, 0.2),
        "highland" => Color::from_rgb(0.43, 0.45, 0.29),
        "volcanic" => Color::from_rgb(0.24, 0.21, 0.2),
        "meat" => Color::from_rgb(0.43, 0.25, 0.23),
    };
    Table(colors.upcast_any_dictionary())
}

setters! {
    impl StrewnGround3D {
        set_terrain(terrain: Option<Gd<Resource>>) in IsTerrain;
        set_view_distance(view_distance: f64) in limits::GROUND_DISTANCE;
        set_base_color(base_color: Color) in limits::UNIT;
        set_colors(colors: Table);
        set_cliff_color(cliff_color: Color) in limits::UNIT;
        set_cliff_slope(cliff_slope: f64) in limits::SLOPE;
        set_render_layers(render_layers: Layers);
        set_material_override(material_override: Option<Gd<Material>>);
        set_frame_budget_ms(frame_budget_ms: f64) in limits::FRAME_BUDGET;
        set_worker_count(worker_count: i64) in limits::WORKERS;
        set_collision_radius(collision_radius: f64) in limits::COLLISION_RADIUS;
        set_collision_layer(collision_layer: Layers);
        set_collision_mask(collision_mask: Layers);
    }

    /// Emitted when it has caught up with the camera, the collision sources and its settings.
    #[signal]
    fn settled();
}

#[godot_api(secondary)]
impl StrewnGround3D {
    /// Keeps the ground solid within `radius` metres of `source`. At 0, `collision_radius` is used.
    /// Adding a source again changes its radius, and a freed source is forgotten.
    #[func]
    fn add_collision_source(&mut self, source: Option<Gd<Node3D>>, #[opt(default = 0.0)] radius: f64) {
        self.add_source(source, radius);
    }

    /// Makes the ground within `radius` metres of a global `position` solid before it returns, as for a teleport. It stays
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

    /// Reads the terrain again, and rebuilds every chunk. Edits are noticed without it.
    #[func]
    fn rebuild(&mut self) {
        self.edited("terrain");
        self.outdated = true;
    }

    /// What it holds now: `cells`, `bodies`, `shapes` and `cells_pending`. Since it was made: `cells_built` and
    /// `cells_cancelled`. In the last frame: `steps` and `main_thread_ms`.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        self.driver.stats()
    }
}

#[godot_api]
impl INode3D for StrewnGround3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        self.notified(what);
        if what == Node3DNotification::ENTER_WORLD {
            self.paint_cliffs();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.warnings(&self.node())
    }
}

impl StrewnGround3D {
    fn edited(&mut self, property: &str) {
        match property {
            "terrain" => self.driver.terrain.set_resource(self.terrain.clone()),
            "view_distance" | "base_color" => self.outdated = true,
            "colors" => self.named_colors.is_stale = true,
            "material_override" => {
                self.driver.servers.set_materials(self.material_override.clone(), DebugView::None);
            }
            "cliff_color" | "cliff_slope" if self.base().is_inside_tree() => self.paint_cliffs(),
            _ => {}
        }
        self.reconfigure();
    }

    fn paint_cliffs(&mut self) {
        let material = self.driver.servers.materials.built_in(Look::Ground);
        material.set_shader_parameter("cliff_color", &convert::vector3(convert::rgb(self.cliff_color)).to_variant());
        material.set_shader_parameter("cliff_degrees", &self.cliff_slope.to_variant());
    }

    fn chunks(&self, terrain: &Arc<Terrain>) -> Option<TrackSpec<Part>> {
        let track = || chunk_track(terrain, self.palette(terrain), self.view_distance);
        crate::scheduler::is_drawing().then(|| split_chunks(track(), self.driver.lamps.lamps()))
    }

    fn palette(&self, terrain: &Terrain) -> Palette {
        let colors = self.named_colors.value.iter().flatten().map(|(name, color)| (&**name, convert::rgb(*color)));
        Palette::new(convert::rgb(self.base_color), colors, terrain, &[])
    }
}

impl Streaming for StrewnGround3D {
    fn settings(&self) -> Settings {
        Settings {
            look: Look::Ground,
            lens: Default::default(),
            enabled: true,
            frame_budget_ms: self.frame_budget_ms,
            worker_count: self.worker_count,
            collision_radius: self.collision_radius,
            collision_layer: self.collision_layer.0,
            collision_mask: self.collision_mask.0,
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
        self.named_colors.is_outdated() || self.outdated || self.driver.terrain.is_outdated(&self.node())
    }

    fn refresh(&mut self) {
        let is_recolored = self.named_colors.update(|watch| {
            watch.add_array(&self.colors);
            named_values::<Color>("colors", &self.colors, limits::UNIT).map_err(|error| format!("{error}."))
        });
        let is_redrawn = std::mem::take(&mut self.outdated) || is_recolored;
        let (node, extent) = (self.node(), self.driver.terrain.terrain().map(|terrain| terrain.extent()));
        let revision = self.driver.terrain.update(&node);
        let terrain = self.driver.terrain.terrain().cloned();
        let chunks = terrain.iter().flat_map(|own| self.chunks(own)).collect();
        self.driver.streamer.set_tracks(Follows::Sources, terrain.iter().map(floor_track).collect());
        self.driver.streamer.set_tracks(Follows::Cameras, chunks);
        match revision {
            // Cells are counted from the terrain's corner.
            Revision::Parts(areas) if extent == terrain.map(|terrain| terrain.extent()) => {
                self.driver.invalidate_areas(&areas)
            }
            _ => self.driver.streamer.invalidate(Restart::Once, |_, _| true),
        }
        if is_redrawn {
            self.driver.streamer.invalidate(Restart::Once, |spec, _| spec.follows == Follows::Cameras);
        }
    }

    fn relight(&mut self, changes: &LampChanges) {
        let chunks = self.driver.terrain.terrain().and_then(|terrain| self.chunks(terrain)).into_iter().collect();
        self.driver.streamer.set_tracks(Follows::Cameras, chunks);
        self.driver.streamer.invalidate(Restart::Once, |spec, rect| {
            let corner = |at: glam::DVec2, height: f64| Vec3::new(at.x as f32, height as f32, at.y as f32);
            let [min, max] = [corner(rect.min, limits::HEIGHT.min), corner(rect.max, limits::HEIGHT.max)];
            spec.follows == Follows::Cameras && changes.affect(strewn_geometry::Aabb { min, max })
        });
    }

    fn after_frame(&mut self) {
        let problems: Vec<_> = self.driver.terrain.problems().into_iter().chain(self.named_colors.problems()).collect();
        self.problems.report(&self.node(), &problems);
    }
}
