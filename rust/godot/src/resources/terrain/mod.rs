//! The resources that can be the ground, and the link through which one node reads one of them.

mod adapter;
mod heightmap;
mod island;
mod mesh_link;
mod meshes;
mod ruins;
mod script;
mod terrain3d;

use std::sync::Arc;

use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_runtime::{Task, Work};
use strewn_scatter::terrain::{Fill, Square, Terrain};

use crate::convert;
use crate::properties::Allows;

pub use ruins::{Planned, StrewnRuins};

/// A resource that can be the ground.
trait TerrainSource {
    /// For one node, until the resource emits `changed`.
    fn link(&self) -> Box<dyn Link>;
}

/// Why there is no ground.
pub enum Trouble {
    /// The scene may yet supply it.
    Late(String),
    Wrong(String),
}

impl Trouble {
    /// Makes a sentence of it, about `class`.
    fn of(mut self, class: &str) -> Self {
        let (Self::Late(text) | Self::Wrong(text)) = &mut self;
        *text = format!("{class}: {text}.");
        self
    }
}

/// Reads one terrain for one node, on the main thread. It holds no borrow of the resource between calls.
pub trait Link {
    /// Whether [`Self::lay_out`] would find the scene changed. It is asked in every frame.
    fn has_changed(&self, _node: &Gd<Node3D>) -> bool {
        false
    }

    /// The ground as it is now. `touched` holds what has been invalidated, and gets what else has changed.
    fn lay_out(&mut self, node: &Gd<Node3D>, touched: &mut Vec<Rect>) -> Result<Arc<Terrain>, Trouble>;

    /// What is amiss with ground that can be read all the same.
    fn warning(&self) -> Option<String> {
        None
    }

    /// Sizes the next [`Self::read`].
    fn work(&self, _square: Square) -> Work {
        Work(Task::Copy, 0)
    }

    /// Takes one step in reading a tile that must be supplied, and gives it after the last.
    fn read(&mut self, _square: Square) -> Result<Option<Fill>, String> {
        Err("this ground is read by workers".into())
    }
}

/// A terrain that workers can read by themselves.
trait Whole: GodotClass<Declarer = godot::obj::bounds::DeclUser> {
    /// The same snapshot until the resource is edited, or what is wrong with it.
    fn snapshot(&self) -> Result<Arc<Terrain>, String>;

    /// What its `get_height` returns.
    fn height_at(&self, position: Vector2) -> f64 {
        let terrain = self.snapshot().map_err(|error| godot_error!("{error}")).ok();
        terrain.and_then(|terrain| terrain.height(convert::dvec2(position))).map_or(f64::NAN, f64::from)
    }
}

impl<T: Whole> Link for Gd<T> {
    fn lay_out(&mut self, _node: &Gd<Node3D>, _touched: &mut Vec<Rect>) -> Result<Arc<Terrain>, Trouble> {
        self.bind().snapshot().map_err(Trouble::Wrong)
    }
}

/// The classes that are a [`TerrainSource`], as the inspector wants them.
pub const TERRAIN_CLASSES: &str =
    "StrewnHeightmap,StrewnTerrain3DAdapter,StrewnMeshTerrain,StrewnScriptTerrain,StrewnIsland,StrewnRuins";

/// Allows any terrain, or none.
pub struct IsTerrain;

impl Allows<Option<Gd<Resource>>> for IsTerrain {
    fn allows(&self, field: &str, value: &Option<Gd<Resource>>) -> Result<(), String> {
        let Some(Err(other)) = value.clone().map(Gd::try_dynify::<dyn TerrainSource>) else { return Ok(()) };
        Err(format!("{field} cannot be a {}: it must be one of {TERRAIN_CLASSES}", other.get_class()))
    }
}

/// A link to what a node's `terrain` property holds.
pub fn link_to(terrain: &Gd<Resource>) -> Option<Box<dyn Link>> {
    Some(terrain.clone().try_dynify::<dyn TerrainSource>().ok()?.dyn_bind().link())
}

/// What each terrain's `invalidate` does.
fn invalidate(mut terrain: Gd<Resource>, rect: Rect2) {
    match convert::checked_rect(rect) {
        Ok(_) => drop(terrain.emit_signal("invalidated", vslice![rect])),
        Err(error) => godot_error!("{}.invalidate: {error}.", terrain.get_class()),
    }
}
