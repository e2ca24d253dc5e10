//! Reads files up to a limit, and writes them whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// How the name of a file ends until it is whole.
pub const UNFINISHED: &str = ".part";

/// A file, or one byte more of it than `most`.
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

/// A file that is written, under another name. Dropping it deletes that.
pub struct Staged<'a>(&'a Path, NamedTempFile);

/// Writes `bytes` beside `path`, under a name that starts with a dot and its own.
pub fn stage<'a>(path: &'a Path, bytes: &[u8]) -> Result<Staged<'a>> {
    ensure!(!path.is_dir(), "{}: it is a folder", unwritable(path));
    let prefix =
        format!(".{}.", path.file_name().unwrap_or_default().to_string_lossy().chars().take(40).collect::<String>());
    // Made as any file is, since a temporary one would be private to its owner.
    let file = tempfile::Builder::new()
        .prefix(&prefix)
        .suffix(UNFINISHED)
        .make_in(path.parent().unwrap_or(path), |own| File::create_new(own));
    let file = file.and_then(|mut file| file.write_all(bytes).map(|()| file));
    Ok(Staged(path, file.with_context(|| unwritable(path))?))
}

impl Staged<'_> {
    /// Gives it its name, in place of any file that has that.
    pub fn commit(self) -> Result<()> {
        self.1.persist(self.0).map(drop).with_context(|| unwritable(self.0))
    }
}
