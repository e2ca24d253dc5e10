//! Reads files up to a limit, and writes them whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// The suffix of a file that is still being written.
pub const UNFINISHED: &str = ".part";

/// Reads up to `most + 1` bytes, so that the caller can tell if the file is too large.
pub fn read(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("the folder {} cannot be made", path.display()))
}

fn unwritable(path: &Path) -> String {
    format!("{} cannot be written", path.display())
}

/// A file that has been written under a temporary name. Dropping this deletes the file.
pub struct Staged<'a>(&'a Path, NamedTempFile);

/// Writes `bytes` to a hidden temporary file beside `path`.
pub fn stage<'a>(path: &'a Path, bytes: &[u8]) -> Result<Staged<'a>> {
    ensure!(!path.is_dir(), "{}: it is a folder", unwritable(path));
    let prefix =
        format!(".{}.", path.file_name().unwrap_or_default().to_string_lossy().chars().take(40).collect::<String>());
    // With the usual permissions, since a temporary file would be private to its owner.
    let file = tempfile::Builder::new()
        .prefix(&prefix)
        .suffix(UNFINISHED)
        .make_in(path.parent().unwrap_or(path), |own| File::create_new(own));
    let file = file.and_then(|mut file| file.write_all(bytes).map(|()| file));
    Ok(Staged(path, file.with_context(|| unwritable(path))?))
}

impl Staged<'_> {
    /// Renames the file to its final path, replacing any file there.
    pub fn commit(self) -> Result<()> {
        self.1.persist(self.0).map(drop).with_context(|| unwritable(self.0))
    }
}
