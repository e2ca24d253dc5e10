//! Hashes the source of the crates that paint textures, so that no build uses another's disk cache.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash_files(entry, hasher))
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in ["../geometry/src", "../ground/src", "../kits/src"] {
        println!("cargo::rerun-if-changed={source}");
        hash_files(Path::new(source), &mut hasher)?;
    }
    println!("cargo::rustc-env=STREWN_SOURCE_HASH={:016x}", hasher.finish());
    Ok(())
}
