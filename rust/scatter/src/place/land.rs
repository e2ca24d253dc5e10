//! What rules read: a terrain, and the named maps over it.

use std::sync::Arc;

use glam::DVec2;

use crate::maps::Map;
use crate::terrain::{Channel, Spot, Terrain};

/// A terrain with named maps over it. A copy is cheap.
#[derive(Clone)]
pub struct Land {
    /// The heights, biomes and built-in maps.
    pub terrain: Arc<Terrain>,
    /// Each of these hides a built-in map of the same name.
    pub maps: Arc<[Map]>,
}

impl From<Arc<Terrain>> for Land {
    fn from(terrain: Arc<Terrain>) -> Self {
        Self { terrain, maps: Arc::default() }
    }
}

/// A biome or map name, resolved for one land.
#[derive(Clone, Copy)]
pub enum Input {
    /// One of the terrain's own.
    Terrain(Channel),
    /// An index into [`Land::maps`].
    Map(usize),
}

/// The land has no biome or map with this name.
#[derive(Debug, thiserror::Error)]
#[error("there is no map or biome called \"{name}\". The terrain and the maps have: {known}")]
pub struct UnknownMap {
    name: String,
    known: String,
}

impl Land {
    /// Resolves a name as a rule's `maps` do: a map, or failing that a biome.
    pub fn input(&self, name: &str) -> Option<Input> {
        let overlay = self.maps.iter().position(|map| map.name == name).map(Input::Map);
        overlay.or_else(|| self.terrain.map(name).or_else(|| self.terrain.biome(name)).map(Input::Terrain))
    }

    /// Every name that [`Self::input`] resolves.
    pub fn input_names(&self) -> Vec<String> {
        let layout = self.terrain.layout();
        self.maps.iter().map(|map| &map.name).chain(&layout.maps).chain(&layout.biomes).cloned().collect()
    }

    /// The value of `input` at `spot`, whose position is `at`.
    #[inline]
    pub fn value(&self, input: Input, spot: &Spot, at: DVec2) -> f32 {
        match input {
            Input::Terrain(channel) => spot.value(channel),
            Input::Map(index) => self.maps[index].value(at),
        }
    }

    /// The value from 0 to 1 that rules see for a map or biome at `at`. The terrain there must have been read.
    ///
    /// The terrain's own biomes and maps are 0 where there is no ground. Everything is 0 at a position that is not finite.
    pub fn value_at(&self, name: &str, at: DVec2) -> Result<f32, UnknownMap> {
        match self.input(name) {
            Some(_) if !at.is_finite() => Ok(0.0),
            Some(Input::Map(index)) => Ok(self.maps[index].value(at)),
            Some(Input::Terrain(channel)) => Ok(self.terrain.spot(at).map_or(0.0, |spot| spot.value(channel))),
            None => {
                let known = Some(self.input_names().join(", ")).filter(|known| !known.is_empty());
                Err(UnknownMap { name: name.into(), known: known.unwrap_or_else(|| "none".into()) })
            }
        }
    }

    /// Whether rules that were bound to one land also fit the other.
    pub fn is_like(&self, other: &Self) -> bool {
        self.terrain.is_like(&other.terrain) && self.input_names() == other.input_names()
    }
}
