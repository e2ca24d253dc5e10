//! Turns on texture compression and the disk cache, and declares the project setting for the cache's size.

use godot::classes::ProjectSettings;
use godot::prelude::*;
use strewn_geometry::{DiskCache, textures};

const SIZE_SETTING: &str = "strewn/cache/size_mb";
const DEFAULT_MEGABYTES: i64 = 256;

/// Call when the library is loaded.
pub fn start() {
    let setting = crate::settings::declare(SIZE_SETTING, &DEFAULT_MEGABYTES.to_variant());
    let megabytes = setting.try_to_relaxed().unwrap_or(DEFAULT_MEGABYTES);
    textures::enable(DiskCache {
        folder: ProjectSettings::singleton().globalize_path("user://strewn_cache").to_string().into(),
        most_bytes: (megabytes.clamp(0, 1 << 20) as u64) << 20,
        version: concat!(env!("CARGO_PKG_VERSION"), "+", env!("STREWN_SOURCE_HASH")),
    });
}
