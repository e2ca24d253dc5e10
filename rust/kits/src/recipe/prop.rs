//! A prop's recipe file, and a fence's style.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use strewn_geometry::json::decode;

use super::{Draft, RecipeError, written};
use crate::assembly::{Biome, Hex, Role};
use crate::prop::fence::Style;
use crate::prop::{Design, Prop, Registry};

/// A built thing: a shipped `piece`, or `parts` of your own.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Prop")]
pub struct PropFile {
    /// The shipped prop that it is.
    #[serde(default)]
    #[schemars(schema_with = "piece_schema")]
    piece: Option<String>,
    /// Which of all such props it is.
    seed: Option<i64>,
    /// Whose palette it has.
    #[serde(default)]
    #[schemars(schema_with = "biome_schema")]
    biome: Option<String>,
    /// Colours in place of the biome's.
    #[serde(default)]
    #[schemars(extend("propertyNames" = {"enum": Role::ALL.map(Role::name)}))]
    palette: BTreeMap<String, Hex>,
}

fn piece_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"enum": Registry::get().entries.iter().map(|entry| &entry.name).collect::<Vec<_>>()})
}

fn biome_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"enum": Biome::all().iter().map(|biome| &biome.name).collect::<Vec<_>>()})
}

/// That of the whole file, which has a design's fields too.
pub fn schema(generator: &mut SchemaGenerator) -> Value {
    let (mut own, design) = (written(&PropFile::json_schema(generator)), written(&Design::json_schema(generator)));
    design["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(field, schema)| own["properties"][field] = schema.clone());
    own
}

pub fn read(fields: Map<String, Value>) -> Result<Prop, RecipeError> {
    const OWN: [&str; 4] = ["piece", "seed", "biome", "palette"];
    let known = OWN.into_iter().chain(["parts", "assemblies", "stance", "sole", "group", "budgets"]);
    fields
        .keys()
        .try_for_each(|field| strewn_geometry::names::find("a field", field, known.clone().map(|own| (own, ()))))?;
    let (own, design): (Map<_, _>, Map<_, _>) =
        fields.into_iter().partition(|(field, _)| OWN.contains(&field.as_str()));
    let (has_budgets, has_parts) = (design.contains_key("budgets"), design.keys().any(|field| field != "budgets"));
    let (file, mut design): (PropFile, Design) = (decode("", own.into())?, decode("", design.into())?);
    let refuse = |problem: &str| Err(RecipeError::Field { field: "piece".into(), problem: problem.into() });
    let mut prop = match &file.piece {
        Some(_) if has_parts => {
            return refuse(
                r#"it cannot be given with a design of your own. To build on it, list {"use": NAME} in parts"#,
            );
        }
        Some(name) => Prop::new(Registry::get().named(name)?.design.clone()),
        None if design.parts.is_empty() => return refuse("it must be given, or else parts. `strewn list` names them"),
        None => {
            design.budgets = if design.group && !has_budgets { Design::GROUP_BUDGETS } else { design.budgets };
            design.check()?;
            Prop::new(Arc::new(design.clone()))
        }
    };
    prop.budgets = if has_budgets { design.budgets } else { prop.budgets };
    prop.palette =
        file.biome.map_or(Ok(prop.palette), |name| Biome::named(&name).map(|own| own.palette))?.with(&file.palette)?;
    prop.seed = file.seed.unwrap_or_default();
    prop.check()?;
    Ok(prop)
}

pub fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(object) => {
            object.retain(|_, value| !value.is_null());
            object.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// Every field but the header.
pub fn write(prop: &Prop) -> Value {
    let shipped = Registry::get().entries.iter().find(|entry| Arc::ptr_eq(&entry.design, &prop.design));
    let mut file = shipped.map_or_else(|| written(&*prop.design), |entry| json!({"piece": entry.name}));
    drop_nulls(&mut file);
    (file["seed"], file["budgets"]) = (prop.seed.into(), json!(prop.budgets));
    match Biome::all().iter().find(|biome| biome.palette == prop.palette) {
        Some(biome) => file["biome"] = biome.name.clone().into(),
        None => {
            file["palette"] =
                Role::ALL.iter().zip(prop.palette.0).map(|(role, color)| (role.name(), written(&color))).collect()
        }
    }
    file
}

impl Design {
    /// As a recipe file has it, with a line for each part.
    pub fn to_text(&self) -> String {
        fn list(parts: &Value, depth: usize) -> String {
            let line = |part: &Value| format!("\n{}{}", "  ".repeat(depth), object(part, depth));
            format!("[{}]", parts.as_array().into_iter().flatten().map(line).collect::<Vec<_>>().join(","))
        }
        fn object(fields: &Value, depth: usize) -> String {
            let (lists, plain): (Vec<_>, Vec<_>) = fields
                .as_object()
                .into_iter()
                .flatten()
                .partition(|(field, _)| matches!(field.as_str(), "parts" | "one_of"));
            let plain =
                plain.into_iter().map(|(field, value)| format!("{field:?}: {}", value.to_string().replace(',', ", ")));
            let lists = lists.into_iter().map(|(field, parts)| format!("{field:?}: {}", list(parts, depth + 1)));
            format!("{{{}}}", plain.chain(lists).collect::<Vec<_>>().join(", "))
        }
        let mut file = written(self);
        drop_nulls(&mut file);
        object(&file, 0)
    }
}

impl Draft {
    /// As a fence's style, with every field checked.
    pub fn into_style(mut self) -> Result<Style, RecipeError> {
        self.take_version()?;
        let style: Style = decode("", self.0.into())?;
        style.check()?;
        Ok(style)
    }
}
