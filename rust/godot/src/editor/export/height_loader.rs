//! Makes the editor treat raw and TIFF heightmaps as resources.
//!
//! They then show in the FileSystem dock and the export dialog, get UIDs, and are exported by the preset's own rules.
//! Games do not have this loader: a `StrewnHeightmap` reads the file itself.

use std::sync::Mutex;

use godot::classes::{DisplayServer, EditorInterface, Engine, IResourceFormatLoader, ResourceLoader};
use godot::prelude::*;

use crate::sources::images::extension;

const EXTENSIONS: [&str; 5] = ["r16", "r32", "raw", "tif", "tiff"];

static REGISTERED: Mutex<Option<InstanceId>> = Mutex::new(None);

#[derive(GodotClass)]
#[class(init, tool, internal, base = ResourceFormatLoader)]
struct StrewnHeightLoader;

/// Whether `path` has the extension of a heightmap that Godot cannot import.
pub fn is_height_file(path: &GString) -> bool {
    EXTENSIONS.contains(&extension(path).as_str())
}

#[godot_api]
impl IResourceFormatLoader for StrewnHeightLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        EXTENSIONS.into_iter().map(GString::from).collect()
    }

    fn handles_type(&self, class: StringName) -> bool {
        class == "Resource"
    }

    fn get_resource_type(&self, path: GString) -> GString {
        if is_height_file(&path) { "Resource" } else { "" }.into()
    }

    fn load(&self, _path: GString, _original_path: GString, _use_sub_threads: bool, _cache_mode: i32) -> Variant {
        Resource::new_gd().to_variant()
    }
}

/// Called before the editor's first scan of the project, which is earlier than any plugin starts.
pub fn register() {
    if let (true, Ok(mut registered)) = (Engine::singleton().is_editor_hint(), REGISTERED.lock()) {
        let loader = StrewnHeightLoader::new_gd();
        ResourceLoader::singleton().add_resource_format_loader(&loader);
        *registered = Some(loader.instance_id());
    }
}

/// An editor that was already open when the addon was installed has passed over the project's heightmaps.
///
/// Returns false while the editor is scanning. Its first scan runs frames for its progress dialog, and must not be started again.
pub fn find_existing_files() -> bool {
    // A headless editor loads the addon before its scan, and may be about to quit.
    let is_on_screen = DisplayServer::singleton().get_name() != "headless";
    match EditorInterface::singleton().get_resource_filesystem().filter(|_| is_on_screen) {
        Some(files) if files.is_scanning() => return false,
        Some(mut files) => files.scan(),
        None => {}
    }
    true
}

pub fn unregister() {
    let id = REGISTERED.lock().ok().and_then(|mut registered| registered.take());
    if let Some(loader) = id.and_then(|id| Gd::<StrewnHeightLoader>::try_from_instance_id(id).ok()) {
        ResourceLoader::singleton().remove_resource_format_loader(&loader);
    }
}
