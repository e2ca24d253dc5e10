//! Recipe files: one flat JSON object, whose `kit` says what its other fields are.

mod plant;
mod prop;
mod rock;
mod rooms;
mod stand_in;
mod wall;

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value, json};
use strewn_geometry::Recipe;
use strewn_geometry::json::{self, JsonError};
use strewn_geometry::names::{self, UnknownName};

use crate::assembly::PartError;
use crate::plant::{Plant, PlantError, shipped};
use crate::prop::{Prop, Registry};
use crate::rock::{FORMS, Rock, RockError};
use crate::rooms::{Shell, SolveError};
use crate::stand_in::{Kind, StandIn};
use crate::wall::{Style, Wall};

pub use plant::parse_species;

/// The version of the format. A file that gives none is version 1.
pub const VERSION: u32 = 1;

/// Why a recipe was refused.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum RecipeError {
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error("version cannot be {0}: this Strewn reads version {VERSION}")]
    Version(Value),
    #[error("{field}: {problem}")]
    Field { field: String, problem: String },
    #[error(transparent)]
    Name(#[from] UnknownName),
    #[error(transparent)]
    Rock(#[from] RockError),
    #[error(transparent)]
    Plant(#[from] PlantError),
    #[error(transparent)]
    Part(#[from] PartError),
    #[error(transparent)]
    Solve(#[from] SolveError),
}

/// A checked recipe of any kit.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is its kit's recipe")]
pub enum AnyRecipe {
    Rock(Box<Rock>),
    Plant(Box<Plant>),
    Prop(Box<Prop>),
    Rooms(Arc<Shell>),
    StandIn(StandIn),
    Wall(Box<Wall>),
}

/// The fields of a recipe, not yet checked, so that a caller can change some first.
pub struct Draft(pub Map<String, Value>);

/// Each built-in recipe, as `kit/name`.
pub fn built_in() -> Vec<String> {
    let rocks = FORMS.iter().map(|form| format!("rock/{}", form.name));
    let plants = shipped().map(|(name, _)| format!("plant/{name}"));
    let props = Registry::get().entries.iter().map(|entry| format!("prop/{}", entry.name));
    let rooms = crate::rooms::shipped().iter().map(|(name, _)| format!("rooms/{name}"));
    let walls = Style::all().iter().map(|(name, _)| format!("wall/{name}"));
    rocks
        .chain(plants)
        .chain(props)
        .chain(walls)
        .chain(rooms)
        .chain(Kind::ALL.map(|kind| format!("stand_in/{}", kind.name())))
        .collect()
}

impl Draft {
    /// From a file's bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self, RecipeError> {
        Ok(Self(json::parse(bytes)?))
    }

    /// For one of [`built_in`], with its piece's name.
    pub fn named(name: &str) -> Result<(Self, String), RecipeError> {
        let known = built_in();
        let parts = known.iter().filter_map(|whole| Some((whole.as_str(), whole.split_once('/')?)));
        let (kit, piece) = names::find("the recipe", name, parts)?;
        Ok((Self(Map::from_iter([("kit".into(), kit.into()), ("piece".into(), piece.into())])), piece.into()))
    }

    fn take_version(&mut self) -> Result<(), RecipeError> {
        self.0.remove("$schema");
        self.0
            .remove("version")
            .filter(|version| *version != VERSION)
            .map_or(Ok(()), |own| Err(RecipeError::Version(own)))
    }

    /// Checks every field.
    pub fn finish(mut self) -> Result<AnyRecipe, RecipeError> {
        self.take_version()?;
        let Some(Value::String(kit)) = self.0.remove("kit") else {
            return Err(RecipeError::Field {
                field: "kit".into(),
                problem: r#"it must be given, as "rock", "plant", "prop", "wall", "rooms" or "stand_in""#.into(),
            });
        };
        let kit =
            names::find("kit", &kit, ["rock", "plant", "prop", "wall", "rooms", "stand_in"].map(|kit| (kit, kit)))?;
        if matches!(kit, "rock" | "stand_in") && !self.0.contains_key("piece") {
            return Err(RecipeError::Field {
                field: "piece".into(),
                problem: "it must be given. `strewn list` names them".into(),
            });
        }
        Ok(match kit {
            "rock" => AnyRecipe::Rock(rock::read(self.0.into())?.into()),
            "plant" => AnyRecipe::Plant(plant::read(self.0.into())?.into()),
            "prop" => AnyRecipe::Prop(prop::read(self.0)?.into()),
            "wall" => AnyRecipe::Wall(wall::read(self.0)?.into()),
            "rooms" => AnyRecipe::Rooms(Shell::solve(self.into_design()?, &|| false)?.into()),
            _ => AnyRecipe::StandIn(stand_in::read(self.0.into())?),
        })
    }
}

impl AnyRecipe {
    /// What builds it.
    pub fn recipe(&self) -> &dyn Recipe {
        match self {
            Self::Rock(rock) => &**rock,
            Self::Plant(plant) => &**plant,
            Self::Prop(prop) => &**prop,
            Self::Rooms(shell) => &**shell,
            Self::StandIn(stand_in) => stand_in,
            Self::Wall(wall) => &**wall,
        }
    }

    /// A file that gives this recipe, with nothing left to a default.
    pub fn to_json(&self) -> Value {
        let (kit, fields) = match self {
            Self::Rock(rock) => ("rock", rock::write(rock)),
            Self::Plant(plant) => ("plant", plant::write(plant)),
            Self::Prop(prop) => ("prop", prop::write(prop)),
            Self::Rooms(shell) => ("rooms", shell.design.to_json()),
            Self::StandIn(stand_in) => ("stand_in", stand_in::write(stand_in)),
            Self::Wall(wall) => ("wall", wall::write(wall)),
        };
        let header = [("version".to_owned(), json!(VERSION)), ("kit".to_owned(), json!(kit))];
        header
            .into_iter()
            .chain(fields.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value.clone())))
            .collect()
    }
}

/// `value` as JSON, with each `f32` in its own shortest digits and not those of the nearest `f64`.
pub fn written(value: &impl Serialize) -> Value {
    serde_json::to_string(value).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}

/// The JSON Schema of a recipe file.
pub fn schema() -> Value {
    let mut generator = schemars::generate::SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator();
    // Parts nest, and are many, so what they are made of is defined once.
    let mut defining = schemars::generate::SchemaSettings::draft07().into_generator();
    let kits = [
        ("rock", written(&generator.subschema_for::<rock::RockFile>()), &["piece"][..]),
        ("plant", written(&generator.subschema_for::<plant::PlantFile>()), &["species", "piece"]),
        ("prop", prop::schema(&mut defining), &["piece", "parts"]),
        ("wall", written(&<wall::WallFile as schemars::JsonSchema>::json_schema(&mut defining)), &["style", "piece"]),
        ("rooms", rooms::schema(&mut defining), &["components", "piece"]),
        ("stand_in", written(&generator.subschema_for::<stand_in::StandInFile>()), &["piece"]),
    ];
    let kits = kits.map(|(kit, mut schema, needs_one_of)| {
        schema["properties"]["$schema"] = json!({"type": "string"});
        schema["properties"]["version"] = json!({"const": VERSION});
        schema["properties"]["kit"] = json!({"const": kit});
        schema["required"] = json!(["kit"]);
        schema["anyOf"] = needs_one_of.iter().map(|field| json!({"required": [field]})).collect();
        schema
    });
    let mut schema =
        json!({"$schema": "http://json-schema.org/draft-07/schema#", "title": "Strewn recipe", "oneOf": kits});
    schema["definitions"] = defining.take_definitions(true).into();
    tidy(&mut schema);
    schema
}

/// Drops what the generator says of Rust's types, and gives numbers in their shortest digits.
fn tidy(schema: &mut Value) {
    match schema {
        Value::Object(object) => {
            object.retain(|key, value| key != "format" && !value.is_null());
            object.values_mut().for_each(tidy);
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Number(number) if number.is_f64() => *schema = written(&number.as_f64().map(|number| number as f32)),
        _ => {}
    }
}
