//! `StrewnNavigation3D`. Navigation's classes are called by name, since a game may be built without them.

mod bake_parser;
mod bodies;
mod sources;
mod tile;

use std::collections::BTreeMap;

use glam::Vec3;
use godot::classes::notify::Node3DNotification as Notification;
use godot::classes::{ClassDb, Engine};
use godot::prelude::*;
use strewn_macros::{properties, thread_guard};
use strewn_runtime::Frame;
use strewn_scatter::limits;
use strewn_scatter::navigation::Tiling;
use strewn_scatter::stream::Source as Agent;

use super::builder::BuildError;
use super::collision_sources::CollisionSources;
use super::problems::Problems;
use super::ticker::PhysicsTicker;
use crate::properties::{Allows, Passes};
use crate::untyped_properties::Layers;
use crate::{convert, scheduler};
pub use bake_parser::BakeParser;
use sources::Sources;
use tile::{Settings, Tile};

/// How many tiles are gathered or baked at a time.
const MOST_BUSY: usize = 2;
/// The most tiles whose bodies are first looked for in one physics frame.
const MOST_FIRST_POLLS: usize = 4;

fn server() -> Option<Gd<Object>> {
    let engine = Engine::singleton();
    engine.has_singleton("NavigationServer3D").then(|| engine.get_singleton("NavigationServer3D"))?
}

fn new_object(class: &str) -> Option<Gd<Resource>> {
    Some(ClassDb::singleton()).filter(|classes| classes.class_exists(class))?.instantiate(class).try_to().ok()
}

/// Adds global triangles, which are anticlockwise, to a NavigationMeshSourceGeometryData3D.
fn add_faces(geometry: &mut Gd<Resource>, faces: &[[Vec3; 3]]) {
    let corners: Vec<_> = faces.iter().copied().flat_map(convert::flipped).map(convert::vector3).collect();
    if !corners.is_empty() {
        geometry.call("add_faces", vslice![PackedVector3Array::from(corners), Transform3D::IDENTITY]);
    }
}

fn is_navigation_mesh(mesh: &Option<Gd<Resource>>) -> Result<(), String> {
    let other = mesh.as_ref().filter(|mesh| !mesh.is_class("NavigationMesh"));
    other.map_or(Ok(()), |other| {
        Err(format!("navigation_mesh cannot be a {}: it must be a NavigationMesh", other.get_class()))
    })
}

/// Keeps Godot's navigation mesh baked round the nodes given to `add_agent`, in tiles, on worker threads.
///
/// It sees the ground, the scattered pieces that block, and every StaticBody3D in its world, such as walls and buildings. A tile is
/// baked again when any of those changes. Its tiles are in global space, wherever the node is.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnNavigation3D {
    /// A NavigationMesh with the settings to bake with, such as the agents' size. With none, they are 0.5 m in radius, and climb 0.5 m.
    /// Set it again after editing it.
    #[property(check = Passes(is_navigation_mesh), hint = RESOURCE_TYPE("NavigationMesh"))]
    navigation_mesh: Option<Gd<Resource>>,

    /// How far round an agent there is a mesh, unless the agent has a radius of its own. No path can leave the mesh.
    #[property(default = 48.0, range = limits::NAVIGATION_RADIUS, step = 0.1, suffix = "m")]
    radius: f64,

    /// The width of a tile. A smaller one is baked again sooner after a change.
    #[property(default = 32.0, range = limits::NAVIGATION_TILE, step = 1.0, suffix = "m")]
    tile_size: f64,

    /// The navigation layers that its tiles are on.
    #[property(default = Layers(1), hint = LAYERS_3D_NAVIGATION)]
    navigation_layers: Layers,

    /// The physics layers of what it sees.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_mask: Layers,

    agents: CollisionSources,
    /// As of the last frame.
    places: BTreeMap<u64, Agent>,
    tiles: BTreeMap<[i32; 2], Tile>,
    /// None until the first frame after an edit.
    settings: Option<(Settings, Tiling)>,
    sources: Sources,
    bodies: bodies::Cache,
    /// The tile whose bodies were last looked for.
    last_polled: [i32; 2],
    bakes: i64,
    has_announced: bool,
    problem: Option<String>,
    problems: Problems,
    ticker: PhysicsTicker,
    base: Base<Node3D>,
}

#[thread_guard]
#[godot_api]
impl StrewnNavigation3D {
    /// Emitted when every tile that the agents need has been baked. Godot's map has them a few physics frames later.
    #[signal]
    fn settled();

    /// Whether every tile that the agents need has been baked. If one has not, `settled` will follow.
    #[func]
    fn is_settled(&self) -> bool {
        let Some((_, tiling)) = self.settings.as_ref().filter(|_| self.has_announced && self.base().is_inside_tree())
        else {
            return false;
        };
        let agents: Vec<Agent> = self.agents.read_all(&Transform3D::IDENTITY, self.radius).into_values().collect();
        let now = Sources::read(&self.base(), self.collision_mask.0);
        let has_changed = now.changes_since(&self.sources);
        let is_done = |tile| self.tiles.get(&tile).is_some_and(Tile::is_done) && !has_changed(self.area(tile));
        tiling.wanted(&agents, |_| false).into_iter().all(is_done)
    }

    /// Keeps a mesh within `radius` metres of `agent`. At 0, the node's `radius` is used. Adding an agent again changes its radius,
    /// and a freed agent is forgotten.
    #[func]
    fn add_agent(&mut self, agent: Option<Gd<Node3D>>, #[opt(default = 0.0)] radius: f64) {
        if let Err(error) =
            limits::NAVIGATION_RADIUS.allows("radius", &radius).and_then(|()| self.agents.add(agent, radius))
        {
            godot_error!("StrewnNavigation3D.add_agent: {}.", error.replace("source", "agent"));
        }
    }

    /// Undoes `add_agent`.
    #[func]
    fn remove_agent(&mut self, agent: Option<Gd<Node3D>>) {
        self.agents.remove(agent.as_ref());
    }

    /// Bakes every tile again. Call it after you resize or move a shape within a body, which nothing else notices.
    #[func]
    fn rebuild(&mut self) {
        (self.settings, self.bodies, self.problem, self.has_announced) = Default::default();
        self.tiles.values_mut().for_each(Tile::forget);
    }

    /// How many `tiles` it holds, and how many `bakes` it has made.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        vdict! { "tiles" => self.tiles.len() as i64, "bakes" => self.bakes }
    }
}

#[godot_api]
impl INode3D for StrewnNavigation3D {
    fn on_notification(&mut self, what: Notification) {
        if scheduler::handles(what) {
            let this = self.to_gd();
            scheduler::notified(what, &this, Self::run_frame);
            self.ticker.notified(what, this, |mut this| this.bind_mut().poll_bodies());
            (self.tiles, self.settings, self.sources, self.has_announced) = Default::default();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.warnings(&self.base())
    }
}

impl StrewnNavigation3D {
    fn edited(&mut self, property: &str) {
        self.has_announced = false;
        if property != "radius" {
            self.rebuild();
            self.tiles.retain(|_, _| !matches!(property, "tile_size" | "navigation_mesh" | "collision_mask"));
        }
    }

    fn read_settings(&self) -> Option<(Settings, Tiling)> {
        let built_in =
            || new_object("NavigationMesh").inspect(|mesh| mesh.clone().set("agent_max_climb", &0.5.to_variant()));
        let mut mesh = self.navigation_mesh.as_ref().map(Gd::duplicate_resource).or_else(built_in)?;
        let [voxel, radius] = ["cell_size", "agent_radius"].map(|name| mesh.get(name).to::<f64>());
        let (voxel, edge_error) = (voxel.max(0.01), mesh.get("edge_max_error").to::<f64>().min(1.0));
        let border = ((radius / voxel).ceil() + 3.0) * voxel;
        mesh.call("clear", &[]);
        let values = vdict! { "border_size" => border, "edge_max_error" => edge_error, "filter_baking_aabb_offset" => Vector3::ZERO };
        values.iter_shared().for_each(|(name, value)| mesh.set(&name.to_string(), &value));
        let map = self.base().get_world_3d()?.call("get_navigation_map", &[]).to();
        let tiling = Tiling { size: (self.tile_size / voxel).ceil() * voxel };
        Some((Settings { mesh, border, map, layers: self.navigation_layers.0 }, tiling))
    }

    /// What a tile's bake needs.
    fn area(&self, tile: [i32; 2]) -> strewn_geometry::Rect {
        self.settings
            .as_ref()
            .map_or(strewn_geometry::Rect::EVERYWHERE, |(settings, tiling)| tiling.rect(tile).grown(settings.border))
    }

    /// Looks at the tiles that are new, or else at the next in turn.
    fn poll_bodies(&mut self) {
        let new =
            self.tiles.iter().filter(|(_, tile)| tile.bodies.is_none()).take(MOST_FIRST_POLLS).map(|(&key, _)| key);
        let next = self.tiles.keys().find(|&&key| key > self.last_polled).or(self.tiles.keys().next()).copied();
        self.last_polled = next.unwrap_or_default();
        for key in new.chain(next).collect::<Vec<_>>() {
            let found = Some(bodies::over(&self.base(), self.area(key), self.collision_mask.0));
            if let Some(tile) = self.tiles.get_mut(&key).filter(|tile| tile.bodies != found) {
                (tile.bodies, tile.is_current, self.has_announced) = (found, false, false);
            }
        }
    }

    fn run_frame(mut this: Gd<Self>, frame: &mut Frame) {
        let node = this.clone().upcast::<Node3D>();
        if !node.can_process() {
            return;
        }
        let mut own = this.bind_mut();
        let was_announced = own.has_announced;
        own.update(&node, frame);
        let problem = own.problem.clone();
        own.problems.report(&node, problem.as_slice());
        if own.has_announced && !was_announced {
            scheduler::later_with::<Self>(node.instance_id(), |mut this| {
                let is_settled = this.bind().is_settled();
                this.bind_mut().has_announced = is_settled;
                is_settled.then(|| this.emit_signal("settled", &[]));
            });
        }
    }

    fn update(&mut self, node: &Gd<Node3D>, frame: &mut Frame) {
        self.settings = self.settings.take().or_else(|| self.read_settings());
        self.agents.poll(&mut self.places, &Transform3D::IDENTITY, self.radius);
        let Some((settings, tiling)) = &self.settings else {
            self.problem = Some("This build of Godot has no navigation.".into());
            return;
        };
        let (agents, area): (Vec<_>, _) =
            (self.places.values().copied().collect(), |key| tiling.rect(key).grown(settings.border));
        let wanted = tiling.wanted(&agents, |key| self.tiles.contains_key(&key));
        let mut old = std::mem::take(&mut self.tiles);
        self.tiles = wanted.iter().map(|&key| (key, old.remove(&key).unwrap_or_default())).collect();

        let sources = Sources::read(node, self.collision_mask.0);
        let has_changed = sources.changes_since(&self.sources);
        self.tiles.iter_mut().for_each(|(&key, tile)| tile.is_current &= !has_changed(area(key)));
        drop(has_changed);
        let mut busy = self.tiles.values().filter(|tile| tile.is_busy()).count();
        for key in wanted {
            let Some(tile) = self.tiles.get_mut(&key).filter(|tile| !tile.is_done()) else { continue };
            self.has_announced = false;
            let outcome = match tile.is_busy() {
                true => {
                    tile.advance(area(key), &sources, settings, frame).map(|is_baked| self.bakes += i64::from(is_baked))
                }
                false if busy < MOST_BUSY && !sources.is_waiting => {
                    tile.start(area(key), &sources, &mut self.bodies, frame).map(|()| busy += 1)
                }
                false => Ok(()),
            };
            if let Err(BuildError::Failed(error)) = outcome {
                self.problem = Some(format!("A tile cannot be baked: {error}."));
            }
        }
        self.has_announced = self.tiles.values().all(Tile::is_done);
        self.sources = sources;
    }
}
