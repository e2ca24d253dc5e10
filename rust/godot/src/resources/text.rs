//! The one loader for recipes that a user gives as text, in a `source` property or in a file.

use std::fmt::Display;

use godot::prelude::*;
use strewn_kits::recipe::{Draft, RecipeError};

use crate::sources;

/// Parses the property `source`, or else the file at `file`. None if neither is set.
///
/// A file is cut to `most_bytes + 1`, which is enough for `parse` to refuse it as too large.
pub fn read_text<T, E: Display>(
    source: &GString,
    file: &GString,
    most_bytes: usize,
    parse: impl FnOnce(&[u8]) -> Result<T, E>,
) -> Result<Option<T>, String> {
    let text = source.to_string();
    let (origin, parsed) = if !text.trim().is_empty() {
        ("source".to_owned(), parse(text.as_bytes()))
    } else if !file.is_empty() {
        let path = sources::path_of(file);
        let mut opened = sources::open(&path).map_err(|error| format!("file \"{path}\" cannot be read: {error}"))?;
        let length = opened.get_length().min(most_bytes as u64 + 1);
        (format!("file \"{path}\""), parse(opened.get_buffer(length as i64).as_slice()))
    } else {
        return Ok(None);
    };
    parsed.map(Some).map_err(|error| format!("{origin} cannot be used: {error}"))
}

/// The same for a kit's JSON recipe in `source`, which `finish` checks.
pub fn read_source<T>(
    source: &GString,
    finish: impl FnOnce(Draft) -> Result<T, RecipeError>,
) -> Result<Option<T>, String> {
    read_text(source, &GString::new(), 0, |bytes| Draft::parse(bytes).and_then(finish))
}
