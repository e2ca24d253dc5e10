//! `StrewnIsland`.

use std::convert::Infallible;
use std::sync::Arc;

use godot::prelude::*;
use strewn_macros::properties;
use strewn_scatter::limits;
use strewn_scatter::terrain::{Channel, Island, LatestTerrain, Terrain};

use super::{SelfContained, TerrainResource, TerrainSource};
use crate::convert;

/// The 10 km demo ground, centred on the origin, with the sea at height 0.
///
/// Its biomes are `coast`, `meadow`, `forest`, `highland` and `volcanic`. Its one map is `meat`.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnIsland {
    /// Changes the coast, hills and woods. The highlands, the volcano and the meat keep their places.
    #[property]
    island_seed: i64,

    /// How far the meat has spread, from nowhere to most of the island.
    #[property(default = 0.3, range = limits::UNIT, step = 0.001)]
    meat_spread: f64,

    /// Multiplies the height of the lowland's hills.
    #[export_group(name = "Relief")]
    #[property(default = 1.0, range = limits::RELIEF, step = 0.01)]
    hills: f64,

    /// Multiplies the height of the highlands.
    #[property(default = 1.0, range = limits::RELIEF, step = 0.01)]
    mountains: f64,

    /// The height of the headlands along the coast, between which there are beaches. A `StrewnLandscape` cuts them to cliffs.
    #[property(range = limits::HEADLANDS, step = 0.1, suffix = "m")]
    headlands: f64,

    snapshot: LatestTerrain,
    base: Base<Resource>,
}

#[godot_api]
impl StrewnIsland {
    /// The height at an X and Z, or NAN where there is no ground.
    #[func]
    fn get_height(&self, position: Vector2) -> f64 {
        self.height_at(position)
    }

    /// How much of the ground at an X and Z is of that biome, from 0 to 1.
    #[func]
    fn get_biome_weight(&self, biome: GString, position: Vector2) -> f64 {
        self.value(Terrain::biome, &self.terrain().layout().biomes, &biome, position)
    }

    /// The value of a named map at an X and Z, from 0 to 1.
    #[func]
    fn get_map_value(&self, map: GString, position: Vector2) -> f64 {
        self.value(Terrain::map, &self.terrain().layout().maps, &map, position)
    }
}

impl StrewnIsland {
    fn edited(&mut self, _property: &str) {
        self.snapshot = LatestTerrain::default();
        self.base_mut().emit_changed();
    }

    fn terrain(&self) -> Arc<Terrain> {
        let [hills, mountains, headlands] = [self.hills, self.mountains, self.headlands].map(|own| own as f32);
        let island =
            Island { seed: self.island_seed as u64, meat_spread: self.meat_spread as f32, hills, mountains, headlands };
        let Ok(terrain) = self.snapshot.get_or_build(|| Ok::<_, Infallible>(island.into_terrain()));
        terrain
    }

    fn value(&self, find: fn(&Terrain, &str) -> Option<Channel>, known: &[String], name: &GString, at: Vector2) -> f64 {
        let Some(channel) = find(&self.terrain(), &name.to_string()) else {
            godot_error!("StrewnIsland has no \"{name}\". It has: {}.", known.join(", "));
            return 0.0;
        };
        self.terrain().spot(convert::dvec2(at)).map_or(0.0, |spot| spot.value(channel).into())
    }
}

#[godot_dyn]
impl TerrainResource for StrewnIsland {
    fn source(&self) -> Box<dyn TerrainSource> {
        Box::new(self.to_gd())
    }
}

impl SelfContained for StrewnIsland {
    fn snapshot(&self) -> Result<Arc<Terrain>, String> {
        Ok(self.terrain())
    }
}
