//! The resources that can be the ground, and the sources that read them for nodes.

mod adapter;
mod heightmap;
mod island;
mod landscape;
mod mesh_source;
mod meshes;
mod ruins;
mod script;
mod terrain3d;
mod valley;

use std::sync::Arc;

use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_runtime::{Task, Work};
use strewn_scatter::terrain::{Fill, Square, Terrain};

use crate::convert;
use crate::properties::Allows;

pub use mesh_source::meshes_of;
pub use ruins::StrewnRuins;

/// A resource that can be the ground.
trait TerrainResource {
    /// A source that is valid until the resource emits `changed`.
    fn source(&self) -> Box<dyn TerrainSource>;
}

/// Why there is no ground.
#[derive(Clone, PartialEq)]
pub enum TerrainError {
    /// The scene may yet supply the ground.
    Pending(String),
    /// A worker is making the ground.
    Building(String),
    Invalid(String),
}

impl TerrainError {
    pub fn text(&self) -> &str {
        let (Self::Pending(text) | Self::Building(text) | Self::Invalid(text)) = self;
        text
    }

    /// Makes the text a sentence about `class`.
    fn of(mut self, class: &str) -> Self {
        let (Self::Pending(text) | Self::Building(text) | Self::Invalid(text)) = &mut self;
        *text = format!("{class}: {text}.");
        self
    }
}

/// Reads one terrain resource on the main thread. A source holds no borrow of the resource between calls.
pub trait TerrainSource {
    /// Whether `node` would get the same ground as the node of the last [`Self::lay_out`], and so may share this source.
    fn fits(&self, _node: &Gd<Node3D>) -> bool {
        true
    }

    /// Whether [`Self::lay_out`] would find the scene changed. It is asked in every frame.
    fn has_changed(&self, _node: &Gd<Node3D>) -> bool {
        false
    }

    /// The ground as it is now. `edited` holds what has been invalidated, and gets what else has changed.
    fn lay_out(&mut self, node: &Gd<Node3D>, edited: &mut Vec<Rect>) -> Result<Arc<Terrain>, TerrainError>;

    /// Blocks until the ground that a worker is making is there.
    fn finish(&self) {}

    /// The share of that work which is done.
    fn progress(&self) -> f32 {
        0.0
    }

    /// False if other nodes draw the ground, so that earthworks can only mark it.
    fn can_be_reshaped(&self) -> bool {
        true
    }

    /// The `Terrain3DData` that it reads, if it reads one.
    fn terrain3d_data(&self) -> Option<Gd<Object>> {
        None
    }

    /// A problem that does not stop the ground from being read.
    fn warning(&self) -> Option<String> {
        None
    }

    /// The size of the next [`Self::read`], for the frame budget.
    fn work(&self, _square: Square) -> Work {
        Work(Task::Copy, 0)
    }

    /// Takes one step in reading a tile that must be supplied, and gives it after the last.
    fn read(&mut self, _square: Square) -> Result<Option<Fill>, String> {
        Err("this ground is read by workers".into())
    }
}

/// A terrain that workers can read by themselves.
trait SelfContained: GodotClass<Declarer = godot::obj::bounds::DeclUser> {
    /// See [`TerrainSource::can_be_reshaped`].
    const CAN_BE_RESHAPED: bool = true;

    /// The newest snapshot, or what is wrong with the resource.
    fn snapshot(&self) -> Result<Arc<Terrain>, String>;

    /// What its `get_height` returns.
    fn height_at(&self, position: Vector2) -> f64 {
        let terrain = self.snapshot().map_err(|error| godot_error!("{error}")).ok();
        terrain.and_then(|terrain| terrain.height(convert::dvec2(position))).map_or(f64::NAN, f64::from)
    }
}

impl<T: SelfContained> TerrainSource for Gd<T> {
    fn lay_out(&mut self, _node: &Gd<Node3D>, _touched: &mut Vec<Rect>) -> Result<Arc<Terrain>, TerrainError> {
        self.bind().snapshot().map_err(TerrainError::Invalid)
    }

    fn can_be_reshaped(&self) -> bool {
        T::CAN_BE_RESHAPED
    }
}

/// The classes that are a [`TerrainResource`], as the inspector wants them.
pub const TERRAIN_CLASSES: &str = "StrewnHeightmap,StrewnLandscape,StrewnTerrain3DAdapter,StrewnMeshTerrain,StrewnScriptTerrain,StrewnValley,StrewnIsland,StrewnRuins";

/// Allows any terrain, or none.
pub struct IsTerrain;

impl Allows<Option<Gd<Resource>>> for IsTerrain {
    fn allows(&self, field: &str, value: &Option<Gd<Resource>>) -> Result<(), String> {
        let Some(Err(other)) = value.clone().map(Gd::try_dynify::<dyn TerrainResource>) else { return Ok(()) };
        Err(format!("{field} cannot be a {}: it must be one of {TERRAIN_CLASSES}", other.get_class()))
    }
}

/// A new source for what a node's `terrain` property holds.
pub fn source_of(terrain: &Gd<Resource>) -> Option<Box<dyn TerrainSource>> {
    Some(terrain.clone().try_dynify::<dyn TerrainResource>().ok()?.dyn_bind().source())
}

/// What each terrain's `invalidate` does.
fn invalidate(mut terrain: Gd<Resource>, rect: Rect2) {
    match convert::checked_rect(rect) {
        Ok(_) => drop(terrain.emit_signal("invalidated", vslice![rect])),
        Err(error) => godot_error!("{}.invalidate: {error}.", terrain.get_class()),
    }
}
