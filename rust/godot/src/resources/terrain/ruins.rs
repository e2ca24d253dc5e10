//! `StrewnRuins`.

use std::sync::{Arc, LazyLock, OnceLock};

use glam::DVec2;
use godot::classes::Json;
use godot::prelude::*;
use serde_json::Value;
use strewn_macros::properties;
use strewn_ruins::stream::LazyWorld;
use strewn_ruins::{Config, HEIGHTS, Preset, World};
use strewn_scatter::terrain::{LatestTerrain, TILE_SIDE, Terrain};

use super::{SelfContained, TerrainResource, TerrainSource};
use crate::resources::read_text;

/// A world of ruins over a planned underground, for a `StrewnRuins3D` to show.
///
/// It is a terrain too: its ground is the rock and sand that are open to the sky, so scatter keeps out of its structures.
/// Its methods wait for the world to be planned, unless a node or a scatter has done that already.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnRuins {
    /// Its size and its voxel: 1 km at 3 m, 2 km at 2 m, or 2 km at 1.25 m. A config's own outranks this.
    #[property(choices = [Quick, Default, Underground])]
    preset: i64,

    /// Which world. A config's own outranks this.
    #[property]
    world_seed: i64,

    /// A config in JSON or YAML, or the manifest that `strewn ruins` wrote. Setting it again reads it again.
    #[export(file = "*.json,*.yaml,*.yml")]
    #[var(set)]
    file: GString,

    /// The same as text, in place of `file`.
    #[property(hint = MULTILINE_TEXT)]
    source: GString,

    world: OnceLock<Result<(Config, LazyWorld), String>>,
    snapshot: LatestTerrain,
    base: Base<Resource>,
}

fn dictionary(value: Option<Value>) -> VarDictionary {
    value.and_then(|value| Json::parse_string(&value.to_string()).try_to().ok()).unwrap_or_default()
}

#[godot_api]
impl StrewnRuins {
    /// 1 km at 3 m voxels.
    #[constant]
    const PRESET_QUICK: i64 = 0;
    /// 2 km at 2 m voxels.
    #[constant]
    const PRESET_DEFAULT: i64 = 1;
    /// 2 km at 1.25 m voxels.
    #[constant]
    const PRESET_UNDERGROUND: i64 = 2;

    #[func]
    fn set_file(&mut self, file: GString) {
        self.file = file;
        self.edited("file");
    }

    /// The height of the open ground at an X and Z, or NAN where there is a structure, or no ground.
    #[func]
    fn get_height(&self, position: Vector2) -> f64 {
        self.height_at(position)
    }

    /// The box that holds the world. This does not wait.
    #[func]
    pub fn get_bounds(&self) -> Aabb {
        self.or_report(self.read()).map(|(config, _)| crate::convert::aabb(config.bounds())).unwrap_or_default()
    }

    /// How many features there are. Their ids count from 0.
    #[func]
    fn get_feature_count(&self) -> i64 {
        self.or_report(self.planned()).map_or(0, |world| world.features.len() as i64)
    }

    /// What a feature is, as `{id, kind, era, purpose, bounds}`, with its `parent` and its record in the `plan` if it has them.
    /// It is empty if there is no such id.
    #[func]
    fn get_record(&self, id: i64) -> VarDictionary {
        self.or_report(self.planned()).map(|world| Self::record(&world, id)).unwrap_or_default()
    }

    /// All that `underground_plan.json` holds, as `JSON.parse_string` would give it.
    #[func]
    fn get_plan(&self) -> VarDictionary {
        dictionary(self.or_report(self.planned()).map(|world| world.plan.to_json()))
    }
}

impl StrewnRuins {
    fn edited(&mut self, _property: &str) {
        (self.world, self.snapshot) = Default::default();
        self.base_mut().emit_changed();
    }

    fn or_report<T>(&self, outcome: Result<T, String>) -> Option<T> {
        outcome.map_err(|error| godot_error!("{error}")).ok()
    }

    fn read(&self) -> Result<&(Config, LazyWorld), String> {
        let read = || {
            let (preset, seed) = (Preset::ALL[self.preset as usize], self.world_seed);
            let config =
                read_text(&self.source, &self.file, Config::MOST_BYTES, |bytes| Config::parse(bytes, preset, seed))?;
            let config = config.unwrap_or_else(|| Config::new(preset, seed));
            Ok((config.clone(), Arc::new(LazyLock::new(Box::new(|| World::new(config)) as Box<_>))))
        };
        self.world.get_or_init(read).as_ref().map_err(|error| format!("StrewnRuins: {error}."))
    }

    /// The same until it is edited.
    pub fn planned(&self) -> Result<LazyWorld, String> {
        Ok(self.read()?.1.clone())
    }

    /// As `get_record`. Ids are integers, though JSON has none.
    pub fn record(world: &World, id: i64) -> VarDictionary {
        let mut record = dictionary(u32::try_from(id).ok().and_then(|id| world.record(id)));
        for key in ["id", "parent"] {
            record.get(key).into_iter().for_each(|id| record.set(key, id.to::<f64>() as i64));
        }
        record
    }
}

#[godot_dyn]
impl TerrainResource for StrewnRuins {
    fn source(&self) -> Box<dyn TerrainSource> {
        Box::new(self.to_gd())
    }
}

impl SelfContained for StrewnRuins {
    const CAN_BE_RESHAPED: bool = false;

    fn snapshot(&self) -> Result<Arc<Terrain>, String> {
        let (config, world) = self.read()?.clone();
        let size = config.bounds().size().x;
        let heights = move |first: DVec2, step: f64| world.ground_heights(first.as_vec2(), step as f32, TILE_SIDE);
        self.snapshot
            .get_or_build(|| Ok(Terrain::of_function(size.into(), (size / config.voxel()) as u32, HEIGHTS, heights)))
    }
}
