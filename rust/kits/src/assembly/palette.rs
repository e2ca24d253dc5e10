//! The colours of a biome. Parts name a role, and never a biome, so a new biome is only a palette.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::{Vec3, Vec4};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use strewn_geometry::names::{self, UnknownName, named};

use crate::trim::Strip;

named! {
    /// What a colour is for. `growth` tints the feet of things and `cover` their tops, each by its alpha.
    Role, "color":
    Wood "wood", Timber "timber", Bark "bark", Sawn "sawn", Iron "iron", Brass "brass", Rope "rope", Cloth "cloth",
    Dye "dye", SecondDye "second_dye", Leather "leather", Stone "stone", DarkStone "dark_stone", Straw "straw", Roof "roof",
    Bone "bone", Plaster "plaster", Clay "clay", Earth "earth", Leaf "leaf", Water "water", Soot "soot", Fire "fire",
    Magic "magic", Growth "growth", Cover "cover"
}

impl Role {
    /// That of a part which gives only its strip.
    pub(super) fn of(strip: Strip) -> Self {
        match strip {
            Strip::Plank => Self::Wood,
            Strip::Timber => Self::Timber,
            Strip::Bark => Self::Bark,
            Strip::EndGrain => Self::Sawn,
            Strip::Riveted | Strip::Metal => Self::Iron,
            Strip::Rope | Strip::Wicker => Self::Rope,
            Strip::Cloth => Self::Cloth,
            Strip::Carved | Strip::Stone | Strip::Masonry => Self::Stone,
            Strip::Thatch => Self::Straw,
            Strip::Shingle => Self::Roof,
            Strip::Bone => Self::Bone,
            Strip::Plaster => Self::Plaster,
        }
    }
}

/// An sRGB colour, written "#rrggbb" or "#rrggbbaa".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String", extend("pattern" = "^#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?$"))]
pub struct Hex(pub [u8; 4]);

impl TryFrom<String> for Hex {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.strip_prefix('#').filter(|own| matches!(own.len(), 6 | 8) && !own.starts_with('+'));
        let number = digits.and_then(|digits| u32::from_str_radix(&format!("{digits:f<8}"), 16).ok());
        number
            .map(|number| Self(number.to_be_bytes()))
            .ok_or_else(|| format!("\"{text:.20}\" is not a colour such as \"#a03020\", with its quotes"))
    }
}

impl From<Hex> for String {
    fn from(Hex(bytes): Hex) -> Self {
        format!("#{:08x}", u32::from_be_bytes(bytes))[..if bytes[3] == 255 { 7 } else { 9 }].into()
    }
}

/// A role, or a colour that no biome changes.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", untagged)]
pub enum Color {
    Role(Role),
    Fixed(Hex),
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.starts_with('#') {
            text.try_into().map(Self::Fixed)
        } else {
            Role::try_from(text).map(Self::Role).map_err(|error| error.to_string())
        }
    }
}

impl JsonSchema for Color {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Color".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [generator.subschema_for::<Role>(), generator.subschema_for::<Hex>()]})
    }
}

/// A colour for each role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Palette(pub [Hex; Role::ALL.len()]);

/// A shipped palette.
pub struct Biome {
    /// As users write it.
    pub name: String,
    /// Its colours.
    pub palette: Palette,
}

impl Biome {
    /// Temperate first. The others are written as changes to it.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Biome>> = LazyLock::new(|| {
            let rows: Vec<(String, BTreeMap<String, Hex>)> =
                serde_json::from_str(include_str!("../../props/palettes.json"))
                    .expect("the shipped palettes are sound");
            let changed = |palette: Palette, row| palette.with(row).expect("the shipped palettes name only roles");
            let first = changed(Palette([Hex([0; 4]); _]), &rows[0].1);
            rows.iter().map(|(name, row)| Biome { name: name.clone(), palette: changed(first, row) }).collect()
        });
        &ALL
    }

    /// The one with that name.
    pub fn named(name: &str) -> Result<&'static Self, UnknownName> {
        names::find("biome", name, Self::all().iter().map(|biome| (biome.name.as_str(), biome)))
    }
}

impl Palette {
    /// With the colours of the roles that are named changed.
    pub fn with(mut self, changes: &BTreeMap<String, Hex>) -> Result<Self, UnknownName> {
        for (name, &color) in changes {
            self.0[names::find("a colour of palette", name, Role::ALL.map(|role| (role.name(), role as usize)))?] =
                color;
        }
        Ok(self)
    }

    /// In sRGB, with its alpha.
    pub(super) fn get(&self, color: Color) -> (Vec3, f32) {
        let Hex(bytes) = match color {
            Color::Role(role) => self.0[role as usize],
            Color::Fixed(own) => own,
        };
        let color = Vec4::from_array(bytes.map(f32::from)) / 255.0;
        (color.truncate(), color.w)
    }
}
