//! Where the disk cache is, and the project setting for its size.

use godot::classes::ProjectSettings;
use godot::prelude::*;
use strewn_ground::disk_cache::DiskCache;

const SIZE_SETTING: &str = "strewn/cache/size_mb";
const DEFAULT_MEGABYTES: i64 = 128;

/// Call when the library is loaded.
pub fn start() {
    crate::settings::declare(SIZE_SETTING, &DEFAULT_MEGABYTES.to_variant());
}

/// The cache, as the settings are now.
pub fn current() -> DiskCache {
    let settings = ProjectSettings::singleton();
    let megabytes = settings.get_setting_with_override(SIZE_SETTING).try_to_relaxed().unwrap_or(DEFAULT_MEGABYTES);
    DiskCache {
        folder: settings.globalize_path("user://strewn_cache").to_string().into(),
        most_bytes: (megabytes.clamp(0, 1 << 20) as u64) << 20,
    }
}
