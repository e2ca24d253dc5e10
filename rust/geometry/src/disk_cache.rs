//! A folder of results that are slow to make. It may be missing, damaged or read-only at any time, which only costs time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

/// Only files that end in this are ever deleted.
const EXTENSION: &str = "strewncache";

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

    /// The same for a job that may be cancelled. If `make` gives None, nothing is stored.
    pub fn get_or_try(&self, recipe: &str, make: impl FnOnce() -> Option<Vec<u8>>) -> Option<Vec<u8>> {
        if self.most_bytes == 0 {
            return make();
        }
        let key = format!("{} {recipe}\n", self.version);
        let path = self.folder.join(format!("{:08x}.{EXTENSION}", crc32fast::hash(key.as_bytes())));
        // A file is its key, the bytes, and a checksum of both.
        let stored = fs::read(&path).ok().and_then(|file| {
            let (contents, sum) = file.split_last_chunk()?;
            (crc32fast::hash(contents) == u32::from_le_bytes(*sum)).then_some(())?;
            Some(contents.strip_prefix(key.as_bytes())?.to_vec())
        });
        if let Some(bytes) = stored {
            _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
            return Some(bytes);
        }
        let bytes = make()?;
        _ = self.store(path, [key.as_bytes(), &bytes].concat());
        Some(bytes)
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
        for (_, size, path) in files.into_iter().rev() {
            total += size;
            if total > self.most_bytes {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}
