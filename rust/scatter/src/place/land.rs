//! What rules read: a terrain, and the maps that lie over it.

use std::sync::Arc;

use glam::DVec2;

use crate::maps::Map;
use crate::terrain::{Channel, Spot, Terrain};

/// A terrain with maps over it. A copy is cheap.
#[derive(Clone)]
pub struct Land {
    /// The ground.
    pub terrain: Arc<Terrain>,
    /// Each hides any of the terrain's that has its name.
    pub maps: Arc<[Map]>,
}

impl From<Arc<Terrain>> for Land {
    fn from(terrain: Arc<Terrain>) -> Self {
        Self { terrain, maps: Arc::default() }
    }
}

/// A name, looked up in one land.
#[derive(Clone, Copy)]
pub(super) enum Input {
    Terrain(Channel),
    Map(usize),
}

impl Land {
    /// What a rule's `maps` can name: a map, or failing that a biome.
    pub(super) fn input(&self, name: &str) -> Option<Input> {
        let own = self.maps.iter().position(|map| map.name == name).map(Input::Map);
        own.or_else(|| self.terrain.map(name).or_else(|| self.terrain.biome(name)).map(Input::Terrain))
    }

    pub(super) fn input_names(&self) -> Vec<String> {
        let layout = self.terrain.layout();
        self.maps.iter().map(|map| &map.name).chain(&layout.maps).chain(&layout.biomes).cloned().collect()
    }

    #[inline]
    pub(super) fn value(&self, input: Input, spot: &Spot, at: DVec2) -> f32 {
        match input {
            Input::Terrain(channel) => spot.value(channel),
            Input::Map(index) => self.maps[index].value(at),
        }
    }

    /// Whether rules that were bound to one fit the other.
    pub fn is_like(&self, other: &Self) -> bool {
        self.terrain.is_like(&other.terrain) && self.input_names() == other.input_names()
    }
}
