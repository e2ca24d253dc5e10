//! Where things are, and copying them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

/// The repository.
pub fn root() -> PathBuf {
    // Cargo sets this when it runs us, so it stays right if the checkout is moved.
    let manifest = env::var_os("CARGO_MANIFEST_DIR").map_or_else(|| env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
    manifest.ancestors().nth(2).expect("xtask is two folders deep").to_owned()
}

/// Cargo's output folder.
pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// Where downloaded tools are kept between checkouts.
pub fn cache() -> Result<PathBuf> {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = || set("XDG_CACHE_HOME").or(set("LOCALAPPDATA")).or(env::home_dir().map(|home| home.join(".cache")));
    let cache = set("STREWN_CACHE").or_else(|| Some(shared()?.join("strewn")));
    Ok(std::path::absolute(cache.context("there is no home folder: set STREWN_CACHE to a folder for tools")?)?)
}

/// Every file under `folder`, relative to it and in order. Hidden files and the folder `skip` are left out.
pub fn list(folder: &Path, skip: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let name = PathBuf::from(entry.file_name());
        if name.to_string_lossy().starts_with('.') || name == Path::new(skip) {
            continue;
        }
        if entry.file_type()?.is_dir() {
            files.extend(list(&entry.path(), skip)?.iter().map(|inside| name.join(inside)));
        } else {
            files.push(name);
        }
    }
    files.sort();
    Ok(files)
}

/// Reads a file, and names it if that fails.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// The same, as UTF-8.
pub fn read_text(path: &Path) -> Result<String> {
    String::from_utf8(read(path)?).with_context(|| format!("{} is not UTF-8", path.display()))
}

/// Writes to a temporary name and renames, so that a running Godot never sees half a file.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let attempt = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let partial = path.with_added_extension("partial");
        fs::write(&partial, bytes)?;
        fs::rename(partial, path)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Copies what [`list`] finds.
pub fn copy_all(from: &Path, to: &Path, skip: &str) -> Result<()> {
    list(from, skip)?.iter().try_for_each(|file| write(&to.join(file), read(&from.join(file))?))
}

/// Leaves an empty folder at `path`.
pub fn clear(path: &Path) -> Result<()> {
    if path.exists() {
        fs::remove_dir_all(path).with_context(|| format!("cannot remove {}", path.display()))?;
    }
    fs::create_dir_all(path).with_context(|| format!("cannot make {}", path.display()))
}
