//! The checks and hints behind `strewn_macros::properties`. A setter refuses a bad value, so a property keeps its last good one.

mod core_field;

use godot::obj::WithBaseField;
use godot::prelude::*;
use strewn_geometry::{Limit, names};

use crate::untyped_properties::Table;
pub use core_field::CoreField;

/// A test that a property's new value must pass.
pub trait Allows<T> {
    /// The error names `field`, the value and what is allowed.
    fn allows(&self, field: &str, value: &T) -> Result<(), String>;
}

impl Allows<f64> for Limit {
    fn allows(&self, field: &str, value: &f64) -> Result<(), String> {
        self.check(field, *value).map_err(|error| error.to_string())
    }
}

impl Allows<i64> for Limit {
    fn allows(&self, field: &str, value: &i64) -> Result<(), String> {
        self.allows(field, &(*value as f64))
    }
}

fn each(limit: Limit, field: &str, parts: &[(char, f32)]) -> Result<(), String> {
    parts.iter().try_for_each(|&(part, value)| known(limit.check_single(&format!("{field}.{part}"), value)))
}

impl Allows<Vector2> for Limit {
    fn allows(&self, field: &str, value: &Vector2) -> Result<(), String> {
        each(*self, field, &[('x', value.x), ('y', value.y)])
    }
}

/// A limit on each axis, which may also be 0, for a default.
pub struct ZeroOr(pub Limit);

impl From<ZeroOr> for Limit {
    fn from(ZeroOr(limit): ZeroOr) -> Self {
        Self::new(0.0, limit.max)
    }
}

impl Allows<Vector3> for ZeroOr {
    fn allows(&self, field: &str, value: &Vector3) -> Result<(), String> {
        let mut parts = vec![('x', value.x), ('y', value.y), ('z', value.z)];
        parts.retain(|&(_, value)| value != 0.0);
        each(self.0, field, &parts).map_err(|error| format!("{error}, or 0 for the default"))
    }
}

impl Allows<Vector3i> for ZeroOr {
    fn allows(&self, field: &str, value: &Vector3i) -> Result<(), String> {
        self.allows(field, &value.to_vector3())
    }
}

impl Allows<Vector4i> for ZeroOr {
    fn allows(&self, field: &str, value: &Vector4i) -> Result<(), String> {
        self.allows(field, &Vector3i::new(value.x, value.y, value.z))?;
        let last = each(self.0, field, &[('w', value.w as f32)][..usize::from(value.w != 0)]);
        last.map_err(|error| format!("{error}, or 0 for the default"))
    }
}

impl Allows<Vector3> for Limit {
    fn allows(&self, field: &str, value: &Vector3) -> Result<(), String> {
        each(*self, field, &[('x', value.x), ('y', value.y), ('z', value.z)])
    }
}

impl Allows<Vector2i> for Limit {
    fn allows(&self, field: &str, value: &Vector2i) -> Result<(), String> {
        self.allows(field, &value.to_vector2())
    }
}

impl Allows<Vector4i> for Limit {
    fn allows(&self, field: &str, value: &Vector4i) -> Result<(), String> {
        each(
            *self,
            field,
            &[('x', value.x), ('y', value.y), ('z', value.z), ('w', value.w)].map(|(part, value)| (part, value as f32)),
        )
    }
}

/// Turns the result of a look-up into the result of a test.
pub fn known<T>(found: Result<T, impl ToString>) -> Result<(), String> {
    found.map(drop).map_err(|error| error.to_string())
}

/// Any test, written in place.
pub struct Passes<F>(pub F);

impl<T, F: Fn(&T) -> Result<(), String>> Allows<T> for Passes<F> {
    fn allows(&self, _field: &str, value: &T) -> Result<(), String> {
        self.0(value)
    }
}

impl Allows<Color> for Limit {
    fn allows(&self, field: &str, value: &Color) -> Result<(), String> {
        each(*self, field, &[('r', value.r), ('g', value.g), ('b', value.b), ('a', value.a)])
    }
}

impl Allows<PackedColorArray> for Limit {
    fn allows(&self, field: &str, value: &PackedColorArray) -> Result<(), String> {
        (0..).zip(value.as_slice()).try_for_each(|(index, own)| self.allows(&format!("{field}[{index}]"), own))
    }
}

/// An index into these names, which are in the order of the property's enum hint.
pub struct OneOf(pub &'static [&'static str]);

impl Allows<i64> for OneOf {
    fn allows(&self, field: &str, value: &i64) -> Result<(), String> {
        if usize::try_from(*value).is_ok_and(|index| index < self.0.len()) {
            return Ok(());
        }
        let choices: Vec<_> = self.0.iter().enumerate().map(|(index, name)| format!("{index} ({name})")).collect();
        Err(format!("{field} cannot be {value}: it must be one of {}", choices.join(", ")))
    }
}

/// One of these names, in any letter case.
pub struct NameIn<'a>(Vec<&'a str>);

impl<'a> NameIn<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().collect())
    }
}

impl Allows<GString> for NameIn<'_> {
    fn allows(&self, field: &str, value: &GString) -> Result<(), String> {
        known(names::find(field, &value.to_string(), self.0.iter().map(|&name| (name, ()))))
    }
}

/// The hint string of a drop-down list.
pub fn enum_hint<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().collect::<Vec<_>>().join(",")
}

/// The hint string of a range. `options` is empty, or starts with a comma.
pub fn range_hint(limit: impl Into<Limit>, options: &str) -> String {
    let Limit { min, max } = limit.into();
    format!("{min},{max}{options}")
}

/// Reports a value that a setter of `class` has refused.
pub fn report(class: &str, error: &str) {
    godot_error!("{class}: {error}.");
}

/// What a resource does after an edit, unless it has an `edited` method of its own.
pub trait EmitsChanged: WithBaseField<Base = Resource> {
    fn edited(&mut self, _property: &str) {
        self.base_mut().emit_changed();
    }
}

impl<T: WithBaseField<Base = Resource>> EmitsChanged for T {}

/// The entries of a dictionary from names to `T`, each within `limit`.
///
/// Scripts can write to a dictionary without its setter, so it is checked when it is read.
pub fn named_values<T: FromGodot>(field: &str, entries: &Table, limit: Limit) -> Result<Vec<(String, T)>, String>
where
    Limit: Allows<T>,
{
    let kind = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
    let entry = |(name, value): (Variant, Variant)| {
        if !matches!(name.get_type(), VariantType::STRING | VariantType::STRING_NAME) {
            return Err(format!("{field} has the key {name}: each key must be a name"));
        }
        let field = format!("{field}[\"{name}\"]");
        let value = value.try_to().map_err(|_| format!("{field} cannot be {value}: it must be a {kind}"))?;
        limit.allows(&field, &value).map(|()| (name.to_string(), value))
    };
    entries.0.iter_shared().map(entry).collect()
}

/// Whether a set can be ignored, so that a script which sets a property each frame rebuilds nothing.
pub fn is_unchanged<T: ToGodot>(old: &T, new: &T) -> bool {
    let (old, new) = (old.to_variant(), new.to_variant());
    // Arrays and dictionaries are shared, so the same one may have been edited in place.
    !matches!(new.get_type(), VariantType::ARRAY | VariantType::DICTIONARY) && old == new
}
