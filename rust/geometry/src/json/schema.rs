//! Looks up what a type's JSON Schema expects at each place in a file.

use schemars::Schema;
use serde_json::{Map, Value};

/// The schema of one place.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    /// The whole schema, in which references are resolved.
    root: &'a Value,
    own: &'a Value,
    /// Whether the value may be null.
    pub is_optional: bool,
}

impl Expected<'static> {
    pub const ANYTHING: Self = Self { root: &Value::Null, own: &Value::Null, is_optional: true };
}

impl<'a> Expected<'a> {
    pub fn root(schema: &'a Schema) -> Self {
        Self { root: schema.as_value(), ..Expected::ANYTHING }.within(schema.as_value())
    }

    /// `own`, after following its reference and unwrapping its `Option`.
    fn within(self, own: &'a Value) -> Self {
        let target = own["$ref"].as_str().and_then(|reference| self.root.pointer(reference.strip_prefix('#')?));
        match (target, own["anyOf"].as_array().map(Vec::as_slice)) {
            (Some(target), _) => self.within(target),
            (_, Some([some, none])) if none["type"] == "null" => Self { is_optional: true, ..self.within(some) },
            _ => Self { root: self.root, own, is_optional: own["type"][1] == "null" },
        }
    }

    /// The name of the JSON type. None if several types are allowed, or if the value is one of a list of names.
    pub fn kind(self) -> Option<&'a str> {
        self.own["type"].as_str().or_else(|| self.own["type"][0].as_str().filter(|_| self.is_optional))
    }

    /// Whether it is a whole number that cannot be negative.
    pub fn is_unsigned(self) -> bool {
        self.own["format"].as_str().is_some_and(|format| format.starts_with("uint"))
    }

    /// The fixed length of a list, such as a position, if it has one.
    pub fn length(self) -> Option<usize> {
        self.own["minItems"].as_u64().filter(|_| self.own["minItems"] == self.own["maxItems"]).map(|own| own as usize)
    }

    /// The fields of a struct. A map has none.
    pub fn fields(self) -> Option<&'a Map<String, Value>> {
        self.own["properties"].as_object()
    }

    /// What a struct or a map has under `key`.
    pub fn entry(self, key: &str) -> Self {
        self.within(self.own["properties"].get(key).unwrap_or(&self.own["additionalProperties"]))
    }

    /// What a list holds.
    pub fn item(self) -> Self {
        self.within(&self.own["items"])
    }
}
