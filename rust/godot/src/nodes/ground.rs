//! `StrewnGround3D`.

use std::sync::Weak;

use godot::classes::Material;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use strewn_macros::{properties, thread_guard};
use strewn_scatter::invalidation::{GroundLook, GroundState};
use strewn_scatter::limits;
use strewn_scatter::maps::{Map, Palette};
use strewn_scatter::terrain::Terrain;

use super::driver::{Driver, Settings, Streaming};
use super::last_valid::LastValid;
use super::problems::Problems;
use crate::convert;
use crate::properties::named_values;
use crate::resources::{IsTerrain, TERRAIN_CLASSES};
use crate::servers::{DebugView, Look};
use crate::untyped_properties::{Layers, Table};

/// Draws a terrain out to the horizon, coloured by biome and slope.
///
/// Distant ground is coarser, but never lower than the true ground, so nothing that stands on it floats.
/// It is solid only near the nodes given to `add_collision_source`.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnGround3D {
    /// Any terrain, such as a `StrewnHeightmap`. It lies in this node's own space.
    #[property(check = IsTerrain, hint = RESOURCE_TYPE(TERRAIN_CLASSES))]
    terrain: Option<Gd<Resource>>,

    /// How far the ground is drawn.
    #[property(default = 16_000.0, range = limits::GROUND_DISTANCE, step = 1.0, exp, suffix = "m")]
    view_distance: f64,

    /// The colour of ground whose biome has none in `colors`, and of a terrain without biomes.
    #[export_group(name = "Drawing")]
    #[property(default = Color::from_rgb(0.37, 0.45, 0.25), check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    base_color: Color,

    /// A Color for each biome or map, by name. Maps are painted over biomes. They include the `maps` of any
    /// `StrewnScatter3D` with the same terrain. Unknown names are ignored.
    #[property(default = island_colors(), hint = TYPE_STRING("4:;20:"))]
    colors: Table,

    /// The colour of bare stone.
    #[property(default = Color::from_rgb(0.42, 0.4, 0.37), check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    cliff_color: Color,

    /// The slope at which half of the ground is bare stone.
    #[property(default = 39.0, range = limits::SLOPE, step = 0.1, degrees)]
    cliff_slope: f64,

    /// The render layers that the ground is on.
    #[property(default = Layers(1), hint = LAYERS_3D_RENDER)]
    render_layers: Layers,

    /// Draws the ground in place of the built-in material. Vertex colours are sRGB, and UVs are X and Z in metres.
    #[property]
    material_override: Option<Gd<Material>>,

    /// The most that it spends on the main thread in one frame. All nodes share one budget, the largest that any of them has.
    #[export_group(name = "Streaming")]
    #[property(default = 1.0, check = limits::FRAME_BUDGET, hint = RANGE("0.05,16,0.01,or_greater,suffix:ms"))]
    frame_budget_ms: f64,

    /// The most chunks that are built at a time. All nodes share one pool of threads, which has one for each core.
    #[property(default = 2, range = limits::WORKERS)]
    worker_count: i64,

    /// How far round a collision source the ground is solid, unless the source has a radius of its own.
    /// It reaches at most 248 of the terrain's samples.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[property(default = 40.0, range = limits::COLLISION_RADIUS, step = 0.1, suffix = "m")]
    collision_radius: f64,

    /// The physics layers that the ground is in.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_layer: Layers,

    /// The physics layers that the ground scans.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_mask: Layers,

    driver: Driver,
    state: GroundState,
    /// The scatters' maps, as they were last read.
    maps: Vec<Weak<[Map]>>,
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

#[thread_guard]
#[godot_api]
impl StrewnGround3D {
    /// Emitted when it has caught up with the camera, the collision sources and its settings.
    #[signal]
    fn settled();
}

#[thread_guard]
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

    fn look(&self, terrain: &Terrain) -> GroundLook {
        let colors = self.named_colors.value.iter().flatten().map(|(name, color)| (&**name, convert::rgb(*color)));
        let maps: Vec<Map> = self.maps.iter().filter_map(Weak::upgrade).flat_map(|maps| maps.to_vec()).collect();
        let palette = Palette::new(convert::rgb(self.base_color), colors, terrain, &maps);
        GroundLook { palette, view_distance: self.view_distance }
    }

    fn has_new_maps(&self) -> bool {
        !self.driver.terrain.shared_maps().iter().map(Weak::as_ptr).eq(self.maps.iter().map(Weak::as_ptr))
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
        self.named_colors.is_outdated()
            || self.outdated
            || self.has_new_maps()
            || self.driver.terrain.is_outdated(&self.node())
    }

    fn refresh(&mut self) {
        self.named_colors.update(|watch| {
            watch.add_array(&self.colors);
            named_values::<Color>("colors", &self.colors, limits::UNIT).map_err(|error| format!("{error}."))
        });
        let revision = self.driver.terrain.update(&self.node());
        (self.maps, self.outdated) = (self.driver.terrain.shared_maps(), false);
        let terrain = self.driver.terrain.terrain().cloned();
        let look = terrain.as_ref().filter(|_| crate::scheduler::is_drawing()).map(|terrain| self.look(terrain));
        self.state.update(&mut self.driver.streamer, terrain, revision, look);
    }

    fn relight(&mut self) {
        self.state.set_lamps(&mut self.driver.streamer, self.driver.lamps.lamps().clone());
    }

    fn after_frame(&mut self) {
        let problems: Vec<_> = self.driver.terrain.problems().into_iter().chain(self.named_colors.problems()).collect();
        self.problems.report(&self.node(), &problems);
    }
}
