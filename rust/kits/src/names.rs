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

/// The value that `choices` gives for `name`. The error names `field`.
pub fn find<'a, T>(field: &str, name: &str, choices: impl IntoIterator<Item = (&'a str, T)>) -> Result<T, UnknownName> {
    let mut known = Vec::new();
    for (choice, value) in choices {
        if choice.eq_ignore_ascii_case(name.trim()) {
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
