//! A stand-in's recipe file.

use glam::Vec4;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use strewn_geometry::json::decode;
use strewn_geometry::names;

use super::RecipeError;
use crate::stand_in::{Kind, StandIn};

/// A plain piece that costs what a real one does.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Stand-in")]
pub struct StandInFile {
    /// What it is.
    #[schemars(extend("enum" = Kind::ALL.map(Kind::name)))]
    piece: String,
    /// Counts round its variants.
    seed: Option<i64>,
}

pub fn read(value: Value) -> Result<StandIn, RecipeError> {
    let file: StandInFile = decode("", value)?;
    let kind = names::find("piece", &file.piece, Kind::ALL.map(|kind| (kind.name(), kind)))?;
    let variant = file.seed.unwrap_or_default().rem_euclid(kind.variants() as i64) as usize;
    Ok(StandIn { kind, variant, color: Vec4::ZERO })
}

/// Every field but the header.
pub fn write(stand_in: &StandIn) -> Value {
    json!({"piece": stand_in.kind.name(), "seed": stand_in.variant})
}
