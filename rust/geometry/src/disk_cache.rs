//! A folder of results that are slow to make. It may be missing, damaged or read-only at any time, which only costs time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Only files that end in this are ever deleted.
const EXTENSION: &str = "strewncache";
/// Each write lists the folder, so small files must not pile up.
const MOST_FILES: usize = 2048;

/// A cache that drops its least recently used files when it is over its size.
#[derive(Clone, Debug, Default)]
pub struct DiskCache {
    /// It is made when it is first written to.
    pub folder: PathBuf,
    /// At 0, nothing is read or written.
    pub most_bytes: u64,
    /// Names the code that makes the results. Those of another version are never used.
    pub version: &'static str,
}

impl DiskCache {
    /// The bytes that are stored for `recipe` by this version, or else those from `make`, which are then stored.
    pub fn get_or_make(&self, recipe: &str, make: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
        self.get_or_try(recipe, || Some(make())).expect("it was made")
    }

    /// The same for a value.
    pub fn value<T: Serialize + DeserializeOwned>(&self, recipe: &str, make: impl FnOnce() -> T) -> T {
        let bytes = self.get_or_make(recipe, || postcard::to_allocvec(&make()).expect("memory takes any write"));
        postcard::from_bytes(&bytes).expect("the cache has checked its version and its checksum")
    }

    /// The same for a job that may be cancelled. If `make` gives None, nothing is stored.
    pub fn get_or_try(&self, recipe: &str, make: impl FnOnce() -> Option<Vec<u8>>) -> Option<Vec<u8>> {
        self.get(recipe).or_else(|| make().inspect(|bytes| self.set(recipe, bytes)))
    }

    /// The key that a file for `recipe` starts with, and its path. None if the cache is off.
    fn entry(&self, recipe: &str) -> Option<(String, PathBuf)> {
        let key = format!("{} {recipe}\n", self.version);
        let path = self.folder.join(format!("{:08x}.{EXTENSION}", crc32fast::hash(key.as_bytes())));
        (self.most_bytes > 0).then_some((key, path))
    }

    /// The bytes that are stored for `recipe` by this version.
    pub fn get(&self, recipe: &str) -> Option<Vec<u8>> {
        let (key, path) = self.entry(recipe)?;
        // A file is its key, the bytes, and a checksum of both.
        let file = path.metadata().is_ok_and(|own| own.len() <= self.most_bytes).then(|| fs::read(&path))?.ok()?;
        let (contents, _) = file.split_last_chunk().filter(|(own, sum)| crc32fast::hash(own).to_le_bytes() == **sum)?;
        let bytes = contents.strip_prefix(key.as_bytes())?.to_vec();
        _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(bytes)
    }

    /// Stores `bytes` for `recipe`, in place of any others.
    pub fn set(&self, recipe: &str, bytes: &[u8]) {
        _ = self.entry(recipe).map(|(key, path)| self.store(path, [key.as_bytes(), bytes].concat()));
    }

    fn store(&self, path: PathBuf, mut contents: Vec<u8>) -> io::Result<()> {
        contents.extend(crc32fast::hash(&contents).to_le_bytes());
        fs::create_dir_all(&self.folder)?;
        // With the extension, so that a file which a crash leaves behind is evicted in its turn.
        let mut file = tempfile::Builder::new().suffix(&format!(".{EXTENSION}")).tempfile_in(&self.folder)?;
        file.write_all(&contents)?;
        file.persist(path)?;
        self.evict()
    }

    fn evict(&self) -> io::Result<()> {
        let own = fs::read_dir(&self.folder)?.filter_map(|entry| {
            let path = entry.ok()?.path();
            let metadata = path.metadata().ok().filter(|_| path.extension().is_some_and(|own| own == EXTENSION))?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        });
        let mut files: Vec<_> = own.collect();
        files.sort();
        let mut total = 0;
        for (rank, (_, size, path)) in files.into_iter().rev().enumerate() {
            total += size;
            if total > self.most_bytes || rank >= MOST_FILES {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}
