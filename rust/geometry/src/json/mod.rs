//! Reads JSON and YAML as people save them: in UTF-8, or in UTF-16 with a byte-order mark, with names in any case.

mod conform;
mod reader;
mod schema;

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, DeserializeSeed};
use serde_json::{Map, Value};

use self::reader::ValueReader;
use self::schema::Expected;
use crate::names::{self, UnknownName};

/// The most bytes in a file.
pub const MOST_BYTES: usize = 1 << 20;

/// Why a file was refused.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum JsonError {
    #[error("it is too large: it may have {MOST_BYTES} bytes")]
    TooLarge,
    #[error("it is not text in UTF-8, or in UTF-16 with a byte-order mark")]
    Encoding,
    #[error("it is not valid JSON: {0}")]
    Syntax(serde_json::Error),
    #[error("it is not valid YAML or JSON: {problem}{}", if field == "." { String::new() } else { format!(", in {field}") })]
    Yaml { field: String, problem: String },
    #[error("it must be one JSON object, with its fields between braces")]
    NotAnObject,
    #[error("it has no fields: give each as `name: value`, or all as one JSON object")]
    NoFields,
    #[error("{field}: {problem}")]
    Field { field: String, problem: String },
    #[error(transparent)]
    Name(#[from] UnknownName),
}

impl JsonError {
    fn at(field: String, problem: String) -> Self {
        Self::Field { field: if field.is_empty() { "the file".into() } else { field }, problem }
    }
}

/// The text of a file of any size.
pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>, JsonError> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, _, true) => Err(JsonError::Encoding),
    }
}

fn limited_text(bytes: &[u8]) -> Result<Cow<'_, str>, JsonError> {
    if bytes.len() > MOST_BYTES { Err(JsonError::TooLarge) } else { text(bytes) }
}

/// The object that a JSON file holds.
pub fn parse(bytes: &[u8]) -> Result<Map<String, Value>, JsonError> {
    let text = limited_text(bytes)?;
    let mut reader = serde_json::Deserializer::from_str(&text);
    let value = ValueReader(Expected::ANYTHING).deserialize(&mut reader).and_then(|value| reader.end().map(|()| value));
    if let Value::Object(object) = value.map_err(JsonError::Syntax)? { Ok(object) } else { Err(JsonError::NotAnObject) }
}

/// The fields of a YAML file, which may be JSON. Wherever a `T` has text, a bare `007` or `no` is kept as it was typed.
pub fn parse_yaml<T: JsonSchema>(bytes: &[u8]) -> Result<Map<String, Value>, JsonError> {
    // YAML reads nearly all JSON, but not the control characters that JSON allows in text.
    parse(bytes).or_else(|_| yaml::<T>(bytes))
}

fn yaml<T: JsonSchema>(bytes: &[u8]) -> Result<Map<String, Value>, JsonError> {
    let (schema, mut track) = (schemars::schema_for!(T), serde_path_to_error::Track::new());
    let options = serde_saphyr::options! { with_snippet: false };
    let value = serde_saphyr::with_deserializer_from_str_with_options(&limited_text(bytes)?, options, |reader| {
        ValueReader(Expected::root(&schema)).deserialize(serde_path_to_error::Deserializer::new(reader, &mut track))
    });
    match value {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err(JsonError::NoFields),
        Err(error) => {
            let problem = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
            Err(JsonError::Yaml { field: track.path().to_string(), problem })
        }
    }
}

/// `value` as a `T`. An error names the field, from `path` on.
pub fn decode<T: DeserializeOwned + JsonSchema>(path: &str, mut value: Value) -> Result<T, JsonError> {
    conform::conform(path, &mut value, Expected::root(&schemars::schema_for!(T)))?;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let field = format!("{path}.{}", error.path()).trim_matches('.').to_owned();
        JsonError::at(field, error.into_inner().to_string())
    })
}

/// The error for a `field` that may be a name or an object.
pub fn neither(field: &str, value: &Value) -> JsonError {
    JsonError::Field { field: field.into(), problem: format!("expected a name or an object, and not {value}") }
}

/// Respells the name in the last field of `path` as `known` spells it. An unknown name is refused, and a missing field is
/// ignored.
pub fn respell(object: &mut Value, path: &str, known: &[&str]) -> Result<(), JsonError> {
    if let Some(given) = object.get_mut(path.rsplit('.').next().unwrap_or(path)) {
        let name = given.as_str().map_or_else(|| given.to_string(), str::to_owned);
        *given = names::find(path, &name, known.iter().map(|&name| (name, name)))?.into();
    }
    Ok(())
}
