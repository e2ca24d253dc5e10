//! A plant's recipe file.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};
use strewn_geometry::json::{self, decode, neither, respell};
use strewn_geometry::names::{self, names_of};

use super::{RecipeError, written};
use crate::plant::picture::{Row, Tile};
use crate::plant::{Habit, MeatForm, Plant, Species, limits, shipped};

/// A tree or a plant. Whatever is left out is the species' own.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Plant")]
pub struct PlantFile {
    /// The name of its species, or a species of your own. Whatever that leaves out is the piece's.
    #[serde(default)]
    #[schemars(schema_with = "species_schema")]
    species: Option<Value>,
    /// The shipped species that it is, or that `species` changes. The default is the broad tree.
    #[schemars(extend("enum" = names_of(shipped()).collect::<Vec<_>>()))]
    piece: Option<String>,
    /// Its width, its height above the ground, and its depth, in metres.
    #[schemars(inner(range(min = limits::SIZE.min, max = limits::SIZE.max)))]
    size: Option<[f32; 3]>,
    /// Which of all such plants it is.
    seed: Option<i64>,
    /// Its stage: stained by 1, with growths from 2, and in its last form at 3.
    #[schemars(range(min = limits::MEAT.min, max = limits::MEAT.max))]
    meat: Option<f32>,
    /// What it becomes at stage 3.
    #[serde(default)]
    meat_form: MeatForm,
    /// The most triangles in each level, finest first.
    #[schemars(inner(range(min = limits::BUDGET.min, max = limits::BUDGET.max)))]
    budgets: Option<[u32; 4]>,
    /// Each level leaves its shadow to the one that is this much coarser.
    #[schemars(range(min = limits::LEVEL.min, max = limits::LEVEL.max))]
    shadow_offset: Option<u32>,
    /// Coarser levels than this cast no shadow. At -1, none does.
    #[schemars(range(min = limits::LEVEL_OR_NONE.min, max = limits::LEVEL_OR_NONE.max))]
    last_shadow_level: Option<i32>,
}

fn species_schema(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"anyOf": [{"enum": names_of(shipped()).collect::<Vec<_>>()}, generator.subschema_for::<Species>()]})
}

fn species(value: Value, shipped: Species) -> Result<Species, RecipeError> {
    let changes = match value {
        Value::String(name) => return Ok(Species::named(&name)?),
        Value::Object(_) => value,
        _ => return Err(neither("species", &value).into()),
    };
    let mut row = written(&shipped);
    changes.as_object().into_iter().flatten().for_each(|(field, value)| row[field] = value.clone());
    let tiles = Tile::NAMED.map(|(name, _)| name);
    respell(&mut row, "species.habit", &Habit::NAMED.map(|(name, _)| name))?;
    respell(&mut row, "species.bark", &Row::NAMED.map(|(name, _)| name))?;
    respell(&mut row, "species.leaves", &tiles)?;
    if !row["leaf_cycle"].is_null() {
        respell(&mut row, "species.leaf_cycle", &strewn_geometry::LeafCycle::NAMED.map(|(name, _)| name))?;
    }
    if !row["mass"].is_null() {
        respell(&mut row, "species.mass", &tiles)?;
    }
    Ok(decode("species", row)?)
}

/// A species from a file's bytes: its fields, and the shipped species that it is otherwise `like`.
pub fn parse_species(bytes: &[u8]) -> Result<Species, RecipeError> {
    let mut fields = json::parse(bytes)?;
    let like = fields.remove("like").map(|like| like.as_str().map_or_else(|| like.to_string(), str::to_owned));
    let like = like.map(|name| names::find("like", &name, shipped())).transpose()?;
    let species = species(fields.into(), like.unwrap_or_default())?;
    Ok(species.check().map(|()| species)?)
}

pub fn read(mut value: Value) -> Result<Plant, RecipeError> {
    respell(&mut value, "meat_form", &MeatForm::NAMED.map(|(name, _)| name))?;
    let file: PlantFile = decode("", value)?;
    let shipped = file.piece.as_ref().map(|name| names::find("piece", name, shipped())).transpose()?;
    let is_named = file.species.as_ref().is_some_and(Value::is_string);
    let species = file.species.map(|value| species(value, shipped.unwrap_or_default())).transpose()?;
    if is_named && shipped.is_some() && shipped != species {
        return Err(RecipeError::Field {
            field: "species".into(),
            problem: "it names another plant than piece does".into(),
        });
    }
    let Some(species) = species.or(shipped) else {
        return Err(RecipeError::Field {
            field: "species".into(),
            problem: "it must be given. `strewn list` names them".into(),
        });
    };
    let own = Plant::new(species);
    let plant = Plant {
        size: file.size.map_or(own.size, Into::into),
        seed: file.seed.unwrap_or_default(),
        meat: file.meat.unwrap_or_default(),
        meat_form: file.meat_form,
        budgets: file.budgets.unwrap_or(own.budgets),
        shadow_offset: file.shadow_offset.unwrap_or(own.shadow_offset),
        last_shadow_level: file.last_shadow_level.unwrap_or(own.last_shadow_level),
        ..own
    };
    plant.check()?;
    Ok(plant)
}

/// Every field but the header.
pub fn write(plant: &Plant) -> Value {
    let shipped = shipped().find(|(_, row)| *row == plant.species);
    json!({
        "species": shipped.map_or_else(|| written(&plant.species), |(name, _)| name.into()),
        "size": written(&plant.size.to_array()),
        "seed": plant.seed,
        "meat": written(&plant.meat),
        "meat_form": plant.meat_form,
        "budgets": plant.budgets,
        "shadow_offset": plant.shadow_offset,
        "last_shadow_level": plant.last_shadow_level,
    })
}
