//! Saves nodes as a scene.

use godot::classes::resource_saver::SaverFlags;
use godot::classes::{DirAccess, Engine, PackedScene, ResourceSaver};
use godot::global::Error;
use godot::prelude::*;

/// Frees `root`. A file that is at `path` already is replaced only by a whole new one.
pub fn save(root: Gd<Node3D>, path: &GString) -> Error {
    let mut scene = PackedScene::new_gd();
    scene.pack(&root);
    root.free();
    let write =
        |path: &GString| ResourceSaver::singleton().save_ex(&scene).path(path).flags(SaverFlags::COMPRESS).done();
    // The editor writes through a temporary file by itself, and would list ours.
    if Engine::singleton().is_editor_hint() {
        return write(path);
    }
    let temporary = GString::from(&format!("{path}.partial.{}", path.get_extension()));
    let written = write(&temporary);
    let outcome = if written == Error::OK { DirAccess::rename_absolute(&temporary, path) } else { written };
    if written == Error::OK && outcome != Error::OK {
        DirAccess::remove_absolute(&temporary);
    }
    outcome
}
