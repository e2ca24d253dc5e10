//! What a user asks for: a preset, changes to it, and steps of their own.

mod steps;

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strewn_geometry::json::{self, JsonError};
use strewn_geometry::{Aabb, Limit, OutOfRange, named};

use self::steps::OwnStep;
use crate::HEIGHTS;
use crate::writer::ProgramWriter;
use crate::zone::Zone;

const SIZE: Limit = Limit::new(100.0, 4000.0);
const VOXEL: Limit = Limit::new(0.5, 4.0);
const PLACE: Limit = Limit::new(-5000.0, 5000.0);
const ZONE_SIZE: Limit = Limit::new(1.0, 200.0);
const MOST_STEPS: usize = 1000;
const MOST_ZONES: usize = 64;

named! {
    /// A named world size and voxel size.
    Preset, "preset": Quick "quick", Default "default", Underground "underground"
}

/// Why a config was refused.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum ConfigError {
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    #[error("version cannot be {0}: this Strewn reads version {version}", version = Config::VERSION)]
    Version(Value),
    #[error("{0}")]
    Other(String),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OwnZone {
    position: [f32; 3],
    size: [f32; 3],
    /// How many times finer the zone's voxel is.
    #[serde(default = "twice")]
    fineness: u32,
}

fn twice() -> u32 {
    2
}

#[derive(Deserialize, JsonSchema)]
struct File {
    #[expect(dead_code, reason = "it is checked before the rest")]
    version: Option<u32>,
    preset: Option<Preset>,
    seed: Option<i64>,
    size: Option<f32>,
    voxel: Option<f32>,
    structures: Option<bool>,
    underground: Option<bool>,
    #[serde(default)]
    steps: Vec<OwnStep>,
    #[serde(default)]
    zones: Vec<OwnZone>,
}

/// All that a world depends on. Written as JSON, it is a config file that gives the same world.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Config {
    version: u32,
    /// The seed of every random choice.
    pub seed: i64,
    pub(crate) size: f32,
    pub(crate) voxel: f32,
    pub(crate) structures: bool,
    pub(crate) underground: bool,
    steps: Vec<OwnStep>,
    zones: Vec<OwnZone>,
}

fn check_all(limit: Limit, field: &str, values: &[f32]) -> Result<(), OutOfRange> {
    values.iter().try_for_each(|&value| limit.check_single(field, value))
}

impl Config {
    /// The version of config files, of the manifest and of the plan. A config that gives none is version 1.
    pub const VERSION: u32 = 1;

    /// The most bytes in a manifest. A config may have [`json::MOST_BYTES`].
    pub const MOST_BYTES: usize = 16 << 20;

    /// A preset with no changes.
    pub fn new(preset: Preset, seed: i64) -> Self {
        let (size, voxel) = match preset {
            Preset::Quick => (1000.0, 3.0),
            Preset::Default => (2000.0, 2.0),
            Preset::Underground => (2000.0, 1.25),
        };
        let (steps, zones) = Default::default();
        Self { version: Self::VERSION, seed, size, voxel, structures: true, underground: true, steps, zones }
    }

    /// Reads a config file, in JSON or YAML, or the config in a manifest. The file's own preset and seed outrank those given.
    pub fn parse(bytes: &[u8], preset: Preset, seed: i64) -> Result<Self, ConfigError> {
        Self::of_fields(Self::fields(bytes)?, preset, seed)
    }

    /// The fields of a config file, or of the config in a manifest.
    pub fn fields(bytes: &[u8]) -> Result<Map<String, Value>, ConfigError> {
        #[derive(Deserialize)]
        struct Manifest {
            config: Map<String, Value>,
        }
        if bytes.len() > Self::MOST_BYTES {
            return Err(JsonError::TooLarge.into());
        }
        // A manifest may be too large to be read as a config is, so its config is first cut out.
        let own = serde_json::from_str(&json::text(bytes)?).map(|Manifest { config }| Value::from(config).to_string());
        Ok(json::parse_yaml::<File>(own.as_ref().map_or(bytes, |own| own.as_bytes()))?)
    }

    /// Like [`Self::parse`], from the result of [`Self::fields`].
    pub fn of_fields(fields: Map<String, Value>, preset: Preset, seed: i64) -> Result<Self, ConfigError> {
        if let Some(version) = fields.get("version").filter(|&version| *version != Self::VERSION) {
            return Err(ConfigError::Version(version.clone()));
        }
        let file: File = json::decode("", fields.into())?;
        let usual = Self::new(file.preset.unwrap_or(preset), file.seed.unwrap_or(seed));
        let config = Self {
            size: file.size.unwrap_or(usual.size),
            voxel: file.voxel.unwrap_or(usual.voxel),
            structures: file.structures.unwrap_or(true),
            underground: file.underground.unwrap_or(true),
            steps: file.steps,
            zones: file.zones,
            ..usual
        };
        config.check().map(|()| config)
    }

    fn check(&self) -> Result<(), ConfigError> {
        SIZE.check_single("size", self.size)?;
        VOXEL.check_single("voxel", self.voxel)?;
        Limit::new(0.0, MOST_STEPS as f64).check("the number of steps", self.steps.len() as f64)?;
        Limit::new(0.0, MOST_ZONES as f64).check("the number of zones", self.zones.len() as f64)?;
        for (index, zone) in self.zones.iter().enumerate() {
            check_all(PLACE, &format!("zones[{index}].position"), &zone.position)?;
            check_all(ZONE_SIZE, &format!("zones[{index}].size"), &zone.size)?;
            if ![2, 4].contains(&zone.fineness) {
                return Err(ConfigError::Other(format!(
                    "zones[{index}].fineness cannot be {}: it must be 2 or 4",
                    zone.fineness
                )));
            }
        }
        self.steps.iter().enumerate().try_for_each(|(index, step)| step.check(&format!("steps[{index}]")))
    }

    /// The metres between samples, outside any zone.
    pub fn voxel(&self) -> f32 {
        self.voxel
    }

    /// The box that holds the world, which is centred on the origin in x and z.
    pub fn bounds(&self) -> Aabb {
        let half = self.size * 0.5;
        Aabb { min: Vec3::new(-half, HEIGHTS[0], -half), max: Vec3::new(half, HEIGHTS[1], half) }
    }

    pub(crate) fn zones(&self) -> impl Iterator<Item = Zone> {
        self.zones.iter().map(|zone| {
            let (middle, half) = (Vec3::from(zone.position), Vec3::from(zone.size) * 0.5);
            Zone { bounds: Aabb { min: middle - half, max: middle + half }, levels: zone.fineness.ilog2() as u8 }
        })
    }

    pub(crate) fn write_steps(&self, writer: &mut ProgramWriter, zones: &[Zone]) {
        self.steps.iter().for_each(|step| step.write(writer, zones));
    }
}
