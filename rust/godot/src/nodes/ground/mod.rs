//! `StrewnGround3D`.

mod shadows;
mod textures;

use std::sync::Arc;

use glam::Vec3Swizzles;
use godot::classes::Material;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_ground::far_shadows;
use strewn_ground::limits::{FOOTPATH_SPACING, TEXTURE_SIZES};
use strewn_ground::materials::MaterialRule;
use strewn_ground::surface::{GroundStyle, PageContents, Surface};
use strewn_macros::{properties, thread_guard};
use strewn_runtime::Frame;
use strewn_scatter::batching::DrawCost;
use strewn_scatter::invalidation::{GroundLook, GroundState};
use strewn_scatter::limits;
use strewn_scatter::quality::Quality;

use super::StrewnScatter3D;
use super::driver::{Driver, GROUND_GROUP, Settings, Streaming};
use super::last_valid::LastValid;
use super::problems::Problems;
use super::surface_binding::{SharedContribution, SurfaceBinding, page_uniforms, replace};
use crate::properties::{Passes, named_values};
use crate::resources::{IsTerrain, TERRAIN_CLASSES, read_ground_materials};
use crate::servers::{DebugView, Look};
use crate::untyped_properties::{Layers, List, Table};
use crate::upload::landscape::{self, Landscape, Sun};
use crate::upload::worker;
use crate::{convert, scheduler, threads};
use shadows::{FarShadows, Progress};
use textures::GroundTextures;

/// Draws a terrain out to the horizon, with materials that are laid by slope, height, biome and what is scattered on it.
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

    /// Each is a `StrewnGroundMaterial`, which is laid over the built-in materials and over those before it.
    #[property(hint = TYPE_STRING("24/17:StrewnGroundMaterial"))]
    materials: List,

    /// Picks the materials' patches. With the scatter's seed, a material shares its patches with the scatter's rules.
    #[property]
    world_seed: i64,

    /// About how far apart worn footpaths are, which wander over gentle ground. They move no piece. At 0 there are none.
    #[property(range = FOOTPATH_SPACING, step = 1.0, exp, suffix = "m")]
    footpath_spacing: f64,

    /// A player's graphics setting. Under 1, its mesh gets coarser nearer to the camera. Its collision does not change.
    #[export_group(name = "Drawing")]
    #[property(default = 1.0, range = limits::QUALITY, step = 0.01)]
    quality: f64,

    /// While this is off, the ground has only its plain colours, and no textures or far shadows are made.
    #[property(default = true)]
    textured: bool,

    /// Texels along a side of each material's textures. Your own textures are resized to it.
    #[property(default = 512, check = Passes(is_texture_size), hint = ENUM("128:128,256:256,512:512,1024:1024,2048:2048"))]
    texture_size: i64,

    /// The colour of ground whose biome has none in `colors`, and of a terrain without biomes. Materials are tinted by how far
    /// it is from its default.
    #[property(default = convert::color(GroundStyle::default().base_color), check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    base_color: Color,

    /// A Color for each biome or map, by name. A biome's colour tints the materials as `base_color` does, and a map's is painted
    /// over them. Maps include the `maps` of any `StrewnScatter3D` with the same terrain. Unknown names are ignored.
    #[property(default = default_colors(), hint = TYPE_STRING("4:;20:"))]
    colors: Table,

    /// The colour of bare stone. Bedrock is tinted by how far it is from its default.
    #[property(default = convert::color(GroundStyle::default().cliff_color), check = limits::UNIT, hint = COLOR_NO_ALPHA)]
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

    /// Draws rivers and lakes in place of the built-in material. Start from `res://addons/strewn/shaders/river.gdshader`.
    #[property]
    water_material: Option<Gd<Material>>,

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

    bake_parser: Option<super::navigation::BakeParser>,
    driver: Driver,
    state: GroundState,
    surface: SurfaceBinding,
    contribution: SharedContribution,
    textures: GroundTextures,
    far_shadows: FarShadows,
    /// What its material was last given. None outside a world.
    landscape: Option<Landscape>,
    valid_materials: LastValid<Vec<MaterialRule>>,
    named_colors: LastValid<Vec<(String, Color)>>,
    problems: Problems,
    #[init(val = true)]
    outdated: bool,
    base: Base<Node3D>,
}

fn default_colors() -> Table {
    let entry = |(name, color): (String, _)| (name.to_variant(), convert::color(color).to_variant());
    GroundStyle::default().colors.into_iter().map(entry).collect()
}

fn is_texture_size(size: &i64) -> Result<(), String> {
    let is_allowed = TEXTURE_SIZES.iter().any(|&allowed| allowed as i64 == *size);
    is_allowed
        .then_some(())
        .ok_or_else(|| format!("texture_size cannot be {size}: it must be one of {TEXTURE_SIZES:?}"))
}

#[thread_guard]
#[godot_api]
impl StrewnGround3D {
    /// Emitted when it has caught up with the camera, the collision sources and its settings.
    #[signal]
    fn settled();

    /// Emitted as it loads, for a progress bar. The values rise to 1, which comes when it has settled.
    #[signal]
    fn progress_changed(progress: f64);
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

    /// About how much of its loading was done in the last frame, from 0 to 1. It is 1 only once it has settled.
    #[func]
    fn get_progress(&self) -> f64 {
        self.driver.progress().into()
    }

    /// The name of the material that covers most of the ground at a global X and Z, such as "turf", "rock" or "dirt", as for
    /// footsteps. It is empty where there is no ground. It needs nothing to be drawn, so a server gives the same answer.
    #[any_thread]
    #[func(gd_self)]
    fn get_material_at(this: Gd<Self>, position: Vector2) -> GString {
        let read = move |mut this: Gd<Self>| this.bind_mut().material_at(position);
        if threads::may_bind(&this) {
            return read(this);
        }
        threads::call_on_main_thread("StrewnGround3D.get_material_at", this, read).unwrap_or_default()
    }

    /// Reads the terrain again, and rebuilds every chunk. Edits are noticed without it.
    #[func]
    fn rebuild(&mut self) {
        self.edited("terrain");
        self.outdated = true;
    }

    /// What it holds now: `cells`, their `triangles`, `pages`, `bodies`, `shapes`, `occluders` and `cells_pending`. Since it was made: `cells_built` and
    /// `cells_cancelled`. In the last frame: `steps` and `main_thread_ms`.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let mut stats = self.driver.stats();
        stats.set("triangles", self.driver.servers.drawing.summaries().map(|own| own.triangles as i64).sum::<i64>());
        stats
    }
}

#[godot_api]
impl INode3D for StrewnGround3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        self.notified(what);
        if matches!(what, Node3DNotification::ENTER_WORLD | Node3DNotification::EXIT_WORLD) {
            self.bake_parser = self.driver.in_world.then(super::navigation::BakeParser::shared).flatten();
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
            "materials" => self.valid_materials.is_stale = true,
            "colors" => self.named_colors.is_stale = true,
            "material_override" => {
                self.driver.servers.set_materials(self.material_override.clone(), DebugView::None);
                self.outdated = true;
            }
            "water_material" => self.driver.servers.set_water_material(self.water_material.clone()),
            _ => self.outdated = true,
        }
        self.reconfigure();
    }

    /// What lies on its terrain, as it was last read.
    pub fn surface(&self) -> Option<Arc<Surface>> {
        self.surface.surface.clone()
    }

    /// What its chunks and its water cost, for its first camera if that looks `toward` a global direction.
    pub fn cost(&self, toward: Vector3) -> DrawCost {
        self.driver.costs(self.driver.servers.drawing.summaries(), toward).into_values().next().unwrap_or_default()
    }

    fn style(&self) -> GroundStyle {
        GroundStyle {
            rules: self.valid_materials.value.clone().unwrap_or_default(),
            seed: self.world_seed as u64,
            base_color: convert::rgb(self.base_color),
            colors: self
                .named_colors
                .value
                .iter()
                .flatten()
                .map(|(name, color)| (name.clone(), convert::rgb(*color)))
                .collect(),
            cliff_color: convert::rgb(self.cliff_color),
            footpath_spacing: self.footpath_spacing,
            cliff_slope: self.cliff_slope as f32,
        }
    }

    fn update_uniforms(&mut self) {
        let (anchor, pages) = (*self.driver.servers.anchor(), page_uniforms(&mut self.driver));
        let sunlight = self.sun().map(|sun| self.far_shadows.uniforms(sun, pages.to_ground)).unwrap_or_default();
        let landscape =
            (anchor.scenario.is_valid() && scheduler::is_drawing()).then_some(Landscape { pages, sunlight });
        if replace(&mut self.landscape, landscape) {
            landscape.iter().for_each(|own| own.apply(self.driver.servers.materials.built_in(Look::Ground)));
            landscape::set_ground(
                self.base().instance_id(),
                anchor.scenario,
                landscape.filter(|own| own.pages.textures.is_some()),
            );
        }
    }

    fn sun(&self) -> Option<Sun> {
        self.has_pages().then(|| landscape::sun_in(self.driver.servers.anchor().scenario))?
    }

    fn material_at(&mut self, position: Vector2) -> GString {
        // A scatter reads its paint and its rules only in its own turn.
        let others = self.base().is_inside_tree().then(|| self.base().get_tree().get_nodes_in_group(GROUND_GROUP));
        let scatters =
            others.iter().flat_map(Array::iter_shared).filter_map(|node| node.try_cast::<StrewnScatter3D>().ok());
        let terrain = self.terrain.to_variant();
        scatters
            .filter(|scatter| scatter.get("terrain") == terrain)
            .for_each(|mut scatter| scatter.bind_mut().catch_up());
        self.catch_up();
        let global = Vector3::new(position.x, 0.0, position.y);
        let transform = Some(super::place_of(&self.node())).filter(|own| own.basis.determinant().is_normal());
        let at = transform.map(|own| convert::ground_point(own.affine_inverse() * global)).filter(|at| at.is_finite());
        let (Some(at), Some(surface), reader) = (at, self.surface.surface.clone(), self.driver.terrain.reader()) else {
            return GString::new();
        };
        // The terrain's script may call this node.
        let _unborrowed = self.base_mut();
        let ground = Rect::around(at, surface.margin() + 1.0);
        if let Err(error) = reader.into_iter().try_for_each(|mut reader| reader.read_now(ground)) {
            godot_error!("StrewnGround3D.get_material_at: {error}.");
        }
        let is_read = surface.inputs().land.terrain.is_read(ground);
        is_read
            .then(|| surface.material_at(at))
            .flatten()
            .map_or_else(GString::new, |material| GString::from(&material.name))
    }

    fn has_pages(&self) -> bool {
        self.textured && self.material_override.is_none() && !self.driver.borders.is_in_region()
    }

    /// Sets up the material, and gives what the chunks and the pages are built from.
    fn look(&mut self, has_occluders: bool) -> Option<GroundLook> {
        let surface = self.surface.surface.clone().filter(|_| scheduler::is_drawing())?;
        let (has_pages, inputs) = (self.has_pages(), surface.inputs());
        let material = self.driver.servers.materials.built_in(Look::Ground);
        material.set_shader_parameter("cliff_color", &convert::vector3(inputs.ground.cliff_color).to_variant());
        material.set_shader_parameter("cliff_degrees", &self.cliff_slope.to_variant());
        material.set_shader_parameter("grass_distance", &self.surface.grass_distance.to_variant());
        let painted = if has_pages && worker::has_renderer() { surface.materials() } else { &[] };
        self.textures.set_materials(painted, self.texture_size as usize, self.driver.streamer.jobs(), material);
        if inputs.land.terrain.has_water(Rect::EVERYWHERE) {
            self.driver.servers.materials.water();
        }
        let pages = if has_pages {
            self.surface.tracks(&mut self.driver, PageContents::Ground, self.view_distance)
        } else {
            Vec::new()
        };
        let (palette, quality) = (inputs.ground.palette(&inputs.land), Quality(self.quality));
        Some(GroundLook { palette, view_distance: self.view_distance, quality, has_occluders, pages })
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
        let node = self.node();
        self.outdated
            || self.driver.borders.is_outdated()
            || self.driver.are_occluders_outdated()
            || self.named_colors.is_outdated()
            || self.valid_materials.is_outdated()
            || self.driver.terrain.is_outdated(&node)
            || self.surface.is_outdated(&node, &self.driver)
    }

    fn refresh(&mut self) {
        self.named_colors.update(|watch| {
            watch.add_array(&self.colors);
            named_values::<Color>("colors", &self.colors, limits::UNIT).map_err(|error| format!("{error}."))
        });
        self.valid_materials.update(|watch| {
            read_ground_materials(&self.materials, watch)
                .map_err(|error| format!("The materials cannot be used: {error}."))
        });
        let (node, style) = (self.node(), Arc::new(self.style()));
        let revision = self.driver.terrain.update(&node);
        self.driver.update_borders();
        self.contribution.publish(&node, &self.driver, |own| replace(&mut own.ground, Some(style.clone())));
        // A region's ground is drawn, and made solid, by its host's.
        let is_own = !self.driver.borders.is_in_region();
        self.surface.update(&node, &self.driver, is_own.then_some(style), None);
        let has_occluders = self.driver.update_occluders() && self.material_override.is_none();
        let (terrain, look) =
            if is_own { (self.driver.terrain.terrain().cloned(), self.look(has_occluders)) } else { (None, None) };
        self.state.update(&mut self.driver.streamer, terrain, revision, look);
        self.surface.invalidate(&mut self.driver);
        self.outdated = false;
    }

    /// Textures go before streaming, which may never leave them time.
    fn before_frame(&mut self, frame: &mut Frame) {
        if self.textures.is_behind() {
            _ = self.textures.advance(self.driver.servers.materials.built_in(Look::Ground), frame);
        }
    }

    fn draw(&mut self, frame: &mut Frame) -> bool {
        let mut is_busy = self.textures.is_behind();
        if let (Some(sun), Some(surface), Some(eye)) = (self.sun(), &self.surface.surface, self.driver.local_eye()) {
            let area = far_shadows::area_for(eye.xz(), &surface.inputs().land.terrain, self.view_distance);
            let to_sun = convert::vec3(self.driver.servers.anchor().transform.basis.inverse() * sun.to_sun).normalize();
            let outdated = &mut self.far_shadows.outdated;
            *outdated = outdated.iter().copied().chain(self.surface.reshaped.take()).reduce(Rect::union);
            is_busy |= match self.far_shadows.advance(area, to_sun, surface, self.driver.streamer.jobs(), frame) {
                Progress::Done => false,
                Progress::Busy => true,
                // The ground that chunks and collision wait for is read first.
                Progress::Unread(_) if self.driver.streamer.next_unread().is_some() => {
                    self.driver.terrain.fault().is_none()
                }
                Progress::Unread(rect) => self.read_terrain_in(rect, frame, |_| true).unwrap_or(true),
            };
        }
        self.update_uniforms();
        is_busy
    }

    fn follow_anchor(&mut self) {
        self.contribution.publish(&self.node(), &self.driver, |_| false);
        self.update_uniforms();
    }

    fn relight(&mut self) {
        self.state.set_lamps(&mut self.driver.streamer, self.driver.lamps.lamps().clone());
    }

    fn after_frame(&mut self) {
        let of_names = self.surface.problems(&self.driver, |surface| &surface.ground_problems);
        let own = self.named_colors.problems().chain(self.valid_materials.problems()).chain(of_names);
        self.problems.report(&self.node(), &self.driver.problems(own));
    }
}
