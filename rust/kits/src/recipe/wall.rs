//! A wall's recipe file, and a wall's style.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use strewn_geometry::json::{decode, neither};

use super::prop::drop_nulls;
use super::{Draft, RecipeError, written};
use crate::assembly::{Hex, Role};
use crate::wall::{Form, Ornament, STAGES, Section, Style, Wall};

/// One tile of a wall, or a gate.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Wall")]
pub struct WallFile {
    /// A shipped style's name, or a style of your own.
    #[serde(default)]
    #[schemars(schema_with = "style_schema")]
    style: Option<Value>,
    /// A shipped style's name, as `strewn list` gives it.
    piece: Option<String>,
    /// What it is.
    section: Option<Section>,
    /// Each looks different.
    #[schemars(range(min = 1, max = 3))]
    tier: Option<u32>,
    /// The sum of the sides on which it is joined: north 1, east 2, south 4 and west 8.
    #[schemars(range(max = 15))]
    mask: Option<u32>,
    /// The same for those on which it has a broken shoulder.
    #[schemars(range(max = 15))]
    broken: Option<u32>,
    /// What hangs on it.
    ornament: Option<Ornament>,
    /// The share of it that has been built.
    #[schemars(range(min = 0, max = 1))]
    progress: Option<f32>,
    /// Which of all such pieces it is.
    seed: Option<i64>,
    /// Colours in place of the style's.
    #[serde(default)]
    #[schemars(extend("propertyNames" = {"enum": Role::ALL.map(Role::name)}))]
    palette: BTreeMap<String, Hex>,
}

fn style_schema(generator: &mut SchemaGenerator) -> Schema {
    let names: Vec<_> = Style::all().iter().map(|(name, _)| name).collect();
    json_schema!({"anyOf": [{"enum": names}, Style::json_schema(generator)]})
}

fn own_style(path: &str, fields: Value) -> Result<Arc<Style>, RecipeError> {
    let style: Style = decode(path, fields)?;
    style.check()?;
    Ok(style.into())
}

pub fn read(fields: Map<String, Value>) -> Result<Wall, RecipeError> {
    let file: WallFile = decode("", fields.into())?;
    let refuse = |field: &str, problem: String| RecipeError::Field { field: field.into(), problem };
    let mut wall = Wall::new(match (file.style, file.piece) {
        (Some(Value::String(name)), None) | (None, Some(name)) => Style::named(&name)?,
        (Some(own @ Value::Object(_)), None) => own_style("style", own)?,
        (Some(other), None) => return Err(neither("style", &other).into()),
        _ => {
            return Err(refuse(
                "style",
                "it must be given, or else piece, but not both. `strewn list` names them".into(),
            ));
        }
    });
    let small = |field: &str, given: Option<u32>, usual: u8| {
        given.map_or(Ok(usual), |own| own.try_into().map_err(|_| refuse(field, format!("{own} is far too large"))))
    };
    let progress = file.progress.unwrap_or(1.0);
    if !(0.0..=1.0).contains(&progress) {
        return Err(refuse("progress", format!("it cannot be {progress}: it must be from 0 to 1")));
    }
    wall.form = Form {
        section: file.section.unwrap_or(Section::Tile),
        tier: small("tier", file.tier, wall.form.tier)?,
        mask: small("mask", file.mask, wall.form.mask)?,
        broken: small("broken", file.broken, 0)?,
        ornament: file.ornament.unwrap_or(Ornament::None),
        stage: Form::stage_at(progress),
        shard: None,
    };
    (wall.seed, wall.palette) = (file.seed.unwrap_or_default(), wall.palette.with(&file.palette)?);
    wall.check()?;
    if wall.is_empty() { Err(refuse("progress", format!("at {progress} there is nothing to show"))) } else { Ok(wall) }
}

/// Every field but the header.
pub fn write(wall: &Wall) -> Value {
    let Form { section, tier, mask, broken, ornament, stage, .. } = wall.form;
    let shipped = Style::all().iter().find(|(_, style)| Arc::ptr_eq(style, &wall.style));
    let changes = Role::ALL.iter().zip(wall.palette.0).zip(Wall::new(wall.style.clone()).palette.0);
    let changes = changes.filter(|((_, own), usual)| own != usual).map(|((role, own), _)| (role.name(), written(&own)));
    let mut file = json!({
        "style": shipped.map_or_else(|| written(&*wall.style), |(name, _)| json!(name)),
        "section": section, "tier": tier, "mask": mask, "broken": broken, "ornament": ornament,
        "progress": written(&((f32::from(stage) - 0.5) / f32::from(STAGES - 1)).min(1.0)),
        "seed": wall.seed,
        "palette": changes.collect::<Value>(),
    });
    drop_nulls(&mut file);
    file
}

impl Draft {
    /// As a wall's style, with every field checked.
    pub fn into_wall_style(mut self) -> Result<Arc<Style>, RecipeError> {
        self.take_version()?;
        own_style("", self.0.into())
    }
}
