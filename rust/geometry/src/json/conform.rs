//! Checks a value against a type's schema before serde reads it, so that errors use a file's words and not Rust's.
//!
//! It also accepts what people type: a number where a name belongs, and a field that is left blank.

use serde_json::{Map, Value};

use super::JsonError;
use super::schema::Expected;
use crate::names;

/// Refuses a value of the wrong type, and an unknown field, suggesting the nearest known one. `path` leads to `value`.
pub fn conform(path: &str, value: &mut Value, expected: Expected) -> Result<(), JsonError> {
    match (expected.kind(), &mut *value) {
        (None, _) | (Some("string"), Value::String(_)) | (Some("boolean"), Value::Bool(_)) => {}
        (_, Value::Null) if expected.is_optional => {}
        (Some("number"), Value::Number(_)) => {}
        (Some("integer"), Value::Number(number)) if number.is_u64() || number.is_i64() && !expected.is_unsigned() => {}
        (Some("string"), Value::Number(_) | Value::Bool(_)) => *value = value.to_string().into(),
        (Some("array"), Value::Array(items)) if expected.length().is_none_or(|length| length == items.len()) => {
            for (index, item) in items.iter_mut().enumerate() {
                conform(&format!("{path}[{index}]"), item, expected.item())?;
            }
        }
        (Some("object"), Value::Object(entries)) => conform_entries(path, entries, expected)?,
        (Some(kind), _) => {
            let given = if value.is_null() { "blank".into() } else { format!("{:.60}", value.to_string()) };
            let problem = format!("it cannot be {given}: it must be {}", describe(kind, expected));
            return Err(JsonError::at(path.into(), problem));
        }
    }
    Ok(())
}

fn conform_entries(path: &str, entries: &mut Map<String, Value>, expected: Expected) -> Result<(), JsonError> {
    if let Some(known) = expected.fields() {
        let field = if path.is_empty() { "a field".to_owned() } else { format!("a field of {path}") };
        entries.keys().try_for_each(|key| names::find(&field, key, known.keys().map(|name| (name.as_str(), ()))))?;
    }
    // A blank position is left out, and so has its default.
    entries.retain(|key, value| !value.is_null() || expected.entry(key).length().is_none());
    for (key, value) in entries {
        let expected = expected.entry(key);
        match expected.kind().filter(|_| value.is_null() && !expected.is_optional) {
            Some("array") => *value = Value::Array(Vec::new()),
            Some("object") => *value = Map::new().into(),
            Some("string") => *value = "".into(),
            _ => {}
        }
        conform(&if path.is_empty() { key.clone() } else { format!("{path}.{key}") }, value, expected)?;
    }
    Ok(())
}

fn describe(kind: &str, expected: Expected) -> String {
    match (kind, expected.length(), expected.fields()) {
        ("array", Some(length), _) => format!("a list of {length}"),
        ("array", None, _) => "a list".into(),
        ("object", _, Some(fields)) => {
            format!("an object, with fields from {}", fields.keys().map(String::as_str).collect::<Vec<_>>().join(", "))
        }
        ("object", _, None) => "an object, with a name for each entry".into(),
        ("integer", ..) if expected.is_unsigned() => "a whole number from 0".into(),
        ("integer", ..) => "a whole number".into(),
        ("number", ..) => "a number".into(),
        ("boolean", ..) => "true or false".into(),
        _ => "text".into(),
    }
}
