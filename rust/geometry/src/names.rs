//! Looks up names that users type, in any letter case, and suggests the nearest for one that is unknown.

/// The most letters of a wrong name that are compared, or repeated in an error.
const LONGEST: usize = 60;

/// A name that is not one of those allowed.
#[derive(Debug, thiserror::Error)]
#[error("{field} cannot be {name:?}: {suggestion} must be one of {known}")]
pub struct UnknownName {
    field: String,
    name: String,
    /// Leads into "must be one of".
    suggestion: String,
    known: String,
}

/// Whether two names differ only in letter case, in any alphabet.
fn is_same(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || !a.is_ascii() && a.to_lowercase() == b.to_lowercase()
}

/// The value that `choices` gives for `name`. The error names `field`.
pub fn find<'a, T>(field: &str, name: &str, choices: impl IntoIterator<Item = (&'a str, T)>) -> Result<T, UnknownName> {
    let mut known = Vec::new();
    for (choice, value) in choices {
        if is_same(choice, name.trim()) {
            return Ok(value);
        }
        known.push(choice);
    }
    let name: String = name.chars().take(LONGEST).collect();
    let typed = name.to_lowercase();
    let likeness = |choice: &str| {
        strsim::normalized_damerau_levenshtein(choice, &typed) + f64::from(choice.contains(&typed)) * 0.5
    };
    let nearest = known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let suggestion = match nearest {
        Some(nearest) if likeness(nearest) > 0.35 => format!("did you mean {nearest:?}? It"),
        _ => "it".into(),
    };
    Err(UnknownName { field: field.into(), name, suggestion, known: known.join(", ") })
}

/// The names in a table of choices.
pub fn names_of<'a, T>(choices: impl IntoIterator<Item = (&'a str, T)>) -> impl Iterator<Item = &'a str> {
    choices.into_iter().map(|(name, _)| name)
}

/// Declares an enum whose values users write by name. Errors call the value `$field`.
#[macro_export]
macro_rules! named {
    ($(#[$doc:meta])* $type:ident, $field:literal: $($value:ident $name:literal),+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, serde::Serialize)]
        #[serde(try_from = "String", into = "&str")]
        pub enum $type {
            $(#[doc = $name] $value),+
        }

        impl $type {
            /// Every one, in order.
            pub const ALL: [Self; [$($name),+].len()] = [$(Self::$value),+];

            /// As users write it.
            pub fn name(self) -> &'static str {
                [$($name),+][self as usize]
            }
        }

        impl From<$type> for &str {
            fn from(value: $type) -> Self {
                value.name()
            }
        }

        impl TryFrom<String> for $type {
            type Error = $crate::names::UnknownName;

            fn try_from(name: String) -> Result<Self, Self::Error> {
                $crate::names::find($field, &name, Self::ALL.map(|value| (value.name(), value)))
            }
        }

        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"enum": Self::ALL.map(Self::name)})
            }
        }
    };
}
pub use named;
