//! Reads a file into a value whose keys are in lower case, with no key twice, and with whole numbers as integers.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::schema::Expected;

/// Deserialises one value. Where the schema expects a string, this asks for a string, so that YAML does not read a name as a
/// number.
pub struct ValueReader<'a>(pub Expected<'a>);

impl<'de> DeserializeSeed<'de> for ValueReader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Value, D::Error> {
        match self.0.kind() {
            Some("string") => Option::<String>::deserialize(source).map(Value::from),
            _ => source.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for ValueReader<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("text, a number of up to 64 bits, a list or an object")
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
        std::iter::from_fn(|| items.next_element_seed(ValueReader(self.0.item())).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some(typed) = entries.next_key::<String>()? {
            let key = typed.trim().to_lowercase();
            let value = entries.next_value_seed(ValueReader(self.0.entry(&key)))?;
            if object.insert(key, value).is_some() {
                return Err(de::Error::custom(format_args!("{typed:?} is given twice")));
            }
        }
        Ok(object.into())
    }
}
