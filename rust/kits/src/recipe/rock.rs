//! A rock's recipe file.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};
use strewn_geometry::json::{decode, neither, respell};
use strewn_geometry::names;

use super::{RecipeError, written};
use crate::rock::{FAMILIES, FORMS, Family, Form, Pattern, Rock, Surface, limits};

/// A rock. Whatever is left out is the piece's own.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Rock", extend("allOf" = piece_limits()))]
pub struct RockFile {
    /// What it is.
    #[schemars(extend("enum" = FORMS.each_ref().map(|form| form.name)))]
    piece: String,
    /// The name of its stone, or a stone of your own. The default is granite.
    #[serde(default)]
    #[schemars(schema_with = "family_schema")]
    family: Option<Value>,
    /// Its width, its height above the ground, and its depth, in metres.
    size: Option<[f32; 3]>,
    /// Which of all such rocks it is.
    seed: Option<i64>,
    /// How rough its maps are: a name, or five numbers.
    #[serde(default)]
    #[schemars(schema_with = "surface_schema")]
    surface: Option<Value>,
    /// The most triangles in each level, finest first.
    budgets: Option<[u32; 3]>,
    /// Texels along the side of its maps.
    #[schemars(extend("enum" = limits::TEXTURE_SIZES))]
    texture_size: Option<u32>,
}

fn piece_limits() -> Vec<Value> {
    let limits = |form: &Form| {
        let [size, budgets] = [form.sizes, form.budget_limit()]
            .map(|limit| json!({"items": {"minimum": limit.min, "maximum": limit.max}}));
        json!({"if": {"properties": {"piece": {"const": form.name}}}, "then": {"properties": {"size": size, "budgets": budgets}}})
    };
    FORMS.iter().map(limits).collect()
}

fn family_schema(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"anyOf": [{"enum": FAMILIES.map(|(name, _)| name)}, generator.subschema_for::<Family>()]})
}

fn surface_schema(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"anyOf": [{"enum": Surface::NAMED.map(|(name, _)| name)}, generator.subschema_for::<Surface>()]})
}

fn family(value: Value) -> Result<Family, RecipeError> {
    let mut row = match value {
        Value::String(name) => return Ok(Family::named(&name)?),
        Value::Object(_) => value,
        _ => return Err(neither("family", &value).into()),
    };
    let patterns = Pattern::ALL.map(|pattern| json!(pattern));
    respell(&mut row, "family.pattern", &patterns.each_ref().map(|name| name.as_str().unwrap_or_default()))?;
    Ok(decode("family", row)?)
}

fn surface(value: Value) -> Result<Surface, RecipeError> {
    match value {
        Value::String(name) => Ok(names::find("surface", &name, Surface::NAMED)?),
        Value::Object(_) => Ok(decode("surface", value)?),
        _ => Err(neither("surface", &value).into()),
    }
}

pub fn read(value: Value) -> Result<Rock, RecipeError> {
    let file: RockFile = decode("", value)?;
    let form = Form::named(&file.piece)?;
    let rock = Rock {
        form,
        family: file.family.map_or_else(|| Ok(Family::default()), family)?,
        size: file.size.map_or(form.size, Into::into),
        seed: file.seed.unwrap_or_default(),
        surface: file.surface.map_or(Ok(Surface::ROUGH), surface)?,
        budgets: file.budgets.unwrap_or(form.budgets),
        texture_size: file.texture_size.unwrap_or(form.texture_size),
    };
    rock.check()?;
    Ok(rock)
}

/// Every field but the header.
pub fn write(rock: &Rock) -> Value {
    let shipped = FAMILIES.iter().find(|(_, row)| row() == rock.family);
    json!({
        "piece": rock.form.name,
        "family": shipped.map_or_else(|| written(&rock.family), |&(name, _)| name.into()),
        "size": written(&rock.size.to_array()),
        "seed": rock.seed,
        "surface": written(&rock.surface),
        "budgets": rock.budgets,
        "texture_size": rock.texture_size,
    })
}
