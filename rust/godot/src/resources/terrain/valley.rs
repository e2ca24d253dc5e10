//! `StrewnValley`.

use std::convert::Infallible;
use std::sync::Arc;

use godot::prelude::*;
use strewn_macros::properties;
use strewn_scatter::limits;
use strewn_scatter::terrain::{Landform, LatestTerrain, Terrain, Valley};

use super::{SelfContained, TerrainResource, TerrainSource};

/// A small terrain that needs no file: a valley along Z, whose floor is at a height of 0 at the origin.
///
/// Make it the `source` of a `StrewnLandscape` for gullies, rivers and lakes.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnValley {
    /// What is round its floor: one of the `LANDFORM_` constants.
    #[property(choices = [Hills, Mountains, Mesas, Marsh])]
    landform: i64,

    /// Each seed gives another valley.
    #[property]
    seed: i64,

    /// The length of its sides. It is centred on the origin.
    #[property(default = 4096.0, range = limits::VALLEY_SIZE, step = 1.0, exp, suffix = "m")]
    size: f64,

    /// Multiplies its heights.
    #[property(default = 1.0, range = limits::RELIEF, step = 0.01)]
    relief: f64,

    snapshot: LatestTerrain,
    base: Base<Resource>,
}

#[godot_api]
impl StrewnValley {
    /// Rounded hills, about 200 m high.
    #[constant]
    const LANDFORM_HILLS: i64 = 0;
    /// Ridges of up to 900 m.
    #[constant]
    const LANDFORM_MOUNTAINS: i64 = 1;
    /// Dunes between flat-topped rocks.
    #[constant]
    const LANDFORM_MESAS: i64 = 2;
    /// A wide flat with many hollows.
    #[constant]
    const LANDFORM_MARSH: i64 = 3;

    /// The height at an X and Z, or NAN where there is no ground.
    #[func]
    fn get_height(&self, position: Vector2) -> f64 {
        self.height_at(position)
    }
}

impl StrewnValley {
    fn edited(&mut self, _property: &str) {
        self.snapshot = LatestTerrain::default();
        self.base_mut().emit_changed();
    }
}

#[godot_dyn]
impl TerrainResource for StrewnValley {
    fn source(&self) -> Box<dyn TerrainSource> {
        Box::new(self.to_gd())
    }
}

impl SelfContained for StrewnValley {
    fn snapshot(&self) -> Result<Arc<Terrain>, String> {
        let landform = [Landform::Hills, Landform::Mountains, Landform::Mesas, Landform::Marsh][self.landform as usize];
        let valley = Valley { landform, seed: self.seed as u64, size: self.size, relief: self.relief as f32 };
        let Ok(terrain) = self.snapshot.get_or_build(|| Ok::<_, Infallible>(valley.into_terrain()));
        Ok(terrain)
    }
}
