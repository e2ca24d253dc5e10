//! Reads what a user gives either as a file or as text.

use std::fmt::Display;

use godot::prelude::*;

use crate::sources;

/// What `parse` makes of the property `source`, or else of `file`, if either is set. It gets one byte more than `most` at most.
pub fn read_text<T, E: Display>(
    source: &GString,
    file: &GString,
    most: usize,
    parse: impl Fn(&[u8]) -> Result<T, E>,
) -> Result<Option<T>, String> {
    if !source.strip_edges().is_empty() {
        return parse(source.to_string().as_bytes())
            .map(Some)
            .map_err(|error| format!("source cannot be used: {error}"));
    } else if file.is_empty() {
        return Ok(None);
    }
    let path = sources::path_of(file);
    let mut opened = sources::open(&path).map_err(|error| format!("file \"{path}\" cannot be read: {error}"))?;
    let length = opened.get_length().min(most as u64 + 1);
    parse(opened.get_buffer(length as i64).as_slice())
        .map(Some)
        .map_err(|error| format!("file \"{path}\" cannot be used: {error}"))
}
