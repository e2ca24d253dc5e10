//! Puts heightmaps' own files in an exported game. Godot would pack only its import of them, or nothing.

use std::collections::BTreeSet;

use godot::classes::{DirAccess, EditorExportPlatform, EditorExportPlugin, FileAccess, IEditorExportPlugin};
use godot::prelude::*;

use crate::resources::path_of;

const TEXTS: [&str; 4] = ["tscn", "tres", "gd", "cs"];
const HEIGHTS: [&str; 4] = ["png", "exr", "r16", "raw"];

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
pub struct StrewnExport {
    base: Base<EditorExportPlugin>,
}

fn has_ending(path: &GString, endings: [&str; 4]) -> bool {
    endings.contains(&path.get_extension().to_lower().to_string().as_str())
}

/// The paths that are in quotes in `text`, apart from a scene's own textures.
fn named_in(text: &str) -> impl Iterator<Item = GString> {
    let lines = text.lines().filter(|line| !line.starts_with("[ext_resource"));
    let quoted = lines
        .flat_map(|line| line.split(['"', '\'']))
        .filter(|part| part.starts_with("res://") || part.starts_with("uid://"));
    quoted.map(|part| path_of(&part.into())).filter(|path| has_ending(path, HEIGHTS))
}

/// Every raw heightmap under `folder`, and each picture that is named where a heightmap is.
fn gather(folder: &GString, depth: usize, found: &mut BTreeSet<GString>) {
    if depth > 32 || FileAccess::file_exists(&folder.path_join(".gdignore")) {
        return;
    }
    for path in DirAccess::get_files_at(folder).as_slice().iter().map(|name| folder.path_join(name)) {
        if path.get_extension().to_lower() == "r16" {
            found.insert(path);
        } else if has_ending(&path, TEXTS) {
            let text = String::from_utf8_lossy(FileAccess::get_file_as_bytes(&path).as_slice()).into_owned();
            found.extend(
                named_in(if text.contains("StrewnHeightmap") { &text } else { "" })
                    .filter(|path| FileAccess::file_exists(path)),
            );
        }
    }
    let inner = DirAccess::get_directories_at(folder);
    inner
        .as_slice()
        .iter()
        .filter(|name| !name.begins_with("."))
        .for_each(|name| gather(&folder.path_join(name), depth + 1, found));
}

#[godot_api]
impl IEditorExportPlugin for StrewnExport {
    fn get_name(&self) -> GString {
        "Strewn".into()
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        let mut found = BTreeSet::new();
        gather(&"res://".into(), 0, &mut found);
        for path in found {
            self.base_mut().add_file(&path, &FileAccess::get_file_as_bytes(&path), false);
        }
    }

    fn supports_platform(&self, _platform: Option<Gd<EditorExportPlatform>>) -> bool {
        true
    }

    fn customize_resource(&mut self, _resource: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}
