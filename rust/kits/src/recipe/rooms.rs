//! The recipe file of some rooms, and a world file.

use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};
use strewn_geometry::json::{decode, parse_yaml};
use strewn_geometry::names;

use super::{Draft, RecipeError, written};
use crate::rooms::{Component, Design, Material, World, WorldFile, shipped};

pub fn schema(generator: &mut SchemaGenerator) -> Value {
    let mut own = written(&Design::json_schema(generator));
    own["title"] = "Rooms".into();
    own["properties"]["piece"] = json!({"enum": shipped().iter().map(|(name, _)| name).collect::<Vec<_>>()});
    own["properties"]["seed"] = json!({"type": "integer", "description": "It changes nothing."});
    own
}

impl Design {
    /// As a recipe file has it, without what is at its default.
    pub fn to_json(&self) -> Value {
        let changed = |own: Value, usual: &Value| -> Value {
            own.as_object()
                .into_iter()
                .flatten()
                .filter(|(key, value)| usual[key] != **value)
                .map(|(key, value)| (key, value.clone()))
                .collect()
        };
        let (material, component) = (written(&Material::default()), written(&Component::default()));
        json!({
            "wall": written(&self.wall),
            "materials": self.materials.iter().map(|(name, own)| (name, changed(written(own), &material))).collect::<Value>(),
            "components": self.components.iter().map(|own| changed(written(own), &component)).collect::<Value>(),
        })
    }
}

impl Draft {
    /// As a design of rooms, with every field checked.
    pub fn into_design(mut self) -> Result<Arc<Design>, RecipeError> {
        self.take_version()?;
        let refuse =
            |field: &str, problem: &str| Err(RecipeError::Field { field: field.into(), problem: problem.into() });
        if self.0.remove("kit").is_some_and(|kit| !kit.as_str().is_some_and(|kit| kit.eq_ignore_ascii_case("rooms"))) {
            return refuse("kit", r#"it must be "rooms""#);
        }
        // Every recipe takes one, but nothing in a design is drawn from it.
        self.0.remove("seed");
        match self.0.remove("piece") {
            Some(Value::String(name)) if self.0.is_empty() => {
                Ok(names::find("piece", &name, shipped().iter().cloned())?)
            }
            Some(_) => refuse("piece", "it must be a name, and cannot be given with a design of your own"),
            None => {
                let design: Design = decode("", self.0.into())?;
                design.check()?;
                Ok(design.into())
            }
        }
    }
}

impl World {
    /// From a file's bytes, which are YAML or JSON.
    pub fn parse(bytes: &[u8]) -> Result<Self, RecipeError> {
        let mut draft = Draft(parse_yaml::<WorldFile>(bytes)?);
        draft.take_version()?;
        Ok(decode::<WorldFile>("", draft.0.into())?.placed()?)
    }
}
