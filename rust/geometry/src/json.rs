//! Reads JSON as people save it: in UTF-8 or UTF-16, with or without a byte-order mark, with names in any case.

use std::fmt;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use schemars::JsonSchema;
use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::names::{self, UnknownName};

/// The most bytes in a file.
pub const MOST_BYTES: usize = 1 << 20;

/// Why a file was refused.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum JsonError {
    #[error("it is too large: it may have {MOST_BYTES} bytes")]
    TooLarge,
    #[error("it is not text in UTF-8 or UTF-16")]
    Encoding,
    #[error("it is not valid JSON: {0}")]
    Syntax(serde_json::Error),
    #[error("it is not valid YAML: {0}")]
    Yaml(String),
    #[error("it must be one JSON object, with its fields between braces")]
    NotAnObject,
    #[error("it has no fields: give each as `name: value`, or all as one JSON object")]
    NoFields,
    #[error("{field}: {problem}")]
    Field { field: String, problem: String },
    #[error(transparent)]
    Name(#[from] UnknownName),
}

/// A value with its keys in lower case, no key twice, and whole numbers as integers however they were written.
struct Tidy(Value);

struct Tidier;

impl<'de> Visitor<'de> for Tidier {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(if value.fract() == 0.0 && value.abs() < 9e15 { (value as i64).into() } else { value.into() })
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().map(|item| item.map(|Tidy(value)| value)).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some((key, Tidy(value))) = entries.next_entry::<String, _>()? {
            if object.insert(key.to_lowercase(), value).is_some() {
                return Err(de::Error::custom(format_args!("{key:?} is given twice")));
            }
        }
        Ok(object.into())
    }
}

impl<'de> Deserialize<'de> for Tidy {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(Tidier).map(Self)
    }
}

fn text(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>, JsonError> {
    if bytes.len() > MOST_BYTES {
        return Err(JsonError::TooLarge);
    }
    // JSON starts with an ASCII character, so a zero beside it gives away UTF-16 that has no mark.
    let unmarked = match bytes {
        [0, _, ..] => UTF_16BE,
        [_, 0, ..] => UTF_16LE,
        _ => UTF_8,
    };
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((unmarked, 0));
    encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]).ok_or(JsonError::Encoding)
}

fn object(Tidy(value): Tidy) -> Result<Map<String, Value>, JsonError> {
    if let Value::Object(object) = value { Ok(object) } else { Err(JsonError::NotAnObject) }
}

/// The object that a file holds.
pub fn parse(bytes: &[u8]) -> Result<Map<String, Value>, JsonError> {
    object(serde_json::from_str(&text(bytes)?).map_err(JsonError::Syntax)?)
}

/// The same, but as YAML unless it starts with a brace.
pub fn parse_either(bytes: &[u8]) -> Result<Map<String, Value>, JsonError> {
    match text(bytes)? {
        text if text.trim_start().starts_with('{') => parse(bytes),
        text => {
            let first_line = |error: serde_saphyr::Error| error.to_string().lines().next().unwrap_or_default().into();
            let value = serde_saphyr::from_str(&text).map_err(|error| JsonError::Yaml(first_line(error)))?;
            object(value).map_err(|_| JsonError::NoFields)
        }
    }
}

/// Refuses a field of `value` that `T` lacks, with the nearest that it has. `path` leads to `value`.
pub fn check_fields<T: JsonSchema>(path: &str, value: &Value) -> Result<(), JsonError> {
    let schema = schemars::schema_for!(T);
    let known = || schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
    let field = if path.is_empty() { "a field".to_owned() } else { format!("a field of {path}") };
    let mut given = value.as_object().into_iter().flat_map(Map::keys);
    Ok(given.try_for_each(|name| names::find(&field, name, known().map(|known| (known.as_str(), ()))))?)
}

/// Our own words for serde's, if it has met an unknown field deep in a file.
fn unknown_field(problem: &str) -> Option<String> {
    let (given, known) = problem.strip_prefix("unknown field `")?.rsplit_once("`, expected ")?;
    names::find("a field", given, known.split('`').skip(1).step_by(2).map(|name| (name, ())))
        .err()
        .map(|error| error.to_string())
}

/// `value` as a `T`. An error names the field, from `path` on.
pub fn decode<T: DeserializeOwned + JsonSchema>(path: &str, value: Value) -> Result<T, JsonError> {
    check_fields::<T>(path, &value)?;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let field = format!("{path}.{}", error.path()).trim_matches('.').to_owned();
        // Serde speaks of Rust's types.
        let words = [
            ("f32", "a number"),
            ("f64", "a number"),
            ("i64", "a whole number"),
            ("u32", "a whole number from 0"),
            ("i32", "a whole number"),
            ("fewer elements in array", "fewer numbers"),
            ("struct Joint", "an object of bearing_degrees, dip_degrees and spacing"),
        ];
        let problem = error.into_inner().to_string();
        let problem = words.iter().fold(unknown_field(&problem).unwrap_or(problem), |text, (from, to)| {
            text.replace(&format!("expected {from}"), &format!("expected {to}"))
        });
        JsonError::Field { field: if field.is_empty() { "the file".into() } else { field }, problem }
    })
}

/// The error for a `field` that may be a name or an object.
pub fn neither(field: &str, value: &Value) -> JsonError {
    JsonError::Field { field: field.into(), problem: format!("expected a name or an object, and not {value}") }
}

/// Writes the name in the last field of `path`, if `object` has it, as it is in `known`, or refuses it.
pub fn respell(object: &mut Value, path: &str, known: &[&str]) -> Result<(), JsonError> {
    if let Some(given) = object.get_mut(path.rsplit('.').next().unwrap_or(path)) {
        let name = given.as_str().map_or_else(|| given.to_string(), str::to_owned);
        *given = names::find(path, &name, known.iter().map(|&name| (name, name)))?.into();
    }
    Ok(())
}
