//! What rules read: a terrain, and the named maps over it.

use std::sync::Arc;

use glam::DVec2;

use super::{Derived, Forest};
use crate::hosts::Host;
use crate::maps::{Map, brush};
use crate::terrain::{Channel, Spot, Terrain};

/// A terrain with named maps over it. A copy is cheap.
#[derive(Clone)]
pub struct Land {
    /// The heights, biomes and built-in maps.
    pub terrain: Arc<Terrain>,
    /// Each of these hides a built-in map of the same name.
    pub maps: Arc<[Map]>,
    /// A placer gives its land this. With None, the forest's maps are 0.
    pub forest: Option<Arc<Forest>>,
    /// Meshes that rules grow on in place of the terrain, which then only gives their extent.
    pub host: Option<Arc<dyn Host>>,
}

impl From<Arc<Terrain>> for Land {
    fn from(terrain: Arc<Terrain>) -> Self {
        Self::new(terrain, Arc::default())
    }
}

/// A biome or map name, resolved for one land.
#[derive(Clone, Copy)]
pub enum Input {
    /// One of the terrain's own.
    Terrain(Channel),
    /// An index into [`Land::maps`].
    Map(usize),
    /// One that is computed.
    Derived(Derived),
}

impl Input {
    /// Whether it comes from the rules.
    pub fn is_of_forest(self) -> bool {
        matches!(self, Self::Derived(derived) if derived.is_of_forest())
    }

    /// How far from a point the ground can matter to its value.
    pub fn reach(self, terrain: &Terrain) -> f64 {
        if let Self::Derived(derived) = self { derived.reach(terrain) } else { 0.0 }
    }
}

/// The land has no biome or map with this name.
#[derive(Debug, thiserror::Error)]
#[error("there is no map or biome called \"{name}\". The terrain and the maps have: {known}")]
pub struct UnknownMap {
    name: String,
    known: String,
}

impl Land {
    /// With no forest.
    pub fn new(terrain: Arc<Terrain>, maps: Arc<[Map]>) -> Self {
        Self { terrain, maps, forest: None, host: None }
    }

    /// Resolves a name as a rule's `maps` do: a map, or failing that a biome, or failing that a derived map.
    pub fn input(&self, name: &str) -> Option<Input> {
        let overlay = self.maps.iter().position(|map| map.name == name).map(Input::Map);
        let derived = Derived::ALL.into_iter().find(|(own, _)| *own == name).map(|(_, derived)| derived);
        // The derived wetness includes the terrain's own.
        let own = self.terrain.map(name).filter(|_| derived != Some(Derived::Wetness));
        overlay.or(own.or_else(|| self.terrain.biome(name)).map(Input::Terrain)).or(derived.map(Input::Derived))
    }

    /// Every name that [`Self::input`] resolves, but for those of the brush's own maps.
    pub fn input_names(&self) -> Vec<String> {
        let layout = self.terrain.layout();
        let mut names: Vec<String> =
            self.maps.iter().map(|map| &map.name).chain(&layout.maps).chain(&layout.biomes).cloned().collect();
        names.retain(|name| !name.starts_with(brush::PREFIX));
        for (name, _) in Derived::ALL {
            names.extend(names.iter().all(|own| own != name).then(|| name.into()));
        }
        names
    }

    /// The value of `input` at `spot`, whose position is `at`.
    #[inline]
    pub fn value(&self, input: Input, spot: &Spot, at: DVec2) -> f32 {
        match input {
            Input::Terrain(channel) => spot.value(channel),
            Input::Map(index) => self.maps[index].value(at),
            Input::Derived(derived) => derived.value(self, spot, at),
        }
    }

    /// The value from 0 to 1 that rules see for a map or biome at `at`. The terrain must have been read within its [`Input::reach`].
    ///
    /// All but [`Self::maps`] are 0 where there is no ground. Everything is 0 at a position that is not finite.
    pub fn value_at(&self, name: &str, at: DVec2) -> Result<f32, UnknownMap> {
        match self.input(name) {
            Some(_) if !at.is_finite() => Ok(0.0),
            Some(Input::Map(index)) => Ok(self.maps[index].value(at)),
            Some(input) => Ok(self.terrain.spot(at).map_or(0.0, |spot| self.value(input, &spot, at))),
            None => Err(UnknownMap { name: name.into(), known: self.input_names().join(", ") }),
        }
    }

    /// Whether rules that were bound to one land also fit the other.
    pub fn is_like(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|land| land.maps.iter().map(|map| &map.name));
        let [host, other_host] = [self, other].map(|land| land.host.as_ref().map(|host| Arc::as_ptr(host).addr()));
        self.terrain.is_like(&other.terrain) && own.eq(others) && host == other_host
    }
}
